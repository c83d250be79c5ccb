//! One stream of rows from a text file, a table or JSON Lines.

mod cells;
mod columns;
mod header;
mod json;
mod table;

use std::path::Path;

pub use cells::MAX_COLUMNS;
pub(crate) use columns::Columns;
use table::Table;

use crate::labels::tidy;
use crate::{Error, Format, Lines, ReadOptions, Result};

/// The columns that a caller must have, beside the text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    pub(crate) label: bool,
    pub(crate) author: bool,
}

/// One tweet. The parts that were not asked for are empty.
#[derive(Debug, Default)]
pub(crate) struct Row {
    /// The line on which it starts.
    pub(crate) line: usize,
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) label: String,
    pub(crate) author: String,
}

#[derive(Debug)]
enum Layout {
    Text,
    Table(Box<Table>),
    Json(Columns),
}

/// The rows of one source, up to the first error.
#[derive(Debug)]
pub(crate) struct Rows {
    lines: Lines,
    /// `None` once there is nothing more to read.
    layout: Option<Layout>,
    count: usize,
    pub(crate) notices: Vec<String>,
}

impl Rows {
    pub(crate) fn new(mut lines: Lines, options: &ReadOptions, needs: Needs) -> Result<Self> {
        let needs_columns = needs.label || needs.author || options.text_column.is_some();
        let format = match options.format.or_else(|| Format::of_path(lines.path())) {
            Some(format) => format,
            None if json::starts_with_object(&mut lines)? => Format::JsonLines,
            None if needs_columns || options.names_a_column() || options.separator.is_some() => {
                Format::Table
            }
            None => Format::Text,
        };
        let mut notices = Vec::new();
        let layout = match format {
            Format::Text if needs_columns => {
                let problem = "plain text has no columns; give its labels in a label file, or \
                               read it as a table";
                return Err(Error::file(lines.path(), problem));
            }
            Format::Text => Some(Layout::Text),
            Format::Table => Table::open(&mut lines, options, needs, &mut notices)
                .map_err(|error| suggest_label_file(error, options, needs))?
                .map(|table| Layout::Table(Box::new(table))),
            Format::JsonLines => {
                json::columns(&mut lines, options, needs, &mut notices)?.map(Layout::Json)
            }
        };
        Ok(Self {
            lines,
            layout,
            count: 0,
            notices,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        self.lines.path()
    }

    pub(crate) fn columns(&self) -> Option<&Columns> {
        match self.layout.as_ref()? {
            Layout::Text => None,
            Layout::Table(table) => Some(&table.columns),
            Layout::Json(columns) => Some(columns),
        }
    }

    fn read(&mut self) -> Result<Option<Row>> {
        let row = match &mut self.layout {
            None => None,
            Some(Layout::Text) => self.lines.next().transpose()?.map(|line| Row {
                line: line.number,
                text: line.text,
                ..Row::default()
            }),
            Some(Layout::Table(table)) => table.next_row(&mut self.lines)?,
            Some(Layout::Json(columns)) => json::next_row(&mut self.lines, columns)?,
        };
        Ok(row.map(|row| {
            self.count += 1;
            let id = match row.id.trim() {
                "" => self.count.to_string(),
                id => id.to_owned(),
            };
            Row {
                id,
                author: tidy(&row.author),
                ..row
            }
        }))
    }
}

impl Iterator for Rows {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().inspect_err(|_| self.layout = None).transpose()
    }
}

/// A file that was only assumed to be a table is likelier a text file without its labels.
fn suggest_label_file(mut error: Error, options: &ReadOptions, needs: Needs) -> Error {
    if let Error::Column { path, problem, .. } = &mut error
        && needs.label
        && options.format.or_else(|| Format::of_path(path)).is_none()
    {
        problem.insert_str(
            0,
            "if this is a tweet a line, name its label file; if it is a table, ",
        );
    }
    error
}
