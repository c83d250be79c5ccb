//! Cuts a stream of JSON into values: its lines, or the members of a list of any length.
//!
//! This only matches brackets and quotation marks. serde_json checks each value afterwards.

use std::collections::VecDeque;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use super::platforms::CONTAINERS;
use super::{Value, ValueSource};
use crate::input::Bytes;
use crate::lines::NOT_UTF8;
use crate::{Error, MAX_RECORD_BYTES, ReadOptions, Result};

/// The most lists and objects inside one another.
pub const MAX_JSON_DEPTH: usize = 128;

/// The most bytes in a table that is stored column by column, as pandas does by default.
pub const MAX_JSON_TABLE_BYTES: usize = 64 << 20;

/// What starts each file of an X archive, before an equals sign.
pub(super) const ARCHIVE_PREFIX: &str = "window.YTD.";

pub(in crate::rows) struct Values {
    bytes: Bytes,
    /// What is to be read again, before the rest.
    unread: VecDeque<u8>,
    path: PathBuf,
    records_key: Option<String>,
    line: usize,
    /// Inside a list that is being streamed: how many objects are around it.
    list_depth: Option<usize>,
    /// Once an object has fitted on a line, a line break ends every record.
    is_json_lines: bool,
    is_lost: bool,
}

/// A value as far as it has been read.
#[derive(Default)]
struct Scan {
    json: Vec<u8>,
    /// The brackets that are open.
    open: Vec<u8>,
    is_in_string: bool,
    is_escaped: bool,
    line_breaks: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Whole,
    /// The line or the file ends too soon.
    Cut,
    TooLong,
    TooDeep,
    /// A line break, after which the next byte tells whether the value goes on.
    Undecided,
}

impl Values {
    pub(in crate::rows) fn new(bytes: Bytes, path: &Path, options: &ReadOptions) -> Self {
        Self {
            bytes,
            unread: VecDeque::new(),
            path: path.to_owned(),
            records_key: options.records_key.clone(),
            line: 1,
            list_depth: None,
            is_json_lines: false,
            is_lost: false,
        }
    }

    fn buffer(&mut self) -> Result<&[u8]> {
        let buffer = if self.unread.is_empty() {
            self.bytes.fill_buf()
        } else {
            self.unread.fill_buf()
        };
        buffer.map_err(Error::io(&self.path))
    }

    fn consume(&mut self, count: usize) {
        match self.unread.is_empty() {
            true => self.bytes.consume(count),
            false => self.unread.consume(count),
        }
    }

    /// The next byte, which is left unread, after spaces, byte-order marks and `also`.
    fn peek_past(&mut self, also: &[u8]) -> Result<Option<u8>> {
        loop {
            match self.buffer()?.first().copied() {
                Some(b'\n') => self.line += 1,
                Some(byte) if b" \t\r\x1E\xEF\xBB\xBF".contains(&byte) || also.contains(&byte) => {}
                other => return Ok(other),
            }
            self.consume(1);
        }
    }

