//! Transposing, copying and mapping blocks of any size.

use fearless_simd::prelude::*;

use crate::matrix::{LINE, load, store};

/// Writes the transpose of a block of `rows × columns`. Each slice comes with its row stride.
#[inline(always)]
#[allow(
    clippy::needless_range_loop,
    reason = "constant ranges unroll into registers"
)]
pub(super) fn transpose<S: Simd>(
    simd: S,
    [rows, columns]: [usize; 2],
    (from, from_stride): (&[f32], usize),
    (to, to_stride): (&mut [f32], usize),
) {
    let side = S::f32s::LEN;
    let (whole_rows, whole_columns) = (rows - rows % side, columns - columns % side);
    for row in (0..whole_rows).step_by(side) {
        for column in (0..whole_columns).step_by(side) {
            let mut square = [S::f32s::splat(simd, 0.0); LINE];
            for line in 0..side {
                square[line] = load(simd, from, (row + line) * from_stride + column);
            }
            // Each perfect shuffle moves one bit of the row's number into the column's.
            for _ in 0..side.ilog2() {
                let before = square;
                for line in 0..side / 2 {
                    (square[2 * line], square[2 * line + 1]) =
                        before[line].interleave(before[line + side / 2]);
                }
            }
            for line in 0..side {
                store::<S>(square[line], to, (column + line) * to_stride + row);
            }
        }
    }
    for row in 0..rows {
        let first = if row < whole_rows { whole_columns } else { 0 };
        for column in first..columns {
            to[column * to_stride + row] = from[row * from_stride + column];
        }
    }
}

/// Copies a block of `rows × columns`. Each slice comes with its row stride.
#[inline(always)]
pub(super) fn copy<S: Simd>(
    simd: S,
    [rows, columns]: [usize; 2],
    (from, from_stride): (&[f32], usize),
    (to, to_stride): (&mut [f32], usize),
) {
    for row in 0..rows {
        let (from, to) = (
            &from[row * from_stride..][..columns],
            &mut to[row * to_stride..][..columns],
        );
        map(
            simd,
            from,
            to,
            #[inline(always)]
            |vector| vector,
        );
    }
}

/// Applies a function of vectors to a slice of any length.
#[inline(always)]
pub(super) fn map<S: Simd>(
    simd: S,
    from: &[f32],
    to: &mut [f32],
    function: impl Fn(S::f32s) -> S::f32s,
) {
    let (mut sources, mut targets) = (
        from.chunks_exact(S::f32s::LEN),
        to.chunks_exact_mut(S::f32s::LEN),
    );
    for (source, target) in (&mut sources).zip(&mut targets) {
        function(S::f32s::from_slice(simd, source)).store_slice(target);
    }
    let rest = sources.remainder();
    if !rest.is_empty() {
        let mut padded = [0.0; LINE];
        padded[..rest.len()].copy_from_slice(rest);
        let result = function(load(simd, &padded, 0));
        targets
            .into_remainder()
            .copy_from_slice(&result.as_slice()[..rest.len()]);
    }
}
