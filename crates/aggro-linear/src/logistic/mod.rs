//! Logistic regression on a network's state and a text's n-grams, on top of given log-odds.

mod solver;

use std::cell::RefCell;

use aggro_learn::all_moderate;
use aggro_store::{Reader, Stored, Writer};
use aggro_text::{Tokenizer, Tokens};
use hashbrown::HashMap;

use crate::Sequences;
use crate::ngrams::key;

pub use solver::Case;

/// The lowest bit of an n-gram's hash tells words from characters.
const OF_WORDS: u32 = 1;

thread_local! {
    static SCRATCH: RefCell<(Tokens, Sequences)> = RefCell::default();
}

/// What a [`Hyperplane`] reads of one text.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    /// Another model's log-odds, their probabilities, and its state.
    dense: Box<[f32]>,
    /// The distinct hashes, ascending. Files keep them, so how they are made must never change.
    ngrams: Box<[u32]>,
}

impl Features {
    /// `dense`, and the word 1- and 2-grams and character 2- to 5-grams of `text`.
    pub fn new(text: &str, dense: Vec<f32>) -> Self {
        let mut ngrams = Vec::with_capacity(5 * text.len());
        SCRATCH.with_borrow_mut(|(tokens, symbols)| {
            let mut add = |symbols: &Sequences, order, unit| {
                symbols.for_each_ngram(order, |key, _| {
                    ngrams.push((key >> 32) as u32 & !OF_WORDS | unit);
                });
            };
            Tokenizer::Tweet.tokenize_into(text, tokens);
            symbols.clear();
            let symbol = |word: &str| (key(word.chars().map(u32::from)) >> 32) as u32;
            symbols.extend(tokens.iter().map(|token| symbol(token.text)));
            symbols.end_sequence();
            (1..=2).for_each(|order| add(symbols, order, OF_WORDS));
            symbols.clear();
            symbols.push_characters(tokens.joined());
            (2..=5).for_each(|order| add(symbols, order, 0));
        });
        ngrams.sort_unstable();
        ngrams.dedup();
        Self {
            dense: dense.into(),
            ngrams: ngrams.into(),
        }
    }

    /// The values that it was given.
    pub fn dense(&self) -> &[f32] {
        &self.dense
    }

    fn ngram_value(&self) -> f32 {
        1.0 / (self.ngrams.len().max(1) as f32).sqrt()
    }
}

/// A linear function of [`Features`]. The sum of two is another, so refitting adds no layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hyperplane {
    bias: f32,
    /// Those that are missing at the end are 0.
    dense: Vec<f32>,
    ngrams: HashMap<u32, f32>,
}

impl Hyperplane {
    /// The one that always gives `bias`.
    pub fn constant(bias: f32) -> Self {
        Self {
            bias,
            ..Self::default()
        }
    }

    /// The one that gives a dense value as it is.
    pub fn of_column(column: usize) -> Self {
        Self {
            dense: (0..=column).map(|each| f32::from(each == column)).collect(),
            ..Self::default()
        }
    }

    /// Its value for a text.
    pub fn score(&self, features: &Features) -> f32 {
        let mut ngrams = 0.0;
        if !self.ngrams.is_empty() {
            let weights = features
                .ngrams
                .iter()
                .filter_map(|key| self.ngrams.get(key));
            ngrams = weights.sum();
        }
        self.bias + dot(&self.dense, &features.dense) + ngrams * features.ngram_value()
    }

    /// Itself plus `other` times `factor`.
    #[must_use]
    pub fn plus(mut self, factor: f32, other: &Self) -> Self {
        self.bias += factor * other.bias;
        let width = self.dense.len().max(other.dense.len());
        self.dense.resize(width, 0.0);
        add_scaled(&mut self.dense, factor, &other.dense);
        for (&key, weight) in &other.ngrams {
            *self.ngrams.entry(key).or_default() += factor * weight;
        }
        self
    }

    /// How many n-grams have a weight.
    pub fn ngram_count(&self) -> usize {
        self.ngrams.len()
    }
}

fn dot(first: &[f32], second: &[f32]) -> f32 {
    let length = first.len().min(second.len());
    let ((first, first_rest), (second, second_rest)) = (
        first[..length].as_chunks::<8>(),
        second[..length].as_chunks::<8>(),
    );
    // Separate sums, so that the compiler may use one vector for them.
    let mut sums = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        sums = std::array::from_fn(|lane| sums[lane] + first[lane] * second[lane]);
    }
    let rest = first_rest.iter().zip(second_rest).map(|(a, b)| a * b);
    rest.chain(sums).sum()
}

fn add_scaled(sums: &mut [f32], factor: f32, terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

impl Stored for Hyperplane {
    fn store(&self, out: &mut Writer) {
        let mut ngrams: Vec<_> = self.ngrams.iter().collect();
        ngrams.sort_unstable_by_key(|ngram| ngram.0);
        let (hashes, weights): (Vec<u32>, Vec<f32>) = ngrams.into_iter().unzip();
        out.value("bias", &self.bias);
        out.array("dense", &self.dense);
        out.array("hashes", &hashes);
        out.array("weights", &weights);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let (bias, dense) = (from.value("bias")?, from.array("dense")?);
        let (hashes, weights): (Vec<u32>, _) = (from.array("hashes")?, from.array("weights")?);
        let numbers: [&[f32]; 3] = [&[bias], &dense, &weights];
        if hashes.len() != weights.len() || !numbers.into_iter().all(all_moderate) {
            return Err(from.invalid("a weight is missing or out of range"));
        }
        Ok(Self {
            bias,
            dense,
            ngrams: hashes.into_iter().zip(weights).collect(),
        })
    }
}
