//! A recurrent layer's weights as a burn module.

use std::sync::Arc;

use aggro_kernels::{Batch, Features, Layer, Purpose};
use aggro_neural::{Random, matrix};
use burn::module::Param;
use burn::prelude::*;
use rustc_hash::FxHashMap;

use crate::scan::{Packed, Plan, scan};

/// A GRU or LSTM layer that runs as one fused operation, on sequences of any lengths.
#[derive(Module, Debug)]
pub struct Recurrence {
    /// A row for each input, the last of which is a constant 1: that row is the bias.
    pub(crate) input: Param<Tensor<2>>,
    recurrent: Param<Tensor<2>>,
    #[module(skip)]
    pub(crate) layer: Layer,
    /// Kept between calls once the weights no longer change.
    #[module(skip)]
    packed: Option<Packed>,
}

impl Recurrence {
    /// It has no bias of its own: count a constant 1 among the `inputs` for that.
    pub fn new(layer: Layer, inputs: usize, random: &mut Random, device: &Device) -> Self {
        Self {
            input: random.weights(inputs, layer.gate_width(), device),
            recurrent: random.weights(layer.hidden, layer.gate_width(), device),
            layer,
            packed: None,
        }
    }

    /// Promises that the weights are final, which lets it score in 16-bit arithmetic.
    pub(crate) fn settle(&mut self) {
        self.packed = Some(Packed::default());
    }

    /// The gate inputs of each row of inputs.
    pub fn project(&self, rows: Tensor<2>) -> Tensor<2> {
        rows.matmul(self.input.val())
    }

    /// Reads tokens that name rows from [`project`](Self::project).
    pub fn read_projected(&self, projected: Tensor<2>, mut batch: Batch) -> Tensor<2> {
        let recurrent = self.recurrent.val();
        batch.purpose = match self.packed {
            _ if recurrent.is_require_grad() => Purpose::Learning,
            Some(_) => Purpose::Scoring,
            None => Purpose::Unknown,
        };
        let plan = Plan {
            layer: self.layer,
            batch: Arc::new(batch),
            packed: self.packed.clone().unwrap_or_default(),
        };
        scan(projected, recurrent, plan)
    }

    /// Reads tokens that name rows of `features`. Without dropout, equal tokens share a projection.
    pub(crate) fn read_distinct(&self, features: &Features, mut batch: Batch) -> Tensor<2> {
        let width = features.width;
        let (mut numbers, mut rows) = (FxHashMap::default(), Vec::new());
        for token in batch.tokens_mut() {
            *token = *numbers.entry(*token).or_insert_with(|| {
                rows.extend_from_slice(&features.table[*token as usize * width..][..width]);
                (rows.len() / width - 1) as u32
            });
        }
        self.read_projected(
            self.project(matrix(rows, width, &self.input.device())),
            batch,
        )
    }

    /// Reads tokens that name rows of the batch's own features.
    pub fn read_features(&self, batch: Batch) -> Tensor<2> {
        self.read_projected(self.input.val(), batch)
    }
}

/// Dropout factors for rows of inputs, which spare the constant that ends each row.
pub(crate) fn input_masks(noise: &mut Random, rows: usize, width: usize, rate: f32) -> Vec<f32> {
    let mut masks = noise.mask(rows * width, rate);
    masks.chunks_mut(width).for_each(|row| row[width - 1] = 1.0);
    masks
}
