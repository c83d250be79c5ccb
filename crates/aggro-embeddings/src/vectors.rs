//! The table of word vectors.

use std::fmt;
use std::sync::Arc;

use aggro_store::{Reader, Stored, Writer};
use aggro_text::{MENTION_TOKEN, Tokenizer, Tokens, URL_TOKEN, Words};
use rayon::prelude::*;

use crate::error::excerpt;
use crate::subwords::{Ngrams, Subwords, divide};
use crate::values::Values;
use crate::{Error, MAX_DIMENSIONS, MAX_WORDS, Skipped};

/// A vector for each word of a vocabulary and, with subwords, for any other word too.
///
/// Words keep the order of their file; trained vectors put the most frequent first.
#[derive(Clone)]
pub struct Vectors {
    pub(crate) words: Words,
    pub(crate) dimensions: usize,
    /// A row for each word, its subwords already averaged in.
    pub(crate) values: Values,
    pub(crate) subwords: Option<Arc<Subwords>>,
    pub(crate) skipped: Skipped,
}

impl Vectors {
    pub(crate) fn empty(dimensions: usize) -> Self {
        Self {
            words: Words::default(),
            dimensions,
            values: Vec::new().into(),
            subwords: None,
            skipped: Skipped::default(),
        }
    }

    /// Builds vectors from distinct words and their rows, one after another in `values`.
    pub fn from_rows(
        words: Vec<String>,
        dimensions: usize,
        values: Vec<f32>,
    ) -> Result<Self, Error> {
        Self::checked(&words, dimensions, values.into())
    }

    fn checked(words: &[String], dimensions: usize, values: Values) -> Result<Self, Error> {
        let invalid = |why: String| Err(Error::InvalidRows(why));
        if !(1..=MAX_DIMENSIONS).contains(&dimensions) {
            return invalid(format!(
                "{dimensions} dimensions are not between 1 and {MAX_DIMENSIONS}"
            ));
        }
        if words.len() > MAX_WORDS {
            return invalid(format!("there are more than {MAX_WORDS} words"));
        }
        if words.len().checked_mul(dimensions) != Some(values.len()) {
            return invalid(format!(
                "{} values do not make {} rows of {dimensions}",
                values.len(),
                words.len()
            ));
        }
        if !all_finite(&values) {
            return invalid("a value is infinite or not a number".to_owned());
        }
        let mut vectors = Self {
            words: Words::with_capacity(words.len()),
            values,
            ..Self::empty(dimensions)
        };
        for word in words {
            let (_, is_new) = vectors.words.insert(word);
            if !is_new {
                return invalid(format!(
                    "the word {:?} comes twice",
                    excerpt(word.as_bytes())
                ));
            }
        }
        Ok(vectors)
    }

