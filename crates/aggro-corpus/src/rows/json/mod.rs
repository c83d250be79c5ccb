//! Reads rows from JSON of any shape, platforms' exports included.

mod archive;
mod keys;
mod layout;
mod node;
mod platforms;
mod records;
mod scope;
mod values;

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) use archive::Archive;
use keys::Keys;
use layout::Layout;
use node::Node;
use records::{Finder, Found};
use scope::Scope;
pub(super) use values::Values;
pub use values::{MAX_JSON_DEPTH, MAX_JSON_TABLE_BYTES};

use super::{Columns, MAX_COLUMNS, Needs, Row};
use crate::error::{SHOWN, list, quote};
use crate::notices::Notices;
use crate::{Error, ReadOptions, Result};

/// One JSON value, not yet checked. It may hold any number of records.
pub(super) struct Value {
    pub(super) line: usize,
    pub(super) json: String,
    /// Whether it comes from inside an object's list of records.
    pub(super) is_listed: bool,
}

pub(super) trait ValueSource: Send {
    fn next(&mut self) -> Result<Option<Value>>;

    /// Whether the source still knows where the next value starts.
    fn can_go_on(&self) -> bool {
        true
    }
}

pub(super) struct Json {
    source: Box<dyn ValueSource>,
    archive: Option<Archive>,
    path: PathBuf,
    options: Arc<ReadOptions>,
    needs: Needs,
    /// Chosen at the first record.
    keys: Option<Keys>,
    /// Labelled data is read ahead, for the categories that only later records have.
    ahead: VecDeque<Result<Value>>,
    later_keys: Vec<String>,
    rows: VecDeque<Result<Row>>,
}

impl Json {
    /// Reads as far as the first record.
    pub(super) fn open(
        source: Box<dyn ValueSource>,
        archive: Option<Archive>,
        path: &Path,
        options: &ReadOptions,
        needs: Needs,
        notices: &mut Notices,
    ) -> Result<Self> {
        if let Some(notice) = archive.as_ref().and_then(Archive::notice) {
            notices.push(format!("{}: {notice}", path.display()));
        }
        let mut json = Self {
            source,
            archive,
            path: path.to_owned(),
            options: Arc::new(options.clone()),
            needs,
            keys: None,
            ahead: VecDeque::new(),
            later_keys: Vec::new(),
            rows: VecDeque::new(),
        };
        if needs.annotations {
            json.read_ahead();
        }
        // Only so many bad rows can wait for the first good one.
        while json.keys.is_none() && json.rows.len() < MAX_COLUMNS && json.read_value(notices) {
            if json.keys.is_none()
                && let Some(Err(error)) = json.rows.pop_back_if(|row| is_fatal(row, options))
            {
                return Err(error);
            }
        }
        Ok(json)
    }

    pub(super) fn columns(&self) -> Option<&Columns> {
        self.keys.as_ref().map(|keys| &keys.columns)
    }

    pub(super) fn can_go_on(&self) -> bool {
        self.source.can_go_on() || !self.rows.is_empty() || !self.ahead.is_empty()
    }

    pub(super) fn next(&mut self, notices: &mut Notices) -> Result<Option<Row>> {
        while self.rows.is_empty() && self.read_value(notices) {}
        self.rows.pop_front().transpose()
    }

    pub(super) fn finish(&self, notices: &mut Notices) {
        if let Some(unseen @ [_, ..]) = self.keys.as_ref().map(Keys::unseen) {
            notices.push(format!(
                "{}: no record has {}",
                self.path.display(),
                list(unseen, SHOWN)
            ));
        }
    }

    fn read_ahead(&mut self) {
        let mut seen = HashSet::new();
        while let Some(value) = self.next_value() {
            let is_last = value
                .as_ref()
                .is_err_and(|error| !matches!(error, Error::Line { .. }));
            // A broken value is reported in its turn.
            if let Ok(value) = &value
                && let Ok(node) = value.parse(&self.path)
            {
                search(value, &node, &self.options, Some("text"), &mut |found| {
                    let Found::Record(record, _) = found else {
                        return;
                    };
                    for key in record.keys() {
                        if !seen.contains(key) && seen.insert(key.to_owned()) {
                            self.later_keys.push(key.to_owned());
                        }
                    }
                });
            }
            self.ahead.push_back(value);
            if is_last {
                break;
            }
        }
    }

