//! Low-rank adapters (Hu et al. 2021): a fine-tuned model as a small change to its encoder.

use std::fmt;
use std::sync::Arc;

use aggro_kernels::InstructionSet;
use aggro_kernels::transformer::{Activation, Weights};
use aggro_learn::Outputs;
use aggro_pretrained::Config;
use aggro_store::{Reader, Stored, Writer};
use half::f16;

use crate::BertSettings;
use crate::architecture::Architecture;
use crate::checkpoint::{Array, Checkpoint, fitting};
use crate::layers::{Dense, Layer, Loader, Names, Visitor};
use crate::linear::Linear;
use crate::network::{Network, visit_networks};

/// The highest rank of an adapter.
pub const MAX_RANK: usize = 1024;

/// The factor of an update. It falls with the rank, so that one learning rate suits all ranks, and
/// is part of the file format.
pub(crate) fn scale(rank: usize) -> f32 {
    16.0 / rank as f32
}

/// Adds `scale · up · down` to a matrix, and replaces its bias.
pub(crate) struct LowRank {
    /// A row for each rank.
    pub down: Vec<f32>,
    /// A row for each output.
    pub up: Vec<f32>,
    pub bias: Vec<f32>,
}

impl LowRank {
    pub fn rank(&self) -> usize {
        self.up.len() / self.bias.len()
    }

    fn merged_into(&self, base: &Linear) -> Linear {
        let down = Weights::new(InstructionSet::best(), &self.down, base.inputs());
        let mut weight = down.multiply(&self.up, None, Activation::Identity);
        let scale = scale(self.rank());
        for (update, base) in weight.iter_mut().zip(&*base.weight()) {
            *update = *update * scale + base;
        }
        Linear::new(weight, self.bias.clone())
    }
}

impl Dense for LowRank {
    fn visit(&self, name: &str, visitor: Visitor<'_>) {
        visitor(&format!("{name}.down"), Array::Floats(&self.down));
        visitor(&format!("{name}.up"), Array::Floats(&self.up));
        visitor(&format!("{name}.bias"), Array::Floats(&self.bias));
    }
}

/// All that a [`BertModel`](crate::BertModel) adds to its encoder, and none of the encoder's
/// matrices: low-rank updates, biases, norms and the classifier. It is stored in 16-bit floats.
#[derive(Clone)]
pub struct Adapter {
    pub(crate) settings: BertSettings,
    pub(crate) architecture: Architecture,
    pub(crate) encoder_name: String,
    pub(crate) encoder_config: Config,
    pub(crate) encoder_checksum: u64,
    pub(crate) rank: usize,
    /// For the encoder's highest layers. A 16-bit float holds each value exactly.
    pub(crate) networks: Arc<[Network<LowRank>]>,
}

impl Adapter {
    /// The hub name of the encoder that it was trained on, or the name of that encoder's folder.
    pub fn encoder_name(&self) -> &str {
        &self.encoder_name
    }

    /// The rank of its updates.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The layout of its model's scores.
    pub fn outputs(&self) -> Outputs {
        self.architecture.outputs
    }

    /// How it was trained.
    pub fn settings(&self) -> &BertSettings {
        &self.settings
    }

    /// How many layers it changes.
    pub(crate) fn layers(&self) -> usize {
        self.networks[0].layers.len()
    }

    /// Its networks, with the updates added to the layers that they belong to.
    pub(crate) fn merged_into(&self, base: &[Arc<Layer>]) -> Arc<[Network]> {
        let layer = |(update, base): (&Arc<Layer<LowRank>>, &Arc<Layer>)| {
            Arc::new(Layer {
                dense: std::array::from_fn(|at| update.dense[at].merged_into(&base.dense[at])),
                norms: update.norms.clone(),
            })
        };
        let network = |network: &Network<LowRank>| Network {
            layers: network.layers.iter().zip(base).map(layer).collect(),
            classifier: network.classifier.clone(),
        };
        self.networks.iter().map(network).collect()
    }
}

/// Reads arrays of the bits of 16-bit floats.
struct Halves<'a>(&'a Reader<'a>);

impl Checkpoint for Halves<'_> {
    type Error = aggro_store::Error;

    fn values(&self, name: &str, shape: [usize; 2]) -> Result<Vec<f32>, Self::Error> {
        let halves = self.0.array(name)?.into_iter().map(f16::from_bits);
        fitting(self.0, name, halves.map(f16::to_f32).collect(), shape)
    }
}

impl Stored for Adapter {
    fn store(&self, out: &mut Writer) {
        out.value("settings", &self.settings);
        out.value("architecture", &self.architecture);
        out.value("encoder_name", &self.encoder_name);
        out.value("encoder_config", &self.encoder_config);
        out.value("encoder_checksum", &self.encoder_checksum);
        out.value("rank", &self.rank);
        out.value("layer_count", &self.layers());
        visit_networks(&self.networks, &mut |name, array| match array {
            Array::Floats(values) => {
                let bits = values.iter().map(|&value| f16::from_f32(value).to_bits());
                out.array(name, &bits.collect::<Vec<_>>());
            }
            Array::Bytes(..) => array.store(name, out),
        });
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let config: Config = from.value("encoder_config")?;
        config.check().map_err(|why| from.invalid(why))?;
        let architecture: Architecture = from.value("architecture")?;
        let (rank, layers) = (from.value("rank")?, from.value("layer_count")?);
        if !architecture.fits(&config)
            || !(1..=MAX_RANK).contains(&rank)
            || layers > config.num_hidden_layers
        {
            return Err(from.invalid("the adapter does not fit its encoder"));
        }
        let loader = Loader {
            checkpoint: &Halves(from),
            config: &config,
            names: &Names::CURRENT,
        };
        let low_rank = |name: &str, [outputs, inputs]: [usize; 2]| {
            Ok(LowRank {
                down: loader.array(name, "down", [rank, inputs])?,
                up: loader.array(name, "up", [outputs, rank])?,
                bias: loader.array(name, "bias", [1, outputs])?,
            })
        };
        let (count, outputs) = (
            architecture.segments.networks(),
            architecture.outputs.width(),
        );
        Ok(Self {
            settings: from.value("settings")?,
            architecture,
            encoder_name: from.value("encoder_name")?,
            encoder_config: config,
            encoder_checksum: from.value("encoder_checksum")?,
            rank,
            networks: loader.networks(count, layers, outputs, low_rank)?,
        })
    }
}

impl fmt::Debug for Adapter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Adapter")
            .field("encoder", &self.encoder_name)
            .field("rank", &self.rank)
            .field("architecture", &self.architecture)
            .finish_non_exhaustive()
    }
}
