//! How to read a source, where its name and header do not say.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::quote;
use crate::{Encoding, Error, Result};

/// How a file or a stream is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A tweet a line, whatever it holds.
    Text,
    /// A table with a header, whose separator is found from that.
    Table,
    /// The same, but a table with one column has CSV's quoting.
    Csv,
    /// The same, but a table with one column has a row on each line.
    Tsv,
    /// JSON of any shape: an object a line, a list, or a platform's export.
    JsonLines,
    /// A tweet a line, with labels that start with `__label__`.
    FastText,
}

impl Format {
    /// The format that a file's extension states, under that of any compression. `.txt` states
    /// none: spreadsheets use it too.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        if ["gz", "zst", "zstd"].contains(&extension.to_ascii_lowercase().as_str()) {
            return Self::of_path(path.file_stem()?.as_ref());
        }
        extension
            .parse()
            .ok()
            .filter(|&format| format != Self::Text)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "text" | "txt" => Ok(Self::Text),
            "table" => Ok(Self::Table),
            "csv" => Ok(Self::Csv),
            "tsv" | "tab" => Ok(Self::Tsv),
            "jsonl" | "ndjson" | "json" => Ok(Self::JsonLines),
            "fasttext" => Ok(Self::FastText),
            _ => Err(Error::Argument(format!(
                "{} is not a format; use text, csv, tsv, json or fasttext. Parquet, xlsx and \
                 compression are told by their bytes",
                quote(name)
            ))),
        }
    }
}

/// How to read tweets or feeds. Whatever is left unset is found from the source.
///
/// Column names match whatever their case, spaces or punctuation. In JSON and Parquet they are
/// keys, or dotted paths such as `user.screen_name`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// A file with a label a line, or a PAN folder's truth file (default: its `truth.txt`).
    pub labels: Option<PathBuf>,
    /// The column that holds the text.
    pub text_column: Option<String>,
    /// The column that holds the label.
    pub label_column: Option<String>,
    /// The column that holds the author. Naming it makes [`read`](Self::read) and
    /// [`records`](Self::records) group the rows into feeds.
    pub author_column: Option<String>,
    /// The column that holds a tweet's id.
    pub id_column: Option<String>,
    /// The column that holds the [`Time`](crate::Time) of a message.
    pub time_column: Option<String>,
    /// How the times are written, in strftime's terms, such as `%d/%m/%Y %H:%M`. It is needed for
    /// those that could have two meanings.
    pub time_format: Option<String>,
    /// The column that holds the author whom a message answers.
    pub reply_column: Option<String>,
    /// The column that says whether a message is a repost.
    pub repost_column: Option<String>,
    /// The columns whose values each message carries, in [`Message::kept`](crate::Message::kept).
    pub kept_columns: Vec<String>,
    /// The columns that each hold one category, as 0, 1 or a probability. A cell that is empty,
    /// `?`, `NA` or -1 is unknown.
    pub category_columns: Vec<String>,
    /// The column whose cells list a tweet's categories, such as `insult,threat`.
    pub categories_column: Option<String>,
    /// The column of [`Annotations::groups`](crate::Annotations::groups). An empty cell is no group.
    pub group_column: Option<String>,
    /// The column of [`Annotations::weights`](crate::Annotations::weights).
    pub weight_column: Option<String>,
    /// Which trait of a PAN truth file is the label: 1 is the first after the author's id.
    /// The default is the last.
    pub trait_column: Option<usize>,
    /// What separates a table's cells. A comma, tab, semicolon or `|` is found from the header.
    pub separator: Option<char>,
    /// The encoding of files that have no byte-order mark. The default is UTF-8.
    pub encoding: Option<Encoding>,
    /// The layout, in place of the one that the file's extension states.
    pub format: Option<Format>,
    /// The dotted path to the list of records inside a JSON object, such as `result.rows`.
    pub records_key: Option<String>,
    /// The sheet of an xlsx workbook. The default is the first visible one with a text column.
    pub sheet: Option<String>,
    /// Whether a row that cannot be read is left out, with a notice, in place of an error.
    pub skip_bad_rows: bool,
}

macro_rules! setters {
    ($($field:ident: $value:ty),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $value) -> Self {
            self.$field = Some($field.into());
            self
        }
    )*};
}

impl ReadOptions {
    /// Options with nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        labels: impl Into<PathBuf>,
        text_column: impl Into<String>,
        label_column: impl Into<String>,
        author_column: impl Into<String>,
        id_column: impl Into<String>,
        time_column: impl Into<String>,
        time_format: impl Into<String>,
        reply_column: impl Into<String>,
        repost_column: impl Into<String>,
        records_key: impl Into<String>,
        sheet: impl Into<String>,
        categories_column: impl Into<String>,
        group_column: impl Into<String>,
        weight_column: impl Into<String>,
        trait_column: usize,
        separator: char,
        encoding: Encoding,
        format: Format,
    }

    /// Adds one to [`category_columns`](Self::category_columns).
    #[must_use]
    pub fn category_column(mut self, name: impl Into<String>) -> Self {
        self.category_columns.push(name.into());
        self
    }

    /// Adds one to [`kept_columns`](Self::kept_columns).
    #[must_use]
    pub fn kept_column(mut self, name: impl Into<String>) -> Self {
        self.kept_columns.push(name.into());
        self
    }

    /// Sets [`skip_bad_rows`](field@Self::skip_bad_rows).
    #[must_use]
    pub fn skip_bad_rows(mut self, skip: bool) -> Self {
        self.skip_bad_rows = skip;
        self
    }

    pub(crate) fn names_categories(&self) -> bool {
        self.categories_column.is_some() || !self.category_columns.is_empty()
    }

    /// The named columns of categories, groups and weights.
    pub(crate) fn annotation_columns(&self) -> impl Iterator<Item = &String> {
        let single = [
            &self.categories_column,
            &self.group_column,
            &self.weight_column,
        ];
        single.into_iter().flatten().chain(&self.category_columns)
    }

    /// The named columns that only messages carry.
    pub(crate) fn detail_columns(&self) -> impl Iterator<Item = &String> {
        let single = [&self.time_column, &self.reply_column, &self.repost_column];
        single.into_iter().flatten().chain(&self.kept_columns)
    }

    /// The named columns, but for the text's.
    pub(crate) fn other_columns(&self) -> impl Iterator<Item = &String> {
        let single = [&self.label_column, &self.author_column, &self.id_column];
        single
            .into_iter()
            .flatten()
            .chain(self.annotation_columns())
            .chain(self.detail_columns())
    }

    pub(crate) fn names_a_column(&self) -> bool {
        self.text_column.is_some() || self.other_columns().next().is_some()
    }
}
