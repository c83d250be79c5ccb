//! Turns bytes into numbered lines of UTF-8.

use std::collections::VecDeque;
use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::quote;
use crate::{Error, Result};

/// The most bytes in one line, or in one row of a table.
pub const MAX_RECORD_BYTES: usize = 16 << 20;

pub(crate) const NOT_UTF8: &str = "this is not UTF-8 text; save the file as UTF-8, or name its \
                                   encoding (such as windows-1252 or utf-16le)";

/// A text encoding, parsed from a name such as `latin1`, `windows-1252` or `utf-16le`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        encoding.map(Self).ok_or_else(|| {
            Error::Argument(format!(
                "{} is not an encoding; try utf-8, windows-1252, macintosh or utf-16le",
                quote(name)
            ))
        })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.name())
    }
}

/// Opens a file as UTF-8, decoded as its byte-order mark or else `encoding` says.
///
/// With neither, the bytes pass unchanged, so the caller sees any that are not UTF-8.
pub fn open_text(
    path: impl AsRef<Path>,
    encoding: Option<Encoding>,
) -> Result<Box<dyn BufRead + Send>> {
    let path = path.as_ref();
    decode(File::open(path).map_err(Error::io(path))?, path, encoding)
}

fn decode(
    bytes: impl Read + Send + 'static,
    path: &Path,
    encoding: Option<Encoding>,
) -> Result<Box<dyn BufRead + Send>> {
    // Decoding UTF-8 as UTF-8 would replace bad bytes, which must be refused.
    let encoding = encoding
        .map(|encoding| encoding.0)
        .filter(|&named| named != encoding_rs::UTF_8);
    let mut bytes = BufReader::with_capacity(64 << 10, bytes);
    // The decoder waits for three bytes, which would hold back a short first line on a pipe.
    let first = bytes.fill_buf().map_err(Error::io(path))?.first();
    if encoding.is_none() && first.is_none_or(u8::is_ascii) {
        return Ok(Box::new(bytes));
    }
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(encoding.is_none())
        .strip_bom(true)
        .bom_override(true)
        .build(bytes);
    Ok(Box::new(BufReader::new(decoder)))
}

/// One line of a file, without its line ending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Its number, from 1.
    pub number: usize,
    /// Its text.
    pub text: String,
}

impl Line {
    pub(crate) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

/// The lines of a text file, up to the first error.
///
/// A line that is not UTF-8, or is longer than [`MAX_RECORD_BYTES`], is an error that names it.
pub struct Lines {
    reader: Option<Box<dyn BufRead + Send>>,
    path: PathBuf,
    count: usize,
    unread: VecDeque<Line>,
}

impl Lines {
    /// Opens a file, decoded as by [`open_text`].
    pub fn open(path: impl AsRef<Path>, encoding: Option<Encoding>) -> Result<Self> {
        let path = path.as_ref();
        Self::new(File::open(path).map_err(Error::io(path))?, path, encoding)
    }

    pub(crate) fn new(
        bytes: impl Read + Send + 'static,
        path: &Path,
        encoding: Option<Encoding>,
    ) -> Result<Self> {
        Ok(Self {
            reader: Some(decode(bytes, path, encoding)?),
            path: path.to_owned(),
            count: 0,
            unread: VecDeque::new(),
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Makes `lines` the next to be read.
    pub(crate) fn put_back(&mut self, lines: impl DoubleEndedIterator<Item = Line>) {
        lines.rev().for_each(|line| self.unread.push_front(line));
    }

    pub(crate) fn next_filled(&mut self) -> Result<Option<Line>> {
        self.find(|line| !line.as_ref().is_ok_and(Line::is_blank))
            .transpose()
    }

    fn read(&mut self) -> Result<Option<Line>> {
        let Some(mut reader) = self.reader.take() else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        let mut limited = reader.by_ref().take(MAX_RECORD_BYTES as u64 + 1);
        if limited
            .read_until(b'\n', &mut bytes)
            .map_err(Error::io(&self.path))?
            == 0
        {
            return Ok(None);
        }
        self.count += 1;
        let (number, is_first) = (self.count, self.count == 1);
        if bytes.len() > MAX_RECORD_BYTES {
            let problem = format!(
                "the line is over the limit of {} MiB",
                MAX_RECORD_BYTES >> 20
            );
            return Err(Error::line(&self.path, number, problem));
        }
        // UTF-16 with no byte-order mark can be valid UTF-8, with a zero in every other byte.
        let mut text = String::from_utf8(bytes)
            .ok()
            .filter(|text| !(is_first && text.contains('\0')))
            .ok_or_else(|| Error::line(&self.path, number, NOT_UTF8))?;

        // Files that were joined end to end each bring a byte-order mark.
        text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());

        if is_first && !text.ends_with('\n') {
            // A file with no line feed at all may end its lines as old Macs did.
            let lines = text.split_terminator('\r').zip(1..);
            self.unread.extend(lines.map(|(text, number)| Line {
                number,
                text: text.to_owned(),
            }));
            return Ok(self.unread.pop_front());
        }
        text.truncate(text.trim_end_matches(['\n', '\r']).len());
        self.reader = Some(reader);
        Ok(Some(Line { number, text }))
    }
}

impl Iterator for Lines {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        self.unread
            .pop_front()
            .map(Ok)
            .or_else(|| self.read().transpose())
    }
}

impl fmt::Debug for Lines {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Lines")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
