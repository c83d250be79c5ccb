//! A numbered set of words.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

/// Words in order of arrival. They share one buffer, since millions of `String`s would cost more
/// in headers and allocations than in text.
#[derive(Clone, Default)]
pub(crate) struct Words {
    text: String,
    ends: Vec<usize>,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

#[inline]
fn span(ends: &[usize], index: usize) -> Range<usize> {
    index.checked_sub(1).map_or(0, |previous| ends[previous])..ends[index]
}

impl Words {
    pub fn with_capacity(words: usize) -> Self {
        Self {
            ends: Vec::with_capacity(words),
            table: HashTable::with_capacity(words),
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> &str {
        &self.text[span(&self.ends, index)]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn index(&self, word: &str) -> Option<usize> {
        let is_word = |&index: &u32| self.get(index as usize) == word;
        let found = self.table.find(self.hasher.hash_one(word), is_word);
        found.map(|&index| index as usize)
    }

    /// Returns the word's index, and whether the word is new. Callers stop at
    /// [`MAX_WORDS`](crate::MAX_WORDS), which keeps every index within `u32`.
    pub fn insert(&mut self, word: &str) -> (usize, bool) {
        let Self {
            text,
            ends,
            table,
            hasher,
        } = self;
        let entry = table.entry(
            hasher.hash_one(word),
            |&index| text.as_bytes()[span(ends, index as usize)] == *word.as_bytes(),
            |&index| hasher.hash_one(&text[span(ends, index as usize)]),
        );
        match entry {
            Entry::Occupied(entry) => (*entry.get() as usize, false),
            Entry::Vacant(entry) => {
                let index = ends.len();
                entry.insert(index as u32);
                text.push_str(word);
                ends.push(text.len());
                (index, true)
            }
        }
    }
}

impl PartialEq for Words {
    fn eq(&self, other: &Self) -> bool {
        self.ends == other.ends && self.text == other.text
    }
}
