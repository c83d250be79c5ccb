//! Dense layers: large matrix products, with the right operand packed into panels.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::gelu::gelu_of;
use crate::InstructionSet;
use crate::blocks::{copy, store_some, transpose};
use crate::matmul::{Left, TILE_ROWS, product};
use crate::matrix::{LINE, Matrix, load};
use crate::pairs;
use crate::shares::in_shares;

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
    is_parallel: bool,
}

impl Weights {
    /// From rows of `columns` values.
    pub fn new(set: InstructionSet, values: &[f32], columns: usize) -> Self {
        Self::from_rows(set, values, columns, true)
    }

    /// Like [`new`](Self::new), but neither packing nor any product touches rayon, so that a small
    /// job does not start its threads.
    pub fn serial(set: InstructionSet, values: &[f32], columns: usize) -> Self {
        Self::from_rows(set, values, columns, false)
    }

    fn from_rows(set: InstructionSet, values: &[f32], columns: usize, is_parallel: bool) -> Self {
        let depth = values.len() / columns;
        Self::packed(set, [depth, columns], is_parallel, |first, width, panel| {
            dispatch!(set.0, simd => copy(simd, [depth, width], (&values[first..], columns), (panel, band(simd))));
        })
    }

    /// From a row of `depth` values for each column, which is how PyTorch keeps a layer.
    pub fn transposed(set: InstructionSet, values: &[f32], depth: usize) -> Self {
        Self::packed(
            set,
            [depth, values.len() / depth],
            true,
            |first, width, panel| {
                dispatch!(set.0, simd => transpose(simd, [width, depth], (&values[first * depth..], depth), (panel, band(simd))));
            },
        )
    }

    fn packed(
        set: InstructionSet,
        [depth, columns]: [usize; 2],
        is_parallel: bool,
        fill: impl Fn(usize, usize, &mut [f32]) + Sync,
    ) -> Self {
        let band = dispatch!(set.0, simd => band(simd));
        let rows = columns.div_ceil(band) * depth;
        let mut panels = Matrix::with_stride(rows, band, band);
        let all = &mut panels.at_mut(0, 0)[..rows * band];
        let fill = |(index, rows)| fill(index * band, band.min(columns - index * band), rows);
        if is_parallel {
            all.par_chunks_mut(depth * band).enumerate().for_each(fill);
        } else {
            all.chunks_mut(depth * band).enumerate().for_each(fill);
        }
        Self {
            set,
            depth,
            columns,
            panels,
            is_parallel,
        }
    }

    /// `activation(left · self + bias)`, on rayon's current pool.
    pub fn multiply(&self, left: &[f32], bias: Option<&[f32]>, activation: Activation) -> Vec<f32> {
        self.in_blocks(left, self.depth, bias, |left, output| {
            dispatch!(self.set.0, simd => self.block::<_, false>(simd, left, bias, activation, output));
        })
    }

    /// Shares the rows of `left`, of `depth` values each, and those of the result among threads.
    fn in_blocks(
        &self,
        left: &[f32],
        depth: usize,
        bias: Option<&[f32]>,
        block: impl Fn(&[f32], &mut [f32]) + Sync,
    ) -> Vec<f32> {
        assert!(
            left.len().is_multiple_of(depth) && bias.is_none_or(|bias| bias.len() == self.columns)
        );
        let rows = left.len() / depth;
        if !self.is_parallel {
            let mut output = vec![0.0; rows * self.columns];
            let outputs = output.chunks_mut(BLOCK_ROWS * self.columns);
            let blocks = left.chunks(BLOCK_ROWS * depth).zip(outputs);
            blocks.for_each(|(left, output)| block(left, output));
            return output;
        }
        let blocks = rows
            .div_ceil(BLOCK_ROWS)
            .max(1)
            .next_multiple_of(rayon::current_num_threads());
        let block_rows = rows.div_ceil(blocks).max(1).next_multiple_of(TILE_ROWS);
        in_shares(
            rows * self.columns,
            block_rows * self.columns,
            |index, output| {
                let left = &left[index * block_rows * depth..];
                block(&left[..output.len() / self.columns * depth], output);
            },
        )
    }

