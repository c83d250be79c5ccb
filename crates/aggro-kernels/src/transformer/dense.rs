//! Dense layers: large matrix products, with the right operand packed into panels.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::blocks::{copy, transpose};
use super::gelu::activate;
use crate::InstructionSet;
use crate::matmul::{Left, multiply_add, multiply_add_while};
use crate::matrix::{LINE, Matrix};

/// Columns in a panel, which stays in the cache while all the rows of a block pass over it.
const PANEL: usize = 4 * LINE;

/// The most rows that pass over a panel. More would not stay in the cache for the next one.
const BLOCK_ROWS: usize = 576;

/// Rows whose sums stay in the first cache until they are written out.
const STRIP_ROWS: usize = 48;

/// Columns in a band of a panel: those of one tile. A band's rows lie end to end, since rows that
/// are a panel apart would crowd into a quarter of the first cache.
#[inline(always)]
fn band<S: Simd>(_: S) -> usize {
    if S::f32s::LEN == LINE { PANEL } else { LINE }
}

/// What follows a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// Nothing.
    Identity,
    /// [`gelu`](super::gelu()).
    Gelu,
}

/// The right operand of a product, packed once for any number of them.
#[derive(Debug)]
pub struct Weights {
    set: InstructionSet,
    depth: usize,
    columns: usize,
    /// Their bands, one under the other, each of `depth` rows.
    panels: Matrix,
}

impl Weights {
    /// From rows of `columns` values.
    pub fn new(set: InstructionSet, values: &[f32], columns: usize) -> Self {
        let depth = values.len() / columns;
        Self::packed(set, depth, columns, |first, width, panel| {
            dispatch!(set.0, simd => copy(simd, [depth, width], (&values[first..], columns), (panel, band(simd))));
        })
    }

    /// From a row of `depth` values for each column, which is how PyTorch keeps a layer.
    pub fn transposed(set: InstructionSet, values: &[f32], depth: usize) -> Self {
        Self::packed(set, depth, values.len() / depth, |first, width, panel| {
            dispatch!(set.0, simd => transpose(simd, [width, depth], (&values[first * depth..], depth), (panel, band(simd))));
        })
    }

    fn packed(
        set: InstructionSet,
        depth: usize,
        columns: usize,
        fill: impl Fn(usize, usize, &mut [f32]) + Sync,
    ) -> Self {
        let band = dispatch!(set.0, simd => band(simd));
        let rows = columns.div_ceil(band) * depth;
        let mut panels = Matrix::with_stride(rows, band, band);
        let each = panels.at_mut(0, 0)[..rows * band].par_chunks_mut(depth * band);
        each.enumerate()
            .for_each(|(index, rows)| fill(index * band, band.min(columns - index * band), rows));
        Self {
            set,
            depth,
            columns,
            panels,
        }
    }

    /// `activation(left · self + bias)`, on rayon's current pool.
    pub fn multiply(&self, left: &[f32], bias: Option<&[f32]>, activation: Activation) -> Vec<f32> {
        assert!(
            left.len().is_multiple_of(self.depth)
                && bias.is_none_or(|bias| bias.len() == self.columns)
        );
        let rows = left.len() / self.depth;
        let blocks = rows
            .div_ceil(BLOCK_ROWS)
            .max(1)
            .next_multiple_of(rayon::current_num_threads());
        let block_rows = rows.div_ceil(blocks).max(1).next_multiple_of(STRIP_ROWS);
        let mut output = vec![0.0; rows * self.columns];
        let blocks = left
            .par_chunks(block_rows * self.depth)
            .zip(output.par_chunks_mut(block_rows * self.columns));
        blocks.for_each(|(left, output)| dispatch!(self.set.0, simd => self.block(simd, left, bias, activation, output)));
        output
    }

    #[inline(always)]
    fn block<S: Simd>(
        &self,
        simd: S,
        left: &[f32],
        bias: Option<&[f32]>,
        activation: Activation,
        output: &mut [f32],
    ) {
        let Self { depth, columns, .. } = *self;
        let mut sums = Matrix::with_stride(STRIP_ROWS, PANEL, PANEL);
        let band = band(simd);
        for first in (0..columns).step_by(PANEL) {
            let width = PANEL.min(columns - first);
            let mut start = [0.0; PANEL];
            if let Some(bias) = bias {
                start[..width].copy_from_slice(&bias[first..][..width]);
            }
            let next = self.panels.at((first + width).div_ceil(band) * depth, 0);
            let mut ahead = &next[..next.len().min(depth * PANEL)];
            for (left, output) in left
                .chunks(STRIP_ROWS * depth)
                .zip(output.chunks_mut(STRIP_ROWS * columns))
            {
                let rows = left.len() / depth;
                copy(simd, [rows, PANEL], (&start, 0), (sums.at_mut(0, 0), PANEL));
                for column in (0..width).step_by(band) {
                    let sizes = [rows, depth, band.min(width - column).next_multiple_of(LINE)];
                    let (left, right) = (
                        Left::rows(left, depth),
                        (&self.panels, (first + column) / band * depth, 0),
                    );
                    let out = (&mut sums, 0, column);
                    match std::mem::take(&mut ahead) {
                        [] => multiply_add(simd, sizes, left, right, out),
                        ahead => {
                            multiply_add_while(simd, sizes, left, right, out, prefetcher(ahead))
                        }
                    }
                }
                match activation {
                    Activation::Identity => copy(
                        simd,
                        [rows, width],
                        (sums.at(0, 0), PANEL),
                        (&mut output[first..], columns),
                    ),
                    Activation::Gelu => {
                        for (row, output) in output.chunks_mut(columns).enumerate() {
                            activate(simd, &sums.row(row)[..width], &mut output[first..][..width]);
                        }
                    }
                }
            }
        }
    }
}

/// Asks the cache for one more line at each call, so that the next panel arrives during this one.
#[inline(always)]
fn prefetcher(ahead: &[f32]) -> impl FnMut() {
    let mut lines = ahead.as_chunks::<LINE>().0.iter();
    move || {
        if let Some(line) = lines.next() {
            prefetch(line);
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
fn prefetch(line: &[f32; LINE]) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_line: &[f32; LINE]) {}

/// `of_outputᵀ · inputs`, where both have `rows` rows: the gradient of a layer in PyTorch's layout.
pub fn weight_gradient(
    set: InstructionSet,
    inputs: &[f32],
    of_output: &[f32],
    rows: usize,
) -> Vec<f32> {
    let outputs = of_output.len() / rows;
    let mut left = vec![0.0; of_output.len()];
    left.par_chunks_mut(PANEL * rows)
        .enumerate()
        .for_each(|(band, left)| {
            let (sizes, from) = (
                [rows, left.len() / rows],
                (&of_output[band * PANEL..], outputs),
            );
            dispatch!(set.0, simd => transpose(simd, sizes, from, (left, rows)));
        });
    Weights::new(set, inputs, inputs.len() / rows).multiply(&left, None, Activation::Identity)
}

/// The sum of all rows: the gradient of a bias.
pub fn column_sums(set: InstructionSet, values: &[f32], columns: usize) -> Vec<f32> {
    let mut sums = vec![0.0; columns];
    dispatch!(set.0, _ => for row in values.chunks_exact(columns) {
        for (sum, value) in sums.iter_mut().zip(row) {
            *sum += value;
        }
    });
    sums
}
