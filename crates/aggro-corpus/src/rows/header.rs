//! Finds a table's header and separator, below any title.

use std::cmp::Reverse;

use super::cells::{Splitter, State, filled_width, is_well_quoted};
use super::names::{is_other_name, is_text_name};
use crate::error::quote;
use crate::notices::Notices;
use crate::{Error, Format, Line, Lines, ReadOptions, Result};

/// How many lines, from the first that is not blank, may hold the title and the header.
pub(super) const SEARCHED_LINES: usize = 30;
/// How many lines a header with line breaks in its names may take.
const HEADER_LINES: usize = 10;

pub(super) const SEPARATORS: [u8; 4] = *b"\t,;|";

/// A line read as if it were the header.
pub(super) struct Header {
    /// The places of its first and last lines among those searched.
    place: usize,
    last: usize,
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
    format: Format,
    options: &ReadOptions,
    notices: &mut Notices,
) -> Result<Option<Header>> {
    let mut splitters: Vec<Splitter> = separators(options, format)?
        .into_iter()
        .map(Splitter::new)
        .collect();
    let mut seen = Vec::from_iter(lines.next_filled()?);
    let mut best: Option<Header> = None;
    for place in 0..SEARCHED_LINES {
        if best.as_ref().is_some_and(Header::is_certain)
            || line_at(place, &mut seen, lines)?.is_none()
        {
            break;
        }
        if best.as_ref().is_some_and(|best| place <= best.last) {
            continue;
        }
        let mut readings = Vec::new();
        for splitter in &mut splitters {
            let mut reading = Header::new(place, &mut seen, lines, splitter, options)?;
            // Below a likely header, a line is a row unless a row of its own shape follows.
            if best.as_ref().is_some_and(|best| best.signs.names_text) && reading.signs.names_text {
                reading.signs.names_text =
                    reading.is_certain() && reading.has_row(&mut seen, lines, splitter)?;
            }
            readings.push(reading);
        }
        let reading = (readings.into_iter())
            .min_by_key(|reading| Reverse((reading.signs, reading.names.len())));
        best = match (best, reading) {
            (Some(best), Some(reading)) if !reading.displaces(&best, options) => Some(best),
            (_, reading) => reading,
        };
    }
    let Some(header) = best else { return Ok(None) };
    if header.place > 0 {
        let (path, title) = (lines.path().display(), quote(&seen[0].text));
        let line = seen[header.place].number;
        notices.push(format!(
            "{path}: skipped what stands above the header on line {line}, from {title}"
        ));
    }
    lines.put_back(seen.drain(header.last + 1..));
    Ok(Some(header))
}

/// The text of a line, which is read only once it is needed.
fn line_at<'a>(
    place: usize,
    seen: &'a mut Vec<Line>,
    lines: &mut Lines,
) -> Result<Option<&'a str>> {
    if place == seen.len() {
        seen.extend(lines.next().transpose()?);
    }
    Ok(seen.get(place).map(|line| line.text.as_str()))
}

impl Header {
    fn new(
        place: usize,
        seen: &mut Vec<Line>,
        lines: &mut Lines,
        splitter: &mut Splitter,
        options: &ReadOptions,
    ) -> Result<Self> {
        let (mut source, mut last) = (seen[place].text.clone(), place);
        let mut state = splitter.start(&source);
        while state == State::InsideQuotes
            && last < place + HEADER_LINES
            && let Some(line) = line_at(last + 1, seen, lines)?
        {
            state = splitter.push(line);
            source.extend(["\n", line]);
            last += 1;
        }
        if state != State::Complete || !is_well_quoted(&source, &splitter.cells()) {
            splitter.start(&seen[place].text);
            last = place;
        }
        let mut cells = splitter.cells();
        cells.truncate(filled_width(&cells));
        let names: Vec<String> = cells.iter().map(|cell| cell.trim().to_owned()).collect();
        let signs = Signs {
            names_text: names.iter().any(|name| is_text_name(name, options)),
            has_several_cells: names.len() > 1,
            names_another_role: names.iter().any(|name| is_other_name(name, options)),
            is_unspaced: !cells.iter().any(|cell| cell.starts_with(' ')),
        };
        Ok(Self {
            place,
            last,
            separator: splitter.separator,
            names,
            signs,
        })
    }

    /// Whether the next line that is not blank has several cells too. A header alone must name
    /// two roles.
    fn has_row(
        &self,
        seen: &mut Vec<Line>,
        lines: &mut Lines,
        splitter: &mut Splitter,
    ) -> Result<bool> {
        for place in (self.last + 1..).take(SEARCHED_LINES) {
            match line_at(place, seen, lines)? {
                Some(line) if line.trim().is_empty() => {}
                Some(line) => {
                    return Ok(
                        splitter.start(line) == State::InsideQuotes || splitter.cells().len() > 1
                    );
                }
                None => break,
            }
        }
        Ok(self.signs.names_another_role && self.signs.is_unspaced)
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
fn separators(options: &ReadOptions, format: Format) -> Result<Vec<u8>> {
    match options.separator {
        None if format == Format::Csv => Ok(b",\t;|".to_vec()),
        None => Ok(SEPARATORS.to_vec()),
        Some(c) if c.is_ascii() && !matches!(c, '"' | '\n' | '\r') => Ok(vec![c as u8]),
        Some(c) => Err(Error::Argument(format!(
            "{c:?} cannot separate cells; use an ASCII character other than a quotation mark or a \
             line break"
        ))),
    }
}
