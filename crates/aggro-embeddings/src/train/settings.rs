//! What to train, and the limits on it.

use std::ops::RangeInclusive;

use aggro_text::Tokenizer;
use serde::{Deserialize, Serialize};

use crate::subwords::Ngrams;
use crate::{Error, MAX_DIMENSIONS, MAX_NGRAM_LENGTH, MAX_WORDS};

/// The widest window, in words on each side.
pub const MAX_WINDOW: usize = 1_000;
/// The most negatives for each prediction.
pub const MAX_NEGATIVES: usize = 100;
/// The most passes over the corpus.
pub const MAX_EPOCHS: usize = 10_000;

/// What predicts what (Mikolov et al. 2013).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The mean of a word's context predicts the word. Several times faster.
    Cbow,
    /// A word predicts each word of its context. Better for rare words and small corpora.
    #[default]
    SkipGram,
}

/// Character n-grams, which give a vector to words that training never saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SubwordSettings {
    /// The shortest n-gram, in characters, counting the marks at each end of the word. Default 3.
    pub shortest: usize,
    /// The longest. Default 5.
    pub longest: usize,
    /// How many vectors the n-grams share. By default four for each word of the vocabulary, from
    /// 1,000 up to 100,000 or, if it is larger, the size of the vocabulary.
    pub buckets: Option<usize>,
}

impl Default for SubwordSettings {
    fn default() -> Self {
        Self {
            shortest: 3,
            longest: 5,
            buckets: None,
        }
    }
}

impl SubwordSettings {
    pub(super) fn ngrams(&self, words: usize) -> Ngrams {
        let buckets = self
            .buckets
            .unwrap_or(words.saturating_mul(4).clamp(1_000, words.max(100_000)));
        Ngrams {
            shortest: self.shortest,
            longest: self.longest,
            buckets,
        }
    }
}

/// How to train word vectors. The default is skip-gram at 100 dimensions, without subwords.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrainSettings {
    /// CBOW or skip-gram.
    pub method: Method,
    /// Values in each vector.
    pub dimensions: usize,
    /// How far a context reaches on each side, at the most. It never leaves its tweet. Default 5.
    pub window: usize,
    /// Passes over the corpus. By default as many as read 20 million tokens, from 5 to 20.
    pub epochs: Option<usize>,
    /// Words that occur less often get no row. By default 5 for a corpus of a million tokens or
    /// more, 2 from 10,000 tokens, and 1 below that.
    pub min_count: Option<usize>,
    /// Wrong words drawn for each prediction. Default 5.
    pub negatives: usize,
    /// Words that make up much more than this share of the corpus are thinned out; 0 keeps all.
    /// By default 0.0001 or, in a corpus under a million tokens, the share of 100 tokens.
    pub subsample: Option<f32>,
    /// The first step size, which falls in a straight line to zero. Default 0.05.
    pub learning_rate: f32,
    /// Learn fastText subwords too.
    pub subwords: Option<SubwordSettings>,
    /// How texts become words.
    pub tokenizer: Tokenizer,
    /// Learn on one thread, so that a seed always gives the same vectors. Threads update the vectors
    /// in an order that differs between runs.
    pub deterministic: bool,
    /// The seed of all randomness.
    pub seed: u64,
}

impl Default for TrainSettings {
    fn default() -> Self {
        Self {
            method: Method::SkipGram,
            dimensions: 100,
            window: 5,
            epochs: None,
            min_count: None,
            negatives: 5,
            subsample: None,
            learning_rate: 0.05,
            subwords: None,
            tokenizer: Tokenizer::default(),
            deterministic: false,
            seed: 0,
        }
    }
}

impl TrainSettings {
    /// CBOW, with the other settings at their defaults.
    pub fn cbow(dimensions: usize) -> Self {
        Self {
            method: Method::Cbow,
            dimensions,
            ..Self::default()
        }
    }

    /// Skip-gram with subwords, with the other settings at their defaults.
    pub fn subword_skip_gram(dimensions: usize) -> Self {
        Self {
            dimensions,
            subwords: Some(SubwordSettings::default()),
            ..Self::default()
        }
    }

    pub(super) fn epochs_for(&self, tokens: u64) -> usize {
        self.epochs
            .unwrap_or((20_000_000 / tokens.max(1)).clamp(5, 20) as usize)
    }

    pub(super) fn min_count_for(&self, tokens: u64) -> usize {
        self.min_count.unwrap_or(match tokens {
            0..10_000 => 1,
            10_000..1_000_000 => 2,
            _ => 5,
        })
    }

    pub(super) fn subsample_for(&self, tokens: u64) -> f32 {
        self.subsample
            .unwrap_or((100.0 / tokens.max(1) as f32).max(1e-4))
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        within("dimensions", self.dimensions, 1..=MAX_DIMENSIONS)?;
        within("window", self.window, 1..=MAX_WINDOW)?;
        within("epochs", self.epochs.unwrap_or(1), 1..=MAX_EPOCHS)?;
        within("negatives", self.negatives, 1..=MAX_NEGATIVES)?;
        within("subsample", self.subsample.unwrap_or(0.0), 0.0..=1.0)?;
        within("learning_rate", self.learning_rate, 1e-6..=1.0)?;
        if let Some(subwords) = self.subwords {
            within("subwords.shortest", subwords.shortest, 1..=MAX_NGRAM_LENGTH)?;
            within(
                "subwords.longest",
                subwords.longest,
                subwords.shortest..=MAX_NGRAM_LENGTH,
            )?;
            within(
                "subwords.buckets",
                subwords.buckets.unwrap_or(1),
                1..=MAX_WORDS,
            )?;
        }
        Ok(())
    }
}

fn within<T: PartialOrd + std::fmt::Display>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let allowed = format!("from {} to {}, not {value}", range.start(), range.end());
    Err(Error::Setting { name, allowed })
}
