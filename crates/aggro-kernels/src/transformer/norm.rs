//! A residual sum and its layer normalisation, in one pass.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::column_sums;
use crate::InstructionSet;
use crate::matrix::load;
use crate::sums::sum_of;

/// Rows in one thread's share of the work.
const SHARE_ROWS: usize = 64;

/// Normalises each row of a sum of two matrices, then scales and shifts its columns.
#[derive(Clone, Copy, Debug)]
pub struct AddNorm<'a> {
    /// What it runs on.
    pub set: InstructionSet,
    /// The two matrices.
    pub terms: [&'a [f32]; 2],
    /// A factor for each column.
    pub scale: &'a [f32],
    /// Is added to the variance.
    pub epsilon: f32,
}

/// The gradients of an [`AddNorm`]'s inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct NormGradients {
    /// Of either term.
    pub term: Vec<f32>,
    /// Of the columns' factors.
    pub scale: Vec<f32>,
    /// Of their shifts.
    pub shift: Vec<f32>,
}

impl AddNorm<'_> {
    /// The result, with `shift` added to every row.
    pub fn forward(&self, shift: &[f32]) -> Vec<f32> {
        let width = self.scale.len();
        assert_eq!(shift.len(), width);
        let mut output = self.terms[0].to_vec();
        let shares = output.par_chunks_mut(SHARE_ROWS * width);
        shares.zip_eq(self.terms[1].par_chunks(SHARE_ROWS * width)).for_each(|(rows, terms)| {
            dispatch!(self.set.0, simd => for (row, term) in rows.chunks_mut(width).zip(terms.chunks(width)) {
                add_and_normalize(simd, row, term, [self.scale, shift], self.epsilon);
            });
        });
        output
    }

    /// The inputs' gradients, from that of the result.
    pub fn backward(&self, of_output: &[f32]) -> NormGradients {
        assert_eq!(of_output.len(), self.terms[0].len());
        let (width, share_size) = (self.scale.len(), SHARE_ROWS * self.scale.len());
        let mut term = vec![0.0; of_output.len()];
        let mut scales = vec![0.0; of_output.len().div_ceil(share_size) * width];
        let shares = (
            of_output.par_chunks(share_size),
            term.par_chunks_mut(share_size),
            scales.par_chunks_mut(width),
        );
        shares
            .into_par_iter()
            .enumerate()
            .for_each(|(share, (of_output, of_term, of_scale))| {
                let mut centered = vec![0.0; width];
                let rows = of_output
                    .chunks(width)
                    .zip(of_term.chunks_mut(width))
                    .enumerate();
                dispatch!(self.set.0, _ => for (row, (of_output, of_term)) in rows {
                    let factor = self.center(share * SHARE_ROWS + row, &mut centered);
                    self.walk_back(&centered, factor, of_output, of_term, of_scale);
                });
            });
        NormGradients {
            term,
            scale: column_sums(self.set, &scales, width),
            shift: column_sums(self.set, of_output, width),
        }
    }

    /// Writes a row of the sum less its mean, and gives the inverse of its deviation.
    #[inline(always)]
    fn center(&self, row: usize, centered: &mut [f32]) -> f32 {
        let width = centered.len();
        let (first, second) = (
            &self.terms[0][row * width..][..width],
            &self.terms[1][row * width..][..width],
        );
        let mean = sum_of(first, second, |first, second| first + second) / width as f32;
        for ((value, first), second) in centered.iter_mut().zip(first).zip(second) {
            *value = first + second - mean;
        }
        (sum_of(centered, centered, |value, same| value * same) / width as f32 + self.epsilon)
            .sqrt()
            .recip()
    }

    #[inline(always)]
    fn walk_back(
        &self,
        centered: &[f32],
        factor: f32,
        of_output: &[f32],
        of_term: &mut [f32],
        of_scale: &mut [f32],
    ) {
        for ((sum, gradient), value) in of_scale.iter_mut().zip(of_output).zip(centered) {
            *sum += gradient * value * factor;
        }
        for ((scaled, gradient), scale) in of_term.iter_mut().zip(of_output).zip(self.scale) {
            *scaled = gradient * scale;
        }
        let width = centered.len() as f32;
        let mean = sum_of(of_term, centered, |gradient, _| gradient) / width;
        let along =
            sum_of(of_term, centered, |gradient, value| gradient * value) * factor * factor / width;
        for (gradient, value) in of_term.iter_mut().zip(centered) {
            *gradient = (*gradient - mean - value * along) * factor;
        }
    }
}

/// Adds `term` to a row, and normalises it in place.
#[inline(always)]
pub(super) fn add_and_normalize<S: Simd>(
    simd: S,
    row: &mut [f32],
    term: &[f32],
    [scale, shift]: [&[f32]; 2],
    epsilon: f32,
) {
    for (value, term) in row.iter_mut().zip(term) {
        *value += term;
    }
    let mean = moment::<S, false>(simd, row, 0.0);
    let factor = (moment::<S, true>(simd, row, mean) + epsilon)
        .sqrt()
        .recip();
    for ((value, scale), shift) in row.iter_mut().zip(scale).zip(shift) {
        *value = (*value - mean) * factor * scale + shift;
    }
}

/// The mean distance from `centre`, or its mean square.
#[inline(always)]
fn moment<S: Simd, const SQUARE: bool>(simd: S, row: &[f32], centre: f32) -> f32 {
    let mut sums = [S::f32s::splat(simd, 0.0); 4];
    let mut runs = row.chunks_exact(sums.len() * S::f32s::LEN);
    for run in &mut runs {
        for (at, sum) in sums.iter_mut().enumerate() {
            let distance = load(simd, run, at * S::f32s::LEN) - centre;
            *sum = if SQUARE {
                distance.mul_add(distance, *sum)
            } else {
                *sum + distance
            };
        }
    }
    let rest = runs.remainder().iter().map(|value| value - centre);
    let rest: f32 = rest
        .map(|distance| {
            if SQUARE {
                distance * distance
            } else {
                distance
            }
        })
        .sum();
    (((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + rest) / row.len() as f32
}
