//! 16-bit products with frozen weights. x86 multiplies and adds two such pairs in the time of one `f32`.
//!
//! A pair sits in the bits of one `f32`, so that [`Matrix`](crate::matrix::Matrix) and the tiles of the product serve
//! both. Value `k` of a row is paired with value `k + half`, which needs no shuffle. The integer
//! sums are exact, so a row's result still does not depend on the rows beside it.
#![allow(unsafe_code)]

use fearless_simd::prelude::*;

use crate::activation::ROUNDER;
use crate::matrix::LINE;

/// Whether these products beat those of `f32` here.
pub(crate) const ARE_FASTER: bool = cfg!(target_arch = "x86_64");

/// The width that [`round_rows`] gives to a row of `depth` values.
pub(crate) fn rounded_width(depth: usize) -> usize {
    depth.div_ceil(2) + 1
}

/// Rounds each row of `depth` values of any size into pairs, followed by what one unit is worth.
/// That is not finite if a value is not.
///
/// No rounded row is longer than √2³¹, so by Cauchy–Schwarz the dot product of two fits an `i32`.
#[inline(always)]
pub(crate) fn round_rows(values: &[f32], depth: usize) -> Vec<f32> {
    let width = rounded_width(depth);
    let mut rounded = vec![0.0; values.len() / depth * width];
    for (row, pairs) in values
        .chunks_exact(depth)
        .zip(rounded.chunks_exact_mut(width))
    {
        // Compared as integers, which vectorises and puts NaN on top.
        let most = row.iter().fold(1e-30f32.to_bits(), |most, value| {
            most.max(value.abs().to_bits())
        });
        let most = f32::from_bits(most);
        let peak = peak(length(row, most.recip()), depth);
        let scale = peak / most;
        let round = |value: f32| (value * scale + ROUNDER).to_bits();
        let (low, high) = row.split_at(width - 1);
        // The last value of an odd row has no partner.
        pairs[width - 2] = f32::from_bits(round(low[width - 2]) & 0xffff);
        for ((pair, low), high) in pairs.iter_mut().zip(low).zip(high) {
            *pair = f32::from_bits((round(*low) & 0xffff) | (round(*high) << 16));
        }
        pairs[width - 1] = most / peak;
    }
    rounded
}

/// What the largest of `depth` values is rounded to, given their length in units of that one.
#[inline(always)]
fn peak(length: f64, depth: usize) -> f32 {
    // Rounding moves a value by at most a half, and at most doubles it.
    let longest = 0.999 * f64::from(i32::MAX).sqrt();
    let room = (longest - 0.5 * (depth as f64).sqrt()).max(0.5 * longest);
    (room / length).min(f64::from(i16::MAX)) as f32
}

/// [`round_rows`] for each column of a band, into [`rounded_width`] rows. Nothing is transposed.
#[inline(always)]
pub(crate) fn round_columns<const WIDTH: usize>(rows: &[[f32; WIDTH]], pairs: &mut [[f32; WIDTH]]) {
    let mut most = [1e-30f32.to_bits(); WIDTH];
    for row in rows {
        for (most, value) in most.iter_mut().zip(row) {
            *most = value.abs().to_bits().max(*most);
        }
    }
    let most = most.map(f32::from_bits);
    let (mut scales, mut squares) = (most.map(f32::recip), [0f64; WIDTH]);
    for run in rows.chunks(256) {
        let mut sums = [0.0; WIDTH];
        for row in run {
            for ((sum, value), scale) in sums.iter_mut().zip(row).zip(&scales) {
                *sum += (value * scale) * (value * scale);
            }
        }
        for (square, sum) in squares.iter_mut().zip(sums) {
            *square += f64::from(sum);
        }
    }
    let (low, high) = rows.split_at(rows.len().div_ceil(2));
    for column in 0..WIDTH {
        let peak = peak(squares[column].sqrt(), rows.len());
        (scales[column], pairs[low.len()][column]) = (peak / most[column], most[column] / peak);
    }
    for (at, (pairs, low)) in pairs.iter_mut().zip(low).enumerate() {
        // The last of an odd number of rows has no partner.
        let high = high.get(at).unwrap_or(const { &[0.0; WIDTH] });
        for column in 0..WIDTH {
            let round = |row: &[f32; WIDTH]| (row[column] * scales[column] + ROUNDER).to_bits();
            pairs[column] = f32::from_bits((round(low) & 0xffff) | (round(high) << 16));
        }
    }
}

/// The Euclidean length of `scale · row`. Short runs keep the error of `f32` sums small.
#[inline(always)]
fn length(row: &[f32], scale: f32) -> f64 {
    let square = |value: &f32| (value * scale) * (value * scale);
    let mut total = 0.0;
    for run in row.chunks(4096) {
        let (lines, rest) = run.as_chunks::<{ 2 * LINE }>();
        let mut sums = [0.0; 2 * LINE];
        for line in lines {
            for (sum, value) in sums.iter_mut().zip(line) {
                *sum += square(value);
            }
        }
        total += f64::from(sums.into_iter().chain(rest.iter().map(square)).sum::<f32>());
    }
    total.sqrt()
}

/// Adds the two products of each lane's pairs to its integer sum.
#[inline(always)]
pub(crate) fn multiply_add<S: Simd>(
    simd: S,
    left: S::f32s,
    right: S::f32s,
    sum: S::f32s,
) -> S::f32s {
    #[cfg(target_arch = "x86_64")]
    if let (fearless_simd::Level::Avx512(_), 64) = (simd.level(), size_of::<S::f32s>()) {
        use std::arch::x86_64::_mm512_dpwssds_epi32;
        use std::mem::transmute_copy as cast;
        // No sum saturates, but the compiler splits the form that wraps into two instructions.
        // SAFETY: `simd` is the proof that the processor has its level, whose AVX-512
        // includes VNNI. Each cast is between plain numbers of the size just checked.
        return unsafe { cast(&_mm512_dpwssds_epi32(cast(&sum), cast(&left), cast(&right))) };
    }
    (products(simd, left.bitcast(), right.bitcast()) + sum.bitcast::<S::i32s>()).bitcast()
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn products<S: Simd>(simd: S, left: S::i32s, right: S::i32s) -> S::i32s {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_mm_madd_epi16, _mm256_madd_epi16};
        use std::mem::transmute_copy as cast;

        use fearless_simd::Level;
        // SAFETY: `simd` is the proof that the processor has its level. Each cast is
        // between plain integers of the size that the arm checks.
        unsafe {
            match (simd.level(), size_of::<S::i32s>()) {
                (Level::Avx2(_), 32) => return cast(&_mm256_madd_epi16(cast(&left), cast(&right))),
                (Level::Sse4_2(_), 16) => return cast(&_mm_madd_epi16(cast(&left), cast(&right))),
                _ => {}
            }
        }
    }
    ((left << 16) >> 16) * ((right << 16) >> 16) + (left >> 16) * (right >> 16)
}
