//! Transposing, copying and mapping blocks of any size.

use fearless_simd::prelude::*;

use crate::matrix::{LINE, load, store};

/// Writes the transpose of a block of `rows × columns`. Each slice comes with its row stride.
#[inline(always)]
#[allow(
    clippy::needless_range_loop,
    reason = "constant ranges unroll into registers"
)]
pub(crate) fn transpose<S: Simd>(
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
pub(crate) fn copy<S: Simd>(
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
pub(crate) fn map<S: Simd>(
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
        store_some::<S>(function(load_some(simd, rest)), targets.into_remainder());
    }
}

/// The first values of a slice, and zeros if it has too few.
#[inline(always)]
pub(crate) fn load_some<S: Simd>(simd: S, values: &[f32]) -> S::f32s {
    if values.len() >= S::f32s::LEN {
        return load(simd, values, 0);
    }
    let mut padded = [0.0; LINE];
    padded[..values.len()].copy_from_slice(values);
    load(simd, &padded, 0)
}

/// Writes as many lanes as fit.
#[inline(always)]
pub(crate) fn store_some<S: Simd>(vector: S::f32s, to: &mut [f32]) {
    if to.len() >= S::f32s::LEN {
        return store::<S>(vector, to, 0);
    }
    let mut lanes = [0.0; LINE];
    store::<S>(vector, &mut lanes, 0);
    to.copy_from_slice(&lanes[..to.len()]);
}

/// Asks the second cache for a line. The address need not be valid.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn prefetch<T>(_address: *const T) {}
