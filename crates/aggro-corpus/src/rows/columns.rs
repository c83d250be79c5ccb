//! Decides which column holds what.

use std::path::Path;

use super::Needs;
use super::details::{Detail, Details};
use super::names::{AGGRESSION, AUTHOR, LABEL, LIST, Role, TEXT, fold, is_named};
use crate::categories::is_known;
use crate::error::{SHOWN, list, quote};
use crate::markup::Markup;
use crate::notices::Notices;
use crate::{Error, Message, ReadOptions, Result};

/// It marks the comments in YouTube's Takeout.
const TAKEOUT_COLUMN: &str = "Comment Create Timestamp";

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
    /// A platform's export needs none.
    pub(crate) text: Option<usize>,
    pub(crate) is_text_named: bool,
    /// How the texts are written, unless each must show that itself.
    pub(super) markup: Option<Markup>,
    pub(crate) label: Option<usize>,
    pub(crate) is_label_named: bool,
    pub(crate) author: Option<usize>,
    pub(crate) id: Option<usize>,
    pub(super) time: Option<usize>,
    pub(super) time_format: Option<String>,
    pub(super) reply: Option<usize>,
    pub(super) repost: Option<usize>,
    pub(super) kept: Vec<usize>,
    /// The columns with usual names, which serve where none is named.
    pub(super) details: Details,
    pub(super) reads_details: bool,
    /// Feeds need them, even with no other detail.
    pub(super) reads_times: bool,
    has_platform_authors: bool,
    /// The columns that each hold one category.
    pub(crate) shares: Vec<usize>,
    /// The column that lists categories.
    pub(crate) list: Option<usize>,
    pub(crate) choice: Choice,
    pub(crate) group: Option<usize>,
    pub(crate) weight: Option<usize>,
}

impl Columns {
    /// With the first message that a `platform`'s layout gave, fewer columns are needed.
    pub(super) fn choose(
        names: Vec<String>,
        platform: Option<&Message>,
        path: &Path,
        options: &ReadOptions,
        needs: Needs,
        notices: &mut Notices,
    ) -> Result<Self> {
        let mut header = Header {
            names: &names,
            path,
            taken: Vec::new(),
        };
        let has_platform_authors = platform.is_some_and(|first| first.author.is_some());
        let mut columns = Self {
            is_text_named: options.text_column.is_some(),
            reads_details: needs.details || (needs.author && has_platform_authors),
            reads_times: needs.details || needs.author,
            has_platform_authors,
            markup: (names
                .iter()
                .any(|name| name.eq_ignore_ascii_case(TAKEOUT_COLUMN)))
            .then_some(Markup::Segments),
            ..Self::default()
        };
        // Named columns go first, so that none of them is guessed to have another role.
        let text = header.named(TEXT.name, &options.text_column)?;
        if needs.label {
            columns.label = header.named(LABEL.name, &options.label_column)?;
            columns.is_label_named = columns.label.is_some();
        }
        if needs.author || needs.details {
            columns.author = header.named(AUTHOR.name, &options.author_column)?;
        }
        columns.id = header.named("id", &options.id_column)?;
        if columns.reads_times {
            columns.time = header.named("time", &options.time_column)?;
            columns.time_format = options.time_format.clone();
        }
        if needs.details {
            columns.reply = header.named("author answered", &options.reply_column)?;
            columns.repost = header.named("mark of a repost", &options.repost_column)?;
        }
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

        columns.text = match text {
            None if platform.is_some() => header.usual_text().ok(),
            None => Some(header.usual_text()?),
            named => named,
        };
        if needs.author && columns.author.is_none() && !has_platform_authors {
            columns.author = Some(header.usual(&AUTHOR)?);
        }
        for column in header.find_free(|_| true) {
            if let Some(detail) = Details::of_name(&fold(&names[column])) {
                columns.details.add(column, detail);
            }
        }
        let first_id = columns
            .details
            .columns(Detail::Id)
            .take(usize::from(columns.id.is_none()));
        header
            .taken
            .extend(first_id.chain(columns.details.columns(Detail::WholeText)));
        for name in options.kept_columns.iter().filter(|_| needs.details) {
            columns.kept.extend(header.named("values to keep", name)?);
        }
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

    /// Plain text, as a table of one column.
    pub(super) fn of_plain_text(needs: Needs, is_stated: bool) -> Self {
        Self {
            markup: is_stated.then_some(Markup::Plain),
            text: Some(0),
            reads_details: needs.details,
            ..Self::default()
        }
    }

    /// Adds a key that a later JSON object has, if its name gives it a role.
    pub(super) fn add(&mut self, name: String) {
        if let Some(detail) = Details::of_name(&fold(&name)) {
            self.details.add(self.names.len(), detail);
            self.names.push(name);
        }
    }

    pub(super) fn has_authors(&self) -> bool {
        self.author.is_some()
            || self.has_platform_authors
            || [Detail::AuthorId, Detail::AuthorName]
                .into_iter()
                .any(|detail| self.details.has(detail))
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
        [self.text, self.label, self.author, self.weight, list].contains(&Some(column))
    }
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

    /// Beside `text`, `full_text` is no rival: it holds the whole of those that are cut.
    fn usual_text(&mut self) -> Result<usize> {
        let found = self.find_free(|column| TEXT.is_usual(column));
        let called = |name| {
            found
                .iter()
                .copied()
                .find(|&column| fold(&self.names[column]) == name)
        };
        match (called("text"), called("fulltext")) {
            (Some(text), Some(_)) if found.len() == 2 => Ok(self.take(text)),
            _ => self.usual(&TEXT),
        }
    }

    /// A label column is often called after what it marks: `text,aggressive`.
    fn usual_or_last_label(&mut self, notices: &mut Notices) -> Result<usize> {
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
    fn label_beside_categories(&mut self, notices: &mut Notices) -> Result<Option<usize>> {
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
