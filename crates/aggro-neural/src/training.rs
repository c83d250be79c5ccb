//! The training loop.

use aggro_corpus::{Split, stratified_split};
use aggro_progress::Progress;
use burn::optim::{GradientsAccumulator, GradientsParams, ModuleOptimizer};
use burn::prelude::*;
use burn::tensor::Gradients;

use crate::adamw::clip;
use crate::batches::{batches, passes};
use crate::{Error, Random, Schedule, Targets, assign_weights, values, visit_weights};

/// An epoch on a small set is a few steps, too few to tell that learning has ended.
const LEAST_PATIENCE_IN_STEPS: usize = 50;

/// How often in an epoch the average takes in the weights.
const AVERAGES_AN_EPOCH: usize = 8;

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
    /// Hears of every step, and may cancel.
    pub progress: &'a Progress,
}

/// A network as it was after its best epoch.
#[derive(Clone, Debug)]
pub struct Trained<M> {
    /// Ready to score.
    pub network: M,
    /// That epoch, from 1.
    pub epoch: usize,
    /// The mean loss of the validation examples then.
    pub validation_loss: f32,
}

impl Training<'_> {
    /// Trains `network`, which must be on a device with autodiff.
    pub fn run<L: Lesson>(
        &self,
        lesson: &mut L,
        mut network: L::Network,
        mut optimizer: ModuleOptimizer,
        random: &mut Random,
    ) -> Result<Trained<L::Network>, Error> {
        let Schedule {
            epochs,
            patience,
            batch_size,
            averaging,
            clip_norm,
            ..
        } = self.schedule;
        let mut order = self.split.train.clone();
        let steps = order.len().div_ceil(batch_size).max(1);
        let patience = patience.max(LEAST_PATIENCE_IN_STEPS / steps);
        let steps_between_averages = steps.div_ceil(AVERAGES_AN_EPOCH);
        let mut average = Average::over(averaging * (steps / steps_between_averages) as f32);
        let mut best = Trained {
            network: network.valid(),
            epoch: 0,
            validation_loss: f32::INFINITY,
        };
        let mut detail = String::new();

        for epoch in 1..=epochs {
            let batches = batches(
                &mut order,
                &self.schedule,
                |example| lesson.length(example),
                random,
            );
            for (step, examples) in batches.into_iter().enumerate() {
                let done = (epoch - 1) * steps + step;
                self.progress
                    .step("training", done as u64, (epochs * steps) as u64, &detail)?;
                let mut gradients = self.gradients(lesson, &network, examples, random);
                if let Some(most) = clip_norm
                    && !clip(&network, &mut gradients, most).is_finite()
                {
                    return Err(Error::Diverged { epoch });
                }
                network =
                    optimizer.step(self.schedule.rate(done, epochs * steps), network, gradients);
                if averaging > 0.0 && (steps - 1 - step).is_multiple_of(steps_between_averages) {
                    average.add(&network);
                }
            }

            let candidate = average.applied_to(network.valid());
            if !is_finite(&candidate) {
                return Err(Error::Diverged { epoch });
            }
            let validation_loss = self.validation_loss(lesson, &candidate);
            detail = self.describe(epoch, validation_loss);
            if validation_loss <= best.validation_loss {
                best = Trained {
                    network: candidate,
                    epoch,
                    validation_loss,
                };
                lesson.keep();
            } else if epoch - best.epoch >= patience {
                break;
            }
        }
        let detail = format!("kept {}", self.describe(best.epoch, best.validation_loss));
        self.progress.step(
            "training",
            (epochs * steps) as u64,
            (epochs * steps) as u64,
            &detail,
        )?;
        Ok(best)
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

    fn validation_loss<L: Lesson>(&self, lesson: &mut L, network: &L::Network) -> f32 {
        let batch_loss = |examples| {
            values(
                self.targets
                    .loss(lesson.logits(network, examples, None), examples),
            )[0]
        };
        let total: f32 = self
            .split
            .test
            .chunks(self.schedule.batch_size)
            .map(batch_loss)
            .sum();
        total / self.split.test.len().max(1) as f32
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

fn is_finite(network: &impl Module) -> bool {
    let mut finite = true;
    visit_weights(network, |_, weights| {
        finite &= values(weights.sum())[0].is_finite()
    });
    finite
}

/// A running mean of the weights that forgets old ones, which evens out the noise of single steps.
struct Average {
    horizon: f32,
    count: f32,
    weights: Vec<Tensor<1>>,
}

impl Average {
    fn over(horizon: f32) -> Self {
        Self {
            horizon: horizon.max(1.0),
            count: 0.0,
            weights: Vec::new(),
        }
    }

    fn add(&mut self, network: &impl Module) {
        self.count += 1.0;
        // The first steps are far from the rest, so the start forgets faster.
        let share = 1.0 / self.horizon.min(self.count.mul_add(0.25, 0.75));
        let mut older = std::mem::take(&mut self.weights).into_iter();
        visit_weights(network, |_, latest| {
            self.weights.push(match older.next() {
                Some(mean) => mean * (1.0 - share) + latest * share,
                None => latest,
            });
        });
    }

    fn applied_to<M: Module>(&self, network: M) -> M {
        let mut weights = self.weights.iter().cloned();
        assign_weights(network, |_, _| weights.next().map(values))
    }
}
