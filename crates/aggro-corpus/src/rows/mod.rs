//! One stream of rows from a source of any format.

mod cells;
mod columns;
mod details;
mod fasttext;
mod header;
mod ids;
mod json;
mod names;
#[cfg(feature = "parquet")]
mod parquet;
mod row;
mod sniff;
mod source;
mod table;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::fmt;
use std::path::PathBuf;

pub use cells::MAX_COLUMNS;
pub(crate) use columns::{Choice, Columns};
use details::Detail;
use ids::{is_rounded, rounded_problem};
pub use json::{MAX_JSON_DEPTH, MAX_JSON_TABLE_BYTES};
use row::Cell;
pub(crate) use row::{Brief, Row, repost_prefix};
use source::Source;

use crate::input::Input;
use crate::notices::Notices;
use crate::{Account, Error, ReadOptions, Result};

/// The most bytes that an xlsx workbook, which is read whole, may unpack to.
pub const MAX_WORKBOOK_BYTES: usize = 1 << 30;

/// What a caller must have of each row, beside the text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    pub(crate) label: bool,
    /// Whether categories, groups and weights are read, where there are any.
    pub(crate) annotations: bool,
    pub(crate) author: bool,
    /// Whether authors, times, replies and kept columns are read, where there are any.
    pub(crate) details: bool,
}

/// How much rests on who wrote each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Authors {
    Optional,
    /// Two must never be taken for one.
    Distinct,
    /// And a row is of no use without one.
    Required,
}

/// The rows of one source, up to the first error that is not skipped.
pub(crate) struct Rows {
    pub(crate) path: PathBuf,
    pub(crate) notices: Notices,
    /// The rows so far, skipped ones too.
    pub(crate) count: usize,
    source: Source,
    authors: Authors,
    skips_bad_rows: bool,
    /// The first row decides, so that places and ids never mix.
    has_ids: Option<bool>,
    has_ended: bool,
}

impl Rows {
    pub(crate) fn new(input: Input, options: &ReadOptions, needs: Needs) -> Result<Self> {
        let (path, mut notices) = (input.path.clone(), Notices::default());
        Ok(Self {
            source: Source::open(input, options, needs, &mut notices)?,
            path,
            notices,
            count: 0,
            authors: match (needs.author, &options.author_column) {
                (true, _) => Authors::Required,
                (false, Some(_)) => Authors::Distinct,
                (false, None) => Authors::Optional,
            },
            skips_bad_rows: options.skip_bad_rows,
            has_ids: None,
            has_ended: false,
        })
    }

    pub(crate) fn columns(&self) -> Option<&Columns> {
        self.source.columns()
    }

    pub(crate) fn has_authors(&self) -> bool {
        self.columns().is_some_and(Columns::has_authors)
    }

    pub(crate) fn require(&mut self, authors: Authors) -> Result<()> {
        self.authors = self.authors.max(authors);
        match self.columns() {
            Some(columns) if !columns.has_authors() => Err(Error::Column {
                path: self.path.clone(),
                problem: "name the author column, since none has a usual name for it".to_owned(),
                columns: columns.names.clone(),
            }),
            None if self.source.is_text() => {
                let problem = "plain text does not say who wrote it; use a table with an author \
                               column, or a platform's export";
                Err(Error::file(&self.path, problem))
            }
            _ => Ok(()),
        }
    }

    fn read(&mut self) -> Result<Option<Row>> {
        while let Some(row) = self.source.next(&mut self.notices).transpose() {
            self.count += 1;
            match row.and_then(|row| self.check_ids(row)) {
                Ok(row) if self.authors == Authors::Required && row.message.author.is_none() => {
                    self.notices.tally(
                        "messages left out, as their author is unknown",
                        row.line,
                        "",
                    );
                }
                Ok(row) => return Ok(Some(row)),
                Err(cause @ Error::Line { .. })
                    if self.skips_bad_rows && self.source.can_go_on() =>
                {
                    self.notices.skip(&cause);
                }
                Err(error) => return Err(error),
            }
        }
        let is_all_bad = self.count > 0 && self.notices.skipped == self.count;
        self.source.finish(&mut self.notices);
        match is_all_bad {
            true => Err(Error::file(
                &self.path,
                "every row is bad; check the format and the columns",
            )),
            false => Ok(None),
        }
    }

    /// Keeps ids from standing for more than one message or author.
    fn check_ids(&mut self, mut row: Row) -> Result<Row> {
        let (message, line) = (&mut row.message, row.line);
        let refuse = |problem: &str| Err(Error::line(&self.path, line, problem));
        for (account, is_author) in [(&mut message.author, true), (&mut message.reply_to, false)] {
            let Some(Account { id, name }) = account else {
                continue;
            };
            let [rounded_id, rounded_name] =
                [id, name].map(|part| part.take_if(|part| is_rounded(part)));
            if let Some(rounded) = rounded_id.or(rounded_name) {
                let is_lost = account
                    .take_if(|account| account.label().is_empty())
                    .is_some();
                if is_lost && is_author && self.authors >= Authors::Distinct {
                    return refuse(&rounded_problem("author", &rounded));
                }
                self.notices.tally(
                    "accounts' ids left out, as a spreadsheet has rounded them",
                    line,
                    &rounded,
                );
            }
        }
        if self.authors == Authors::Required && message.author.is_none() && !row.may_lack_author {
            return refuse("the author is empty; add one or remove the row");
        }
        message.reply_to_id.take_if(|id| is_rounded(id));

        let id = message.id.trim();
        let has_column =
            |columns: &Columns| columns.id.is_some() || columns.details.has(Detail::Id);
        let has_column = self.source.columns().is_some_and(has_column);
        if *self.has_ids.get_or_insert(has_column || !id.is_empty()) {
            message.has_own_id = !id.is_empty() && !is_rounded(id);
            if !message.has_own_id {
                self.notices.tally(
                    "ids that are empty, or that a spreadsheet has rounded",
                    line,
                    id,
                );
            }
            message.id = id.to_owned();
        } else {
            if !id.is_empty() {
                self.notices.tally(
                    "ids replaced by places, as the first record has none",
                    line,
                    id,
                );
            }
            message.id = self.count.to_string();
        }
        Ok(Row {
            place: self.count,
            ..row
        })
    }
}

impl Iterator for Rows {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let row = self.read().transpose();
        self.has_ended = !matches!(row, Some(Ok(_)));
        row
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Rows").field(&self.path).finish()
    }
}
