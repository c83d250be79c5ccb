//! A dense layer, in 32-bit floats or in 8 bits.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use aggro_kernels::InstructionSet;
use aggro_kernels::transformer::{Activation, QuantizedDense, Weights, gelu, quantize};
use aggro_store::Shared;

use crate::checkpoint::{Array, Checkpoint};
use crate::layers::{Dense, Loader, Visitor};

pub(crate) struct Linear {
    matrix: Matrix,
    pub bias: Vec<f32>,
}

enum Matrix {
    /// A row for each output, and the same packed once it has scored.
    Floats(Vec<f32>, OnceLock<Weights>),
    Bytes(Arc<QuantizedDense>),
}

impl<C: Checkpoint> Loader<'_, C> {
    pub fn linear(&self, name: &str, [outputs, inputs]: [usize; 2]) -> Result<Linear, C::Error> {
        let weight = format!("{name}.weight");
        let fitting = |values, scales: Vec<f32>| QuantizedDense::new(values, &scales, inputs);
        let matrix = match self.checkpoint.quantized(&weight, outputs, fitting)? {
            Some(dense) => Matrix::Bytes(dense.into()),
            None => Matrix::Floats(
                self.checkpoint.values(&weight, [outputs, inputs])?,
                OnceLock::new(),
            ),
        };
        let bias = self.array(name, "bias", [1, outputs])?;
        Ok(Linear { matrix, bias })
    }
}

impl Linear {
    pub fn new(weight: Vec<f32>, bias: Vec<f32>) -> Self {
        let matrix = Matrix::Floats(weight, OnceLock::new());
        Self { matrix, bias }
    }

    pub fn inputs(&self) -> usize {
        match &self.matrix {
            Matrix::Floats(weight, _) => weight.len() / self.bias.len(),
            Matrix::Bytes(dense) => dense.depth(),
        }
    }

    /// A row for each output.
    pub fn weight(&self) -> Cow<'_, [f32]> {
        match &self.matrix {
            Matrix::Floats(weight, _) => weight.into(),
            Matrix::Bytes(dense) => dense.dequantize().into(),
        }
    }

    pub fn quantized(&self) -> Self {
        let dense = match &self.matrix {
            Matrix::Bytes(dense) => dense.clone(),
            Matrix::Floats(weight, _) => {
                let (values, scales) = quantize(weight, self.inputs());
                let dense = QuantizedDense::new(Shared::from(values), &scales, self.inputs());
                dense.expect("the sizes are its own").into()
            }
        };
        Self {
            matrix: Matrix::Bytes(dense),
            bias: self.bias.clone(),
        }
    }

    /// Its matrix and its bias, if it is in 8 bits.
    pub fn as_quantized(&self) -> Option<(&QuantizedDense, &[f32])> {
        match &self.matrix {
            Matrix::Floats(..) => None,
            Matrix::Bytes(dense) => Some((dense, &self.bias)),
        }
    }

    pub fn forward(&self, inputs: &[f32], activation: Activation) -> Vec<f32> {
        let set = InstructionSet::best();
        match (&self.matrix, activation) {
            (Matrix::Floats(weight, packed), _) => {
                let packed = packed.get().unwrap_or_else(|| {
                    // Packing uses rayon, which could steal a job that waits for this same lock.
                    let fresh = Weights::transposed(set, weight, self.inputs());
                    packed.get_or_init(|| fresh)
                });
                packed.multiply(inputs, Some(&self.bias), activation)
            }
            (Matrix::Bytes(dense), Activation::Identity) => dense.multiply(set, inputs, &self.bias),
            (Matrix::Bytes(dense), Activation::Gelu) => {
                gelu(set, &dense.multiply(set, inputs, &self.bias))
            }
        }
    }
}

impl Dense for Linear {
    fn visit(&self, name: &str, visitor: Visitor<'_>) {
        let weight = match &self.matrix {
            Matrix::Floats(weight, _) => Array::Floats(weight),
            Matrix::Bytes(dense) => Array::Bytes(dense.values(), dense.scales()),
        };
        visitor(&format!("{name}.weight"), weight);
        visitor(&format!("{name}.bias"), Array::Floats(&self.bias));
    }
}
