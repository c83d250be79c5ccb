//! The training loop.

use std::time::{Duration, Instant};

use aggro_corpus::{Split, stratified_split};
use aggro_progress::Progress;
use burn::optim::{GradientsAccumulator, GradientsParams};
use burn::prelude::*;
use burn::tensor::Gradients;

use crate::batches::{batches, passes};
use crate::checkpoint::Checkpoint;
use crate::optimizer::{clip, update};
use crate::run::Run;
use crate::{Error, Random, Schedule, Targets, probabilities, values, visit_weights};

/// An epoch on a small set is a few steps, too few to tell that learning has ended.
const LEAST_PATIENCE_IN_STEPS: usize = 50;

/// How often in an epoch the average takes in the weights.
const AVERAGES_AN_EPOCH: usize = 8;

/// Validation examples scored together.
const VALIDATION_BATCH: usize = 72;

/// The most work that a crash or a power cut loses.
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(300);

/// What a model tells the training loop.
pub trait Lesson {
    /// Its weights.
    type Network: Module;

    /// A row of logits for each example. `noise` is there in training, and absent in validation.
    fn logits(
        &mut self,
        network: &Self::Network,
        examples: &[usize],
        noise: Option<&mut Random>,
    ) -> Tensor<2>;

    /// What an example costs, such as its tokens, for the [`Schedule`] to sort and split by.
    fn length(&self, _example: usize) -> usize {
        1
    }

    /// Updates weights that the lesson holds outside its network, after each pass.
    fn learn(&mut self, _gradients: &mut Gradients) {}

    /// Keeps a copy of those weights, since the epoch that has just ended is the best so far.
    fn keep(&mut self) {}

    /// All that [`learn`](Self::learn) and [`keep`](Self::keep) change, for a checkpoint to hold.
    fn arrays(&mut self) -> Vec<&mut Vec<f32>> {
        Vec::new()
    }
}

/// One network's training.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// How long and how fast.
    pub schedule: Schedule,
    /// The examples' classes.
    pub targets: &'a Targets<'a>,
    /// The examples to learn from, and those that say when to stop. With none of the latter, it
    /// runs every epoch.
    pub split: &'a Split,
    /// Hears of every step, and may cancel. If it keeps checkpoints, a run goes on from its own.
    pub progress: &'a Progress,
}

/// A network as it was after its best epoch.
#[derive(Clone, Debug)]
pub struct Trained<M> {
    /// Ready to score.
    pub network: M,
    /// Each validation example, with the probabilities that the network gave it.
    pub held_out: HeldOut,
}

/// Examples that a network did not learn from, each with the probability of each class.
pub type HeldOut = Vec<(usize, Vec<f32>)>;

