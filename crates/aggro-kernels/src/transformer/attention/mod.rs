//! Multi-head self-attention within each sequence of a batch.
//!
//! The weights exist for a few queries at a time, and the backward pass computes them again, so
//! memory grows with the length and not with its square.

mod forward;

use std::f32::consts::LOG2_E;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::Dropout;
use crate::InstructionSet;
use crate::activation::exp2;
use crate::blocks::{copy, transpose};
use crate::matmul::{Left, multiply_add};
use crate::matrix::{LINE, Matrix, lanes, load, store};
use crate::sums::sum_of;
use forward::Buffers;

/// Queries whose weights are held at once.
const STRIP: usize = 48;

/// Attention over one batch. A token's input row is its queries, then its keys, then its values,
/// each of `width` numbers that the heads share equally.
#[derive(Clone, Copy, Debug)]
pub struct Attention<'a> {
    /// What it runs on.
    pub set: InstructionSet,
    /// The numbers in a token's result.
    pub width: usize,
    /// A divisor of `width`.
    pub heads: usize,
    /// The tokens in each sequence, one or more.
    pub lengths: &'a [usize],
    /// On the weights, in training.
    pub dropout: Option<Dropout>,
}

impl Attention<'_> {
    /// What each token reads from its sequence.
    pub fn forward(&self, inputs: &[f32]) -> Vec<f32> {
        self.each_sequence(inputs, self.width, |sequence, output| {
            dispatch!(self.set.0, simd => {
                let mut buffers = Buffers::new(simd, sequence.length, sequence.size);
                sequence.forward(simd, &mut buffers, output);
            });
        })
    }

    /// The same on this thread.
    pub(super) fn forward_into(&self, inputs: &[f32], output: &mut [f32]) {
        let longest = self.lengths.iter().copied().max().unwrap_or(0);
        let sequences = self.sequences(inputs, output, self.width);
        dispatch!(self.set.0, simd => {
            let mut buffers = Buffers::new(simd, longest, self.width / self.heads);
            for (sequence, output) in sequences {
                sequence.forward(simd, &mut buffers, output);
            }
        });
    }

    /// The gradient of the inputs, from that of the result.
    pub fn backward(&self, inputs: &[f32], of_output: &[f32]) -> Vec<f32> {
        assert_eq!(3 * of_output.len(), inputs.len());
        self.each_sequence(inputs, 3 * self.width, |sequence, of_input| {
            let of_output = &of_output[sequence.first_token * self.width..];
            dispatch!(self.set.0, simd => sequence.backward(simd, of_output, of_input));
        })
    }

    fn each_sequence(
        &self,
        inputs: &[f32],
        row_size: usize,
        fill: impl Fn(Sequence<'_>, &mut [f32]) + Sync,
    ) -> Vec<f32> {
        let mut result = vec![0.0; inputs.len() / (3 * self.width) * row_size];
        let sequences = self.sequences(inputs, &mut result, row_size);
        (sequences.into_par_iter()).for_each(|(sequence, rows)| fill(sequence, rows));
        result
    }

    /// Each sequence, with its rows of the result.
    fn sequences<'b>(
        &'b self,
        inputs: &'b [f32],
        mut rest: &'b mut [f32],
        row_size: usize,
    ) -> Vec<(Sequence<'b>, &'b mut [f32])> {
        let tokens: usize = self.lengths.iter().sum();
        assert!(inputs.len() == tokens * 3 * self.width && self.width.is_multiple_of(self.heads));
        let (mut first_token, mut jobs) = (0, Vec::new());
        for &length in self.lengths {
            let rows;
            (rows, rest) = rest.split_at_mut(length * row_size);
            let inputs = &inputs[first_token * 3 * self.width..];
            jobs.push((
                Sequence {
                    attention: self,
                    inputs,
                    first_token,
                    length,
                    size: self.width / self.heads,
                },
                rows,
            ));
            first_token += length;
        }
        jobs
    }
}

/// The thirds of an input row.
#[derive(Clone, Copy)]
enum Part {
    Queries,
    Keys,
    Values,
}

struct Sequence<'a> {
    attention: &'a Attention<'a>,
    inputs: &'a [f32],
    first_token: usize,
    length: usize,
    /// A head's share of the width.
    size: usize,
}

