//! Turns bytes into numbered lines of UTF-8.

use std::collections::VecDeque;
use std::fmt;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::quote;
use crate::input::Bytes;
use crate::{Error, Result, open_text};

/// The most bytes in one line, or in one row of a table.
pub const MAX_RECORD_BYTES: usize = 16 << 20;

pub(crate) const NOT_UTF8: &str = "this is not UTF-8 text; save the file as UTF-8, or name its \
                                   encoding (such as windows-1252 or utf-16le)";

/// A text encoding, parsed from a name such as `latin1`, `windows-1252` or `utf-16le`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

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
    reader: Option<Bytes>,
    path: PathBuf,
    count: usize,
    unread: VecDeque<Line>,
    /// The lines that were let through though they are not UTF-8, if any may be.
    passed: Option<VecDeque<usize>>,
    has_failed: bool,
}

impl Lines {
    /// Opens a file, decoded as by [`open_text`].
    pub fn open(path: impl AsRef<Path>, encoding: Option<Encoding>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::new(open_text(path, encoding)?, path))
    }

    pub(crate) fn new(text: Bytes, path: &Path) -> Self {
        Self {
            reader: Some(text),
            path: path.to_owned(),
            count: 0,
            unread: VecDeque::new(),
            passed: None,
            has_failed: false,
        }
    }

    /// Lets lines through that are not UTF-8, so that the whole row around one can be skipped.
    pub(crate) fn pass_bad_bytes(&mut self) {
        self.passed = Some(VecDeque::new());
    }

    /// Refuses such a line, if one was taken since the last call.
    pub(crate) fn check_passed_bytes(&mut self) -> Result<()> {
        let next = self.unread.front().map_or(usize::MAX, |line| line.number);
        let Some(passed) = &mut self.passed else {
            return Ok(());
        };
        let first = passed
            .drain(..passed.partition_point(|&line| line < next))
            .next();
        first.map_or(Ok(()), |line| Err(Error::line(&self.path, line, NOT_UTF8)))
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.has_failed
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
        let mut text = match (String::from_utf8(bytes), &mut self.passed) {
            // UTF-16 with no byte-order mark can be valid UTF-8, with a zero in every other byte.
            (Ok(text), _) if !(is_first && text.contains('\0')) => text,
            (Err(error), Some(passed)) if error.as_bytes().ends_with(b"\n") || !is_first => {
                passed.push_back(number);
                String::from_utf8_lossy(error.as_bytes()).into_owned()
            }
            _ => return Err(Error::line(&self.path, number, NOT_UTF8)),
        };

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
        self.unread.pop_front().map(Ok).or_else(|| {
            self.read()
                .inspect_err(|_| self.has_failed = true)
                .transpose()
        })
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