    /// With `PAIRS`, both operands come from [`pairs::round_rows`].
    #[inline(always)]
    fn block<S: Simd, const PAIRS: bool>(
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
                if !PAIRS {
                    copy(simd, [rows, PANEL], (&start, 0), (sums.at_mut(0, 0), PANEL));
                }
                for column in (0..width).step_by(band) {
                    let sizes = [
                        rows,
                        depth - usize::from(PAIRS),
                        band.min(width - column).next_multiple_of(LINE),
                    ];
                    let (left, right) = (
                        Left::rows(left, depth),
                        (&self.panels, (first + column) / band * depth, 0),
                    );
                    let out = (&mut sums, 0, column);
                    product::<S, PAIRS>(simd, sizes, left, right, out, std::mem::take(&mut ahead));
                }
                let rows = left.chunks_exact(depth).zip(output.chunks_mut(columns));
                for (row, (left, output)) in rows.enumerate() {
                    let (sums, output) = (sums.row(row), &mut output[first..][..width]);
                    for at in (0..width).step_by(S::f32s::LEN) {
                        let mut value = load(simd, sums, at);
                        // The bias of rounded rows comes last, after their own scale.
                        if PAIRS {
                            value = value * left[depth - 1] + load(simd, &start, at);
                        }
                        if activation == Activation::Gelu {
                            value = gelu_of(simd, value);
                        }
                        store_some::<S>(value, &mut output[at..]);
                    }
                }
            }
        }
    }
}

/// [`Weights`] in 16 bits: half the memory, and faster products.
///
/// Each column of the weights and each row of the inputs has a scale of its own, and the integer
/// sums are exact, so a row's result does not depend on its batch. The error is about
/// `1e-5 · √depth` of a result's typical size, so 4e-4 at a depth of 1,536. Where a processor has no
/// fast 16-bit product (all but x86-64), the weights stay in `f32`.
///
/// ```
/// use aggro_kernels::InstructionSet;
/// use aggro_kernels::transformer::{Activation, IntegerDense};
///
/// // Two outputs of three inputs, as PyTorch keeps them.
/// let (set, weights) = (InstructionSet::best(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
/// let forward = IntegerDense::transposed(set, &weights, 3);
/// let output = forward.multiply(&[1.0, 0.0, -1.0], Some(&[0.5, 0.0]), Activation::Identity);
/// assert!((output[0] + 1.5).abs() < 1e-3 && (output[1] + 2.0).abs() < 1e-3);
///
/// // The same values, packed the other way, turn the outputs' gradient into the inputs'.
/// let backward = IntegerDense::new(set, &weights, 3);
/// let gradient = backward.multiply(&[1.0, 1.0], None, Activation::Identity);
/// assert!((gradient[2] - 9.0).abs() < 1e-3);
/// ```
#[derive(Debug)]
pub struct IntegerDense {
    depth: usize,
    weights: Weights,
}

impl IntegerDense {
    /// From rows of `columns` values.
    pub fn new(set: InstructionSet, values: &[f32], columns: usize) -> Self {
        Self::from_rows(set, values, columns, true)
    }

    /// As [`Weights::serial`].
    pub fn serial(set: InstructionSet, values: &[f32], columns: usize) -> Self {
        Self::from_rows(set, values, columns, false)
    }

    fn from_rows(set: InstructionSet, values: &[f32], columns: usize, is_parallel: bool) -> Self {
        let depth = values.len() / columns;
        let weights = if pairs::ARE_FASTER {
            let sizes = [pairs::rounded_width(depth), columns];
            Weights::packed(set, sizes, is_parallel, |first, width, band| {
                dispatch!(set.0, simd => round_band(simd, [depth, width], (&values[first..], columns), band));
            })
        } else {
            Weights::from_rows(set, values, columns, is_parallel)
        };
        Self { depth, weights }
    }

