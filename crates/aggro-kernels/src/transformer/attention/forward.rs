//! Attention's forward pass, with a query in each lane. The softmax then runs down the rows of
//! scores, and needs neither a mask nor a sum across a vector.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::{Part, Sequence};
use crate::activation::exp2;
use crate::blocks::{copy, store_some, transpose};
use crate::matrix::{LINE, Matrix, load, store};

/// A tile's width. A strip has as many vectors of queries.
const VECTORS: usize = 2;

/// The height of the lowest tile, and so what the keys are padded to.
const LOW: usize = 4;

/// What one head needs, for sequences up to some length.
pub(super) struct Buffers {
    /// A strip's queries, one in each column.
    queries: Matrix,
    keys: Matrix,
    /// In bands of a tile's width, one under the other.
    values: Matrix,
    /// A row for each key.
    weights: Matrix,
}

impl Buffers {
    #[inline(always)]
    pub fn new<S: Simd>(_: S, length: usize, size: usize) -> Self {
        let (strip, keys) = (VECTORS * S::f32s::LEN, length.next_multiple_of(LOW));
        let dense = |rows, width| Matrix::with_stride(rows, width, width);
        Self {
            queries: dense(size, strip),
            keys: dense(keys, size.next_multiple_of(LINE)),
            values: dense(size.div_ceil(strip) * length, strip),
            weights: dense(keys, strip),
        }
    }
}

impl Sequence<'_> {
    #[inline(always)]
    pub(super) fn forward<S: Simd>(&self, simd: S, buffers: &mut Buffers, output: &mut [f32]) {
        let Self { length, size, .. } = *self;
        let (strip, width) = (VECTORS * S::f32s::LEN, self.attention.width);
        let is_tall = S::f32s::LEN == LINE || cfg!(target_arch = "aarch64");
        for head in 0..self.attention.heads {
            let (keys, (values, stride)) = (
                self.part(Part::Keys, head, 0),
                self.part(Part::Values, head, 0),
            );
            copy(simd, [length, size], keys, super::whole(&mut buffers.keys));
            for column in (0..size).step_by(strip) {
                let band = buffers.values.at_mut(column / strip * length, 0);
                let sizes = [length, strip.min(size - column)];
                copy(simd, sizes, (&values[column..], stride), (band, strip));
            }
            for first in (0..length).step_by(strip) {
                let count = strip.min(length - first);
                // Where rows follow, a whole strip transposes faster, and the extra lanes are ignored.
                let queries = self.part(Part::Queries, head, first);
                let rows = strip.min(queries.0.len().div_ceil(stride));
                transpose(
                    simd,
                    [rows, size],
                    queries,
                    (buffers.queries.at_mut(0, 0), strip),
                );

                let (mut key, mut highest) = (0, [S::f32s::splat(simd, f32::MIN); VECTORS]);
                while key < length {
                    key += if is_tall && length - key > LOW {
                        self.score::<S, 8>(simd, buffers, key, &mut highest)
                    } else {
                        self.score::<S, LOW>(simd, buffers, key, &mut highest)
                    };
                }
                let shares = self.exponentiate(simd, &mut buffers.weights, highest);
                if let Some(dropout) = self.attention.dropout {
                    let weights = &mut buffers.weights.at_mut(0, 0)[..length * strip];
                    dropout.apply_to_columns(self.first_token + first, head, weights, strip);
                }
                let mut query = 0;
                while query < count {
                    let output = &mut output[(first + query) * width + head * size..];
                    let shares = &shares[query..count];
                    query += if is_tall && shares.len() > LOW {
                        self.read::<S, 8>(simd, buffers, query, shares, output)
                    } else {
                        self.read::<S, LOW>(simd, buffers, query, shares, output)
                    };
                }
            }
        }
    }

    /// Scores `ROWS` keys against the strip's queries, and gives `ROWS`.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "constant ranges unroll")]
    fn score<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        buffers: &mut Buffers,
        first: usize,
        highest: &mut [S::f32s; VECTORS],
    ) -> usize {
        let (lanes, size) = (S::f32s::LEN, self.size);
        let mut keys: [&[f32]; ROWS] = [&[]; ROWS];
        for r in 0..ROWS {
            keys[r] = &buffers.keys.at(first + r, 0)[..size];
        }
        let sums = tile::<S, ROWS>(simd, size, |r, at| keys[r][at], buffers.queries.at(0, 0));
        let scores = &mut buffers.weights.at_mut(first, 0)[..ROWS * VECTORS * lanes];
        for r in 0..ROWS {
            for v in 0..VECTORS {
                store::<S>(sums[r][v], scores, (r * VECTORS + v) * lanes);
                if first + r < self.length {
                    highest[v] = highest[v].max(sums[r][v]);
                }
            }
        }
        ROWS
    }

    /// Turns scores into weights, and gives the inverse of each query's total.
    #[inline(always)]
    fn exponentiate<S: Simd>(
        &self,
        simd: S,
        scores: &mut Matrix,
        highest: [S::f32s; VECTORS],
    ) -> [f32; VECTORS * LINE] {
        let (lanes, factor) = (S::f32s::LEN, self.sharpness() * LOG2_E);
        let mut totals = [S::f32s::splat(simd, 0.0); VECTORS];
        let scores = &mut scores.at_mut(0, 0)[..self.length * VECTORS * lanes];
        for row in scores.chunks_exact_mut(VECTORS * lanes) {
            for v in 0..VECTORS {
                let weight = exp2(simd, (load(simd, row, v * lanes) - highest[v]) * factor);
                totals[v] += weight;
                store::<S>(weight, row, v * lanes);
            }
        }
        let mut shares = [0.0; VECTORS * LINE];
        for (v, total) in totals.into_iter().enumerate() {
            store::<S>(S::f32s::splat(simd, 1.0) / total, &mut shares, v * lanes);
        }
        shares
    }

    /// Writes what up to `ROWS` queries read, one for each of `shares`, and gives `ROWS`.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "constant ranges unroll")]
    fn read<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        buffers: &Buffers,
        first: usize,
        shares: &[f32],
        output: &mut [f32],
    ) -> usize {
        let Self { length, size, .. } = *self;
        let (lanes, strip) = (S::f32s::LEN, VECTORS * S::f32s::LEN);
        let weights = buffers.weights.at(0, first);
        for column in (0..size).step_by(strip) {
            let values = buffers.values.at(column / strip * length, 0);
            let weight = |r: usize, key: usize| weights[key * strip..][..ROWS][r];
            let sums = tile::<S, ROWS>(simd, length, weight, values);
            for r in 0..ROWS {
                let Some(&share) = shares.get(r) else { break };
                let row = &mut output[r * self.attention.width..][..size];
                for v in 0..VECTORS {
                    let place = (column + v * lanes).min(size);
                    store_some::<S>(sums[r][v] * share, &mut row[place..]);
                }
            }
        }
        ROWS
    }
}

/// The product of `left(row, at)` and `depth` rows of a tile's width.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll")]
fn tile<S: Simd, const ROWS: usize>(
    simd: S,
    depth: usize,
    left: impl Fn(usize, usize) -> f32,
    right: &[f32],
) -> [[S::f32s; VECTORS]; ROWS] {
    let lanes = S::f32s::LEN;
    let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; ROWS];
    for (at, row) in (0..depth).zip(right.chunks_exact(VECTORS * lanes)) {
        for r in 0..ROWS {
            let factor = S::f32s::splat(simd, left(r, at));
            for v in 0..VECTORS {
                sums[r][v] = factor.mul_add(load(simd, row, v * lanes), sums[r][v]);
            }
        }
    }
    sums
}
