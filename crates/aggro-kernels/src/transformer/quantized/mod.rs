//! Scoring in 8 bits: signed weights with a scale for each output, and unsigned inputs with a scale
//! and a zero for each row.
//!
//! The integer sums are exact and the same on every instruction set, and a row is rounded by itself,
//! so a token's result does not depend on its batch.

mod layer;
mod product;
mod rows;
#[cfg(test)]
mod tests;
mod weights;

pub use layer::{QuantizedLayer, Workspace};
pub use weights::{QuantizedDense, quantize};

/// The values that one 32-bit lane multiplies and adds at once.
const QUAD: usize = 4;

/// The quads whose products AVX2 adds up in 16 bits.
const GROUP_QUADS: usize = 4;

/// Depths are padded to a multiple of this.
const GROUP: usize = QUAD * GROUP_QUADS;

/// The columns in a band of weights. One quad of each fills a cache line.
const BAND: usize = 16;

/// Columns are padded to a multiple of this, the widest tile.
const PANEL: usize = 4 * BAND;
