//! Reads CSV and TSV as people save them.

use std::path::Path;

use super::cells::{MAX_COLUMNS, Splitter, State, is_well_quoted};
use super::columns::{Columns, is_text_name};
use super::{Needs, Row};
use crate::error::quote;
use crate::{Error, Line, Lines, MAX_RECORD_BYTES, ReadOptions, Result};

/// How many lines, from the first that is not blank, may hold the title and the header.
const HEADER_SEARCH: usize = 30;

#[derive(Debug)]
pub(super) struct Table {
    splitter: Splitter,
    pub(super) columns: Columns,
}

/// A line read as if it were the header.
struct Candidate {
    /// Its place among the lines searched.
    place: usize,
    separator: u8,
    names: Vec<String>,
    /// Higher is likelier: it has the text column's name; it has several names.
    rank: (bool, bool),
}

impl Table {
    /// Reads up to the end of the header. A file with only blank lines has no table.
    pub(super) fn open(
        lines: &mut Lines,
        options: &ReadOptions,
        needs: Needs,
        notices: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let mut seen = Vec::new();
        let Some(header) = find_header(lines, options, &mut seen)? else {
            return Ok(None);
        };
        if header.place > 0 {
            let (path, title) = (lines.path().display(), quote(&seen[0].text));
            let line = seen[header.place].number;
            notices.push(format!(
                "{path}: skipped what stands above the header on line {line}, from {title}"
            ));
        }
        lines.put_back(seen.drain(header.place + 1..));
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
        let mut state = self.splitter.start(&first.text);
        let mut source = first.text.clone();
        let mut further = Vec::new();
        while state == State::InsideQuotes && source.len() <= MAX_RECORD_BYTES {
            let Some(line) = lines.next().transpose()? else {
                break;
            };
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

        // TSV is often written with no quoting, so there a quotation mark may be part of a tweet.
        let width = self.columns.names.len();
        let is_tsv_row = |line: &Line| {
            self.splitter.separator == b'\t' && line.text.split('\t').count() == width
        };
        let hides_rows = width > 1 && further.last().is_some_and(is_tsv_row);
        if (!is_valid || hides_rows) && is_tsv_row(&first) {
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
        let Columns {
            names,
            text,
            label,
            author,
            id,
        } = &self.columns;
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
        let needed = [Some(*text), *label, *author].into_iter().flatten();
        if let Some(missing) = needed.filter(|&column| column >= count).min() {
            return Err(format!(
                "the row ends before the column {}; fill it in, or put quotes around a cell that \
                 holds a line break",
                quote(&names[missing])
            ));
        }
        let copy = |column: &Option<usize>| {
            column
                .and_then(|column| cells.get(column))
                .cloned()
                .unwrap_or_default()
        };
        let (label, author, id) = (copy(label), copy(author), copy(id));
        Ok(Row {
            line,
            text: cells.swap_remove(*text),
            label,
            author,
            id,
        })
    }
}

/// The likeliest header among the first lines, which are left in `seen`.
fn find_header(
    lines: &mut Lines,
    options: &ReadOptions,
    seen: &mut Vec<Line>,
) -> Result<Option<Candidate>> {
    let mut splitters: Vec<Splitter> = separators(options, lines.path())?
        .into_iter()
        .map(Splitter::new)
        .collect();
    let mut best: Option<Candidate> = None;
    while seen.len() < HEADER_SEARCH && best.as_ref().is_none_or(|best| best.rank != (true, true)) {
        let line = if seen.is_empty() {
            lines.next_filled()?
        } else {
            lines.next().transpose()?
        };
        let Some(line) = line else { break };
        let readings = splitters.iter_mut().map(|splitter| {
            splitter.start(&line.text);
            Candidate::new(seen.len(), splitter.separator, splitter.cells(), options)
        });
        // Of equals the last wins, so that the order of the separators is their preference.
        let reading = readings
            .rev()
            .max_by_key(|reading| (reading.rank, reading.names.len()));
        if reading.as_ref().map(|reading| reading.rank) > best.as_ref().map(|best| best.rank) {
            best = reading;
        }
        seen.push(line);
    }
    Ok(best)
}

impl Candidate {
    fn new(place: usize, separator: u8, cells: Vec<String>, options: &ReadOptions) -> Self {
        let cells = &cells[..filled_width(&cells)];
        let names: Vec<String> = cells.iter().map(|cell| cell.trim().to_owned()).collect();
        let rank = (
            names.iter().any(|name| is_text_name(name, options)),
            names.len() > 1,
        );
        Self {
            place,
            separator,
            names,
            rank,
        }
    }
}

/// The separators to try. The first is assumed for a table with one column.
fn separators(options: &ReadOptions, path: &Path) -> Result<Vec<u8>> {
    let is_csv = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    match options.separator {
        None if is_csv => Ok(b",\t;|".to_vec()),
        None => Ok(b"\t,;|".to_vec()),
        Some(c) if c.is_ascii() && !matches!(c, '"' | '\n' | '\r') => Ok(vec![c as u8]),
        Some(c) => Err(Error::Argument(format!(
            "{c:?} cannot separate cells; use an ASCII character other than a quotation mark or a \
             line break"
        ))),
    }
}

/// The number of cells, less the blank ones at the end.
fn filled_width(cells: &[String]) -> usize {
    cells
        .iter()
        .rposition(|cell| !cell.trim().is_empty())
        .map_or(0, |last| last + 1)
}
