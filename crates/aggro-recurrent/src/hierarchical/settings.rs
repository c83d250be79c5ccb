//! What can be chosen about the hierarchical network.

use aggro_embeddings::Method;
use aggro_learn::{Error, require};
use aggro_neural::{Rule, Schedule};
use serde::{Deserialize, Serialize};

use super::architecture::Architecture;

/// How to train a [`HierarchicalModel`](super::HierarchicalModel).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct HierarchicalSettings {
    /// Units in each GRU and in the LSTM.
    pub hidden: usize,
    /// The most tokens in a chunk.
    pub chunk_tokens: usize,
    /// How much of a feed is read; none reads it all.
    pub max_tokens: Option<usize>,
    /// The most tokens of a feed that one training step reads, from a random place in it.
    pub training_tokens: usize,
    /// GRUs with weights of their own, which take the chunks in turn.
    pub chunk_networks: usize,
    /// Whether each layer gives the maximum and mean of its states in place of the last one.
    /// Chunks then share a feed equally, so that a short last one cannot skew the mean.
    pub pooling: bool,
    /// Whether tokens also tell of their characters and spacing, and of being repeated in the feed.
    pub character_features: bool,
    /// How it learns word vectors when it is given none.
    pub vector_method: Method,
    /// The size of those vectors.
    pub vector_dimensions: usize,
    /// Whether all word vectors are brought to one length.
    pub rescale_vectors: bool,
    /// Dropout on each layer's inputs, one mask a sequence.
    pub input_dropout: f32,
    /// Dropout on the state that the gates read, one mask a sequence.
    pub state_dropout: f32,
    /// At 0 all examples weigh the same, and at 1 all classes do.
    pub class_balance: f32,
    /// Networks, each stopped early on its own fold. A single one holds out a tenth.
    pub folds: usize,
    /// Whether the networks vote, with the mean probability breaking a tie. Otherwise their
    /// probabilities are averaged.
    pub vote: bool,
    /// The most passes over the feeds.
    pub epochs: usize,
    /// Epochs without a better validation loss before it stops.
    pub patience: usize,
    /// Feeds in one step.
    pub batch_size: usize,
    /// RMSprop's rate.
    pub learning_rate: f64,
    /// About how many epochs the kept weights are averaged over; 0 keeps the latest.
    pub averaging: f32,
}

impl Default for HierarchicalSettings {
    fn default() -> Self {
        Self {
            max_tokens: None,
            training_tokens: 1000,
            chunk_networks: 1,
            pooling: true,
            character_features: true,
            vector_method: Method::SkipGram,
            vector_dimensions: 100,
            rescale_vectors: true,
            input_dropout: 0.1,
            state_dropout: 0.1,
            vote: false,
            epochs: 12,
            patience: 3,
            batch_size: 18,
            learning_rate: 8e-3,
            averaging: 1.0,
            ..Self::paper()
        }
    }
}

impl HierarchicalSettings {
    /// The paper's: five GRUs over the first 2,500 tokens, 42 inputs a token, and a vote of five.
    /// It gives no rate and no number of epochs; these were chosen on held-out training authors.
    pub fn paper() -> Self {
        Self {
            hidden: 48,
            chunk_tokens: 500,
            max_tokens: Some(2500),
            training_tokens: 2500,
            chunk_networks: 5,
            pooling: false,
            character_features: false,
            vector_method: Method::Cbow,
            vector_dimensions: 32,
            rescale_vectors: false,
            input_dropout: 0.55,
            state_dropout: 0.55,
            class_balance: 0.0,
            folds: 5,
            vote: true,
            epochs: 25,
            patience: 10,
            batch_size: 32,
            learning_rate: 6e-3,
            averaging: 0.0,
        }
    }

    pub(crate) fn architecture(&self) -> Architecture {
        Architecture {
            hidden: self.hidden,
            chunk_tokens: self.chunk_tokens,
            max_tokens: self.max_tokens,
            chunk_networks: self.chunk_networks,
            pooling: self.pooling,
            character_features: self.character_features,
            rescale_vectors: self.rescale_vectors,
            networks: self.folds,
            vote: self.vote,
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
            tempers: !self.vote,
            rule: Rule::RmsProp,
            // A gradient through 500 steps now and then explodes.
            clip_norm: Some(5.0),
            ..Schedule::default()
        }
    }

    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        self.architecture().check()?;
        require(self.training_tokens > 0, "training_tokens", "1 or more")?;
        for (name, rate) in [
            ("input_dropout", self.input_dropout),
            ("state_dropout", self.state_dropout),
        ] {
            require((0.0..1.0).contains(&rate), name, "at least 0 and below 1")?;
        }
        require(
            (0.0..=1.0).contains(&self.class_balance),
            "class_balance",
            "from 0 to 1",
        )?;
        self.schedule().check()
    }
}
