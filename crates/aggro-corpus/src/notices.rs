//! What a reader skipped or assumed, on its way to the user.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use crate::Error;
use crate::error::quote;

/// How many skipped rows are named to a caller who does not listen for notices.
const MOST_HELD: usize = 1000;

type Listener = Box<dyn FnMut(&str) + Send>;

#[derive(Default)]
pub(crate) struct Notices {
    pub(crate) held: Vec<String>,
    listener: Option<Listener>,
    /// For each thing that many rows may share: how many do, and the first.
    tallies: BTreeMap<&'static str, (usize, String)>,
    pub(crate) skipped: usize,
}

impl Notices {
    pub(crate) fn push(&mut self, notice: String) {
        match &mut self.listener {
            Some(listener) => listener(&notice),
            None => self.held.push(notice),
        }
    }

    /// Names and counts a bad row.
    pub(crate) fn skip(&mut self, cause: &Error) {
        self.skipped += 1;
        if self.listener.is_some() || self.skipped <= MOST_HELD {
            self.push(format!("skipped {cause}"));
        }
    }

    /// Counts a row towards one notice at the end.
    pub(crate) fn tally(&mut self, what: &'static str, line: usize, value: &str) {
        let first = || match value {
            "" => (0, format!("on line {line}")),
            _ => (0, format!("{} on line {line}", quote(value))),
        };
        self.tallies.entry(what).or_insert_with(first).0 += 1;
    }

    /// Gives the counts so far.
    pub(crate) fn finish(&mut self, path: &Path) {
        let path = path.display();
        for (what, (count, first)) in std::mem::take(&mut self.tallies) {
            self.push(format!("{path}: {what}: {count}, the first {first}"));
        }
        match std::mem::take(&mut self.skipped) {
            0 => {}
            count => self.push(format!("{path}: bad rows skipped: {count}")),
        }
    }

    pub(crate) fn listen(&mut self, mut listener: impl FnMut(&str) + Send + 'static) {
        self.held.drain(..).for_each(|notice| listener(&notice));
        self.listener = Some(Box::new(listener));
    }
}

impl fmt::Debug for Notices {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.held.fmt(formatter)
    }
}
