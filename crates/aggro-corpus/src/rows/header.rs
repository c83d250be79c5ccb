//! Finds a table's header and separator, below any title.

use std::cmp::Reverse;
use std::path::Path;

use super::cells::{Splitter, filled_width};
use super::columns::{is_other_name, is_text_name};
use crate::error::quote;
use crate::{Error, Lines, ReadOptions, Result};

/// How many lines, from the first that is not blank, may hold the title and the header.
const SEARCHED_LINES: usize = 30;

/// A line read as if it were the header.
pub(super) struct Header {
    /// Its place among the lines searched.
    place: usize,
    pub(super) separator: u8,
    pub(super) names: Vec<String>,
    signs: Signs,
}

/// What marks a line as the header, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Signs {
    names_text: bool,
    has_several_cells: bool,
    names_another_role: bool,
    /// A title such as `Tweets, January` has a space after its comma.
    is_unspaced: bool,
}

/// Reads up to the end of the header. A file with only blank lines has none.
pub(super) fn find(
    lines: &mut Lines,
    options: &ReadOptions,
    notices: &mut Vec<String>,
) -> Result<Option<Header>> {
    let mut splitters: Vec<Splitter> = separators(options, lines.path())?
        .into_iter()
        .map(Splitter::new)
        .collect();
    let mut seen = Vec::new();
    let mut best: Option<Header> = None;
    while seen.len() < SEARCHED_LINES && !best.as_ref().is_some_and(Header::is_certain) {
        let line = if seen.is_empty() {
            lines.next_filled()?
        } else {
            lines.next().transpose()?
        };
        let Some(line) = line else { break };
        let reading = splitters
            .iter_mut()
            .map(|splitter| Header::new(seen.len(), &line.text, splitter, options))
            .min_by_key(|reading| Reverse((reading.signs, reading.names.len())));
        best = match (best, reading) {
            (Some(best), Some(reading)) if !reading.displaces(&best, options) => Some(best),
            (_, reading) => reading,
        };
        seen.push(line);
    }
    let Some(header) = best else { return Ok(None) };
    if header.place > 0 {
        let (path, title) = (lines.path().display(), quote(&seen[0].text));
        let line = seen[header.place].number;
        notices.push(format!(
            "{path}: skipped what stands above the header on line {line}, from {title}"
        ));
    }
    lines.put_back(seen.drain(header.place + 1..));
    Ok(Some(header))
}

impl Header {
    fn new(place: usize, line: &str, splitter: &mut Splitter, options: &ReadOptions) -> Self {
        splitter.start(line);
        let mut cells = splitter.cells();
        cells.truncate(filled_width(&cells));
        let names: Vec<String> = cells.iter().map(|cell| cell.trim().to_owned()).collect();
        let signs = Signs {
            names_text: names.iter().any(|name| is_text_name(name, options)),
            has_several_cells: names.len() > 1,
            names_another_role: names.iter().any(|name| is_other_name(name, options)),
            is_unspaced: !cells.iter().any(|cell| cell.starts_with(' ')),
        };
        Self {
            place,
            separator: splitter.separator,
            names,
            signs,
        }
    }

    fn is_certain(&self) -> bool {
        let signs = self.signs;
        signs.names_text
            && signs.has_several_cells
            && (signs.names_another_role || signs.is_unspaced)
    }

    /// Whether this line is a likelier header than an `earlier` one.
    fn displaces(&self, earlier: &Self, options: &ReadOptions) -> bool {
        // Below a line of the same shape, a lone `comment` or `tweet` is a value in a row.
        let is_row_of_earlier = earlier.signs.has_several_cells
            && earlier.signs.is_unspaced
            && (self.separator, self.names.len()) == (earlier.separator, earlier.names.len())
            && !self.signs.names_another_role
            && options.text_column.is_none();
        // A line without the text column serves only to list columns in the error.
        let is_better = if self.signs.names_text {
            self.signs > earlier.signs
        } else {
            !earlier.signs.names_text
                && !earlier.signs.has_several_cells
                && self.signs.has_several_cells
        };
        is_better && !is_row_of_earlier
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
