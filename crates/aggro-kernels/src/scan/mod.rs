//! A whole recurrent layer over a batch, readout included, in one call.

mod backward;
mod batch;
mod forward;
mod group;
mod gru;
mod layer;
mod lstm;
mod pooling;
mod scorer;
mod step;
mod tape;

use fearless_simd::dispatch;
use rayon::prelude::*;

pub use self::backward::Gradients;
pub use self::batch::{Batch, Features, Purpose};
use self::forward::{Forward, Pass};
use self::group::Group;
pub use self::layer::{Cell, Layer, Readout};
pub use self::scorer::Scorer;
use self::tape::Tape;
pub use self::tape::release_scan_buffers;
use crate::InstructionSet;
use crate::matrix::Matrix;
use crate::shares::in_shares;

/// The most gate values that a forward pass keeps. A larger batch computes them again, which bounds
/// its memory.
const MOST_KEPT_GATES: usize = 3 << 20;

/// A recurrent layer with its weights packed for training, in `f32`. A [`Scorer`] answers faster.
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

/// The steps of a forward pass, which spare its backward pass from repeating them.
#[derive(Debug, Default)]
pub struct Steps(Vec<Forward>);

impl Scan {
    /// Packs the recurrent weights: `hidden` rows of [`Layer::gate_width`] values.
    pub fn new(layer: Layer, recurrent: &[f32]) -> Self {
        assert_eq!(recurrent.len(), layer.hidden * layer.gate_width());
        let pack = |direction| layer.pack(direction, recurrent, layer.units());
        let recurrent = (0..layer.directions()).into_par_iter().map(pack).collect();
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
        self.forward_keeping(source, batch).0
    }

    /// Also gives the steps of a batch for [`Purpose::Learning`], unless they are too many.
    pub fn forward_keeping(&self, source: &[f32], batch: &Batch) -> (Vec<f32>, Steps) {
        let rows: Vec<_> = source.chunks(self.layer.gate_width()).collect();
        let (pass, groups) = (self.pass(source, &rows, batch), Group::split(batch));
        let keeps_steps = batch.purpose == Purpose::Learning
            && batch.token_count() * self.layer.gate_width() <= MOST_KEPT_GATES;
        let run = |group| {
            let mut forward = self.run(&pass, group, keeps_steps);
            if !keeps_steps {
                forward.tapes.drain(..).for_each(Tape::recycle);
                forward.pooling = None;
            }
            forward
        };
        let forwards: Vec<_> = groups.par_iter().map(run).collect();

        let width = self.layer.output_width();
        let mut output = vec![0.0; batch.len() * width];
        for (group, forward) in groups.iter().zip(&forwards) {
            for (&index, row) in group.members.iter().zip(forward.output.chunks(width)) {
                output[index * width..][..width].copy_from_slice(row);
            }
        }
        (
            output,
            Steps(if keeps_steps { forwards } else { Vec::new() }),
        )
    }

    /// Gives the inputs' gradients from that of [`forward`](Self::forward)'s result.
    ///
    /// It repeats the forward pass a few sequences at a time, so that
    /// they are still in the cache when it walks back, and a large batch's are never all in memory.
    pub fn backward(&self, source: &[f32], batch: &Batch, of_output: &[f32]) -> Gradients {
        self.backward_from(Steps::default(), source, batch, of_output)
    }

    /// The same, from the `steps` that a forward pass kept of this very source and batch.
    pub fn backward_from(
        &self,
        steps: Steps,
        source: &[f32],
        batch: &Batch,
        of_output: &[f32],
    ) -> Gradients {
        assert_eq!(of_output.len(), batch.len() * self.layer.output_width());
        let rows: Vec<_> = source.chunks(self.layer.gate_width()).collect();
        let (pass, groups) = (self.pass(source, &rows, batch), Group::split(batch));
        let level = self.instructions.0;
        let transposed: Vec<_> = self
            .recurrent
            .par_iter()
            .map(|weights| dispatch!(level, simd => weights.transposed(simd, self.layer.units())))
            .collect();
        let mut kept: Vec<_> = steps.0.into_iter().map(Some).collect();
        kept.resize_with(groups.len(), || None);
        let walk_back = |(group, kept): (_, Option<Forward>)| {
            let forward = kept.unwrap_or_else(|| self.run(&pass, group, true));
            dispatch!(level, simd => pass.backward(simd, group, forward, &transposed, of_output))
        };
        let contributions: Vec<_> = groups.par_iter().zip(kept).map(walk_back).collect();

        // Threads share out the rows, so each row's sum keeps its order.
        let width = self.layer.gate_width();
        let total = |rows: usize, add: &(dyn Fn(usize, usize, &mut [f32]) + Sync)| {
            let share = rows.div_ceil(rayon::current_num_threads()).max(1);
            in_shares(rows * width, share * width, |index, rows| {
                (0..groups.len()).for_each(|group| add(group, index * share, rows));
            })
        };
        let gradients = Gradients {
            source: total(rows.len(), &|group, first, rows| {
                dispatch!(level, _ => pass.add_to_source(&groups[group], &contributions[group], first, rows));
            }),
            recurrent: total(self.layer.hidden, &|group, first, rows| {
                dispatch!(level, _ => pass.add_to_recurrent(&contributions[group], first, rows));
            }),
        };
        let tapes = contributions
            .into_iter()
            .flatten()
            .filter_map(|each| each.tape);
        tapes.for_each(Tape::recycle);
        gradients
    }

    fn run(&self, pass: &Pass<'_>, group: &Group<'_>, keep_steps: bool) -> Forward {
        dispatch!(self.instructions.0, simd => pass.forward(simd, group, keep_steps))
    }

    fn pass<'a>(&'a self, source: &[f32], rows: &'a [&'a [f32]], batch: &'a Batch) -> Pass<'a> {
        let layer = &self.layer;
        let input_weights = batch.features.as_ref().map_or_else(Vec::new, |features| {
            assert_eq!(source.len(), features.width * layer.gate_width());
            let pack = |direction| layer.pack(direction, source, features.width);
            (0..layer.directions()).map(pack).collect()
        });
        Pass {
            layer,
            recurrent: &self.recurrent,
            batch,
            rows,
            input_weights,
        }
    }
}
