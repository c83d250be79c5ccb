//! A whole recurrent layer over a batch, readout included, in one call.

mod backward;
mod batch;
mod forward;
mod group;
mod gru;
mod layer;
mod lstm;
mod pooling;
mod step;
mod tape;

use fearless_simd::dispatch;
use rayon::prelude::*;

pub use self::batch::{Batch, Features};
use self::forward::{Forward, Pass};
use self::group::Group;
pub use self::layer::{Cell, Layer, Readout};
use self::tape::Tape;
use crate::InstructionSet;
use crate::matrix::Matrix;

/// A recurrent layer with its weights packed, ready for any number of batches.
///
/// The `source` of its methods is row-major, [`Layer::gate_width`] wide. It holds a projected row
/// for each distinct token or, for a batch with [`Features`], the input weights.
///
/// A sequence's result depends neither on its batch nor on the number of threads.
#[derive(Debug)]
pub struct Scan {
    layer: Layer,
    recurrent: Vec<Matrix>,
    instructions: InstructionSet,
}

/// The gradients of a scan's two inputs, each in that input's shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradients {
    /// Of the projected rows or the input weights.
    pub source: Vec<f32>,
    /// Of the recurrent weights.
    pub recurrent: Vec<f32>,
}

impl Scan {
    /// Packs the recurrent weights: `hidden` rows of [`Layer::gate_width`] values.
    pub fn new(layer: Layer, recurrent: &[f32]) -> Self {
        assert_eq!(recurrent.len(), layer.hidden * layer.gate_width());
        let recurrent = layer.pack(recurrent, layer.units());
        Self {
            layer,
            recurrent,
            instructions: InstructionSet::best(),
        }
    }

    /// Runs on a given instruction set in place of the best one.
    #[must_use]
    pub fn on(self, instructions: InstructionSet) -> Self {
        Self {
            instructions,
            ..self
        }
    }

    /// Gives a row of [`Layer::output_width`] values for each sequence.
    pub fn forward(&self, source: &[f32], batch: &Batch) -> Vec<f32> {
        let (pass, groups) = (self.pass(source, batch), Group::split(batch));
        let read_out = |group| {
            let forward = self.run(&pass, group, false);
            forward.tapes.into_iter().for_each(Tape::recycle);
            forward.output
        };
        let readouts: Vec<_> = groups.par_iter().map(read_out).collect();

        let width = self.layer.output_width();
        let mut output = vec![0.0; batch.len() * width];
        for (group, readout) in groups.iter().zip(readouts) {
            for (&index, row) in group.members.iter().zip(readout.chunks(width)) {
                output[index * width..][..width].copy_from_slice(row);
            }
        }
        output
    }

    /// Gives the inputs' gradients from that of [`forward`](Self::forward)'s result.
    ///
    /// It repeats the forward pass a few sequences at a time, so that their steps are still in the
    /// cache when it walks back, and a batch's steps are never all in memory.
    pub fn backward(&self, source: &[f32], batch: &Batch, of_output: &[f32]) -> Gradients {
        assert_eq!(of_output.len(), batch.len() * self.layer.output_width());
        let (pass, groups) = (self.pass(source, batch), Group::split(batch));
        let level = self.instructions.0;
        let transposed: Vec<_> = self
            .recurrent
            .iter()
            .map(|weights| weights.transposed(self.layer.units()))
            .collect();
        let walk_back = |group| {
            let forward = self.run(&pass, group, true);
            dispatch!(level, simd => pass.backward(simd, group, forward, &transposed, of_output))
        };
        let contributions: Vec<_> = groups.par_iter().map(walk_back).collect();

        let mut total = Gradients {
            source: vec![0.0; source.len()],
            recurrent: vec![0.0; self.layer.hidden * self.layer.gate_width()],
        };
        for (group, contributions) in groups.iter().zip(contributions) {
            dispatch!(level, _ => pass.accumulate(group, contributions, &mut total));
        }
        total
    }

    fn run(&self, pass: &Pass<'_>, group: &Group<'_>, keep_steps: bool) -> Forward {
        dispatch!(self.instructions.0, simd => pass.forward(simd, group, keep_steps))
    }

    fn pass<'a>(&'a self, source: &'a [f32], batch: &'a Batch) -> Pass<'a> {
        let layer = &self.layer;
        let input_weights = batch.features.as_ref().map_or_else(Vec::new, |features| {
            assert_eq!(source.len(), features.width * layer.gate_width());
            layer.pack(source, features.width)
        });
        Pass {
            layer,
            recurrent: &self.recurrent,
            batch,
            source,
            input_weights,
        }
    }
}
