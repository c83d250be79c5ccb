//! Which rows of a file are kept: the part that all formats share.

use crate::{MAX_WORDS, Vectors};

/// The vectors read so far.
pub(super) struct Rows<'a> {
    pub vectors: Vectors,
    limit: usize,
    wanted: &'a mut dyn FnMut(&str) -> bool,
}

impl<'a> Rows<'a> {
    pub fn new(limit: Option<usize>, wanted: &'a mut dyn FnMut(&str) -> bool) -> Self {
        let limit = limit.unwrap_or(MAX_WORDS).min(MAX_WORDS);
        Self {
            vectors: Vectors::empty(0),
            limit,
            wanted,
        }
    }

    pub fn is_full(&self) -> bool {
        self.vectors.len() >= self.limit
    }

    /// How many of the rows that a header promises must be read, at the least.
    pub fn needed(&self, promised: u64) -> u64 {
        promised.min(self.limit as u64)
    }

    /// Takes a word in, or counts it as skipped. After `true`, the caller appends the word's values.
    pub fn admit(&mut self, word: &[u8]) -> bool {
        let skipped = &mut self.vectors.skipped;
        let counter = match std::str::from_utf8(word) {
            Err(_) | Ok("") => &mut skipped.unreadable,
            Ok(word) if !(self.wanted)(word) => &mut skipped.filtered,
            Ok(word) => match self.vectors.words.insert(word) {
                (_, true) => return true,
                (_, false) => &mut skipped.repeated,
            },
        };
        *counter += 1;
        false
    }
}
