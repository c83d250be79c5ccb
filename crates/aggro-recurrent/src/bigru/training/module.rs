//! The BiGRU's layers as a burn module.

use aggro_kernels::Batch;
use aggro_neural::{Random, matrix};
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::relu;

use crate::bigru::architecture::{DENSE_UNITS, PROFILE_UNITS, Sizes};
use crate::recurrence::Recurrence;

#[derive(Module, Debug)]
pub(crate) struct BiGru {
    pub gru: Recurrence,
    profile: Option<Linear>,
    dense: Linear,
    output: Linear,
}

impl BiGru {
    pub fn new(sizes: Sizes, random: &mut Random, device: &Device) -> Self {
        let profile =
            |random: &mut Random| random.linear(sizes.profile_features, PROFILE_UNITS, device);
        Self {
            gru: Recurrence::new(sizes.gru(), sizes.inputs, random, device),
            profile: sizes.has_profile().then(|| profile(random)),
            dense: random.linear(sizes.joined(), DENSE_UNITS, device),
            output: random.linear(DENSE_UNITS, sizes.outputs, device),
        }
    }

    /// The batch names `rows` of inputs.
    ///
    /// `profiles` holds a row of one-hots for each text; `dropout` is applied before the output.
    pub fn logits(
        &self,
        rows: Tensor<2>,
        batch: Batch,
        profiles: Vec<f32>,
        dropout: impl FnOnce(Tensor<2>) -> Tensor<2>,
    ) -> Tensor<2> {
        let mut joined = self.gru.read_rows(rows, batch);
        if let Some(profile) = &self.profile {
            let profiles = matrix(profiles, profile.weight.dims()[0], &joined.device());
            joined = Tensor::cat(vec![joined, profile.forward(profiles)], 1);
        }
        self.output
            .forward(dropout(relu(self.dense.forward(joined))))
    }
}
