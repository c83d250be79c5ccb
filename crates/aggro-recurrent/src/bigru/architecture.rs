//! All that scoring must know of a BiGRU beside its weights.

use aggro_kernels::{Cell, Layer, Readout};
use aggro_learn::require;
use aggro_text::{Document, Tokenizer, Tokens};
use rayon::iter::Either;
use serde::{Deserialize, Serialize};

pub(crate) const PROFILE_UNITS: usize = 16;
pub(crate) const DENSE_UNITS: usize = 64;

/// What the network reads at each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// A token.
    Word,
    /// A character of a token, or the space between two. Their vectors start at random.
    Character,
    /// A token of a fixed vocabulary, or a piece of any other token.
    ///
    /// The vocabulary is that of the given vectors, spelt as [`learn_subwords`](super::learn_subwords)
    /// spells it: tokens, pieces that start one, and pieces that go on with one after `##`. The
    /// longest piece that fits is taken first, and a character that none has is the unknown word.
    Subword,
}

impl Unit {
    /// The characters or the tokens of a tokenised text.
    pub(super) fn split(self, text: &str) -> impl Iterator<Item = &str> {
        match self {
            Self::Character => Either::Left(text.split_inclusive(|_| true)),
            Self::Word | Self::Subword => Either::Right(text.split_terminator(' ')),
        }
    }
}

/// Its keys are part of the model format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Architecture {
    pub tokenizer: Tokenizer,
    pub unit: Unit,
    pub hidden: usize,
}

impl Architecture {
    pub fn check(self) -> Result<(), aggro_learn::Error> {
        require(
            (1..=2048).contains(&self.hidden),
            "hidden",
            "from 1 to 2,048",
        )
    }

    /// The tokens of all a document's tweets, joined by single spaces.
    pub fn tokenize(self, document: Document<'_>, tokens: &mut Tokens) -> String {
        let mut joined = String::new();
        for tweet in document.tweets() {
            self.tokenizer.tokenize_into(tweet, tokens);
            if !joined.is_empty() && !tokens.is_empty() {
                joined.push(' ');
            }
            joined.push_str(tokens.joined());
        }
        joined
    }
}

/// The sizes of a network's layers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    /// A word's vector and the constant 1.
    pub inputs: usize,
    pub hidden: usize,
    pub profile_features: usize,
    pub outputs: usize,
}

impl Sizes {
    pub fn gru(self) -> Layer {
        Layer {
            cell: Cell::Gru,
            hidden: self.hidden,
            bidirectional: true,
            readout: Readout::MaxAndMean,
        }
    }

    pub fn has_profile(self) -> bool {
        self.profile_features > 0
    }

    /// What the dense layer reads: the GRU's output, then the profile's.
    pub fn joined(self) -> usize {
        self.gru().output_width() + usize::from(self.has_profile()) * PROFILE_UNITS
    }
}
