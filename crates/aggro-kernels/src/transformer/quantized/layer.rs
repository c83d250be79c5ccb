//! A whole layer in 8 bits, on one thread and in buffers that serve every layer.

use fearless_simd::dispatch;

use super::QuantizedDense;
use super::rows::Rows;
use crate::InstructionSet;
use crate::matrix::LINE;
use crate::transformer::Attention;
use crate::transformer::norm::add_and_normalize;

/// Rows that go through the feed-forward network together, so that its wide states stay in the cache.
const BLOCK_ROWS: usize = 96;

/// One layer of an encoder: self-attention, then a feed-forward network with GELU.
#[derive(Clone, Copy, Debug)]
pub struct QuantizedLayer<'a> {
    /// What it runs on.
    pub set: InstructionSet,
    /// Each with its bias: the queries, keys and values; attention's output; and the two of the
    /// feed-forward network.
    pub dense: [(&'a QuantizedDense, &'a [f32]); 4],
    /// The scale and the shift after attention, and after the feed-forward network.
    pub norms: [[&'a [f32]; 2]; 2],
    /// Attention's.
    pub heads: usize,
    /// Is added to a norm's variance.
    pub epsilon: f32,
}

/// The buffers of [`QuantizedLayer::forward`].
#[derive(Debug, Default)]
pub struct Workspace {
    rows: Rows,
    wide: Vec<f32>,
    narrow: Vec<f32>,
}

impl QuantizedLayer<'_> {
    /// Replaces the states of sequences of these `lengths`, laid end to end.
    pub fn forward(&self, states: &mut [f32], lengths: &[usize], workspace: &mut Workspace) {
        let Workspace { rows, wide, narrow } = workspace;
        let (set, width, hidden) = (self.set, self.dense[0].0.depth, self.dense[3].0.depth);
        let multiply = |at: usize, rows: &Rows, output: &mut [f32]| {
            let (dense, bias) = self.dense[at];
            dense.multiply_into(set, rows, bias, output);
        };
        let add_norm = |at: usize, states: &mut [f32], changes: &[f32]| {
            let pairs = states.chunks_mut(width).zip(changes.chunks(width));
            dispatch!(set.0, simd => for (state, change) in pairs {
                add_and_normalize(simd, state, change, self.norms[at], self.epsilon);
            });
        };

        let (projected, context) = (lined(wide, 3 * states.len()), lined(narrow, states.len()));
        rows.round(set, states, width);
        multiply(0, rows, projected);
        let attention = Attention {
            set,
            width,
            heads: self.heads,
            lengths,
            dropout: None,
        };
        attention.forward_into(projected, context);

        let tokens = states.len() / width;
        let block = tokens.div_ceil(tokens.div_ceil(BLOCK_ROWS).max(1));
        let block = block.max(1).next_multiple_of(6) * width;
        for (states, changes) in states.chunks_mut(block).zip(context.chunks_mut(block)) {
            rows.round(set, changes, width);
            multiply(1, rows, changes);
            add_norm(0, states, changes);

            rows.round(set, states, width);
            let sums = lined(wide, rows.len() * hidden);
            multiply(2, rows, sums);
            rows.round_gelu(set, sums, hidden);
            multiply(3, rows, changes);
            add_norm(1, states, changes);
        }
    }
}

/// `size` values of a buffer, from the start of a cache line.
fn lined(buffer: &mut Vec<f32>, size: usize) -> &mut [f32] {
    buffer.resize(buffer.len().max(size + LINE), 0.0);
    let start = buffer.as_ptr().align_offset(LINE * size_of::<f32>()) % LINE;
    &mut buffer[start..][..size]
}
