//! Reads CSV and TSV as people save them.

use super::cells::{MAX_COLUMNS, Splitter, State, filled_width, is_well_quoted};
use super::columns::Columns;
use super::{Cell, Needs, Row, header};
use crate::error::quote;
use crate::notices::Notices;
use crate::{Error, Format, Line, Lines, MAX_RECORD_BYTES, ReadOptions, Result};

#[derive(Debug)]
pub(super) struct Table {
    splitter: Splitter,
    pub(super) columns: Columns,
    /// Whether tabs are only assumed, as the header has one name and the file no extension.
    is_separator_unknown: bool,
}

impl Table {
    /// Reads up to the end of the header. A file with only blank lines has no table.
    pub(super) fn open(
        lines: &mut Lines,
        format: Format,
        options: &ReadOptions,
        needs: Needs,
        notices: &mut Notices,
    ) -> Result<Option<Self>> {
        let Some(header) = header::find(lines, format, options, notices)? else {
            return Ok(None);
        };
        let columns = Columns::choose(header.names, None, lines.path(), options, needs, notices)?;
        Ok(Some(Self {
            splitter: Splitter::new(header.separator),
            is_separator_unknown: columns.names.len() == 1
                && format == Format::Table
                && options.separator.is_none(),
            columns,
        }))
    }

    pub(super) fn next_row(
        &mut self,
        lines: &mut Lines,
        notices: &mut Notices,
    ) -> Result<Option<Row>> {
        let width = self.columns.names.len();
        while let Some(line) = lines.next().transpose()? {
            let number = line.number;
            let cells = if line.text.is_empty() {
                vec![String::new()]
            } else {
                self.split(line, lines, notices)?
            };
            // With one column, a blank row is how a spreadsheet saves an empty tweet.
            if width == 1 || filled_width(&cells) > 0 {
                let row = self.pick(&cells, number, notices);
                return row
                    .map(Some)
                    .map_err(|problem| Error::line(lines.path(), number, problem));
            }
        }
        Ok(None)
    }

    /// The cells of the row that starts with `first`.
    fn split(
        &mut self,
        first: Line,
        lines: &mut Lines,
        notices: &mut Notices,
    ) -> Result<Vec<String>> {
        // TSV is often written with no quoting, so there a quotation mark may be part of a tweet.
        let (width, is_tsv) = (self.columns.names.len(), self.splitter.separator == b'\t');
        let tsv_width = |line: &Line| {
            if is_tsv {
                line.text.split('\t').count()
            } else {
                0
            }
        };

        let mut state = self.splitter.start(&first.text);
        let mut source = first.text.clone();
        let mut further = Vec::new();
        let mut has_swallowed_row = false;
        while state == State::InsideQuotes
            && source.len() <= MAX_RECORD_BYTES
            && self.splitter.cell_count() < width
            && !has_swallowed_row
            && let Some(line) = lines.next().transpose()?
        {
            state = self.splitter.push(&line.text);
            source.extend(["\n", &line.text]);
            // A quoted cell's last line has the rest of its row; no other should look like a row.
            let (above, here) = (tsv_width(&first), tsv_width(&line));
            has_swallowed_row = above > 1
                && (here == above || here == width)
                && (above == width || state == State::InsideQuotes);
            further.push(line);
        }
        let refuse = |problem: &str| Err(Error::line(lines.path(), first.number, problem));
        if state == State::TooWide {
            return refuse(&format!(
                "the row is over the limit of {MAX_COLUMNS} columns"
            ));
        }
        let cells = self.splitter.cells();
        let mut is_valid =
            state == State::Complete && !has_swallowed_row && is_well_quoted(&source, &cells);
        // With one column, only a doubled quotation mark shows that the writer quotes.
        if is_valid && is_tsv && width == 1 && !further.is_empty() && !cells[0].contains('"') {
            if self.is_separator_unknown {
                return refuse(
                    "the quotation marks from here may hold one text or several; name the \
                     format, csv or tsv",
                );
            }
            let what = "quotations over several lines that are read as a row a line, as in TSV";
            notices.tally(what, first.number, "");
            is_valid = false;
        }
        if is_valid {
            return Ok(cells);
        }
        let problem = "a quotation mark opens a cell, but none closes it at its end; put the whole \
                       cell in quotes and double those inside it";
        let row = match tsv_width(&first) {
            count if count == width || (2..width).contains(&count) => {
                Ok(first.text.split('\t').map(str::to_owned).collect())
            }
            _ => refuse(problem),
        };
        lines.put_back(further.into_iter());
        row
    }

    fn pick(&self, cells: &[String], line: usize, notices: &mut Notices) -> Result<Row, String> {
        let (columns, names) = (&self.columns, &self.columns.names);
        let (count, width) = (cells.len(), names.len());
        if filled_width(cells) > width {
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
        let cell = |column| {
            cells.get(column).map_or(Cell::Missing, |cell: &String| {
                Cell::Plain(unguarded(cell).into())
            })
        };
        let row = Row::new(line, None, columns, cell, notices)?;
        // Among other cells, this may be a row of totals or units.
        if width > 1 && columns.reads_details && row.message.text.is_empty() {
            notices.tally("rows with no text", line, "");
        }
        Ok(row)
    }
}

/// A cell without the apostrophe that keeps a spreadsheet from running it, or from rounding it.
fn unguarded(cell: &str) -> &str {
    let is_long_number =
        |rest: &str| rest.len() > 11 && rest.bytes().all(|byte| byte.is_ascii_digit());
    let needs_guard = |rest: &&str| rest.starts_with(['=', '+', '-', '@']) || is_long_number(rest);
    cell.strip_prefix('\'').filter(needs_guard).unwrap_or(cell)
}
