//! Decides which column holds what.

use std::path::Path;

use super::Needs;
use crate::error::{SHOWN, list, quote};
use crate::{Error, ReadOptions, Result};

/// What a column is for, and the names (as [`fold`] gives them) that say so unprompted.
struct Role {
    name: &'static str,
    usual_names: &'static [&'static str],
}

const TEXT: Role = Role {
    name: "text",
    usual_names: &[
        "text",
        "texto",
        "tweet",
        "tweets",
        "tuit",
        "tweettext",
        "fulltext",
        "comment",
        "commenttext",
        "comentario",
        "message",
        "mensaje",
        "content",
        "contenido",
        "body",
        "sentence",
    ],
};
const LABEL: Role = Role {
    name: "label",
    usual_names: &[
        "label",
        "labels",
        "etiqueta",
        "class",
        "clase",
        "category",
        "categoria",
        "categoría",
    ],
};
const AUTHOR: Role = Role {
    name: "author",
    usual_names: &[
        "author",
        "authorid",
        "autor",
        "user",
        "userid",
        "username",
        "usuario",
        "screenname",
    ],
};
/// In order of preference: a wrong choice here changes no verdict, so several are no error.
const ID: Role = Role {
    name: "id",
    usual_names: &["idstr", "id", "tweetid", "commentid"],
};

/// Where each part of a row is.
#[derive(Debug)]
pub(crate) struct Columns {
    pub(crate) names: Vec<String>,
    pub(crate) text: usize,
    pub(crate) label: Option<usize>,
    pub(crate) author: Option<usize>,
    pub(crate) id: Option<usize>,
}

impl Columns {
    pub(super) fn choose(
        names: Vec<String>,
        path: &Path,
        options: &ReadOptions,
        needs: Needs,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        let mut header = Header {
            names: &names,
            path,
            taken: Vec::new(),
        };
        // Named columns go first, so that none of them is guessed to have another role.
        let text = header.named(&TEXT, &options.text_column)?;
        let label = header.named(
            &LABEL,
            options.label_column.as_ref().filter(|_| needs.label),
        )?;
        let author = header.named(
            &AUTHOR,
            options.author_column.as_ref().filter(|_| needs.author),
        )?;
        let id = header.named(&ID, &options.id_column)?;

        let text = text.map_or_else(|| header.usual(&TEXT), Ok)?;
        let author = match author {
            None if needs.author => Some(header.usual(&AUTHOR)?),
            author => author,
        };
        let id = id.or_else(|| header.usual_id());
        let label = match label {
            None if needs.label => Some(header.usual_or_last_label(notices)?),
            label => label,
        };
        Ok(Self {
            names,
            text,
            label,
            author,
            id,
        })
    }
}

/// Whether a cell is the name of the text column.
pub(super) fn is_text_name(cell: &str, options: &ReadOptions) -> bool {
    match &options.text_column {
        Some(name) => is_named(cell, name),
        None => TEXT.is_usual(cell),
    }
}

/// Whether a cell is the name of the label, author or id column.
pub(super) fn is_other_name(cell: &str, options: &ReadOptions) -> bool {
    let named = [
        &options.label_column,
        &options.author_column,
        &options.id_column,
    ];
    named.into_iter().flatten().any(|name| is_named(cell, name))
        || [LABEL, AUTHOR, ID].iter().any(|role| role.is_usual(cell))
}

impl Role {
    fn is_usual(&self, name: &str) -> bool {
        self.usual_names.contains(&fold(name).as_str())
    }
}

fn is_named(column: &str, name: &str) -> bool {
    let folded = fold(name);
    column == name || (!folded.is_empty() && fold(column) == folded)
}

fn fold(name: &str) -> String {
    let normal = aggro_text::normalize(name);
    normal
        .chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

struct Header<'a> {
    names: &'a [String],
    path: &'a Path,
    taken: Vec<usize>,
}

impl Header<'_> {
    fn named<'n>(
        &mut self,
        role: &Role,
        name: impl Into<Option<&'n String>>,
    ) -> Result<Option<usize>> {
        let Some(name) = name.into() else {
            return Ok(None);
        };
        let mut found = self.find(|column| column == name);
        if found.is_empty() {
            found = self.find(|column| is_named(column, name));
        }
        let (name, role) = (quote(name), role.name);
        match found[..] {
            [index] => Ok(Some(self.take(index))),
            [] => Err(self.error(format!("there is no column {name} to read the {role} from"))),
            _ => Err(self.error(format!(
                "several columns are called {name}; rename the others"
            ))),
        }
    }

    fn usual(&mut self, role: &Role) -> Result<usize> {
        let found = self.find_free(|column| role.is_usual(column));
        let role = role.name;
        match found[..] {
            [index] => Ok(self.take(index)),
            [] => Err(self.error(format!(
                "name the {role} column, since no unused one has a usual name for it"
            ))),
            _ => {
                let rivals: Vec<&String> = found.iter().map(|&index| &self.names[index]).collect();
                let rivals = list(&rivals, SHOWN);
                Err(self.error(format!(
                    "name the {role} column, since it could be any of {rivals}"
                )))
            }
        }
    }

    fn usual_id(&mut self) -> Option<usize> {
        let first_called = |name| {
            self.find_free(|column| fold(column) == name)
                .first()
                .copied()
        };
        let index = ID.usual_names.iter().copied().find_map(first_called)?;
        Some(self.take(index))
    }

    /// A label column is often called after what it marks: `text,aggressive`.
    fn usual_or_last_label(&mut self, notices: &mut Vec<String>) -> Result<usize> {
        match self.find_free(|column| !column.is_empty() && !AUTHOR.is_usual(column))[..] {
            [last] if !LABEL.is_usual(&self.names[last]) => {
                let (path, name) = (self.path.display(), quote(&self.names[last]));
                notices.push(format!(
                    "{path}: labels come from {name}, the only column left"
                ));
                Ok(last)
            }
            _ => self.usual(&LABEL),
        }
    }

    fn find(&self, matches: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.names.len())
            .filter(|&index| matches(&self.names[index]))
            .collect()
    }

    fn find_free(&self, matches: impl Fn(&str) -> bool) -> Vec<usize> {
        let mut found = self.find(matches);
        found.retain(|index| !self.taken.contains(index));
        found
    }

    fn take(&mut self, index: usize) -> usize {
        self.taken.push(index);
        index
    }

    fn error(&self, problem: String) -> Error {
        Error::Column {
            path: self.path.to_owned(),
            problem,
            columns: self.names.to_vec(),
        }
    }
}