    /// The number of values in each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The number of words that have a row.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether no word has a row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The words that have a row, in row order.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.words.iter()
    }

    /// The row number of a word, spelt exactly so.
    #[inline]
    pub fn index(&self, word: &str) -> Option<usize> {
        self.words.index(word)
    }

    /// The vector in a row.
    ///
    /// # Panics
    ///
    /// Like a slice, if `index` is not below [`len`](Self::len).
    #[inline]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.dimensions..][..self.dimensions]
    }

    /// Whether words without a row get a vector from their character n-grams.
    pub fn has_subwords(&self) -> bool {
        self.subwords.is_some()
    }

    /// The rows of the file that were left out, if these vectors were read from one.
    pub fn skipped(&self) -> Skipped {
        self.skipped
    }

    /// The word's row, else the mean of its subwords, else `None`.
    pub fn vector(&self, word: &str) -> Option<Vec<f32>> {
        let mut vector = vec![0.0; self.dimensions];
        self.write_vector(word, &mut vector).then_some(vector)
    }

    /// Like [`vector`](Self::vector), into the caller's buffer. Writes zeros and returns `false`
    /// for a word that has no vector.
    ///
    /// # Panics
    ///
    /// If `out` does not hold exactly [`dimensions`](Self::dimensions) values.
    pub fn write_vector(&self, word: &str, out: &mut [f32]) -> bool {
        assert_eq!(out.len(), self.dimensions, "the buffer must fit one vector");
        if let Some(index) = self.index(word) {
            out.copy_from_slice(self.row(index));
            return true;
        }
        out.fill(0.0);
        let count = self
            .subwords
            .as_ref()
            .map_or(0, |subwords| subwords.add_to(word, out));
        divide(out, count.max(1));
        count > 0
    }

    /// The rows for which `keep(index, word)` holds. Subwords are shared, not copied.
    pub fn retain(&self, mut keep: impl FnMut(usize, &str) -> bool) -> Self {
        let mut kept = self.without_rows();
        for (index, word) in self.words().enumerate() {
            if keep(index, word) {
                kept.words.insert(word);
                kept.values.to_mut().extend_from_slice(self.row(index));
            }
        }
        kept
    }

    /// The same vectors under the spelling that tokens have: normalised and in lower case.
    ///
    /// Where several words fold to one, the word that is already spelt so gives the vector; failing
    /// that, the earliest does. The folded word takes the place of the earliest. A word of invisible
    /// characters alone, which no token spells, is left out.
    pub fn lowercased(&self) -> Self {
        let mut folded = self.without_rows();
        let mut tokens = Tokens::default();
        for (index, word) in self.words().enumerate() {
            let key = fold(word, &mut tokens);
            if !key.is_empty() && folded.words.insert(&key).1 {
                let source = self.index(&key).unwrap_or(index);
                folded.values.to_mut().extend_from_slice(self.row(source));
            }
        }
        folded
    }

    /// Drops the subword table. Words that have a row keep their vectors.
    pub fn without_subwords(self) -> Self {
        Self {
            subwords: None,
            ..self
        }
    }

    /// Takes the rows as the words' own, and averages their subwords into them.
    pub(crate) fn compose_with(&mut self, subwords: Subwords) {
        let rows = self
            .values
            .to_mut()
            .par_chunks_exact_mut(self.dimensions)
            .enumerate();
        rows.for_each(|(index, row)| subwords.compose(self.words.get(index), row));
        self.subwords = Some(Arc::new(subwords));
    }

    fn without_rows(&self) -> Self {
        Self {
            subwords: self.subwords.clone(),
            skipped: self.skipped,
            ..Self::empty(self.dimensions)
        }
    }
}

/// The spelling of the token that `word` gives. One mention or link does not stand for them all,
/// so those, like phrases, only lose their case.
pub(crate) fn fold(word: &str, tokens: &mut Tokens) -> String {
    Tokenizer::Tweet.tokenize_into(word, tokens);
    match tokens.joined() {
        token if tokens.len() == 1 && token != MENTION_TOKEN && token != URL_TOKEN => {
            token.to_owned()
        }
        _ => aggro_text::normalize(word).to_lowercase(),
    }
}

pub(crate) fn all_finite(values: &[f32]) -> bool {
    // Without an early exit the loop vectorises.
    values
        .iter()
        .fold(true, |finite, value| finite & value.is_finite())
}

/// Vectors are equal when they give the same values, wherever they came from.
impl PartialEq for Vectors {
    fn eq(&self, other: &Self) -> bool {
        self.dimensions == other.dimensions
            && self.words == other.words
            && self.values == other.values
            && self.subwords == other.subwords
    }
}

impl fmt::Debug for Vectors {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Vectors")
            .field("words", &self.len())
            .field("dimensions", &self.dimensions)
            .field(
                "subwords",
                &self.subwords.as_ref().map(|subwords| subwords.ngrams),
            )
            .finish_non_exhaustive()
    }
}

impl Stored for Vectors {
    fn store(&self, out: &mut Writer) {
        out.value("dimensions", &self.dimensions);
        out.strings("words", self.words());
        out.array("values", &self.values[..]);
        out.value(
            "ngrams",
            &self.subwords.as_ref().map(|subwords| subwords.ngrams),
        );
        if let Some(subwords) = &self.subwords {
            out.array("buckets", &subwords.values[..]);
        }
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let (words, values) = (from.strings("words")?, from.shared("values")?);
        let mut vectors = Self::checked(&words, from.value("dimensions")?, Values::Loaded(values))
            .map_err(|error| from.invalid(error))?;
        if let Some(ngrams) = from.value::<Option<Ngrams>>("ngrams")? {
            let values = Values::Loaded(from.shared("buckets")?);
            let expected = ngrams.buckets.checked_mul(vectors.dimensions);
            if !ngrams.is_valid() || expected != Some(values.len()) || !all_finite(&values) {
                return Err(from.invalid("the subword table does not match its description"));
            }
            vectors.subwords = Some(Arc::new(Subwords { ngrams, values }));
        }
        Ok(vectors)
    }
}
