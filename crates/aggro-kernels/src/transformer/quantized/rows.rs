//! The inputs of a product, rounded to 8 bits row by row.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::GROUP;
use crate::InstructionSet;
use crate::activation::ROUNDER;
use crate::transformer::gelu::coarse_gelu;

/// A value stands for `step · (byte − zero)`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub step: f32,
    pub zero: i32,
}

#[derive(Debug, Default)]
pub(super) struct Rows {
    /// What pads a row meets weights of 0.
    pub bytes: Vec<u8>,
    pub scales: Vec<Scale>,
    pub depth: usize,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.scales.len()
    }

    /// Replaces its rows by these, of `depth` values each.
    pub fn round(&mut self, set: InstructionSet, values: &[f32], depth: usize) {
        self.reset(values.len(), depth);
        dispatch!(set.0, simd => for row in values.chunks_exact(depth) {
            self.push(simd, row);
        });
    }

    /// The same, after GELU has been applied to them in place.
    pub fn round_gelu(&mut self, set: InstructionSet, values: &mut [f32], depth: usize) {
        self.reset(values.len(), depth);
        dispatch!(set.0, simd => for row in values.chunks_exact_mut(depth) {
            coarse_gelu(simd, row);
            self.push(simd, row);
        });
    }

    fn reset(&mut self, values: usize, depth: usize) {
        assert!(values.is_multiple_of(depth));
        let size = values / depth * depth.next_multiple_of(GROUP);
        self.bytes.resize(size.max(self.bytes.len()), 0);
        self.scales.clear();
        self.depth = depth;
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, row: &[f32]) {
        let (low, high) = range(simd, row);
        // One level is spare, so that 0 can fall on a level.
        let step = ((high - low) / 254.0).max(1e-30);
        let factor = step.recip();
        let zero = (-low * factor).ceil();
        let start = self.len() * row.len().next_multiple_of(GROUP);
        for (byte, value) in self.bytes[start..].iter_mut().zip(row) {
            *byte = (value * factor + (zero + ROUNDER)).to_bits() as u8;
        }
        let zero = zero as i32;
        self.scales.push(Scale { step, zero });
    }
}

/// The least and the greatest of the values and 0.
#[inline(always)]
fn range<S: Simd>(simd: S, row: &[f32]) -> (f32, f32) {
    let mut ends = [(S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 0.0)); 4];
    let mut runs = row.chunks_exact(ends.len() * S::f32s::LEN);
    for run in &mut runs {
        for ((low, high), vector) in ends.iter_mut().zip(run.chunks_exact(S::f32s::LEN)) {
            let vector = S::f32s::from_slice(simd, vector);
            (*low, *high) = (low.min(vector), high.max(vector));
        }
    }
    let [a, b, c, d] = ends;
    let mut low = a.0.min(b.0).min(c.0.min(d.0)).reduce_min();
    let mut high = a.1.max(b.1).max(c.1.max(d.1)).reduce_max();
    for &value in runs.remainder() {
        (low, high) = (low.min(value), high.max(value));
    }
    (low, high)
}
