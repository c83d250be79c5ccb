//! One stream of rows from a text file, a table or JSON Lines.

mod cells;
mod columns;
mod header;
mod json;
mod table;

use std::path::Path;

pub use cells::MAX_COLUMNS;
pub(crate) use columns::{Choice, Columns};
use table::Table;

use crate::categories::parse_number;
use crate::error::quote;
use crate::labels::tidy;
use crate::{Error, Format, Lines, ReadOptions, Result};

/// The columns that a caller must have, beside the text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    pub(crate) label: bool,
    /// Whether categories, groups and weights are read, where there are any.
    pub(crate) annotations: bool,
    pub(crate) author: bool,
}

/// One tweet. The parts that were not asked for are empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// The line on which it starts.
    pub(crate) line: usize,
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) label: String,
    pub(crate) author: String,
    /// The cell of each category that has a column.
    pub(crate) shares: Vec<String>,
    /// The cell that lists categories.
    pub(crate) list: String,
    pub(crate) group: String,
    pub(crate) weight: Option<f32>,
}

impl Row {
    /// Takes each part from `cell`, which is given a column.
    fn new(
        line: usize,
        columns: &Columns,
        mut cell: impl FnMut(usize) -> Result<String, String>,
    ) -> Result<Self, String> {
        let mut optional = |column: Option<usize>| column.map_or(Ok(String::new()), &mut cell);
        Ok(Self {
            line,
            id: optional(columns.id)?,
            label: optional(columns.label)?,
            author: tidy(&optional(columns.author)?),
            list: optional(columns.list)?,
            group: tidy(&optional(columns.group)?),
            shares: (columns.shares.iter().map(|&column| cell(column)))
                .collect::<Result<_, _>>()?,
            weight: (columns.weight.map(|column| parse_weight(&cell(column)?))).transpose()?,
            text: cell(columns.text)?,
        })
    }
}

fn parse_weight(cell: &str) -> Result<f32, String> {
    let may_be_thousands = (cell.trim().split_once(','))
        .is_some_and(|(whole, rest)| rest.len() == 3 && !whole.starts_with('0'));
    match parse_number(cell) {
        Some(weight) if weight > 0.0 && !may_be_thousands => Ok(weight),
        _ => Err(format!(
            "the weight is {}; write a number above 0, such as 0.5 or 1200",
            quote(cell)
        )),
    }
}

#[derive(Debug)]
enum Layout {
    Text,
    Table(Box<Table>),
    Json(Box<Columns>),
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
        let needs_columns = needs.label
            || needs.author
            || options.text_column.is_some()
            || (needs.annotations && options.annotation_columns().next().is_some());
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
            Format::JsonLines => json::columns(&mut lines, options, needs, &mut notices)?
                .map(|columns| Layout::Json(Box::new(columns))),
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
            Row { id, ..row }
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
