//! The matrix product inside a scan step, a dense layer or attention.
//!
//! A general library packs its operands at every call, which costs as much as a product of a few
//! rows does. This one reads them in place. Each result sums in one fixed order, so a row's value
//! does not depend on the rows beside it.
#![allow(unsafe_code)]

use fearless_simd::prelude::*;

use crate::blocks::prefetch;
use crate::matrix::{LINE, Matrix};
use crate::pairs;

pub(crate) const TILE_ROWS: usize = 6;

/// The left operand, which is read a value at a time and so may be transposed.
#[derive(Clone, Copy)]
pub(crate) struct Left<'a> {
    values: &'a [f32],
    row_stride: usize,
    depth_stride: usize,
}

impl<'a> Left<'a> {
    /// Rows that start `row_stride` values apart.
    #[inline(always)]
    pub fn rows(values: &'a [f32], row_stride: usize) -> Self {
        Self {
            values,
            row_stride,
            depth_stride: 1,
        }
    }

    #[inline(always)]
    pub fn at(matrix: &'a Matrix, row: usize, column: usize) -> Self {
        Self::rows(matrix.at(row, column), matrix.stride)
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self {
            row_stride: self.depth_stride,
            depth_stride: self.row_stride,
            ..self
        }
    }
}

/// A matrix, and the row and column where an operand starts in it.
pub(crate) type Corner<M> = (M, usize, usize);

/// `out += left · right`, where `left` is `rows × depth` and `right` is `depth × columns`.
#[inline(always)]
pub(crate) fn multiply_add<S: Simd>(
    simd: S,
    sizes: [usize; 3],
    left: Left<'_>,
    right: Corner<&Matrix>,
    out: Corner<&mut Matrix>,
) {
    product::<S, false>(simd, sizes, left, right, out, &[]);
}

/// The same or, with `PAIRS`, `out = left · right` for operands that hold `depth` [`pairs`]. Each
/// step of a tile asks the cache for one more line of what lies `ahead`.
#[inline(never)]
pub(crate) fn product<S: Simd, const PAIRS: bool>(
    simd: S,
    [rows, depth, columns]: [usize; 3],
    left: Left<'_>,
    (right, right_row, right_column): Corner<&Matrix>,
    (out, out_row, out_column): Corner<&mut Matrix>,
    ahead: &[f32],
) {
    if rows == 0 || depth == 0 {
        return;
    }
    let (right_stride, out_stride) = (right.stride, out.stride);
    let (right, out) = (
        right.at(right_row, right_column),
        out.at_mut(out_row, out_column),
    );
    assert!(columns.is_multiple_of(LINE));
    // These guard the unchecked accesses below, so they must not wrap around.
    let offset = |row: usize, stride: usize, column: usize| {
        row.saturating_mul(stride).saturating_add(column)
    };
    let last_column = offset(depth - 1, left.depth_stride, 0);
    assert!(offset(rows - 1, left.row_stride, last_column) < left.values.len());
    assert!(offset(depth - 1 + usize::from(PAIRS), right_stride, columns) <= right.len());
    assert!(offset(rows - 1, out_stride, columns) <= out.len());
    let operands = Operands::<PAIRS> {
        left,
        right,
        right_stride,
        out,
        out_stride,
        depth,
        ahead,
    };

    simd.vectorize(
        #[inline(always)]
        || {
            // As a local it stays in registers, even across a prefetch.
            let mut operands = operands;
            let lanes = S::f32s::LEN;
            let has_32_registers = lanes == 16 || cfg!(target_arch = "aarch64");
            let mut column = 0;
            while column < columns {
                let vectors = match (columns - column) / lanes {
                    // Few rows need wide tiles, or each sum waits for its last addition.
                    8.. if rows == 1 => 8,
                    4.. if rows <= 2 => 4,
                    _ if !has_32_registers => 2,
                    rest if rest % 4 == 0 => 4,
                    rest => rest.min(3),
                };
                // SAFETY: `vectors` never exceeds what is left of `columns`, which is a multiple of
                // two narrow vectors, and the assertions above cover `rows`, `depth` and `columns`.
                unsafe {
                    match vectors {
                        8 => operands.tile::<S, 1, 8>(simd, 0, column),
                        4 => operands.panel::<S, 4>(simd, rows, column),
                        3 => operands.panel::<S, 3>(simd, rows, column),
                        2 => operands.panel::<S, 2>(simd, rows, column),
                        _ => operands.panel::<S, 1>(simd, rows, column),
                    }
                }
                column += vectors * lanes;
            }
        },
    );
}

struct Operands<'a, const PAIRS: bool> {
    left: Left<'a>,
    right: &'a [f32],
    right_stride: usize,
    out: &'a mut [f32],
    out_stride: usize,
    depth: usize,
    ahead: &'a [f32],
}

