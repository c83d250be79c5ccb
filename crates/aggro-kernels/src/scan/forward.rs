//! The forward pass over one group.

use fearless_simd::prelude::*;

use super::batch::Batch;
use super::group::Group;
use super::layer::{Cell, Layer, Readout};
use super::pooling::Pooling;
use super::step::{Carried, Step};
use super::tape::Tape;
use super::{gru, lstm};
use crate::matmul::{Left, multiply_add};
use crate::matrix::{Matrix, lanes, load, store};

/// What all the groups of one call share.
pub(super) struct Pass<'a> {
    pub layer: &'a Layer,
    pub recurrent: &'a [Matrix],
    pub batch: &'a Batch,
    /// The source's rows.
    pub rows: &'a [&'a [f32]],
    /// The source packed by direction, when it multiplies features.
    pub input_weights: Vec<Matrix>,
}

/// What a forward pass leaves for the backward one.
#[derive(Debug)]
pub(super) struct Forward {
    /// The readout, a row for each member.
    pub output: Vec<f32>,
    pub pooling: Option<Pooling>,
    /// One for each direction.
    pub tapes: Vec<Tape>,
    pub state_masks: Matrix,
}

impl Pass<'_> {
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, group: &Group<'_>, keep_steps: bool) -> Forward {
        let layer = self.layer;
        let (units, width) = (layer.units(), layer.output_width());
        let state_masks = group.state_masks(layer, self.batch);
        let mut pooling =
            (layer.readout == Readout::MaxAndMean).then(|| Pooling::new(layer, group));
        let mut output = vec![0.0; group.len() * width];
        let rows = if keep_steps {
            group.tokens()
        } else {
            group.len()
        };
        let feature_width = self
            .batch
            .features
            .as_ref()
            .map_or(0, |features| features.width);
        let mut tapes: Vec<_> = (0..layer.directions())
            .map(|_| Tape::new(layer, rows, feature_width))
            .collect();

        for (direction, tape) in tapes.iter_mut().enumerate().rev() {
            let mut carried = Carried::zeros(layer, group.len());
            for step in 0..group.steps() {
                let running = group.running(step);
                let first = if keep_steps { group.offset(step) } else { 0 };
                self.write_gate_inputs(simd, group, direction, step, tape, first);
                for member in 0..running {
                    let (state, mask) = (carried.state.row(member), state_masks.row(member));
                    let fed = tape.fed.row_mut(first + member);
                    for at in lanes::<S>(units) {
                        store::<S>(load(simd, state, at) * load(simd, mask, at), fed, at);
                    }
                }
                let this = Step {
                    running,
                    units,
                    first,
                    tape,
                    carried: &mut carried,
                    weights: &self.recurrent[direction],
                };
                match layer.cell {
                    Cell::Gru => gru::forward(simd, this),
                    Cell::Lstm => lstm::forward(simd, this),
                }
                if let Some(pooling) = &mut pooling {
                    pooling.add(simd, group, direction, step, &carried.state);
                }
            }
            if pooling.is_none() {
                for (member, output) in output.chunks_mut(width).enumerate() {
                    output
                        .iter_mut()
                        .zip(carried.state.row(member))
                        .for_each(|(sum, last)| *sum += last);
                }
            }
        }
        if let Some(pooling) = &pooling {
            for (member, output) in output.chunks_mut(width).enumerate() {
                pooling.write(member, group.sequences[member].len(), output);
            }
        }
        Forward {
            output,
            pooling,
            tapes,
            state_masks,
        }
    }

    #[inline(always)]
    fn write_gate_inputs<S: Simd>(
        &self,
        simd: S,
        group: &Group<'_>,
        direction: usize,
        step: usize,
        tape: &mut Tape,
        first: usize,
    ) {
        let running = group.running(step);
        let Some(features) = &self.batch.features else {
            for member in 0..running {
                let row = self.rows[group.token(direction, step, member)];
                self.layer
                    .pad(direction, row, tape.gates.row_mut(first + member));
            }
            return;
        };
        let width = features.width;
        for member in 0..running {
            let values = &features.table[group.token(direction, step, member) * width..][..width];
            let row = tape.features.row_mut(first + member);
            match &features.masks {
                None => row.copy_from_slice(values),
                Some(masks) => {
                    let mask = &masks[group.members[member] * width..][..width];
                    for ((to, value), mask) in row.iter_mut().zip(values).zip(mask) {
                        *to = value * mask;
                    }
                }
            }
        }
        let stride = tape.gates.stride;
        tape.gates.at_mut(first, 0)[..running * stride].fill(0.0);
        let shape = [running, width, tape.gates.width];
        let (rows, weights) = (
            Left::at(&tape.features, first, 0),
            &self.input_weights[direction],
        );
        multiply_add(
            simd,
            shape,
            rows,
            (weights, 0, 0),
            (&mut tape.gates, first, 0),
        );
    }
}