    fn next_value(&mut self) -> Option<Result<Value>> {
        self.source
            .can_go_on()
            .then(|| self.source.next().transpose())?
    }

    /// Queues the rows of one more value, if there is one.
    fn read_value(&mut self, notices: &mut Notices) -> bool {
        let Some(value) = self.ahead.pop_front().or_else(|| self.next_value()) else {
            return false;
        };
        if let Err(error) = value.and_then(|value| self.queue(&value, notices)) {
            self.rows.push_back(Err(error));
        }
        true
    }

    fn queue(&mut self, value: &Value, notices: &mut Notices) -> Result<()> {
        let node = value.parse(&self.path)?;
        let text_key = self
            .keys
            .as_ref()
            .and_then(Keys::text_key)
            .map(str::to_owned);
        let options = Arc::clone(&self.options);
        let (mut place, mut is_stopped) = (Place::new(value), false);
        search(value, &node, &options, text_key.as_deref(), &mut |found| {
            let row = match found {
                _ if is_stopped => return,
                Found::Record(record, layout) => {
                    self.row(record, layout, place.line_of(record.node), notices)
                }
                Found::NotAnObject(node) => {
                    let problem = format!("{} is not a JSON object", quote(node.json));
                    Err(Error::line(&self.path, place.line_of(node), problem))
                }
                Found::Unread(node, key) => {
                    let what = "lists inside a message that are not read, unless named as the list of records";
                    return notices.tally(what, place.line_of(node), key);
                }
                Found::NotAMessage(node) => {
                    let what = "records left out, as they are not messages";
                    return notices.tally(what, place.line_of(node), "");
                }
            };
            is_stopped = is_fatal(&row, &options);
            self.rows.push_back(row);
        });
        Ok(())
    }

    fn row(
        &mut self,
        record: Scope<'_, '_>,
        layout: Option<&Layout>,
        line: usize,
        notices: &mut Notices,
    ) -> Result<Row> {
        let mut message = layout.map(|layout| layout.read(record));
        if let Some((archive, message)) = self.archive.as_ref().zip(message.as_mut()) {
            archive.complete(message);
        }
        let (options, path) = (&*self.options, &self.path);
        let keys = match &mut self.keys {
            Some(keys) => keys,
            none => {
                let (first, later) = (message.as_ref(), &self.later_keys);
                none.insert(Keys::choose(
                    record, first, later, path, options, self.needs, notices,
                )?)
            }
        };
        keys.learn(record, options);
        let cell = |column| keys.cell(record, column);
        Row::new(line, message, &keys.columns, cell, notices)
            .map_err(|problem| Error::line(path, line, problem))
    }
}

fn is_fatal(row: &Result<Row>, options: &ReadOptions) -> bool {
    row.as_ref()
        .is_err_and(|error| !(options.skip_bad_rows && matches!(error, Error::Line { .. })))
}

fn search<'a>(
    value: &Value,
    node: &Node<'a>,
    options: &ReadOptions,
    text_key: Option<&str>,
    visit: &mut dyn FnMut(Found<'_, 'a>),
) {
    let mut finder = Finder {
        options,
        text_key,
        visit,
    };
    let key = options.records_key.as_ref().filter(|_| !value.is_listed);
    match key.and_then(|key| node.at(key)) {
        Some(records) => finder.search_inside(node, records),
        None => finder.search(Scope::new(node)),
    }
}

impl Value {
    fn parse(&self, path: &Path) -> Result<Node<'_>> {
        Node::parse(&self.json).map_err(|error| {
            let (line, column) = (self.line + error.line().saturating_sub(1), error.column());
            Error::line(
                path,
                line,
                format!("this is not valid JSON at column {column}"),
            )
        })
    }
}

/// Tells the lines of a value's records, which are met in order.
struct Place<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Place<'a> {
    fn new(value: &'a Value) -> Self {
        Self {
            rest: &value.json,
            line: value.line,
        }
    }

    fn line_of(&mut self, node: &Node<'_>) -> usize {
        // A row that was put together from a table's cells is where its first cell is.
        let node = if node.json == "{}" {
            node.values().next().unwrap_or(node)
        } else {
            node
        };
        let offset = node
            .json
            .as_ptr()
            .addr()
            .wrapping_sub(self.rest.as_ptr().addr());
        if let Some((before, rest)) = self.rest.split_at_checked(offset) {
            self.line += memchr::memchr_iter(b'\n', before.as_bytes()).count();
            self.rest = rest;
        }
        self.line
    }
}
