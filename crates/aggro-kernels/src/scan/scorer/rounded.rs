//! One direction's recurrent weights, as 16-bit [`pairs`] where those are faster.
//!
//! In each run of two lines, a value is paired with the one a line further on, which needs no
//! shuffle. A last, lone line pairs its two halves.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16};

use crate::activation::ROUNDER;
use crate::matmul::{Left, product};
use crate::matrix::{LINE, Matrix, lanes, store};
use crate::pairs;

/// What a state of 1 becomes. States never leave the range from −1 to 1.
const UNIT: f32 = 8192.0;

#[derive(Debug)]
pub(super) struct Weights {
    values: Matrix,
    depth: usize,
}

impl Weights {
    pub fn new(values: Matrix, units: usize) -> Self {
        match pairs::ARE_FASTER {
            true => Self {
                values: round(&values, units),
                depth: units / 2,
            },
            false => Self {
                values,
                depth: units,
            },
        }
    }

    /// Writes a state as [`multiply`](Self::multiply) reads it. `state` gives the vector at a place.
    #[inline(always)]
    pub fn stage<S: Simd>(simd: S, state: impl Fn(usize) -> S::f32s, staged: &mut [f32]) {
        let units = staged.len();
        if !pairs::ARE_FASTER {
            return lanes::<S>(units).for_each(|at| store::<S>(state(at), staged, at));
        }
        for run in 0..units / (2 * LINE) {
            for lane in lanes::<S>(LINE) {
                let at = run * 2 * LINE + lane;
                let low = state(at).mul_add(UNIT, ROUNDER).to_bits();
                let high = state(at + LINE).mul_add(UNIT, ROUNDER).to_bits();
                let pairs = S::f32s::from_bits((low & 0xffff) | (high << 16));
                store::<S>(pairs, staged, run * LINE + lane);
            }
        }
        if !units.is_multiple_of(2 * LINE) {
            let mut line = [0.0; LINE];
            for lane in lanes::<S>(LINE) {
                let rounded = state(units - LINE + lane).mul_add(UNIT, ROUNDER);
                store::<S>(rounded, &mut line, lane);
            }
            let (low, high) = f32x16::from_slice(simd, &line).split();
            f32x8::from_bits((low.to_bits() & 0xffff) | (high.to_bits() << 16))
                .store_slice(&mut staged[(units - LINE) / 2..][..LINE / 2]);
        }
    }

    /// `gates = staged · self`, in the first `rows` and these `columns` of `gates`.
    #[inline(always)]
    pub fn multiply<S: Simd>(
        &self,
        simd: S,
        staged: &Matrix,
        gates: &mut Matrix,
        rows: usize,
        columns: Range<usize>,
    ) {
        if !pairs::ARE_FASTER {
            (0..rows).for_each(|row| gates.row_mut(row)[columns.clone()].fill(0.0));
        }
        product::<S, { pairs::ARE_FASTER }>(
            simd,
            [rows, self.depth, columns.len()],
            Left::at(staged, 0, 0),
            (&self.values, 0, columns.start),
            (gates, 0, columns.start),
            &[],
        );
    }
}

/// Rounds `depth` rows of weights into half as many of pairs, and adds a last row that holds what
/// one unit of each column's sum is worth.
fn round(weights: &Matrix, depth: usize) -> Matrix {
    let mut sizes = vec![(0.0, 0f32); weights.width];
    for row in 0..depth {
        for ((sum, most), weight) in sizes.iter_mut().zip(weights.row(row)) {
            (*sum, *most) = (*sum + weight.abs(), most.max(weight.abs()));
        }
    }
    // No sum can overflow, even when every state is 1 and every weight is rounded up.
    let room = 0.99 * i32::MAX as f32 / UNIT - depth as f32;
    let step = |(sum, most): (f32, f32)| (sum / room).max(most / f32::from(i16::MAX)).max(1e-30);
    let steps: Vec<f32> = sizes.into_iter().map(step).collect();

    let mut pairs = Matrix::zeros(depth / 2 + 1, weights.width);
    for row in 0..depth / 2 {
        let run = row / LINE * 2 * LINE;
        let (low, apart) = (run + row % LINE, LINE.min((depth - run) / 2));
        let halves = weights.row(low).iter().zip(weights.row(low + apart));
        for ((pair, (low, high)), step) in pairs.row_mut(row).iter_mut().zip(halves).zip(&steps) {
            let round = |weight: &f32| (weight / step + ROUNDER).to_bits();
            *pair = f32::from_bits((round(low) & 0xffff) | (round(high) << 16));
        }
    }
    for (worth, step) in pairs.row_mut(depth / 2).iter_mut().zip(steps) {
        *worth = step / UNIT;
    }
    pairs
}
