//! The three operations that a layer is made of, on a row for each token of a batch.
//!
//! On the processor each is one SIMD kernel with its own backward pass. A GPU runs it as the plain
//! tensor operations here.

mod fused;
mod padded;

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use aggro_kernels::transformer::{Activation, Dropout};
use aggro_neural::{Function, Kernel, is_in_memory};
use burn::prelude::*;

use crate::adapter::scale;
pub(crate) use fused::Packed;

/// A function of `INPUTS` tensors.
pub(crate) trait Operation<const INPUTS: usize>: Kernel<INPUTS> {
    fn plain(&self, inputs: [Tensor<2>; INPUTS]) -> Tensor<2>;
}

/// Runs the fused form on the processor, and the plain one elsewhere.
pub(crate) fn run<const INPUTS: usize>(
    operation: impl Operation<INPUTS>,
    inputs: [Tensor<2>; INPUTS],
) -> Tensor<2> {
    if is_in_memory(&inputs[0]) {
        operation.apply(inputs)
    } else {
        operation.plain(inputs)
    }
}

/// Of the inputs, a row of weights for each output, and the bias. Under an adapter the two factors
/// of its update follow.
#[derive(Clone, Debug)]
pub(crate) struct Dense {
    pub activation: Activation,
    /// The same weights, if they are frozen.
    pub packed: Option<Arc<Packed>>,
}

impl Dense {
    fn activate(&self, sums: Tensor<2>) -> Tensor<2> {
        match self.activation {
            Activation::Identity => sums,
            // On a GPU, burn's own `gelu` walks back through the tanh approximation, 1e-3 away.
            Activation::Gelu => ((sums.clone() * FRAC_1_SQRT_2).erf() + 1.0) * sums * 0.5,
        }
    }
}

impl Operation<3> for Dense {
    fn plain(&self, [inputs, weight, bias]: [Tensor<2>; 3]) -> Tensor<2> {
        self.activate(inputs.matmul(weight.transpose()) + bias)
    }
}

impl Operation<5> for Dense {
    fn plain(&self, [inputs, weight, bias, down, up]: [Tensor<2>; 5]) -> Tensor<2> {
        let [rank, _] = down.dims();
        let reduced = inputs.clone().matmul(down.transpose()) * scale(rank);
        self.activate(inputs.matmul(weight.transpose()) + bias + reduced.matmul(up.transpose()))
    }
}

/// Layer normalisation of the sum of two inputs, then a scale and a shift.
#[derive(Clone, Debug)]
pub(crate) struct AddNorm {
    pub epsilon: f32,
}

impl Operation<4> for AddNorm {
    fn plain(&self, [first, second, scale, shift]: [Tensor<2>; 4]) -> Tensor<2> {
        let sum = first + second;
        let centered = sum.clone() - sum.mean_dim(1);
        let deviation = (centered.clone().square().mean_dim(1) + self.epsilon).sqrt();
        centered / deviation * scale + shift
    }
}

/// Self-attention within each sequence, of its tokens' queries, keys and values side by side.
#[derive(Clone, Debug)]
pub(crate) struct Attention {
    pub heads: usize,
    pub lengths: Vec<usize>,
    pub dropout: Option<Dropout>,
}
