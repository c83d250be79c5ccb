//! The three operations that a layer is made of, on a row for each token of a batch.
//!
//! On the processor each is one SIMD kernel with its own backward pass. A GPU runs it as the plain
//! tensor operations here.

#[cfg(any(feature = "cpu", feature = "ndarray"))]
mod fused;
#[cfg(any(feature = "cpu", feature = "ndarray"))]
mod kernel;
mod padded;

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::{Arc, OnceLock};

use aggro_kernels::transformer::{Activation, Dropout, Weights};
use burn::prelude::*;

/// A dense layer's weights as the SIMD kernels want them, packed at first use.
pub(crate) type Packed = Arc<OnceLock<Weights>>;

/// A function of `INPUTS` tensors.
pub(crate) trait Operation<const INPUTS: usize> {
    fn plain(&self, inputs: [Tensor<2>; INPUTS]) -> Tensor<2>;
}

#[cfg(any(feature = "cpu", feature = "ndarray"))]
pub(crate) use kernel::run;

#[cfg(not(any(feature = "cpu", feature = "ndarray")))]
pub(crate) fn run<const INPUTS: usize>(
    operation: impl Operation<INPUTS>,
    inputs: [Tensor<2>; INPUTS],
) -> Tensor<2> {
    operation.plain(inputs)
}

/// Of the inputs, a row of weights for each output, and the bias.
#[derive(Clone, Debug)]
pub(crate) struct Dense {
    pub activation: Activation,
    /// For weights that no longer change.
    #[cfg_attr(
        not(any(feature = "cpu", feature = "ndarray")),
        expect(dead_code, reason = "only the kernels read it")
    )]
    pub packed: Option<Packed>,
}

impl Operation<3> for Dense {
    fn plain(&self, [inputs, weight, bias]: [Tensor<2>; 3]) -> Tensor<2> {
        let sums = inputs.matmul(weight.transpose()) + bias;
        match self.activation {
            Activation::Identity => sums,
            // On a GPU, burn's own `gelu` walks back through the tanh approximation, 1e-3 away.
            Activation::Gelu => ((sums.clone() * FRAC_1_SQRT_2).erf() + 1.0) * sums * 0.5,
        }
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
