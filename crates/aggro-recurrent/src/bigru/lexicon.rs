//! The words that a trained BiGRU knows, and their input rows.

use aggro_embeddings::Vectors;
use aggro_store::{Reader, Stored, Writer};

use super::architecture::Unit;
use super::subwords::Cutter;
use super::table::Table;
use crate::word_vector::{rescale, write_word_vector};

/// A word by its number in the [`Lexicon`], or one whose vector comes from its character n-grams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Word<'a> {
    Numbered(usize),
    Unseen(&'a str),
}

/// Words are numbered in the order: unknown, those of training, the other pretrained ones.
#[derive(Clone, Debug)]
pub(super) struct Lexicon {
    /// The words of training, or the whole of a vocabulary of subwords.
    pub trained: Table,
    /// The pretrained words that training did not meet, and the character n-grams.
    pub others: Vectors,
    pub rescale: bool,
    pub cutter: Cutter,
}

impl Lexicon {
    pub const UNKNOWN: usize = 0;

    pub fn new(trained: Table, others: Vectors, rescale: bool) -> Self {
        Self {
            cutter: Cutter::of(trained.words.words()),
            trained,
            others,
            rescale,
        }
    }

    pub fn len(&self) -> usize {
        1 + self.trained.words.len() + self.others.len()
    }

    /// Values in an input row: the vector, then the constant 1.
    pub fn width(&self) -> usize {
        self.others.dimensions() + 1
    }

    pub fn word<'a>(&self, text: &'a str) -> Word<'a> {
        let trained = &self.trained.words;
        let other = || Some(trained.len() + self.others.index(text)?);
        match trained.index(text).or_else(other) {
            Some(index) => Word::Numbered(1 + index),
            None if self.others.has_subwords() => Word::Unseen(text),
            None => Word::Numbered(Self::UNKNOWN),
        }
    }

    /// Gives each step of a tokenised text.
    pub fn read<'a>(&self, unit: Unit, text: &'a str, mut emit: impl FnMut(Word<'a>)) {
        unit.split(text)
            .for_each(|word| self.read_one(unit, word, &mut emit));
    }

    /// Gives the steps of one token, or of one character.
    #[inline]
    pub fn read_one<'a>(&self, unit: Unit, text: &'a str, mut emit: impl FnMut(Word<'a>)) {
        match (unit, self.word(text)) {
            (Unit::Subword, Word::Numbered(Self::UNKNOWN)) => {
                self.cut(self.cutter, text, |number| emit(Word::Numbered(number)));
            }
            (_, word) => emit(word),
        }
    }

    /// Gives the number of each piece of a word.
    pub fn cut(&self, cutter: Cutter, word: &str, mut emit: impl FnMut(usize)) {
        let find = |entry: &str| Some(1 + self.trained.words.index(entry)?);
        cutter.cut(word, find, |number| emit(number.unwrap_or(Self::UNKNOWN)));
    }

    /// Writes a word's vector, as the network of one `column` of the table reads it.
    pub fn write_vector(&self, column: usize, word: Word<'_>, vector: &mut [f32]) {
        let trained = self.trained.words.len();
        match word {
            Word::Numbered(Self::UNKNOWN) => vector.fill(0.0),
            Word::Numbered(number) if number <= trained => {
                self.trained.write_vector(number - 1, column, vector);
            }
            Word::Numbered(number) => {
                vector.copy_from_slice(self.others.row(number - 1 - trained));
                if self.rescale {
                    rescale(vector);
                }
            }
            Word::Unseen(text) => drop(write_word_vector(&self.others, text, self.rescale, vector)),
        }
    }

    /// An input row for each word.
    pub fn rows<'a>(&self, column: usize, words: impl IntoIterator<Item = Word<'a>>) -> Vec<f32> {
        let (width, words) = (self.width(), words.into_iter());
        let mut rows = Vec::with_capacity(words.size_hint().0 * width);
        for word in words {
            let start = rows.len();
            rows.resize(start + width, 1.0);
            self.write_vector(column, word, &mut rows[start..][..width - 1]);
        }
        rows
    }
}

impl Stored for Lexicon {
    fn store(&self, out: &mut Writer) {
        self.trained.store(out);
        out.part("others", &self.others);
        out.value("rescale", &self.rescale);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let others: Vectors = from.part("others")?;
        let trained = Table::restore(from, others.dimensions())?;
        Ok(Self::new(trained, others, from.value("rescale")?))
    }
}
