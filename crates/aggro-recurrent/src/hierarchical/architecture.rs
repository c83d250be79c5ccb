//! All that scoring must know of a hierarchical model beside its weights.

use aggro_kernels::{Cell, Layer, Readout};
use aggro_learn::require;
use serde::{Deserialize, Serialize};

use crate::scoring::MAX_NETWORKS;

/// Its keys are part of the model format, and mean what the settings of the same names do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Architecture {
    pub hidden: usize,
    pub chunk_tokens: usize,
    pub max_tokens: Option<usize>,
    pub chunk_networks: usize,
    pub pooling: bool,
    pub character_features: bool,
    pub rescale_vectors: bool,
    #[serde(alias = "folds")]
    pub networks: usize,
    pub vote: bool,
}

impl Architecture {
    pub fn check(self) -> Result<(), aggro_learn::Error> {
        require(
            (1..=1024).contains(&self.hidden),
            "hidden",
            "from 1 to 1,024",
        )?;
        require(self.chunk_tokens > 0, "chunk_tokens", "1 or more")?;
        require(self.max_tokens != Some(0), "max_tokens", "1 or more")?;
        require(
            (1..=32).contains(&self.chunk_networks),
            "chunk_networks",
            "from 1 to 32",
        )?;
        require(
            (1..=MAX_NETWORKS).contains(&self.networks),
            "folds",
            "from 1 to 20",
        )
    }

    pub fn layer(self, cell: Cell) -> Layer {
        Layer {
            cell,
            hidden: self.hidden,
            bidirectional: false,
            readout: if self.pooling {
                Readout::MaxAndMean
            } else {
                Readout::Last
            },
        }
    }

    /// The values that stand for a chunk, or for a feed.
    pub fn summary(self) -> usize {
        self.layer(Cell::Gru).output_width()
    }
}
