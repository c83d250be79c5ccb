//! Numbers for words, so that word n-grams are sequences of integers.

use aggro_store::{Reader, Stored, Writer};
use aggro_text::Words;

/// Strings numbered from 0 in the order they were first seen.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Vocabulary(Words);

impl Vocabulary {
    /// The number that stands for every word outside the vocabulary.
    pub const UNKNOWN: u32 = u32::MAX;

    /// The number of `word`, which is added if it is new.
    pub fn intern(&mut self, word: &str) -> u32 {
        self.0.insert(word).0 as u32
    }

    /// The number of `word`, or [`UNKNOWN`](Self::UNKNOWN).
    #[inline]
    pub fn id(&self, word: &str) -> u32 {
        self.0.index(word).map_or(Self::UNKNOWN, |id| id as u32)
    }

    /// The word with this number, or `<unknown>`.
    pub fn word(&self, id: u32) -> &str {
        match id as usize {
            id if id < self.len() => self.0.get(id),
            _ => "<unknown>",
        }
    }

    /// How many words there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Stored for Vocabulary {
    fn store(&self, out: &mut Writer) {
        out.strings("words", self.0.iter());
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let words = from.strings("words")?;
        let mut vocabulary = Self(Words::with_capacity(words.len()));
        for word in &words {
            vocabulary.intern(word);
        }
        if vocabulary.len() != words.len() {
            return Err(from.invalid("a word is listed twice"));
        }
        Ok(vocabulary)
    }
}
