//! A numbered set of words.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

/// Distinct words, numbered in order of arrival. It holds fewer than 2³².
///
/// They share one buffer, since millions of `String`s would cost more in headers and allocations
/// than in text.
#[derive(Clone, Debug, Default)]
pub struct Words {
    text: String,
    ends: Vec<usize>,
    table: HashTable<(Key, u32)>,
    hasher: DefaultHashBuilder,
}

/// The bytes and length of a short word, which is then found without a look at the text. Of a
/// longer one, a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key([u8; 8]);

impl Key {
    const LONG: u8 = u8::MAX;

    #[inline]
    fn of(word: &[u8], hasher: &DefaultHashBuilder) -> Self {
        let length = word.len();
        let bytes = match (word.first_chunk(), word.last_chunk()) {
            _ if length >= 8 => hasher.hash_one(word) | u64::from(Self::LONG) << 56,
            (Some(&first), Some(&last)) => {
                let [first, last] = [first, last].map(|four| u64::from(u32::from_le_bytes(four)));
                first | last << (8 * (length - 4))
            }
            _ if length == 0 => 0,
            _ => u32::from_le_bytes([word[0], word[length / 2], word[length - 1], 0]).into(),
        };
        Self((bytes | (length as u64) << 56).to_le_bytes())
    }

    #[inline]
    fn is_whole(self) -> bool {
        self.0[7] != Self::LONG
    }

    #[inline]
    fn hash(self, hasher: &DefaultHashBuilder) -> u64 {
        hasher.hash_one(u64::from_le_bytes(self.0))
    }
}

#[inline]
fn span(ends: &[usize], index: usize) -> Range<usize> {
    index.checked_sub(1).map_or(0, |previous| ends[previous])..ends[index]
}

impl Words {
    /// An empty set with room for so many words.
    pub fn with_capacity(words: usize) -> Self {
        Self {
            ends: Vec::with_capacity(words),
            table: HashTable::with_capacity(words),
            ..Self::default()
        }
    }

    /// How many words there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The word with this number. Like a slice, it panics if there is none.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[span(&self.ends, index)]
    }

    /// The words, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The number of a word, spelt exactly so.
    #[inline]
    pub fn index(&self, word: &str) -> Option<usize> {
        let key = Key::of(word.as_bytes(), &self.hasher);
        let is_word = |&(other, index): &(Key, u32)| {
            other == key && (key.is_whole() || self.get(index as usize) == word)
        };
        let found = self.table.find(key.hash(&self.hasher), is_word);
        found.map(|&(_, index)| index as usize)
    }

    /// Gives the word's number, and whether the word is new.
    pub fn insert(&mut self, word: &str) -> (usize, bool) {
        let Self {
            text,
            ends,
            table,
            hasher,
        } = self;
        let key = Key::of(word.as_bytes(), hasher);
        let is_word = |&(other, index): &(Key, u32)| {
            other == key && (key.is_whole() || text[span(ends, index as usize)] == *word)
        };
        match table.entry(key.hash(hasher), is_word, |entry| entry.0.hash(hasher)) {
            Entry::Occupied(entry) => (entry.get().1 as usize, false),
            Entry::Vacant(entry) => {
                let index = ends.len();
                entry.insert((key, index as u32));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_differ_in_one_byte_or_in_length_are_told_apart() {
        let mut all = Vec::new();
        for length in 0..12 {
            all.push("\0".repeat(length));
            all.extend((0..length).map(|at| "\0".repeat(at) + "a" + &"\0".repeat(length - at - 1)));
        }
        let mut words = Words::default();
        for (index, word) in all.iter().enumerate() {
            assert_eq!(
                (words.index(word), words.insert(word)),
                (None, (index, true))
            );
        }
        for (index, word) in all.iter().enumerate() {
            assert_eq!(
                (words.index(word), words.get(index)),
                (Some(index), &**word)
            );
        }
    }
}