impl<const PAIRS: bool> Operands<'_, PAIRS> {
    /// Computes `VECTORS` vectors of every row, in tiles of about equal height.
    ///
    /// # Safety
    /// The operands must hold `rows` rows, and `VECTORS` vectors from `column` on.
    #[inline(always)]
    unsafe fn panel<S: Simd, const VECTORS: usize>(&mut self, simd: S, rows: usize, column: usize) {
        let mut row = 0;
        while row < rows {
            let height = match rows - row {
                rest @ ..=TILE_ROWS => rest,
                rest @ ..=10 => rest.div_ceil(2),
                _ => TILE_ROWS,
            };
            // SAFETY: `row + height <= rows`, and the caller vouches for the columns.
            unsafe {
                match height {
                    6 => self.tile::<S, 6, VECTORS>(simd, row, column),
                    5 => self.tile::<S, 5, VECTORS>(simd, row, column),
                    4 => self.tile::<S, 4, VECTORS>(simd, row, column),
                    3 => self.tile::<S, 3, VECTORS>(simd, row, column),
                    2 => self.tile::<S, 2, VECTORS>(simd, row, column),
                    _ => self.tile::<S, 1, VECTORS>(simd, row, column),
                }
            }
            row += height;
        }
    }

    /// Keeps a tile of the result in registers over the whole depth. Bounds checks here would
    /// outnumber the registers left for addresses.
    ///
    /// # Safety
    /// The operands must hold `ROWS` rows from `row` on, and `VECTORS` vectors from `column` on.
    #[inline(always)]
    #[allow(
        clippy::needless_range_loop,
        reason = "constant ranges unroll into registers"
    )]
    unsafe fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        row: usize,
        column: usize,
    ) {
        let lanes = S::f32s::LEN;
        let zero = S::f32s::splat(simd, 0.0);
        let mut sums = [[zero; VECTORS]; ROWS];
        // With nothing ahead it asks for one line again and again, so that the loop has no branch.
        let (ahead, step) = match self.ahead {
            [] => (self.right.as_ptr(), 0),
            ahead => (ahead.as_ptr(), LINE),
        };
        self.ahead = self.ahead.get(self.depth * LINE..).unwrap_or_default();
        for k in 0..self.depth {
            prefetch(ahead.wrapping_add(k * step));
            let mut weights = [zero; VECTORS];
            for v in 0..VECTORS {
                let at = k * self.right_stride + column + v * lanes;
                // SAFETY: `k < depth`, and the caller vouches for the columns.
                let vector = unsafe { self.right.get_unchecked(at..at + lanes) };
                weights[v] = S::f32s::from_slice(simd, vector);
            }
            for r in 0..ROWS {
                let at = (row + r) * self.left.row_stride + k * self.left.depth_stride;
                // SAFETY: `k < depth`, and the caller vouches for the rows.
                let factor = S::f32s::splat(simd, unsafe { *self.left.values.get_unchecked(at) });
                for v in 0..VECTORS {
                    sums[r][v] = if PAIRS {
                        pairs::multiply_add(simd, factor, weights[v], sums[r][v])
                    } else {
                        factor.mul_add(weights[v], sums[r][v])
                    };
                }
            }
        }
        // Written out, since sums that a loop indexes would be kept in memory all along.
        macro_rules! each_row {
            ($($r:literal)*) => {$(
                if $r < ROWS {
                    // SAFETY: the caller vouches for the rows and the columns.
                    unsafe { self.write(simd, sums[$r % ROWS], row + $r, column) }
                }
            )*};
        }
        const { assert!(ROWS <= 6) };
        each_row!(0 1 2 3 4 5);
    }

    /// # Safety
    /// The operands must hold this row, and `VECTORS` vectors from `column` on.
    #[inline(always)]
    unsafe fn write<S: Simd, const VECTORS: usize>(
        &mut self,
        simd: S,
        sums: [S::f32s; VECTORS],
        row: usize,
        column: usize,
    ) {
        let lanes = S::f32s::LEN;
        for (v, sum) in sums.into_iter().enumerate() {
            let at = row * self.out_stride + column + v * lanes;
            // SAFETY: the caller vouches for the rows and the columns.
            let out = unsafe { self.out.get_unchecked_mut(at..at + lanes) };
            if PAIRS {
                let at = self.depth * self.right_stride + column + v * lanes;
                // SAFETY: rounded weights have this further row, as `product` has asserted.
                let worth =
                    S::f32s::from_slice(simd, unsafe { self.right.get_unchecked(at..at + lanes) });
                (S::f32s::float_from(sum.bitcast::<S::i32s>()) * worth).store_slice(out);
            } else {
                (S::f32s::from_slice(simd, out) + sum).store_slice(out);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    #[should_panic(expected = "left.values.len()")]
    fn a_stride_that_wraps_around_is_refused() {
        let (right, mut out) = (Matrix::zeros(1, LINE), Matrix::zeros(3, LINE));
        let left = Left::rows(&[1.0], usize::MAX / 2 + 1);
        dispatch!(Level::new(), simd => multiply_add(simd, [3, 1, LINE], left, (&right, 0, 0), (&mut out, 0, 0)));
    }
}
