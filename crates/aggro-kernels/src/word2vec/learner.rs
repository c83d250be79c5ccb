//! The gradient step.

use fearless_simd::{dispatch, prelude::*};

use super::examples::Examples;
use super::table::Table;
use crate::InstructionSet;
use crate::activation::sigmoid;
use crate::matrix::{LINE, Matrix, lanes, load, store};

/// How many rows ahead of the arithmetic the output rows are asked from memory.
const LOOKAHEAD: usize = 12;

/// One thread's view of the two tables. Any number of learners may share them.
#[derive(Debug)]
pub struct Learner<'a> {
    input: &'a Table,
    output: &'a Table,
    instructions: InstructionSet,
}

/// The vectors of the example at hand.
struct Scratch<'a> {
    /// The mean of the input rows.
    mean: &'a mut [[f32; LINE]],
    /// Where the predictions so far have moved it.
    hidden: &'a mut [[f32; LINE]],
    /// What they add to each input row.
    change: &'a mut [[f32; LINE]],
}

impl<'a> Learner<'a> {
    /// A learner on the best instruction set.
    ///
    /// # Panics
    ///
    /// If the tables' rows differ in width.
    pub fn new(input: &'a Table, output: &'a Table) -> Self {
        assert_eq!(input.lines_per_row(), output.lines_per_row());
        Self {
            input,
            output,
            instructions: InstructionSet::best(),
        }
    }

    /// The same learner on another instruction set.
    pub fn on(self, instructions: InstructionSet) -> Self {
        Self {
            instructions,
            ..self
        }
    }

    /// Takes a gradient step for each prediction, in order.
    ///
    /// As in fastText, each input row receives the whole gradient of the mean. The mean thus moves by
    /// that gradient too, so an example with many predictions reads and writes its input rows once.
    pub fn learn(&self, examples: &Examples, rate: f32) {
        dispatch!(self.instructions.0, simd => match self.input.lines_per_row() {
            // Short rows are all loop overhead unless their width is a constant.
            1 => self.learn_rows(simd, examples, rate, 1),
            2 => self.learn_rows(simd, examples, rate, 2),
            4 => self.learn_rows(simd, examples, rate, 4),
            width => self.learn_rows(simd, examples, rate, width),
        })
    }

    #[inline(always)]
    fn learn_rows<S: Simd>(&self, simd: S, examples: &Examples, rate: f32, width: usize) {
        let group = examples.targets_per_prediction();
        let mut memory = Matrix::zeros(1, 3 * width * LINE + group.next_multiple_of(LINE));
        let (mean, rest) = memory.row_mut(0).as_chunks_mut().0.split_at_mut(width);
        let (hidden, rest) = rest.split_at_mut(width);
        let (change, errors) = rest.split_at_mut(width);
        let mut scratch = Scratch {
            mean,
            hidden,
            change,
        };
        let errors = errors.as_flattened_mut();

        let (all_inputs, all_targets) = (examples.inputs(), examples.targets());
        for &[start, end] in examples.bounds().array_windows() {
            let inputs = &all_inputs[start.0..end.0];
            if inputs.is_empty() {
                continue;
            }
            self.average(simd, inputs, &all_inputs[end.0..], &mut scratch, width);
            let mut first = start.1;
            while first < end.1 {
                let targets = &all_targets[first..][..group];
                let coming = all_targets.get(first + LOOKAHEAD..).unwrap_or_default();
                self.score(simd, targets, coming, &scratch, errors, width);
                turn_into_errors(simd, errors, rate);
                self.update_outputs(simd, targets, errors, &mut scratch, width);
                first += group;
            }
            self.update_inputs(simd, inputs, &scratch, width);
        }
    }

    #[inline(always)]
    fn average<S: Simd>(
        &self,
        simd: S,
        inputs: &[u32],
        coming: &[u32],
        scratch: &mut Scratch<'_>,
        width: usize,
    ) {
        let share = 1.0 / inputs.len() as f32;
        scratch.mean.fill([0.0; LINE]);
        for (index, &input) in inputs.iter().enumerate() {
            let coming = self.input.row(*coming.get(index).unwrap_or(&input), width);
            for ((line, mean), coming) in self
                .input
                .row(input, width)
                .iter()
                .zip(&mut *scratch.mean)
                .zip(coming)
            {
                coming.prefetch();
                for at in lanes::<S>(LINE) {
                    store::<S>(
                        line.load(simd, at).mul_add(share, load(simd, mean, at)),
                        mean,
                        at,
                    );
                }
            }
        }
        scratch.hidden.copy_from_slice(scratch.mean);
        scratch.change.fill([0.0; LINE]);
    }

    #[inline(always)]
    fn score<S: Simd>(
        &self,
        simd: S,
        targets: &[u32],
        coming: &[u32],
        scratch: &Scratch<'_>,
        scores: &mut [f32],
        width: usize,
    ) {
        for (index, (&target, score)) in targets.iter().zip(scores).enumerate() {
            let coming = self
                .output
                .row(*coming.get(index).unwrap_or(&target), width);
            let mut sum = S::f32s::splat(simd, 0.0);
            for ((line, hidden), coming) in self
                .output
                .row(target, width)
                .iter()
                .zip(&*scratch.hidden)
                .zip(coming)
            {
                coming.prefetch();
                for at in lanes::<S>(LINE) {
                    sum = line.load(simd, at).mul_add(load(simd, hidden, at), sum);
                }
            }
            *score = sum.reduce_sum();
        }
    }

    #[inline(always)]
    fn update_outputs<S: Simd>(
        &self,
        simd: S,
        targets: &[u32],
        errors: &[f32],
        scratch: &mut Scratch<'_>,
        width: usize,
    ) {
        for (index, (&target, &error)) in targets.iter().zip(errors).enumerate() {
            if index > 0 && target == targets[0] {
                continue;
            }
            let row = self.output.row(target, width);
            for ((line, hidden), change) in
                row.iter().zip(&*scratch.hidden).zip(&mut *scratch.change)
            {
                for at in lanes::<S>(LINE) {
                    let old = line.load(simd, at);
                    store::<S>(old.mul_add(error, load(simd, change, at)), change, at);
                    line.store(simd, at, load(simd, hidden, at).mul_add(error, old));
                }
            }
        }
        for ((hidden, mean), change) in scratch
            .hidden
            .iter_mut()
            .zip(&*scratch.mean)
            .zip(&*scratch.change)
        {
            for at in lanes::<S>(LINE) {
                store::<S>(load(simd, mean, at) + load(simd, change, at), hidden, at);
            }
        }
    }

    #[inline(always)]
    fn update_inputs<S: Simd>(&self, simd: S, inputs: &[u32], scratch: &Scratch<'_>, width: usize) {
        for &input in inputs {
            for (line, change) in self.input.row(input, width).iter().zip(&*scratch.change) {
                for at in lanes::<S>(LINE) {
                    line.store(simd, at, line.load(simd, at) + load(simd, change, at));
                }
            }
        }
    }
}

/// Replaces each score with `rate * (label - sigmoid(score))`, where only the first label is 1.
#[inline(always)]
fn turn_into_errors<S: Simd>(simd: S, scores: &mut [f32], rate: f32) {
    let mut labels = S::f32s::from_fn(simd, |lane| f32::from(lane == 0));
    for at in lanes::<S>(scores.len()) {
        store::<S>(
            (labels - sigmoid(simd, load(simd, scores, at))) * rate,
            scores,
            at,
        );
        labels = S::f32s::splat(simd, 0.0);
    }
}
