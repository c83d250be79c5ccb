//! The three operations that a layer is made of, on a row for each token of a batch.
//!
//! On Flex each is one SIMD kernel with its own backward pass. Other backends run it as the plain
//! tensor operations here.

#[cfg(feature = "cpu")]
mod fused;
#[cfg(feature = "cpu")]
mod kernel;

use std::sync::{Arc, OnceLock};

use aggro_kernels::transformer::{Activation, Dropout, Weights};
use burn::prelude::*;
use burn::tensor::activation::{gelu, softmax};

/// A dense layer's weights as the SIMD kernels want them, packed at first use.
pub(crate) type Packed = Arc<OnceLock<Weights>>;

/// A function of `INPUTS` tensors.
pub(crate) trait Operation<const INPUTS: usize> {
    fn plain(&self, inputs: [Tensor<2>; INPUTS]) -> Tensor<2>;
}

#[cfg(feature = "cpu")]
pub(crate) use kernel::run;

#[cfg(not(feature = "cpu"))]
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
        not(feature = "cpu"),
        expect(dead_code, reason = "only the kernels read it")
    )]
    pub packed: Option<Packed>,
}

impl Operation<3> for Dense {
    fn plain(&self, [inputs, weight, bias]: [Tensor<2>; 3]) -> Tensor<2> {
        let sums = inputs.matmul(weight.transpose()) + bias;
        match self.activation {
            Activation::Identity => sums,
            Activation::Gelu => gelu(sums),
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

impl Operation<1> for Attention {
    /// Pads every sequence to the longest with copies of its last token, which get no weight.
    fn plain(&self, [inputs]: [Tensor<2>; 1]) -> Tensor<2> {
        let (device, width) = (inputs.device(), inputs.dims()[1] / 3);
        let (count, heads, size) = (self.lengths.len(), self.heads, width / self.heads);
        let longest = self.lengths.iter().copied().max().unwrap_or(0);
        let (mut padded, mut real, mut barred) = (Vec::new(), Vec::new(), Vec::new());
        for &length in &self.lengths {
            let (first, first_padded) = (real.len(), padded.len());
            padded.extend((0..longest).map(|place| first + place.min(length - 1)));
            real.extend(first_padded..first_padded + length);
            barred.extend((0..longest).map(|place| if place < length { 0f32 } else { -1e30 }));
        }
        let indices = |rows: &[usize]| {
            let rows: Vec<_> = rows.iter().map(|&row| row as i32).collect();
            Tensor::<1, Int>::from_ints(rows.as_slice(), &device)
        };

        let inputs = inputs.select(0, indices(&padded));
        let [queries, keys, values] = [0, 1, 2].map(|part| {
            let part = inputs.clone().narrow(1, part * width, width);
            part.reshape([count, longest, heads, size]).swap_dims(1, 2)
        });
        let barred =
            Tensor::<4>::from_data(TensorData::new(barred, [count, 1, 1, longest]), &device);
        let mut weights = softmax(
            queries.matmul(keys.transpose()) / (size as f32).sqrt() + barred,
            3,
        );
        if let Some(dropout) = self.dropout {
            let mut kept = vec![1.0; count * heads * longest * longest];
            for (row, kept) in kept.chunks_mut(longest).enumerate() {
                let (sequence, head, place) =
                    (row / longest / heads, row / longest % heads, row % longest);
                dropout.apply(padded[sequence * longest + place], head, kept);
            }
            let kept = TensorData::new(kept, weights.shape());
            weights = weights * Tensor::from_data(kept, &device);
        }
        let read = weights
            .matmul(values)
            .swap_dims(1, 2)
            .reshape([count * longest, width]);
        read.select(0, indices(&real))
    }
}