impl Sequence<'_> {
    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, of_output: &[f32], of_input: &mut [f32]) {
        let Self {
            length,
            size,
            attention: &Attention { width, heads, .. },
            ..
        } = *self;
        let [mut key_columns, mut value_columns] = [(); 2].map(|()| lined(size, length));
        let [
            mut queries,
            mut keys,
            mut of_read,
            mut of_keys,
            mut of_values,
        ] = [(); 5].map(|()| lined(length, size));
        let [mut weights, mut of_scores] = [(); 2].map(|()| lined(STRIP.min(length), length));
        let mut of_queries = lined(STRIP.min(length), size);
        for head in 0..heads {
            transpose(
                simd,
                [length, size],
                self.part(Part::Keys, head, 0),
                whole(&mut key_columns),
            );
            transpose(
                simd,
                [length, size],
                self.part(Part::Values, head, 0),
                whole(&mut value_columns),
            );
            copy(
                simd,
                [length, size],
                self.part(Part::Queries, head, 0),
                whole(&mut queries),
            );
            copy(
                simd,
                [length, size],
                self.part(Part::Keys, head, 0),
                whole(&mut keys),
            );
            copy(
                simd,
                [length, size],
                (&of_output[head * size..], width),
                whole(&mut of_read),
            );
            of_keys.at_mut(0, 0).fill(0.0);
            of_values.at_mut(0, 0).fill(0.0);
            let mut write = |part, first, rows, from: &Matrix| {
                let to = &mut of_input[self.start(part, head, first)..];
                copy(
                    simd,
                    [rows, size],
                    (from.at(0, 0), from.stride),
                    (to, 3 * width),
                );
            };

            for first in (0..length).step_by(STRIP) {
                let rows = STRIP.min(length - first);
                self.weigh(simd, head, first, &key_columns, &mut weights);
                product(
                    simd,
                    [rows, size],
                    Left::at(&of_read, first, 0),
                    &value_columns,
                    &mut of_scores,
                );
                self.drop_out(head, first, &mut of_scores);
                for row in 0..rows {
                    softmax_backward(weights.row(row), self.sharpness(), of_scores.row_mut(row));
                }
                product(
                    simd,
                    [rows, length],
                    Left::at(&of_scores, 0, 0),
                    &keys,
                    &mut of_queries,
                );
                write(Part::Queries, first, rows, &of_queries);

                self.drop_out(head, first, &mut weights);
                let sizes = [length, rows, keys.width];
                multiply_add(
                    simd,
                    sizes,
                    Left::at(&of_scores, 0, 0).transposed(),
                    (&queries, first, 0),
                    (&mut of_keys, 0, 0),
                );
                multiply_add(
                    simd,
                    sizes,
                    Left::at(&weights, 0, 0).transposed(),
                    (&of_read, first, 0),
                    (&mut of_values, 0, 0),
                );
            }
            write(Part::Keys, 0, length, &of_keys);
            write(Part::Values, 0, length, &of_values);
        }
    }

    /// Computes the weights of the strip of queries that starts at `first`.
    #[inline(always)]
    fn weigh<S: Simd>(
        &self,
        simd: S,
        head: usize,
        first: usize,
        key_columns: &Matrix,
        weights: &mut Matrix,
    ) {
        let (rows, (queries, stride)) = (
            STRIP.min(self.length - first),
            self.part(Part::Queries, head, first),
        );
        // The columns past the end start so low that they get no weight.
        weights.at_mut(0, 0).fill(0.0);
        for row in 0..rows {
            weights.row_mut(row)[self.length..].fill(f32::NEG_INFINITY);
        }
        multiply_add(
            simd,
            [rows, self.size, weights.width],
            Left::rows(queries, stride),
            (key_columns, 0, 0),
            (weights, 0, 0),
        );
        for row in 0..rows {
            softmax(simd, weights.row_mut(row), self.sharpness());
        }
    }

    #[inline(always)]
    fn drop_out(&self, head: usize, first: usize, strip: &mut Matrix) {
        if let Some(dropout) = self.attention.dropout {
            for row in 0..STRIP.min(self.length - first) {
                dropout.apply(self.first_token + first + row, head, strip.row_mut(row));
            }
        }
    }

    #[inline(always)]
    fn sharpness(&self) -> f32 {
        (self.size as f32).sqrt().recip()
    }

    #[inline(always)]
    fn start(&self, part: Part, head: usize, token: usize) -> usize {
        (3 * token + part as usize) * self.attention.width + head * self.size
    }

    #[inline(always)]
    fn part(&self, part: Part, head: usize, token: usize) -> (&[f32], usize) {
        (
            &self.inputs[self.start(part, head, token)..],
            3 * self.attention.width,
        )
    }
}

/// Zeros, with the columns rounded up to whole lines.
fn lined(rows: usize, columns: usize) -> Matrix {
    Matrix::zeros(rows, columns.next_multiple_of(LINE))
}

#[inline(always)]
fn whole(matrix: &mut Matrix) -> (&mut [f32], usize) {
    let stride = matrix.stride;
    (matrix.at_mut(0, 0), stride)
}

/// `out = left · right`.
#[inline(always)]
fn product<S: Simd>(
    simd: S,
    [rows, depth]: [usize; 2],
    left: Left<'_>,
    right: &Matrix,
    out: &mut Matrix,
) {
    out.at_mut(0, 0).fill(0.0);
    multiply_add(
        simd,
        [rows, depth, right.width],
        left,
        (right, 0, 0),
        (out, 0, 0),
    );
}

/// Replaces scores by the softmax of `sharpness` times them.
#[inline(always)]
fn softmax<S: Simd>(simd: S, scores: &mut [f32], sharpness: f32) {
    let mut highest = S::f32s::splat(simd, f32::MIN);
    for at in lanes::<S>(scores.len()) {
        highest = highest.max(load(simd, scores, at));
    }
    let (highest, mut total) = (highest.reduce_max(), S::f32s::splat(simd, 0.0));
    for at in lanes::<S>(scores.len()) {
        let weight = exp2(
            simd,
            (load(simd, scores, at) - highest) * (sharpness * LOG2_E),
        );
        total += weight;
        store::<S>(weight, scores, at);
    }
    let factor = total.reduce_sum().recip();
    for at in lanes::<S>(scores.len()) {
        store::<S>(load(simd, scores, at) * factor, scores, at);
    }
}

/// Replaces the gradient of [`softmax`]'s weights by that of its scores.
#[inline(always)]
fn softmax_backward(weights: &[f32], sharpness: f32, gradients: &mut [f32]) {
    let expected = sum_of(weights, gradients, |weight, gradient| weight * gradient);
    for (gradient, weight) in gradients.iter_mut().zip(weights) {
        *gradient = (*gradient - expected) * weight * sharpness;
    }
}
