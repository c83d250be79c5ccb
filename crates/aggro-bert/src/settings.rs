//! What can be chosen about fine-tuning.

use std::ops::Range;

use aggro_learn::require;
use aggro_neural::{Rule, Schedule};
use serde::{Deserialize, Serialize};

use crate::{Error, MAX_RANK, Source};

/// The paper's encoder, which is the default for feeds.
pub const FEED_ENCODER: &str = "google-bert/bert-base-multilingual-cased";

/// The most chunks of a feed, each of which has a network of its own.
pub const MAX_CHUNKS: usize = 32;

/// How a sequence's states become one vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Pooling {
    /// Their mean.
    #[default]
    Mean,
    /// That of the start mark, `[CLS]`.
    First,
}

impl Pooling {
    /// The tokens to average in each of sequences that lie end to end.
    pub(crate) fn tokens(self, lengths: &[usize]) -> impl Iterator<Item = Range<usize>> {
        lengths.iter().scan(0, move |end, &length| {
            let first = *end;
            *end += length;
            Some(match self {
                Self::Mean => first..*end,
                Self::First => first..first + 1,
            })
        })
    }
}

/// How to fine-tune a [`BertModel`](crate::BertModel). The embeddings never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BertSettings {
    /// What to start from. With none, feeds take [`FEED_ENCODER`] from the
    /// hub, and single tweets are refused. A model file keeps only the encoder's name.
    #[serde(skip)]
    pub encoder: Option<Source>,
    /// How many of the lowest layers stay as they are. They train in a third of the time, and a
    /// feed's networks share them, in memory and in the model file.
    pub frozen_layers: usize,
    /// With a rank, the matrices of the other layers stay too, and each learns a low-rank update:
    /// see [`Adapter`](crate::Adapter). Those of the queries, keys and values share its input side.
    pub adapter_rank: Option<usize>,
    /// How a sequence's states become one vector.
    pub pooling: Pooling,
    /// The most tokens of a single tweet that are read at once, or fewer if the encoder has fewer
    /// positions. Training reads the first window of a longer text, and scoring reads them all.
    pub window_tokens: usize,
    /// How many chunks of a feed are read, each by a network of its own.
    pub chunks: usize,
    /// The tokens in a chunk, or fewer if the encoder has fewer positions.
    pub chunk_tokens: usize,
    /// Passes over the examples.
    pub epochs: usize,
    /// Examples in one step.
    pub batch_size: usize,
    /// The most tokens that go through the network together, which bounds memory. A batch with
    /// more adds up the gradients of several passes.
    pub pass_tokens: usize,
    /// AdamW's highest rate. With none it falls with the encoder's width: 1e-4 at 384, 3.5e-5 at
    /// 768, and never above 1e-3. An adapter takes ten times that.
    pub learning_rate: Option<f64>,
    /// The share of the steps over which the rate rises. It falls to 0 over the rest.
    pub warm_up: f32,
    /// AdamW's decay of the matrices. Biases and norms have none.
    pub weight_decay: f32,
    /// A step's gradient is shortened to this norm.
    pub clip_norm: f32,
    /// Dropout on the states and on the attention weights.
    pub dropout: f32,
    /// At 0 all examples weigh the same, and at 1 all classes do.
    pub class_balance: f32,
    /// The share of the examples that is withheld when the caller wants held-out scores.
    pub held_out_share: f64,
}

impl Default for BertSettings {
    fn default() -> Self {
        Self {
            encoder: None,
            frozen_layers: 0,
            adapter_rank: None,
            pooling: Pooling::Mean,
            window_tokens: 128,
            chunks: 5,
            chunk_tokens: 500,
            epochs: 3,
            batch_size: 32,
            pass_tokens: 2048,
            learning_rate: None,
            warm_up: 0.1,
            weight_decay: 0.01,
            clip_norm: 1.0,
            dropout: 0.1,
            class_balance: 0.5,
            held_out_share: 0.1,
        }
    }
}

impl BertSettings {
    pub(crate) fn schedule(&self, width: usize) -> Schedule {
        let by_width = (1e-4 * (384.0 / width as f64).powf(1.5)).min(1e-3);
        let factor = if self.adapter_rank.is_some() {
            10.0
        } else {
            1.0
        };
        Schedule {
            epochs: self.epochs,
            batch_size: self.batch_size,
            rule: Rule::AdamW {
                weight_decay: self.weight_decay,
            },
            learning_rate: self.learning_rate.unwrap_or(by_width * factor),
            warm_up: Some(self.warm_up),
            clip_norm: Some(self.clip_norm),
            sort_by_length: true,
            pass_length: self.pass_tokens,
            ..Schedule::default()
        }
    }

    /// Checks all that does not depend on the encoder.
    pub(crate) fn check(&self) -> Result<(), Error> {
        require(
            self.adapter_rank
                .is_none_or(|rank| (1..=MAX_RANK).contains(&rank)),
            "adapter_rank",
            "from 1 to 1024",
        )?;
        require(
            (0.0..1.0).contains(&self.held_out_share),
            "held_out_share",
            "at least 0 and below 1",
        )?;
        require(self.window_tokens > 0, "window_tokens", "1 or more")?;
        require(
            (1..=MAX_CHUNKS).contains(&self.chunks),
            "chunks",
            "from 1 to 32",
        )?;
        require(self.chunk_tokens > 0, "chunk_tokens", "1 or more")?;
        require(self.pass_tokens > 0, "pass_tokens", "1 or more")?;
        require(
            (0.0..=1.0).contains(&self.weight_decay),
            "weight_decay",
            "from 0 to 1",
        )?;
        require(
            (0.0..1.0).contains(&self.dropout),
            "dropout",
            "at least 0 and below 1",
        )?;
        require(
            (0.0..=1.0).contains(&self.class_balance),
            "class_balance",
            "from 0 to 1",
        )?;
        Ok(self.schedule(1).check()?)
    }
}
