//! A trained layer that scores on the GPU.

use std::sync::OnceLock;

use aggro_kernels::{Batch, Features, Layer};
use aggro_neural::{Device, Function, matrix, values};
use burn::prelude::Tensor;

use super::function::FusedScan;

/// The outputs of so many sequences fit one buffer, for the largest layer on the smallest GPU.
const MAX_SEQUENCES: usize = 4096;

/// The input and recurrent weights, which go to the device at their first use.
#[derive(Debug)]
pub(crate) struct Uploaded {
    layer: Layer,
    weights: [Vec<f32>; 2],
    tensors: OnceLock<[Tensor<2>; 2]>,
}

impl Uploaded {
    pub fn new(layer: Layer, input: &[f32], recurrent: &[f32]) -> Self {
        Self {
            layer,
            weights: [input.to_vec(), recurrent.to_vec()],
            tensors: OnceLock::new(),
        }
    }

    /// The scan projects the features on the device, in pieces that fit its buffers.
    pub fn read(&self, features: &Features, batch: &Batch) -> Vec<f32> {
        let tensors = self.tensors.get_or_init(|| {
            let device = Device::Gpu.open().expect("the model was moved to it");
            (self.weights.clone()).map(|weights| matrix(weights, self.layer.gate_width(), &device))
        });
        let read = |first: usize| {
            let sequences = (first..batch.len()).take(MAX_SEQUENCES);
            let mut part: Batch = sequences.map(|index| batch.sequence(index)).collect();
            part.features = Some(features.clone());
            values(FusedScan::new(self.layer, part).apply(tensors.clone()))
        };
        (0..batch.len())
            .step_by(MAX_SEQUENCES)
            .flat_map(read)
            .collect()
    }
}
