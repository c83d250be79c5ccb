//! Reads CSV and TSV as people save them.

use super::cells::{MAX_COLUMNS, Splitter, State, filled_width, is_well_quoted};
use super::columns::Columns;
use super::{Needs, Row, header};
use crate::error::quote;
use crate::{Error, Line, Lines, MAX_RECORD_BYTES, ReadOptions, Result};

#[derive(Debug)]
pub(super) struct Table {
    splitter: Splitter,
    pub(super) columns: Columns,
}

impl Table {
    /// Reads up to the end of the header. A file with only blank lines has no table.
    pub(super) fn open(
        lines: &mut Lines,
        options: &ReadOptions,
        needs: Needs,
        notices: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let Some(header) = header::find(lines, options, notices)? else {
            return Ok(None);
        };
        let columns = Columns::choose(header.names, lines.path(), options, needs, notices)?;
        Ok(Some(Self {
            splitter: Splitter::new(header.separator),
            columns,
        }))
    }

    pub(super) fn next_row(&mut self, lines: &mut Lines) -> Result<Option<Row>> {
        let width = self.columns.names.len();
        while let Some(line) = lines.next().transpose()? {
            let number = line.number;
            let cells = if line.text.is_empty() {
                vec![String::new()]
            } else {
                self.split(line, lines)?
            };
            // With one column, a blank row is how a spreadsheet saves an empty tweet.
            if width == 1 || filled_width(&cells) > 0 {
                let row = self.pick(cells, number);
                return row
                    .map(Some)
                    .map_err(|problem| Error::line(lines.path(), number, problem));
            }
        }
        Ok(None)
    }

    /// The cells of the row that starts with `first`.
    fn split(&mut self, first: Line, lines: &mut Lines) -> Result<Vec<String>> {
        // TSV is often written with no quoting, so there a quotation mark may be part of a tweet.
        let (width, is_tsv) = (self.columns.names.len(), self.splitter.separator == b'\t');
        let is_tsv_row = |line: &Line| is_tsv && line.text.split('\t').count() == width;

        let mut state = self.splitter.start(&first.text);
        let may_be_unquoted = state == State::InsideQuotes && is_tsv_row(&first);
        let mut source = first.text.clone();
        let mut further = Vec::new();
        while state == State::InsideQuotes && source.len() <= MAX_RECORD_BYTES {
            let Some(line) = lines.next().transpose()? else {
                break;
            };
            if may_be_unquoted && width > 1 && is_tsv_row(&line) {
                further.push(line);
                break;
            }
            state = self.splitter.push(&line.text);
            source.extend(["\n", &line.text]);
            further.push(line);
        }
        if state == State::TooWide {
            let problem = format!("the row is over the limit of {MAX_COLUMNS} columns");
            return Err(Error::line(lines.path(), first.number, problem));
        }
        let cells = self.splitter.cells();
        let is_valid = state == State::Complete && is_well_quoted(&source, &cells);
        if !is_valid && is_tsv_row(&first) {
            lines.put_back(further.into_iter());
            return Ok(first.text.split('\t').map(str::to_owned).collect());
        }
        if !is_valid {
            let problem = "a quotation mark opens a cell, but none closes it at its end; put the \
                           whole cell in quotes and double those inside it";
            return Err(Error::line(lines.path(), first.number, problem));
        }
        Ok(cells)
    }

    fn pick(&self, mut cells: Vec<String>, line: usize) -> Result<Row, String> {
        let (columns, names) = (&self.columns, &self.columns.names);
        let (count, width) = (cells.len(), names.len());
        if filled_width(&cells) > width {
            let separator = char::from(self.splitter.separator);
            return Err(format!(
                "the row has {count} cells but the header has {width}; put quotes around a cell \
                 that holds {separator:?}"
            ));
        }
        if width > 1 && cells.iter().map(|cell| cell.trim()).take(width).eq(names) {
            return Err("the row repeats the header; remove it".to_owned());
        }
        if let Some(missing) = (count..width).find(|&column| columns.is_required(column)) {
            return Err(format!(
                "the row ends before the column {}; fill it in, or put quotes around a cell that \
                 holds a line break",
                quote(&names[missing])
            ));
        }
        cells.resize(width.max(count), String::new());
        Row::new(line, columns, |column| Ok(cells[column].clone()))
    }
}