    /// Reads up to one of `ends` or a line break, which is left unread.
    fn read_until(&mut self, ends: &[u8]) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        while let Some(&byte) = self
            .buffer()?
            .first()
            .filter(|byte| **byte != b'\n' && !ends.contains(byte))
        {
            if text.len() > MAX_RECORD_BYTES {
                return Err(self.fault(self.line, End::TooLong));
            }
            text.push(byte);
            self.consume(1);
        }
        Ok(text)
    }

    fn scan(&mut self, scan: &mut Scan, limit: usize) -> Result<End> {
        let is_top = self.list_depth.is_none();
        let ends_at_line = is_top && self.is_json_lines;
        loop {
            let buffer = self.buffer()?;
            if buffer.is_empty() {
                return Ok(End::Cut);
            }
            let line_breaks = scan.line_breaks;
            let (count, end) = scan.advance(&buffer[..buffer.len().min(64 << 10)], ends_at_line);
            self.consume(count);
            self.line += scan.line_breaks - line_breaks;
            match end {
                _ if scan.json.len() > limit && end != Some(End::Whole) => return Ok(End::TooLong),
                // The first of JSON Lines is broken, and the second starts here.
                Some(End::Undecided) if is_top && self.buffer()?.first() == Some(&b'{') => {
                    return Ok(End::Cut);
                }
                Some(End::Undecided) | None => {}
                Some(end) => return Ok(end),
            }
        }
    }

    /// Reads the value that starts with `first`.
    fn read_value(&mut self, first: u8) -> Result<(Scan, End)> {
        let mut scan = Scan::default();
        if !matches!(first, b'{' | b'[' | b'"') {
            scan.json = self.read_until(b",]}")?;
            self.consume(usize::from(scan.json.is_empty()));
            return Ok((scan, End::Whole));
        }
        let mut end = self.scan(&mut scan, MAX_RECORD_BYTES)?;
        if end == End::TooLong && is_table_by_columns(&scan.json) {
            end = self.scan(&mut scan, MAX_JSON_TABLE_BYTES)?;
        }
        Ok((scan, end))
    }

    /// Goes into an object that is too long to hold, as far as its list of records.
    fn enter_list(&mut self, start: Vec<u8>, line: usize) -> Result<()> {
        let rest = std::mem::replace(&mut self.unread, start.into());
        self.unread.extend(rest);
        (self.line, self.list_depth) = (line, Some(0));
        let mut path = Vec::new();
        self.consume(1);
        while self.peek_past(b",")? == Some(b'"') {
            let (key, _) = self.read_value(b'"')?;
            path.push(
                String::from_utf8_lossy(&key.json)
                    .trim_matches('"')
                    .to_owned(),
            );
            let Some(first) = self.peek_past(b":")? else {
                break;
            };
            let dotted = path.join(".");
            let is_wanted = match &self.records_key {
                Some(wanted) if first == b'{' => wanted.starts_with(&(dotted + ".")),
                Some(wanted) => *wanted == dotted,
                None => path.iter().all(|key| CONTAINERS.contains(&key.as_str())),
            };
            if is_wanted && matches!(first, b'[' | b'{') && path.len() < MAX_JSON_DEPTH {
                self.consume(1);
                if first == b'[' {
                    self.list_depth = Some(path.len());
                    return Ok(());
                }
            } else if self.read_value(first)?.1 == End::Whole {
                path.pop();
            } else {
                break;
            }
        }
        Err(self.fault(line, End::TooLong))
    }

    /// Reads past the end of a list, and of the objects around it.
    fn leave_list(&mut self, depth: usize) -> Result<()> {
        self.consume(1);
        let (line, open) = (self.line, vec![b'{'; depth]);
        let end = match depth {
            0 => End::Whole,
            _ => self.scan(
                &mut Scan {
                    open,
                    ..Scan::default()
                },
                MAX_RECORD_BYTES,
            )?,
        };
        self.list_depth = None;
        if end == End::Whole {
            Ok(())
        } else {
            Err(self.fault(line, end))
        }
    }

    fn fault(&mut self, line: usize, end: End) -> Error {
        self.is_lost = true;
        let problem = match end {
            End::TooLong => format!(
                "the JSON value is over the limit of {} MiB, or {} MiB for a table by columns; name \
                 the key of its list of records, or save it as JSON Lines",
                MAX_RECORD_BYTES >> 20,
                MAX_JSON_TABLE_BYTES >> 20
            ),
            End::TooDeep => format!("the JSON is nested past the limit of {MAX_JSON_DEPTH} levels"),
            _ => "this is not valid JSON: a string, a list or an object is never closed".to_owned(),
        };
        Error::line(&self.path, line, problem)
    }

    fn value(&self, json: Vec<u8>, line: usize) -> Result<Option<Value>> {
        let json = String::from_utf8(json).map_err(|error| {
            let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            Error::line(
                &self.path,
                line + memchr::memchr_iter(b'\n', before).count(),
                NOT_UTF8,
            )
        })?;
        let is_listed = self.list_depth.is_some_and(|depth| depth > 0);
        Ok(Some(Value {
            line,
            json,
            is_listed,
        }))
    }
}