    /// From a row of `depth` values for each column, which is how PyTorch keeps a layer.
    pub fn transposed(set: InstructionSet, values: &[f32], depth: usize) -> Self {
        let weights = if pairs::ARE_FASTER {
            let rounded = dispatch!(set.0, _ => pairs::round_rows(values, depth));
            Weights::transposed(set, &rounded, pairs::rounded_width(depth))
        } else {
            Weights::transposed(set, values, depth)
        };
        Self { depth, weights }
    }

    /// `activation(left · self + bias)`, on rayon's current pool.
    pub fn multiply(&self, left: &[f32], bias: Option<&[f32]>, activation: Activation) -> Vec<f32> {
        let Self { depth, weights } = self;
        if !pairs::ARE_FASTER {
            return weights.multiply(left, bias, activation);
        }
        weights.in_blocks(left, *depth, bias, |left, output| {
            dispatch!(weights.set.0, simd => {
                let left = pairs::round_rows(left, *depth);
                weights.block::<_, true>(simd, &left, bias, activation, output);
            });
        })
    }
}

/// Rounds up to a band of columns into pairs. The values come with their row stride.
#[inline(always)]
fn round_band<S: Simd>(
    simd: S,
    [depth, width]: [usize; 2],
    values: (&[f32], usize),
    pairs: &mut [f32],
) {
    let mut rows = vec![0.0; depth * band(simd)];
    copy(simd, [depth, width], values, (&mut rows, band(simd)));
    if band(simd) == PANEL {
        pairs::round_columns::<PANEL>(rows.as_chunks().0, pairs.as_chunks_mut().0);
    } else {
        pairs::round_columns::<LINE>(rows.as_chunks().0, pairs.as_chunks_mut().0);
    }
}

/// `of_outputᵀ · inputs`, where both have `rows` rows: the gradient of a layer in PyTorch's layout.
pub fn weight_gradient(
    set: InstructionSet,
    inputs: &[f32],
    of_output: &[f32],
    rows: usize,
) -> Vec<f32> {
    let outputs = of_output.len() / rows;
    let left = in_shares(of_output.len(), PANEL * rows, |band, left| {
        let (sizes, from) = (
            [rows, left.len() / rows],
            (&of_output[band * PANEL..], outputs),
        );
        dispatch!(set.0, simd => transpose(simd, sizes, from, (left, rows)));
    });
    Weights::new(set, inputs, inputs.len() / rows).multiply(&left, None, Activation::Identity)
}

/// [`weight_gradient`] in 16 bits, with the error of an [`IntegerDense`].
pub fn integer_weight_gradient(
    set: InstructionSet,
    inputs: &[f32],
    of_output: &[f32],
    rows: usize,
) -> Vec<f32> {
    if !pairs::ARE_FASTER {
        return weight_gradient(set, inputs, of_output, rows);
    }
    let (outputs, depth) = (of_output.len() / rows, pairs::rounded_width(rows));
    let band = dispatch!(set.0, simd => band(simd));
    let left = in_shares(outputs * depth, band * depth, |index, left| {
        let (width, mut pairs) = (left.len() / depth, vec![0.0; depth * band]);
        dispatch!(set.0, simd => {
            round_band(simd, [rows, width], (&of_output[index * band..], outputs), &mut pairs);
            transpose(simd, [depth, width], (&pairs, band), (left, depth));
        });
    });
    let right = IntegerDense::new(set, inputs, inputs.len() / rows).weights;
    right.in_blocks(&left, depth, None, |left, output| {
        dispatch!(set.0, simd => right.block::<_, true>(simd, left, None, Activation::Identity, output));
    })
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
