//! SIMD kernels on plain slices: recurrent scans, forward and backward, a transformer's layers in
//! floats and in 8 bits, AdamW, and the inner loop of word-vector training.
//!
//! Each kernel is written once over the instruction set, and the best one that the processor has
//! (AVX-512, AVX2 with FMA, NEON, or a portable one) is chosen at run time, with no build flag.
//!
//! ```
//! use aggro_kernels::{Batch, Cell, Layer, Readout, Scan};
//!
//! let layer = Layer { cell: Cell::Gru, hidden: 1, bidirectional: false, readout: Readout::Last };
//! let scan = Scan::new(layer, &[0.0; 3]);
//!
//! // One word, whose projected row opens the update gate and proposes tanh(1).
//! let rows = [20.0, 0.0, 1.0];
//! let batch: Batch = [[0].as_slice()].into_iter().collect();
//! assert!((scan.forward(&rows, &batch)[0] - 1f32.tanh()).abs() < 1e-5);
//! ```
//!
//! These are building blocks for the model crates, which check what users pass in. Here a slice of
//! the wrong size is a bug in the caller, and panics.

mod activation;
mod adam;
mod blocks;
mod instructions;
mod matmul;
mod matrix;
mod pairs;
mod scan;
mod shares;
mod sums;
pub mod transformer;
pub mod word2vec;

pub use adam::{AdamStep, squared_norm};
pub use instructions::InstructionSet;
pub use scan::{
    Batch, Cell, Features, Gradients, Layer, Purpose, Readout, Scan, Scorer, Steps,
    release_scan_buffers,
};