impl ValueSource for Values {
    fn next(&mut self) -> Result<Option<Value>> {
        loop {
            let (first, line) = (self.peek_past(b",;")?, self.line);
            let is_top = self.list_depth.is_none();
            match (first, self.list_depth) {
                (None, None) => return Ok(None),
                (None, Some(_)) => {
                    self.list_depth = None;
                    let problem = "this is not valid JSON: the file ends before its list does";
                    return Err(Error::line(&self.path, line, problem));
                }
                (Some(b']'), Some(depth)) => self.leave_list(depth)?,
                (Some(b'['), None) if !self.is_json_lines => {
                    self.consume(1);
                    self.list_depth = Some(0);
                }
                (Some(first), None) if !matches!(first, b'{' | b'[') => {
                    let mut text = self.read_until(b"=")?;
                    if !text.starts_with(ARCHIVE_PREFIX.as_bytes()) {
                        text.extend(self.read_until(b"")?);
                        return self.value(text, line);
                    }
                    self.peek_past(b"=")?;
                }
                (Some(first), _) => match self.read_value(first)? {
                    (scan, End::Whole) => {
                        self.is_json_lines |= is_top && scan.line_breaks == 0;
                        return self.value(scan.json, line);
                    }
                    (scan, End::TooLong) if is_top && first == b'{' => {
                        self.enter_list(scan.json, line)?
                    }
                    (scan, end) => {
                        let error = self.fault(line, end);
                        if is_top && end == End::TooDeep && scan.line_breaks == 0 {
                            self.read_until(b"")?;
                        }
                        // After a broken line comes the next record; inside a document, who knows.
                        let is_one_line =
                            scan.line_breaks <= usize::from(scan.json.ends_with(b"\n"));
                        let is_last =
                            end == End::Cut && !scan.json.ends_with(b"\n") && scan.line_breaks == 0;
                        self.is_lost = end == End::TooLong || !(is_top && is_one_line || is_last);
                        self.list_depth = None;
                        return Err(error);
                    }
                },
            }
        }
    }

    fn can_go_on(&self) -> bool {
        !self.is_lost
    }
}

impl Scan {
    /// Takes bytes up to the end of the value, if that is among them, and says how many it took.
    fn advance(&mut self, bytes: &[u8], ends_at_line: bool) -> (usize, Option<End>) {
        let (mut at, mut copied, mut end) = (0, 0, None);
        while end.is_none() && at < bytes.len() {
            if self.is_in_string && !self.is_escaped {
                match memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]) {
                    Some(plain) => at += plain,
                    None => {
                        at = bytes.len();
                        break;
                    }
                }
            }
            let byte = bytes[at];
            at += 1;
            match byte {
                b'\n' => {
                    self.line_breaks += 1;
                    if self.is_in_string || ends_at_line {
                        end = Some(End::Cut);
                    } else if self.line_breaks == 1 && self.open.last() != Some(&b'[') {
                        end = Some(End::Undecided);
                    }
                }
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = self.is_in_string,
                b'"' => self.is_in_string = !self.is_in_string,
                b'{' | b'[' if self.open.len() == MAX_JSON_DEPTH => end = Some(End::TooDeep),
                b'{' | b'[' => self.open.push(byte),
                b'}' | b']' => _ = self.open.pop(),
                // Python writes a missing number as NaN, which JSON lacks.
                b'N' => {
                    self.json.extend(&bytes[copied..at]);
                    copied = at;
                    if self.json.ends_with(b"NaN") {
                        self.json.splice(self.json.len() - 3.., *b"null");
                    }
                }
                _ => {}
            }
            if self.open.is_empty() && !self.is_in_string {
                end = end.or(Some(End::Whole));
            }
        }
        self.json.extend(&bytes[copied..at]);
        (at, end)
    }
}

/// Whether an object starts as `{"text":{"0":` does.
fn is_table_by_columns(json: &[u8]) -> bool {
    let mut parts = json.split(|&byte| byte == b'"').skip(2);
    parts.next().is_some_and(|between| between.contains(&b'{'))
        && parts
            .next()
            .is_some_and(|index| index.iter().all(u8::is_ascii_digit))
}
