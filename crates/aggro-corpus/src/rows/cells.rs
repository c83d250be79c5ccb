//! Splits the lines of one row into cells.

use csv_core::{ReadRecordResult, ReaderBuilder, Terminator};

/// The most columns in a table.
pub const MAX_COLUMNS: usize = 20_000;

/// What a row needs after the lines that it has been given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Complete,
    InsideQuotes,
    TooWide,
}

/// A CSV parser that is fed a line at a time, so that its caller knows each row's source.
#[derive(Debug)]
pub(super) struct Splitter {
    parser: csv_core::Reader,
    pub(super) separator: u8,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    byte_count: usize,
    cell_count: usize,
}

impl Splitter {
    pub(super) fn new(separator: u8) -> Self {
        Self {
            parser: ReaderBuilder::new()
                .delimiter(separator)
                .terminator(Terminator::Any(b'\n'))
                .build(),
            separator,
            bytes: Vec::new(),
            ends: vec![0; MAX_COLUMNS],
            byte_count: 0,
            cell_count: 0,
        }
    }

    /// Begins a row. An empty line has no cells.
    pub(super) fn start(&mut self, line: &str) -> State {
        self.parser.reset();
        (self.byte_count, self.cell_count) = (0, 0);
        self.push(line)
    }

    /// Continues a row that is inside quotes.
    pub(super) fn push(&mut self, line: &str) -> State {
        self.bytes.resize(self.byte_count + line.len() + 2, 0);
        let mut result = ReadRecordResult::InputEmpty;
        // To the parser, empty input means the end of the file.
        for input in [line, "\n"].into_iter().filter(|input| !input.is_empty()) {
            let (written, ended);
            (result, _, written, ended) = self.parser.read_record(
                input.as_bytes(),
                &mut self.bytes[self.byte_count..],
                &mut self.ends[self.cell_count..],
            );
            self.byte_count += written;
            self.cell_count += ended;
        }
        match result {
            ReadRecordResult::Record => State::Complete,
            ReadRecordResult::InputEmpty => State::InsideQuotes,
            _ => State::TooWide,
        }
    }

    /// How many cells have ended so far.
    pub(super) fn cell_count(&self) -> usize {
        self.cell_count
    }

    pub(super) fn cells(&self) -> Vec<String> {
        let ends = &self.ends[..self.cell_count];
        let starts = std::iter::once(&0).chain(ends);
        // Only ASCII was removed from valid UTF-8, so nothing is lost here.
        let cell = |(&start, &end)| String::from_utf8_lossy(&self.bytes[start..end]).into_owned();
        starts.zip(ends).map(cell).collect()
    }
}

/// Whether `source` is how CSV writes `cells`. The parser itself accepts anything: a stray
/// quotation mark would make it swallow the rows that follow.
pub(super) fn is_well_quoted(source: &str, cells: &[String]) -> bool {
    let after_cell = |rest: &'_ str, cell: &String| -> Option<usize> {
        let Some(inside) = rest.strip_prefix('"') else {
            return Some(cell.len());
        };
        let escaped = cell.replace('"', "\"\"");
        inside
            .strip_prefix(&escaped)?
            .starts_with('"')
            .then_some(escaped.len() + 2)
    };
    cells
        .iter()
        .try_fold(0, |at, cell| {
            Some(at + after_cell(source.get(at..)?, cell)? + 1)
        })
        .is_some()
}

/// The number of cells, less the blank ones at the end.
pub(super) fn filled_width(cells: &[String]) -> usize {
    cells
        .iter()
        .rposition(|cell| !cell.trim().is_empty())
        .map_or(0, |last| last + 1)
}
