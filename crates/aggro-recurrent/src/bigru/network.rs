//! The BiGRU's layers.

use aggro_kernels::{Batch, Cell, Layer, Readout};
use aggro_neural::{Random, matrix};
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::relu;

use crate::recurrence::Recurrence;

const PROFILE_UNITS: usize = 16;
const DENSE_UNITS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    pub vector: usize,
    pub hidden: usize,
    pub profile_features: usize,
    pub classes: usize,
}

#[derive(Module, Debug)]
pub(crate) struct BiGru {
    pub gru: Recurrence,
    profile: Option<Linear>,
    dense: Linear,
    output: Linear,
}

impl BiGru {
    pub fn new(sizes: Sizes, random: &mut Random, device: &Device) -> Self {
        let Sizes {
            vector,
            hidden,
            profile_features,
            classes,
        } = sizes;
        let layer = Layer {
            cell: Cell::Gru,
            hidden,
            bidirectional: true,
            readout: Readout::MaxAndMean,
        };
        let has_profile = profile_features > 0;
        let joined = layer.output_width() + if has_profile { PROFILE_UNITS } else { 0 };
        Self {
            gru: Recurrence::new(layer, vector + 1, random, device),
            profile: has_profile.then(|| random.linear(profile_features, PROFILE_UNITS, device)),
            dense: random.linear(joined, DENSE_UNITS, device),
            output: random.linear(DENSE_UNITS, classes, device),
        }
    }

    /// `profiles` holds a row of one-hots for each text; `dropout` is applied before the output.
    pub fn logits(
        &self,
        projected: Tensor<2>,
        batch: Batch,
        profiles: Vec<f32>,
        dropout: impl FnOnce(Tensor<2>) -> Tensor<2>,
    ) -> Tensor<2> {
        let mut joined = self.gru.read_projected(projected, batch);
        if let Some(profile) = &self.profile {
            let profiles = matrix(profiles, profile.weight.dims()[0], &joined.device());
            joined = Tensor::cat(vec![joined, profile.forward(profiles)], 1);
        }
        self.output
            .forward(dropout(relu(self.dense.forward(joined))))
    }
}
