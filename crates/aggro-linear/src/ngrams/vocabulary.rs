//! Numbers for words, so that word n-grams are sequences of integers.

use aggro_store::{Reader, Stored, Writer};
use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;

/// Strings numbered from 0 in the order they were first seen.
#[derive(Debug, Clone, Default)]
pub struct Vocabulary {
    words: Vec<Box<str>>,
    ids: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Vocabulary {
    /// The number that stands for every word outside the vocabulary.
    pub const UNKNOWN: u32 = u32::MAX;

    /// The number of `word`, which is added if it is new.
    pub fn intern(&mut self, word: &str) -> u32 {
        let Self { words, ids, hasher } = self;
        let entry = ids.entry(
            hasher.hash_one(word),
            |&id| &*words[id as usize] == word,
            |&id| hasher.hash_one(&*words[id as usize]),
        );
        let id = *entry.or_insert(words.len() as u32).get();
        if id as usize == words.len() {
            words.push(word.into());
        }
        id
    }

    /// The number of `word`, or [`UNKNOWN`](Self::UNKNOWN).
    #[inline]
    pub fn id(&self, word: &str) -> u32 {
        let is_word = |&id: &u32| &*self.words[id as usize] == word;
        let found = self.ids.find(self.hasher.hash_one(word), is_word);
        found.copied().unwrap_or(Self::UNKNOWN)
    }

    /// The word with this number, or `<unknown>`.
    pub fn word(&self, id: u32) -> &str {
        self.words.get(id as usize).map_or("<unknown>", |word| word)
    }

    /// How many words there are.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

impl PartialEq for Vocabulary {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl Stored for Vocabulary {
    fn store(&self, out: &mut Writer) {
        out.strings("words", &self.words);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let words = from.strings("words")?;
        let mut vocabulary = Self {
            ids: HashTable::with_capacity(words.len()),
            ..Self::default()
        };
        for word in &words {
            vocabulary.intern(word);
        }
        if vocabulary.len() != words.len() {
            return Err(from.invalid("a word is listed twice"));
        }
        Ok(vocabulary)
    }
}