impl Training<'_> {
    /// Trains `network`, which must be on a device with autodiff.
    pub fn run<L: Lesson>(
        &self,
        lesson: &mut L,
        network: L::Network,
        random: &mut Random,
    ) -> Result<Trained<L::Network>, Error> {
        keep_freed_memory();
        let checkpoint = Checkpoint::of(self, lesson, &network.valid());
        let horizon =
            self.schedule.averaging * (self.steps() / self.steps_between_averages()) as f32;
        let mut run = Run::new(network, horizon);
        if let Some(checkpoint) = &checkpoint {
            run = checkpoint.resume(run, lesson, random);
        }
        let save = |run: &Run<L::Network>, lesson: &mut L, random: &Random| {
            if let Some(checkpoint) = &checkpoint {
                checkpoint.save(run, lesson, random);
            }
        };

        let total = (self.schedule.epochs * self.steps()) as u64;
        let mut saved = Instant::now();
        while !run.position.is_finished {
            let position = &run.position;
            let heard =
                self.progress
                    .step("training", position.steps as u64, total, &position.remark);
            if heard.is_err() || saved.elapsed() > BETWEEN_CHECKPOINTS {
                save(&run, lesson, random);
                saved = Instant::now();
            }
            heard?;
            run = self.step(run, lesson, random)?;
            if run.position.batches.is_empty() {
                self.end_epoch(&mut run, lesson)?;
            }
            if run.position.is_finished {
                save(&run, lesson, random);
            }
        }
        let kept = format!(
            "kept {}",
            self.describe(run.position.best_epoch, run.position.best_loss)
        );
        self.progress.step("training", total, total, &kept)?;
        Ok(Trained {
            network: run.best,
            held_out: run.position.held_out,
        })
    }

    /// Steps in an epoch.
    fn steps(&self) -> usize {
        self.split
            .train
            .len()
            .div_ceil(self.schedule.batch_size)
            .max(1)
    }

    fn steps_between_averages(&self) -> usize {
        self.steps().div_ceil(AVERAGES_AN_EPOCH)
    }

    fn step<L: Lesson>(
        &self,
        mut run: Run<L::Network>,
        lesson: &mut L,
        random: &mut Random,
    ) -> Result<Run<L::Network>, Error> {
        let (schedule, position) = (&self.schedule, &mut run.position);
        if position.batches.is_empty() {
            position.epoch += 1;
            let mut order = self.split.train.clone();
            let batches = batches(
                &mut order,
                schedule,
                |example| lesson.length(example),
                random,
            );
            position.batches = batches.into_iter().map(<[usize]>::to_vec).collect();
        }
        let examples = position.batches.pop().ok_or(Error::Classes)?;
        let mut gradients = self.gradients(lesson, &run.network, &examples, random);
        if let Some(most) = schedule.clip_norm
            && !clip(&run.network, &mut gradients, most).is_finite()
        {
            return Err(Error::Diverged {
                epoch: position.epoch,
            });
        }
        let rate = schedule.rate(position.steps, schedule.epochs * self.steps());
        position.steps += 1;
        let step = (schedule.rule, rate, position.steps);
        run.network = update(run.network, gradients, &mut run.moments, step);
        if position
            .batches
            .len()
            .is_multiple_of(self.steps_between_averages())
        {
            run.take_into_average();
        }
        Ok(run)
    }

    fn end_epoch<L: Lesson>(&self, run: &mut Run<L::Network>, lesson: &mut L) -> Result<(), Error> {
        let (candidate, position) = (run.averaged(), &mut run.position);
        let epoch = position.epoch;
        if !is_finite(&candidate) {
            return Err(Error::Diverged { epoch });
        }
        let (loss, held_out) = self.validate(lesson, &candidate);
        position.remark = self.describe(epoch, loss);
        if loss <= position.best_loss {
            (position.best_epoch, position.best_loss, position.held_out) = (epoch, loss, held_out);
            run.best = candidate;
            lesson.keep();
        }
        let patience = self
            .schedule
            .patience
            .max(LEAST_PATIENCE_IN_STEPS / self.steps());
        position.is_finished =
            epoch == self.schedule.epochs || epoch - position.best_epoch >= patience;
        Ok(())
    }

    /// The gradients of a batch's mean loss.
    fn gradients<L: Lesson>(
        &self,
        lesson: &mut L,
        network: &L::Network,
        batch: &[usize],
        random: &mut Random,
    ) -> GradientsParams {
        let mut total = GradientsAccumulator::new();
        for examples in passes(batch, self.schedule.pass_length, |example| {
            lesson.length(example)
        }) {
            let logits = lesson.logits(network, examples, Some(random));
            let mut gradients =
                (self.targets.loss(logits, examples) / batch.len() as f32).backward();
            lesson.learn(&mut gradients);
            total.accumulate(network, GradientsParams::from_grads(gradients, network));
        }
        total.grads()
    }

    fn describe(&self, epoch: usize, validation_loss: f32) -> String {
        if self.split.test.is_empty() {
            format!("epoch {epoch}")
        } else {
            format!("epoch {epoch}: validation loss {validation_loss:.4}")
        }
    }

    /// The validation examples' mean loss, and their probabilities.
    fn validate<L: Lesson>(&self, lesson: &mut L, network: &L::Network) -> (f32, HeldOut) {
        let (mut total, mut held_out) = (0.0, Vec::new());
        for examples in self.split.test.chunks(VALIDATION_BATCH) {
            let logits = lesson.logits(network, examples, None);
            total += values(self.targets.loss(logits.clone(), examples))[0];
            held_out.extend(examples.iter().copied().zip(probabilities(logits)));
        }
        (total / self.split.test.len().max(1) as f32, held_out)
    }
}

/// Holds out a share of each class to tell when to stop. A share of 0 holds out nothing.
pub fn validation_split(classes: &[usize], share: f64, seed: u64) -> Result<Split, Error> {
    if share == 0.0 {
        return Ok(Split {
            train: (0..classes.len()).collect(),
            test: Vec::new(),
        });
    }
    Ok(stratified_split(classes, share, seed)?)
}

/// glibc hands large blocks back to the system, so that each step's tensors would be faulted in
/// anew, until it has seen a larger block freed. These pages are never touched, and cost nothing.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}

fn is_finite(network: &impl Module) -> bool {
    let mut finite = true;
    visit_weights(network, |_, weights| {
        finite &= values(weights.sum())[0].is_finite()
    });
    finite
}
