//! The words that a trained BiGRU knows, and their input rows.

use aggro_embeddings::Vectors;
use aggro_store::{Reader, Stored, Writer};

use crate::word_vector::{rescale, write_word_vector};

/// Words are numbered in the order: unknown, those of training, the other pretrained ones.
#[derive(Clone, Debug)]
pub(super) struct Lexicon {
    /// The words of training, most frequent first. A row joins the vectors of all the networks.
    pub trained: Vectors,
    /// The pretrained words that training did not meet, and the subwords.
    pub others: Vectors,
    pub rescale: bool,
}

impl Lexicon {
    pub const UNKNOWN: usize = 0;

    pub fn len(&self) -> usize {
        1 + self.trained.len() + self.others.len()
    }

    /// Values in an input row: the vector, then the constant 1.
    pub fn width(&self) -> usize {
        self.others.dimensions() + 1
    }

    /// None for a word whose vector has to be built from its subwords.
    pub fn number(&self, word: &str) -> Option<usize> {
        let other = || {
            self.others
                .index(word)
                .map(|index| self.trained.len() + index)
        };
        match self.trained.index(word).or_else(other) {
            Some(index) => Some(1 + index),
            None => (!self.others.has_subwords()).then_some(Self::UNKNOWN),
        }
    }

    /// Appends the input row of a numbered word, as one network reads it.
    pub fn push_number(&self, network: usize, number: usize, rows: &mut Vec<f32>) {
        self.push_row(rows, |vector| match number.checked_sub(1) {
            None => {}
            Some(index) if index < self.trained.len() => vector.copy_from_slice(
                &self.trained.row(index)[network * vector.len()..][..vector.len()],
            ),
            Some(index) => {
                vector.copy_from_slice(self.others.row(index - self.trained.len()));
                if self.rescale {
                    rescale(vector);
                }
            }
        });
    }

    /// Appends the input row of a word that has no number.
    pub fn push_unseen(&self, word: &str, rows: &mut Vec<f32>) {
        self.push_row(rows, |vector| {
            write_word_vector(&self.others, word, self.rescale, vector);
        });
    }

    fn push_row(&self, rows: &mut Vec<f32>, write_vector: impl FnOnce(&mut [f32])) {
        let start = rows.len();
        rows.resize(start + self.others.dimensions(), 0.0);
        write_vector(&mut rows[start..]);
        rows.push(1.0);
    }
}

impl Stored for Lexicon {
    fn store(&self, out: &mut Writer) {
        out.part("trained", &self.trained);
        out.part("others", &self.others);
        out.value("rescale", &self.rescale);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        Ok(Self {
            trained: from.part("trained")?,
            others: from.part("others")?,
            rescale: from.value("rescale")?,
        })
    }
}
