//! Files that start with a line of text: fastText `.vec`, GloVe, and both of word2vec's formats.

use super::header::Header;
use super::rows::Rows;
use super::source::Source;
use super::{binary, number};
use crate::error::excerpt;
use crate::{Error, MAX_DIMENSIONS, MAX_LINE_BYTES};

const ROW_SHAPE: &str = "each row must be a word and its numbers, separated by spaces";

#[derive(Default)]
struct Line {
    bytes: Vec<u8>,
    number: u64,
}

impl Line {
    /// Moves to the next line that is not blank; `false` at the end of the file.
    fn advance(&mut self, source: &mut Source<'_>) -> Result<bool, Error> {
        loop {
            source.read_until(b'\n', MAX_LINE_BYTES, &mut self.bytes)?;
            self.number += 1;
            if self.bytes.len() > MAX_LINE_BYTES {
                let problem =
                    format!("the line is longer than {MAX_LINE_BYTES} bytes; {ROW_SHAPE}");
                return Err(source.at_line(self.number, problem));
            }
            if self.bytes.is_empty() || !self.text().is_empty() {
                return Ok(!self.bytes.is_empty());
            }
        }
    }

    fn text(&self) -> &[u8] {
        self.bytes.trim_ascii_end()
    }

    fn as_header(&self) -> Option<Header> {
        let mut numbers =
            fields(self.text()).map(|field| std::str::from_utf8(field).ok()?.parse::<u64>().ok());
        let (rows, dimensions) = (numbers.next()??, numbers.next()??);
        numbers.next().is_none().then_some(Header {
            rows,
            dimensions: usize::try_from(dimensions).unwrap_or(usize::MAX),
            line: self.number,
        })
    }
}

pub(super) fn read(source: &mut Source<'_>, rows: &mut Rows<'_>) -> Result<(), Error> {
    let mut line = Line::default();
    if !line.advance(source)? {
        return Err(source.malformed("the file is empty; give a fastText, word2vec or GloVe file"));
    }
    let header = line.as_header();
    let dimensions = header.map_or_else(|| count_numbers(line.text()), |header| header.dimensions);
    if !(1..=MAX_DIMENSIONS).contains(&dimensions) {
        let problem = format!(
            "{:?} starts no fastText, word2vec or GloVe file of 1 to {MAX_DIMENSIONS} dimensions; {ROW_SHAPE}",
            excerpt(line.text())
        );
        return Err(source.at_line(line.number, problem));
    }
    rows.vectors.dimensions = dimensions;

    let mut has_row = true;
    if let Some(header) = header {
        // No value takes less than a digit and a space.
        if !source.could_hold(
            rows.needed(header.rows)
                .saturating_mul(2 * dimensions as u64),
        ) {
            return Err(header.broken(source, "is too small for that"));
        }
        if !is_text(source.peek()?, dimensions) {
            return binary::read(source, rows, header);
        }
        has_row = line.advance(source)?;
    }

    let mut seen = 0;
    while has_row && !rows.is_full() {
        let (word, numbers) = split_row(line.text(), dimensions);
        let at_line = |problem| {
            source.at_line(
                line.number,
                format!("{problem} (the word is {:?})", excerpt(word)),
            )
        };
        if rows.admit(word) {
            parse_numbers(numbers, dimensions, rows.vectors.values.to_mut()).map_err(at_line)?;
        } else if seen == 0 {
            // Otherwise any text would pass for vectors under a filter that wants none of its words.
            parse_numbers(numbers, dimensions, &mut Vec::new()).map_err(at_line)?;
        }
        seen += 1;
        has_row = !rows.is_full() && line.advance(source)?;
    }
    match header {
        Some(header) if seen != header.rows && !rows.is_full() => {
            Err(header.broken(source, &format!("has {seen}")))
        }
        _ => Ok(()),
    }
}

/// Tells text from word2vec's binary format, which has the same header. Text with a faulty first
/// row is still text, so that the error names the line.
fn is_text(start: &[u8], dimensions: usize) -> bool {
    let mut lines = start
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end);
    let first_line = lines.find(|line| !line.is_empty()).unwrap_or_default();
    let (_, numbers) = split_row(first_line, dimensions);
    let sample = &start[..start.len().min(1024)];
    let is_utf8 = std::str::from_utf8(sample)
        .err()
        .is_none_or(|error| error.error_len().is_none());
    let has_controls = sample
        .iter()
        .any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    (is_utf8 && !has_controls) || parse_numbers(numbers, dimensions, &mut Vec::new()).is_ok()
}

/// Only an ASCII space separates fields: real files have words with other white space in them.
fn fields(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|&byte| byte == b' ')
        .filter(|field| !field.is_empty())
}

/// The fields of a row after its word, which may have spaces in it.
fn count_numbers(row: &[u8]) -> usize {
    let after_first = || fields(row).skip(1);
    match after_first()
        .skip_while(|field| number::parse(field).is_none())
        .count()
    {
        0 => after_first().count(),
        count => count,
    }
}

/// Splits a row into its word and its numbers.
fn split_row(row: &[u8], dimensions: usize) -> (&[u8], &[u8]) {
    let indent = row.iter().take_while(|&&byte| byte == b' ').count();
    if indent > 0 && fields(row).count() == dimensions {
        return row.split_at(indent - 1);
    }
    let row = &row[indent..];
    let mut end = memchr::memchr(b' ', row).unwrap_or(row.len());
    // gensim writes `buenos días` as it stands. `top 10` cannot be told from a row that is too long.
    if memchr::memchr_iter(b' ', row).count() > dimensions
        && let Some(last) = fields(row).nth_back(dimensions)
        && number::parse(last).is_none()
        && !last.contains(&b'\r')
    {
        end = last.as_ptr_range().end.addr() - row.as_ptr().addr();
    }
    row.split_at(end)
}

/// Appends the numbers of one row to `values`, or says what is wrong with them.
fn parse_numbers(text: &[u8], dimensions: usize, values: &mut Vec<f32>) -> Result<(), String> {
    let start = values.len();
    let mut rest = text;
    while let [first, tail @ ..] = rest {
        if *first == b' ' {
            rest = tail;
            continue;
        }
        let Some((value, length)) = number::parse(rest) else {
            let field = excerpt(fields(rest).next().unwrap_or_default());
            if field.contains('\r') {
                return Err(
                    "lines end in a carriage return alone; save the file with LF or CRLF"
                        .to_owned(),
                );
            }
            return Err(format!(
                "{field:?} is not a finite number such as -0.25; {ROW_SHAPE}"
            ));
        };
        values.push(value);
        rest = rest.get(length + 1..).unwrap_or_default();
    }
    match values.len() - start {
        count if count == dimensions => Ok(()),
        count => Err(format!(
            "the first line calls for {dimensions} numbers a row, and this row has {count}; {ROW_SHAPE}"
        )),
    }
}
