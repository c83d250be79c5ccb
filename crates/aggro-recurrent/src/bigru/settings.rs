//! What can be chosen about the BiGRU.

use aggro_embeddings::MAX_DIMENSIONS;
use aggro_learn::{Error, require};
use aggro_neural::Schedule;
use aggro_text::Tokenizer;
use serde::{Deserialize, Serialize};

use super::architecture::{Architecture, Unit};
use crate::scoring::MAX_NETWORKS;

/// How to train a [`BiGruModel`](super::BiGruModel).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BiGruSettings {
    /// How text becomes tokens.
    pub tokenizer: Tokenizer,
    /// Whether it reads those tokens whole, in pieces, or a character at a time.
    pub unit: Unit,
    /// Units in each direction.
    pub hidden: usize,
    /// Steps of each text that training reads. Scoring reads them all.
    pub training_tokens: usize,
    /// The size of the word vectors that it learns when it is given none.
    pub vector_dimensions: usize,
    /// The entries in the vocabulary of subwords that it learns when it is given no vectors.
    pub vocabulary_size: usize,
    /// Whether all word vectors are brought to one length.
    pub rescale_vectors: bool,
    /// Whether training changes the vectors of the words that it meets.
    pub tune_vectors: bool,
    /// How far one step may move a tuned vector's values.
    pub tuning_rate: f32,
    /// Whether the vectors of training's words, or of all the subwords, are kept in 8 bits a value,
    /// with a scale for each. That takes a quarter of the room.
    pub quantize: bool,
    /// How many of the profilers' classes χ² keeps as inputs.
    pub profile_features: usize,
    /// The share of tokens that training reads as unknown words.
    pub word_dropout: f32,
    /// With subwords, the share of words that training cuts at a random place, so that it learns
    /// the pieces too.
    pub subword_dropout: f32,
    /// Dropout on the word vectors.
    pub vector_dropout: f32,
    /// Dropout before the output layer.
    pub dropout: f32,
    /// At 0 all examples weigh the same, and at 1 all classes do.
    pub class_balance: f32,
    /// How many networks are averaged. Two or more each hold out a fold, to tell when to stop.
    pub networks: usize,
    /// The share of the examples that a single network holds out; 0 runs every epoch.
    pub validation_share: f64,
    /// The most passes over the examples.
    pub epochs: usize,
    /// Epochs without a better validation loss before it stops.
    pub patience: usize,
    /// Examples in one step.
    pub batch_size: usize,
    /// Adam's rate.
    pub learning_rate: f64,
    /// About how many epochs the kept weights are averaged over; 0 keeps the latest.
    pub averaging: f32,
}

impl Default for BiGruSettings {
    fn default() -> Self {
        Self {
            tokenizer: Tokenizer::Tweet,
            training_tokens: 512,
            rescale_vectors: true,
            tune_vectors: true,
            word_dropout: 0.1,
            vector_dropout: 0.6,
            dropout: 0.3,
            class_balance: 0.5,
            patience: 2,
            learning_rate: 6e-3,
            averaging: 1.0,
            ..Self::paper()
        }
    }
}

impl BiGruSettings {
    /// The paper's: words only, 86 of them, frozen vectors. Where it is silent, Keras's defaults.
    pub fn paper() -> Self {
        Self {
            tokenizer: Tokenizer::Words,
            unit: Unit::Word,
            hidden: 128,
            training_tokens: 86,
            vector_dimensions: 100,
            vocabulary_size: 30_000,
            rescale_vectors: false,
            tune_vectors: false,
            tuning_rate: 0.02,
            quantize: false,
            profile_features: 3,
            word_dropout: 0.0,
            subword_dropout: 0.1,
            vector_dropout: 0.0,
            dropout: 0.1,
            class_balance: 0.0,
            networks: 1,
            validation_share: 0.1,
            epochs: 30,
            patience: 3,
            batch_size: 32,
            learning_rate: 1e-3,
            averaging: 0.0,
        }
    }

    /// The character-level network that the paper proposes. It needs no word vectors.
    pub fn characters() -> Self {
        Self {
            unit: Unit::Character,
            hidden: 64,
            training_tokens: 2048,
            vector_dimensions: 32,
            tuning_rate: 0.2,
            word_dropout: 0.02,
            vector_dropout: 0.0,
            dropout: 0.1,
            learning_rate: 8e-3,
            ..Self::default()
        }
    }

    pub(super) fn architecture(&self) -> Architecture {
        Architecture {
            tokenizer: self.tokenizer,
            unit: self.unit,
            hidden: self.hidden,
        }
    }

    pub(super) fn schedule(&self) -> Schedule {
        let &Self {
            epochs,
            patience,
            batch_size,
            learning_rate,
            averaging,
            ..
        } = self;
        Schedule {
            epochs,
            patience,
            batch_size,
            learning_rate,
            averaging,
            ..Schedule::default()
        }
    }

    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        self.architecture().check()?;
        require(
            (1..=MAX_NETWORKS).contains(&self.networks),
            "networks",
            "from 1 to 20",
        )?;
        require(
            (1..=MAX_DIMENSIONS).contains(&self.vector_dimensions),
            "vector_dimensions",
            "from 1 to 16,384",
        )?;
        require(self.training_tokens > 0, "training_tokens", "1 or more")?;
        for (name, share) in [
            ("tuning_rate", self.tuning_rate),
            ("word_dropout", self.word_dropout),
            ("subword_dropout", self.subword_dropout),
            ("vector_dropout", self.vector_dropout),
            ("dropout", self.dropout),
            ("validation_share", self.validation_share as f32),
        ] {
            require((0.0..1.0).contains(&share), name, "at least 0 and below 1")?;
        }
        require(
            (0.0..=1.0).contains(&self.class_balance),
            "class_balance",
            "from 0 to 1",
        )?;
        self.schedule().check()
    }
}
