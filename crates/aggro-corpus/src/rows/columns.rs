//! Decides which column holds what.

use std::path::Path;

use super::Needs;
use crate::categories::is_known;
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

const LIST: Role = Role {
    name: "categories",
    usual_names: &["categories", "categorias", "categorías"],
};
/// Beside categories, a column of one of these names is their sum, and so the label.
const AGGRESSION: Role = Role {
    name: "label",
    usual_names: &[
        "aggressive",
        "isaggressive",
        "aggression",
        "aggressiveness",
        "offensive",
        "isoffensive",
        "agresivo",
        "agresiva",
        "agresion",
        "agresión",
        "agresividad",
        "ofensivo",
        "ofensiva",
    ],
};

/// How the columns of categories were chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Choice {
    /// By the user, or there are none.
    #[default]
    Named,
    /// By their names, and the file needs them.
    Guessed,
    /// By their names, beside a label column. One that cannot be used is left out.
    Optional,
}

/// Where each part of a row is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    pub(crate) names: Vec<String>,
    pub(crate) text: usize,
    pub(crate) label: Option<usize>,
    pub(crate) is_label_named: bool,
    pub(crate) author: Option<usize>,
    pub(crate) id: Option<usize>,
    /// The columns that each hold one category.
    pub(crate) shares: Vec<usize>,
    /// The column that lists categories.
    pub(crate) list: Option<usize>,
    pub(crate) choice: Choice,
    pub(crate) group: Option<usize>,
    pub(crate) weight: Option<usize>,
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
        let mut columns = Self::default();
        // Named columns go first, so that none of them is guessed to have another role.
        let text = header.named(TEXT.name, &options.text_column)?;
        if needs.label {
            columns.label = header.named(LABEL.name, &options.label_column)?;
            columns.is_label_named = columns.label.is_some();
        }
        if needs.author {
            columns.author = header.named(AUTHOR.name, &options.author_column)?;
        }
        let id = header.named(ID.name, &options.id_column)?;
        if needs.annotations {
            for name in &options.category_columns {
                let column = header.named("category", name)?;
                columns
                    .shares
                    .extend(column.filter(|column| !columns.shares.contains(column)));
            }
            columns.list = header.named(LIST.name, &options.categories_column)?;
            columns.weight = header.named("weight", &options.weight_column)?;
        }

        columns.text = text.map_or_else(|| header.usual(&TEXT), Ok)?;
        if needs.author && columns.author.is_none() {
            columns.author = Some(header.usual(&AUTHOR)?);
        }
        columns.id = id.or_else(|| header.usual_id());
        // Only now, since the group may be the author or the id as well.
        if needs.annotations {
            columns.group = header.named("group", &options.group_column)?;
        }
        if needs.label && columns.label.is_none() {
            if !needs.author && !options.names_categories() {
                columns.guess_categories(&header);
            }
            columns.label = if columns.shares.is_empty() && columns.list.is_none() {
                Some(header.usual_or_last_label(notices)?)
            } else {
                header.label_beside_categories(notices)?
            };
            columns
                .shares
                .retain(|&column| Some(column) != columns.label);
        }
        Ok(Self { names, ..columns })
    }

    fn guess_categories(&mut self, header: &Header<'_>) {
        let has_label = !header.find_free(|column| LABEL.is_usual(column)).is_empty();
        self.list = header
            .find_free(|column| LIST.is_usual(column))
            .first()
            .copied();
        self.shares = header.find_free(is_known);
        // Alone, as in `text,toxic`, it holds the labels.
        if self.shares.len() == 1 && !has_label && self.list.is_none() {
            self.shares.clear();
        }
        if self.list.is_some() || !self.shares.is_empty() {
            self.choice = if has_label {
                Choice::Optional
            } else {
                Choice::Guessed
            };
        }
    }

    /// Whether a row without this column is broken. Without any other, it only says less.
    pub(super) fn is_required(&self, column: usize) -> bool {
        let list = self.list.filter(|_| self.label.is_none());
        [Some(self.text), self.label, self.author, self.weight, list].contains(&Some(column))
    }
}

/// Whether a column holds categories, groups or weights, or may be guessed to.
pub(super) fn is_annotation(column: &str, options: &ReadOptions) -> bool {
    options
        .annotation_columns()
        .any(|name| is_named(column, name))
        || (!options.names_categories() && (LIST.is_usual(column) || is_known(column)))
}

/// Whether a cell is the name of the text column.
pub(super) fn is_text_name(cell: &str, options: &ReadOptions) -> bool {
    match &options.text_column {
        Some(name) => is_named(cell, name),
        None => TEXT.is_usual(cell),
    }
}

/// Whether a cell is the name of a column with another role.
pub(super) fn is_other_name(cell: &str, options: &ReadOptions) -> bool {
    options.other_columns().any(|name| is_named(cell, name))
        || [LABEL, AUTHOR, ID, LIST]
            .iter()
            .any(|role| role.is_usual(cell))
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
        role: &str,
        name: impl Into<Option<&'n String>>,
    ) -> Result<Option<usize>> {
        let Some(name) = name.into() else {
            return Ok(None);
        };
        let mut found = self.find(|column| column == name);
        if found.is_empty() {
            found = self.find(|column| is_named(column, name));
        }
        let name = quote(name);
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

    /// Here the label is optional, so a column is not taken just for being left.
    fn label_beside_categories(&mut self, notices: &mut Vec<String>) -> Result<Option<usize>> {
        if !self.find_free(|column| LABEL.is_usual(column)).is_empty() {
            return self.usual(&LABEL).map(Some);
        }
        let [column] = self.find_free(|column| AGGRESSION.is_usual(column))[..] else {
            return Ok(None);
        };
        let (path, name) = (self.path.display(), quote(&self.names[column]));
        notices.push(format!("{path}: labels come from {name}"));
        Ok(Some(column))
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
