//! Initial weights and dropout from a seeded generator.
//!
//! burn's own generator is shared by the whole process, so two trainings at once would change each
//! other's results.

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::matrix;

/// One training's source of chance.
#[derive(Clone, Debug)]
pub struct Random(pub Pcg64Mcg);

impl Random {
    /// The same seed gives the same draws.
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    /// The draws of one of several networks, which do not depend on the others'.
    pub fn for_network(seed: u64, network: usize) -> Self {
        Self::new(seed.wrapping_add((network as u64) << 32))
    }

    /// Weights drawn evenly from Glorot's range.
    pub fn weights(&mut self, inputs: usize, outputs: usize, device: &Device) -> Param<Tensor<2>> {
        let limit = (6.0 / (inputs + outputs) as f32).sqrt();
        let values = (0..inputs * outputs).map(|_| self.0.random_range(-limit..limit));
        Param::from_tensor(matrix(values.collect(), outputs, device))
    }

    /// A dense layer whose bias starts at zero.
    pub fn linear(&mut self, inputs: usize, outputs: usize, device: &Device) -> Linear {
        let bias = Param::from_tensor(Tensor::zeros([outputs], device));
        Linear {
            weight: self.weights(inputs, outputs, device),
            bias: Some(bias),
        }
    }

    /// Dropout factors: 0 at the given rate, and otherwise what keeps the mean at 1.
    pub fn mask(&mut self, count: usize, rate: f32) -> Vec<f32> {
        let mut draws = vec![0; 2 * count];
        self.0.fill_bytes(&mut draws);
        let (threshold, kept) = ((rate * 65536.0) as u16, 1.0 / (1.0 - rate));
        let factor = |draw: &[u8; 2]| {
            if u16::from_le_bytes(*draw) < threshold {
                0.0
            } else {
                kept
            }
        };
        draws.as_chunks().0.iter().map(factor).collect()
    }

    /// Applies dropout to every value on its own.
    pub fn dropout<const D: usize>(&mut self, tensor: Tensor<D>, rate: f32) -> Tensor<D> {
        if rate == 0.0 {
            return tensor;
        }
        let shape = tensor.shape();
        let mask = TensorData::new(self.mask(shape.num_elements(), rate), shape);
        let mask = Tensor::from_data(mask, &tensor.device());
        tensor * mask
    }
}
