//! A residual sum and its layer normalisation, in one pass.

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::column_sums;
use crate::InstructionSet;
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
        let mut output = vec![0.0; self.terms[0].len()];
        output.par_chunks_mut(SHARE_ROWS * width).enumerate().for_each(|(share, output)| {
            dispatch!(self.set.0, _ => for (row, output) in output.chunks_mut(width).enumerate() {
                let factor = self.center(share * SHARE_ROWS + row, output);
                for ((value, scale), shift) in output.iter_mut().zip(self.scale).zip(shift) {
                    *value = *value * factor * scale + shift;
                }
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
