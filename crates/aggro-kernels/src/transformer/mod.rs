//! The pieces of a transformer encoder, forward and backward, on sequences laid end to end with no
//! padding. All slices are row-major, with a row for each token.
//!
//! Every sum runs in one fixed order, so a token's result depends neither on the other sequences of
//! its batch nor on the number of threads.

mod attention;
mod dense;
mod dropout;
mod gelu;
mod norm;
mod quantized;
#[cfg(test)]
mod tests;

pub use attention::Attention;
pub use dense::{
    Activation, IntegerDense, Weights, column_sums, integer_weight_gradient, weight_gradient,
};
pub use dropout::Dropout;
pub use gelu::{gelu, gelu_backward};
pub use norm::{AddNorm, NormGradients};
pub use quantized::{QuantizedDense, QuantizedLayer, Workspace, quantize};
