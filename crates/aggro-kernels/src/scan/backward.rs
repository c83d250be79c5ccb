//! The backward pass over one group.

use fearless_simd::prelude::*;

use super::forward::{Forward, Pass};
use super::group::Group;
use super::layer::Cell;
use super::step::{Carried, Step, flushed};
use super::tape::Tape;
use super::{gru, lstm};
use crate::matmul::{Left, multiply_add};
use crate::matrix::{Matrix, lanes, load, store};

/// Tokens in one product for the weights' gradient, so that its operands stay in the cache.
const TOKEN_BLOCK: usize = 96;

/// The gradients of a scan's two inputs, each in that input's shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradients {
    /// Of the projected rows or the input weights.
    pub source: Vec<f32>,
    /// Of the recurrent weights.
    pub recurrent: Vec<f32>,
}

/// One group's gradients in one direction, padded.
pub(super) struct Contribution {
    recurrent: Matrix,
    /// Of the input weights, when the batch has features.
    input: Matrix,
    /// When it has none, the tape, which holds each token's gradient.
    pub tape: Option<Tape>,
}

impl Pass<'_> {
    /// Gives a contribution for each direction.
    #[inline(always)]
    pub fn backward<S: Simd>(
        &self,
        simd: S,
        group: &Group<'_>,
        forward: Forward,
        transposed: &[Matrix],
        of_output: &[f32],
    ) -> Vec<Contribution> {
        let (layer, units) = (self.layer, self.layer.units());
        let pooling = forward
            .pooling
            .map(|pooling| pooling.into_gradient(layer, group, of_output));
        let mut fed_gradient = Matrix::zeros(group.len(), units);
        let mut contributions = Vec::new();

        for (direction, mut tape) in forward.tapes.into_iter().enumerate() {
            let mut carried = Carried::zeros(layer, group.len());
            if pooling.is_none() {
                carried.state = group.gather(layer, of_output, layer.hidden, 0);
            }
            for step in (0..group.steps()).rev() {
                if let Some(pooling) = &pooling {
                    pooling.add_to(simd, group, direction, step, &mut carried.state);
                }
                let (running, first) = (group.running(step), group.offset(step));
                let weights = &transposed[direction];
                let this = Step {
                    running,
                    units,
                    first,
                    tape: &mut tape,
                    carried: &mut carried,
                    weights,
                };
                match layer.cell {
                    Cell::Gru => gru::backward(simd, this, &mut fed_gradient),
                    Cell::Lstm => lstm::backward(simd, this, &mut fed_gradient),
                }
                for member in 0..running {
                    let (state, fed) =
                        (carried.state.row_mut(member), fed_gradient.row_mut(member));
                    let mask = forward.state_masks.row(member);
                    for at in lanes::<S>(units) {
                        let total = load(simd, fed, at)
                            .mul_add(load(simd, mask, at), load(simd, state, at));
                        store::<S>(flushed(simd, total), state, at);
                        store::<S>(S::f32s::splat(simd, 0.0), fed, at);
                    }
                }
            }
            contributions.push(self.contribution(simd, tape, group.tokens()));
        }
        contributions
    }

    /// Turns the gates' gradients on a tape into those of the weights.
    fn contribution<S: Simd>(&self, simd: S, tape: Tape, tokens: usize) -> Contribution {
        let (units, width) = (self.layer.units(), tape.gates.width);
        let mut recurrent = Matrix::zeros(units, width);
        let mut input = Matrix::zeros(tape.features.width, width);
        // A GRU's candidate reads the reset state, and every other gate the fed one.
        let fed_columns = if self.layer.cell == Cell::Gru {
            2 * units
        } else {
            width
        };
        for first in (0..tokens).step_by(TOKEN_BLOCK) {
            let depth = TOKEN_BLOCK.min(tokens - first);
            let add = |read: &Matrix, from: usize, to: usize, out: &mut Matrix| {
                let (shape, read) = ([read.width, depth, to - from], Left::at(read, first, 0));
                multiply_add(
                    simd,
                    shape,
                    read.transposed(),
                    (&tape.gates, first, from),
                    (out, 0, from),
                );
            };
            add(&tape.fed, 0, fed_columns, &mut recurrent);
            add(&tape.reset, fed_columns, width, &mut recurrent);
            add(&tape.features, 0, width, &mut input);
        }
        let mut tape = Some(tape);
        if self.batch.features.is_some() {
            tape.take().into_iter().for_each(Tape::recycle);
        }
        Contribution {
            recurrent,
            input,
            tape,
        }
    }

    /// Adds one group's gradients to the rows of the source's that start at row `first`.
    #[inline(always)]
    pub fn add_to_source(
        &self,
        group: &Group<'_>,
        contributions: &[Contribution],
        first: usize,
        rows: &mut [f32],
    ) {
        let (layer, width) = (self.layer, self.layer.gate_width());
        let tokens = first..first + rows.len() / width;
        for (direction, Contribution { input, tape, .. }) in contributions.iter().enumerate() {
            let Some(tape) = tape else {
                for (feature, row) in (first..).zip(rows.chunks_mut(width)) {
                    layer.add_unpadded(direction, input.row(feature), row);
                }
                continue;
            };
            for step in 0..group.steps() {
                for member in 0..group.running(step) {
                    let token = group.token(direction, step, member);
                    if tokens.contains(&token) {
                        let row = &mut rows[(token - first) * width..][..width];
                        layer.add_unpadded(
                            direction,
                            tape.gates.row(group.offset(step) + member),
                            row,
                        );
                    }
                }
            }
        }
    }

    /// The same for the recurrent weights.
    #[inline(always)]
    pub fn add_to_recurrent(&self, contributions: &[Contribution], first: usize, rows: &mut [f32]) {
        for (direction, Contribution { recurrent, .. }) in contributions.iter().enumerate() {
            for (unit, row) in (first..).zip(rows.chunks_mut(self.layer.gate_width())) {
                self.layer.add_unpadded(direction, recurrent.row(unit), row);
            }
        }
    }
}
