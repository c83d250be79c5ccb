//! All that needs burn: training on any device, and scoring on a GPU.

mod fused;
mod modules;
mod padded;
#[cfg(test)]
mod reference;
mod training;

use burn::prelude::*;

use crate::network::Network;
use crate::{Encoder, Pooling};
use modules::{LayerModule, Trunk};
pub(crate) use training::fit;

/// A model's layers on a device.
pub(crate) struct Scorer {
    trunk: Trunk,
    networks: Vec<Vec<LayerModule>>,
}

impl Scorer {
    pub fn new(frozen: &Encoder, networks: &[Network], device: Device) -> Self {
        let layers = |network: &Network| LayerModule::whole(&network.layers, &device);
        Self {
            networks: networks.iter().map(layers).collect(),
            trunk: Trunk::new(frozen, &device),
        }
    }

    pub fn pooled(&self, network: usize, pooling: Pooling, sequences: &[&[u32]]) -> Vec<f32> {
        aggro_neural::values(
            self.trunk
                .pooled(&self.networks[network], pooling, sequences, None),
        )
    }
}
