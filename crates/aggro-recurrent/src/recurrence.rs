//! A recurrent layer's weights as a burn module, for training.

use aggro_kernels::transformer::{Activation, Weights, weight_gradient};
use aggro_kernels::{Batch, InstructionSet, Layer};
use aggro_neural::{Function, Input, Kernel, Random, is_in_memory};
use burn::module::Param;
use burn::prelude::*;

use crate::scan::FusedScan;

/// A GRU or LSTM layer that runs as one fused operation, on sequences of any lengths.
#[derive(Module, Debug)]
pub struct Recurrence {
    /// A row for each input, the last of which is a constant 1: that row is the bias.
    pub(crate) input: Param<Tensor<2>>,
    recurrent: Param<Tensor<2>>,
    #[module(skip)]
    pub(crate) layer: Layer,
}

impl Recurrence {
    /// It has no bias of its own: count a constant 1 among the `inputs` for that.
    pub fn new(layer: Layer, inputs: usize, random: &mut Random, device: &Device) -> Self {
        Self {
            input: random.weights(inputs, layer.gate_width(), device),
            recurrent: random.weights(layer.hidden, layer.gate_width(), device),
            layer,
        }
    }

    /// Reads tokens that name `rows` of inputs, each of which is projected once.
    pub fn read_rows(&self, rows: Tensor<2>, batch: Batch) -> Tensor<2> {
        let projected = if is_in_memory(&rows) {
            Product.apply([rows, self.input.val()])
        } else {
            rows.matmul(self.input.val())
        };
        FusedScan::new(self.layer, batch).apply([projected, self.recurrent.val()])
    }

    /// Reads tokens that name rows of the batch's own features.
    pub fn read_features(&self, batch: Batch) -> Tensor<2> {
        FusedScan::new(self.layer, batch).apply([self.input.val(), self.recurrent.val()])
    }
}

/// A matrix product that, unlike burn's, uses every thread and gives the same on any number.
#[derive(Clone, Debug)]
struct Product;

impl Kernel<2> for Product {
    fn forward(&self, [left, right]: [Input<'_>; 2], _: Option<&mut Vec<f32>>) -> Vec<f32> {
        let right = Weights::new(InstructionSet::best(), right.values, right.columns);
        right.multiply(left.values, None, Activation::Identity)
    }

    fn backward(
        &self,
        [left, right]: [Input<'_>; 2],
        _: &[f32],
        gradient: &[f32],
        [left_wanted, _]: [bool; 2],
    ) -> [Vec<f32>; 2] {
        let set = InstructionSet::best();
        let left_gradient = left_wanted.then(|| {
            let transposed = Weights::transposed(set, right.values, right.columns);
            transposed.multiply(gradient, None, Activation::Identity)
        });
        [
            left_gradient.unwrap_or_default(),
            weight_gradient(set, gradient, left.values, left.rows),
        ]
    }
}

/// Dropout factors for rows of inputs, which spare the constant that ends each row.
pub(crate) fn input_masks(noise: &mut Random, rows: usize, width: usize, rate: f32) -> Vec<f32> {
    let mut masks = noise.mask(rows * width, rate);
    masks.chunks_mut(width).for_each(|row| row[width - 1] = 1.0);
    masks
}
