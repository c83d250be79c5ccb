//! Opens the reader that a source's format needs.

use std::path::Path;

use super::header::SEARCHED_LINES;
use super::json::{Archive, Json, Values};
use super::table::Table;
use super::{Cell, Columns, Needs, Row, fasttext, sniff};
use crate::input::{Input, Kind, peek};
use crate::lines::NOT_UTF8;
use crate::notices::Notices;
use crate::{Error, Format, Lines, ReadOptions, Result};

pub(super) enum Source {
    Lines(Lines, Box<Layout>),
    Json(Box<Json>),
}

pub(super) enum Layout {
    /// Only blank lines.
    Empty,
    Text {
        columns: Columns,
        /// The options, if plain text is only assumed.
        unconfirmed: Option<ReadOptions>,
    },
    Table(Table),
    FastText(Columns),
}

impl Source {
    pub(super) fn open(
        input: Input,
        options: &ReadOptions,
        needs: Needs,
        notices: &mut Notices,
    ) -> Result<Self> {
        let path = &input.path.clone();
        let json = |values, archive, notices| {
            Json::open(values, archive, path, options, needs, notices)
                .map(|json| Self::Json(Box::new(json)))
        };
        match input.kind {
            #[cfg(feature = "parquet")]
            Kind::Parquet => {
                return json(
                    Box::new(super::parquet::Parquet::open(input)?),
                    None,
                    notices,
                );
            }
            #[cfg(not(feature = "parquet"))]
            Kind::Parquet => return Err(Error::not_built(path, "parquet")),
            #[cfg(feature = "xlsx")]
            Kind::Zip => {
                let lines = super::xlsx::lines(input, options, notices)?;
                return Self::of_lines(
                    lines,
                    Some(Format::Csv),
                    &options.clone().separator(','),
                    needs,
                    notices,
                );
            }
            #[cfg(not(feature = "xlsx"))]
            Kind::Zip if path.extension().is_none_or(|extension| extension != "zip") => {
                return Err(Error::not_built(path, "xlsx"));
            }
            _ => {}
        }
        let is_file = input.file.is_some();
        let mut text = input.text(options.encoding)?;
        let head = peek(&mut text, |head| head.contains(&b'\n')).map_err(Error::io(path))?;
        let head = String::from_utf8_lossy(&head);
        if head.lines().next().is_some_and(|line| line.contains('\0')) {
            return Err(Error::line(path, 1, NOT_UTF8));
        }
        let format = match options.format.or_else(|| Format::of_path(path)) {
            None if options.records_key.is_some() => Some(Format::JsonLines),
            None => sniff::format(&head.replace('\r', "\n"), path, options)?,
            stated => stated,
        };
        if format == Some(Format::JsonLines) {
            let archive = Archive::open(&head, is_file.then_some(path))?;
            return json(Box::new(Values::new(text, path, options)), archive, notices);
        }
        Self::of_lines(Lines::new(text, path), format, options, needs, notices)
    }

    fn of_lines(
        mut lines: Lines,
        format: Option<Format>,
        options: &ReadOptions,
        needs: Needs,
        notices: &mut Notices,
    ) -> Result<Self> {
        let path = &lines.path().to_owned();
        let needs_columns = needs.label
            || needs.author
            || options.text_column.is_some()
            || (needs.annotations && options.annotation_columns().next().is_some())
            || (needs.details && options.detail_columns().next().is_some());
        let is_table = needs_columns || options.names_a_column() || options.separator.is_some();
        if options.skip_bad_rows {
            lines.pass_bad_bytes();
        }
        let layout = match format.unwrap_or(if is_table {
            Format::Table
        } else {
            Format::Text
        }) {
            Format::Text if needs_columns => {
                let problem = "plain text has no columns; give its labels in a label file, or \
                               read it as a table";
                return Err(Error::file(path, problem));
            }
            Format::Text => {
                let first = lines.next().transpose()?;
                lines.put_back(first.into_iter());
                Layout::Text {
                    columns: Columns::of_plain_text(needs, format.is_some()),
                    unconfirmed: format.is_none().then(|| options.clone()),
                }
            }
            Format::FastText => {
                let names = fasttext::NAMES.map(String::from).to_vec();
                let mut columns = Columns::choose(names, None, path, options, needs, notices)?;
                columns.is_label_named = true;
                Layout::FastText(columns)
            }
            format => {
                let table = Table::open(&mut lines, format, options, needs, notices)
                    .map_err(|error| suggest_plain_text(error, options, needs))?;
                lines.check_passed_bytes()?;
                if is_assumed(path, options)
                    && table
                        .as_ref()
                        .is_some_and(|table| table.columns.names.len() == 1)
                {
                    notices.push(format!(
                        "{}: the first line is taken for a header",
                        path.display()
                    ));
                }
                table.map_or(Layout::Empty, Layout::Table)
            }
        };
        Ok(Self::Lines(lines, Box::new(layout)))
    }

    pub(super) fn columns(&self) -> Option<&Columns> {
        match self {
            Self::Json(json) => json.columns(),
            Self::Lines(_, layout) => match &**layout {
                Layout::Empty | Layout::Text { .. } => None,
                Layout::Table(Table { columns, .. }) | Layout::FastText(columns) => Some(columns),
            },
        }
    }

    pub(super) fn is_text(&self) -> bool {
        matches!(self, Self::Lines(_, layout) if matches!(**layout, Layout::Text { .. }))
    }

    /// Whether the reader still knows where the next row starts.
    pub(super) fn can_go_on(&self) -> bool {
        match self {
            Self::Lines(lines, _) => !lines.has_failed(),
            Self::Json(json) => json.can_go_on(),
        }
    }

    pub(super) fn next(&mut self, notices: &mut Notices) -> Result<Option<Row>> {
        let (lines, layout) = match self {
            Self::Json(json) => return json.next(notices),
            Self::Lines(lines, layout) => (lines, layout),
        };
        let row = match &mut **layout {
            Layout::Empty => Ok(None),
            Layout::Table(table) => table.next_row(lines, notices),
            Layout::FastText(columns) => fasttext::next_row(lines, columns, notices),
            Layout::Text {
                columns,
                unconfirmed,
            } => {
                let Some(line) = lines.next().transpose()? else {
                    return Ok(None);
                };
                if let Some(options) = unconfirmed
                    .as_ref()
                    .filter(|_| line.number <= SEARCHED_LINES)
                {
                    sniff::check_plain(&line, lines.path(), options)?;
                }
                let cell = |_| Cell::Plain(line.text.as_str().into());
                let row = Row::new(line.number, None, columns, cell, notices);
                row.map(Some)
                    .map_err(|problem| Error::line(lines.path(), line.number, problem))
            }
        };
        lines.check_passed_bytes().and(row)
    }

    pub(super) fn finish(&self, notices: &mut Notices) {
        if let Self::Json(json) = self {
            json.finish(notices);
        }
    }
}

fn is_assumed(path: &Path, options: &ReadOptions) -> bool {
    options
        .format
        .or_else(|| Format::of_path(path))
        .or(options.separator.map(|_| Format::Table))
        .is_none()
}

/// A file that was only assumed to be a table may well be plain text.
fn suggest_plain_text(mut error: Error, options: &ReadOptions, needs: Needs) -> Error {
    if let Error::Column { path, problem, .. } = &mut error
        && is_assumed(path, options)
    {
        let cure = if needs.label {
            "its label file"
        } else {
            "the format as text"
        };
        *problem = format!("if this is a tweet a line, name {cure}; if it is a table, {problem}");
    }
    error
}
