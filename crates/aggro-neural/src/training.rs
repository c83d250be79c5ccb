//! The training loop.

use std::time::{Duration, Instant};

use aggro_learn::{Split, Targets};
use aggro_progress::Progress;
use burn::optim::{GradientsAccumulator, GradientsParams};
use burn::prelude::*;
use burn::tensor::Gradients;

use crate::batches::batches;
use crate::checkpoint::Checkpoint;
use crate::optimizer::{clip, update};
use crate::run::Run;
use crate::{Error, Loss, Random, Schedule, passes, values, visit_weights};

/// An epoch on a small set is a few steps, too few to tell that learning has ended.
const LEAST_PATIENCE_IN_STEPS: usize = 50;

/// How often in an epoch the average takes in the weights.
const AVERAGES_AN_EPOCH: usize = 8;

/// Validation examples scored together.
const VALIDATION_BATCH: usize = 72;
/// Those that [`Schedule::tempers`] tries.
const TEMPERATURES: [f32; 5] = [1.0, 1.4, 2.0, 2.8, 4.0];

/// About how many steps the loss that is shown is averaged over.
const STEPS_IN_MEAN_LOSS: usize = 30;

/// The most work that a crash or a power cut loses.
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(300);

/// What a model tells the training loop.
pub trait Objective {
    /// Its weights.
    type Network: Module;

    /// A row of logits for each example: the classes', then the categories'. `noise` is there in
    /// training, and absent in validation.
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

    /// Updates weights that the objective holds outside its network, after each pass.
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
    /// What is known of each example.
    pub targets: &'a Targets,
    /// At 0 all examples weigh the same, and at 1 all classes do.
    pub balance: f32,
    /// The examples to learn from, and those that say when to stop. With none of the latter, it
    /// runs every epoch.
    pub split: &'a Split,
    /// Hears of every step, and may cancel. If it keeps checkpoints, a run goes on from its own:
    /// [`Progress::of_work`] must have been told of the texts, the seed and the start weights.
    pub progress: &'a Progress,
}

impl Training<'_> {
    /// Trains `network`, which must be on a device with autodiff, and gives it as it was after
    /// its best epoch, without autodiff.
    pub fn run<O: Objective>(
        &self,
        objective: &mut O,
        network: O::Network,
        random: &mut Random,
    ) -> Result<O::Network, Error> {
        let loss = &Loss::new(self.targets, self.balance);
        let checkpoint = Checkpoint::of(self);
        let horizon =
            self.schedule.averaging * (self.steps() / self.steps_between_averages()) as f32;
        let mut run = Run::new(network, horizon);
        if let Some(checkpoint) = &checkpoint {
            run = checkpoint.resume(run, objective, random);
        }
        let save = |run: &Run<O::Network>, objective: &mut O, random: &Random| {
            if let Some(checkpoint) = &checkpoint {
                checkpoint.save(run, objective, random);
            }
        };

        let total = (self.schedule.epochs * self.steps()) as u64;
        let mut saved = Instant::now();
        while !run.position.is_finished {
            let position = &run.position;
            let detail = format!("loss {:.3}  {}", position.training_loss, position.remark);
            let heard =
                self.progress
                    .step("training", position.steps as u64, total, detail.trim_end());
            if heard.is_err() || saved.elapsed() > BETWEEN_CHECKPOINTS {
                save(&run, objective, random);
                saved = Instant::now();
            }
            heard?;
            run = self.step(run, objective, loss, random)?;
            if run.position.batches.is_empty() {
                self.end_epoch(&mut run, objective, loss)?;
            }
            if run.position.is_finished {
                save(&run, objective, random);
            }
        }
        let kept = format!(
            "kept {}",
            self.describe(run.position.best_epoch, run.position.best_loss)
        );
        self.progress.step("training", total, total, &kept)?;
        Ok(run.best)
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

    fn step<O: Objective>(
        &self,
        mut run: Run<O::Network>,
        objective: &mut O,
        loss: &Loss<'_>,
        random: &mut Random,
    ) -> Result<Run<O::Network>, Error> {
        let (schedule, position) = (&self.schedule, &mut run.position);
        if position.batches.is_empty() {
            position.epoch += 1;
            let mut order = self.split.train.clone();
            let batches = batches(
                &mut order,
                schedule,
                |example| objective.length(example),
                random,
            );
            position.batches = batches.into_iter().map(<[usize]>::to_vec).collect();
        }
        let examples = position.batches.pop().ok_or(aggro_learn::Error::Classes)?;
        let (mut gradients, mean) =
            self.gradients(objective, loss, &run.network, &examples, random);
        position.training_loss +=
            (mean - position.training_loss) / (position.steps + 1).min(STEPS_IN_MEAN_LOSS) as f32;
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

    fn end_epoch<O: Objective>(
        &self,
        run: &mut Run<O::Network>,
        objective: &mut O,
        loss: &Loss<'_>,
    ) -> Result<(), Error> {
        let (candidate, position) = (run.averaged(), &mut run.position);
        let epoch = position.epoch;
        if !is_finite(&candidate) {
            return Err(Error::Diverged { epoch });
        }
        let loss = self.validate(objective, loss, &candidate);
        position.remark = self.describe(epoch, loss);
        if loss <= position.best_loss {
            (position.best_epoch, position.best_loss) = (epoch, loss);
            run.best = candidate;
            objective.keep();
        }
        let patience = self
            .schedule
            .patience
            .max(LEAST_PATIENCE_IN_STEPS / self.steps());
        position.is_finished =
            epoch == self.schedule.epochs || epoch - position.best_epoch >= patience;
        Ok(())
    }

    /// The gradients of a batch's mean loss, and that loss.
    fn gradients<O: Objective>(
        &self,
        objective: &mut O,
        loss: &Loss<'_>,
        network: &O::Network,
        batch: &[usize],
        random: &mut Random,
    ) -> (GradientsParams, f32) {
        let (mut total, mut mean) = (GradientsAccumulator::new(), 0.0);
        for examples in passes(batch, self.schedule.pass_length, |example| {
            objective.length(example)
        }) {
            let logits = objective.logits(network, examples, Some(random));
            let share = loss.sum(logits, examples) / batch.len() as f32;
            let mut gradients = share.backward();
            mean += values(share)[0];
            objective.learn(&mut gradients);
            total.accumulate(network, GradientsParams::from_grads(gradients, network));
        }
        (total.grads(), mean)
    }

    fn describe(&self, epoch: usize, validation_loss: f32) -> String {
        if self.split.test.is_empty() {
            format!("epoch {epoch}")
        } else {
            format!("epoch {epoch}: validation loss {validation_loss:.4}")
        }
    }

    /// The validation examples' mean loss.
    fn validate<O: Objective>(
        &self,
        objective: &mut O,
        loss: &Loss<'_>,
        network: &O::Network,
    ) -> f32 {
        let temperatures = &TEMPERATURES[..if self.schedule.tempers {
            TEMPERATURES.len()
        } else {
            1
        }];
        let (mut totals, most) = (vec![0.0; temperatures.len()], self.schedule.pass_length);
        for batch in self.split.test.chunks(VALIDATION_BATCH) {
            for examples in passes(batch, most, |example| objective.length(example)) {
                let logits = objective.logits(network, examples, None);
                for (total, &temperature) in totals.iter_mut().zip(temperatures) {
                    *total +=
                        f64::from(values(loss.sum(logits.clone() / temperature, examples))[0]);
                }
            }
        }
        // Unlike `min`, this keeps a loss that is not a number.
        let total = (totals.into_iter().min_by(f64::total_cmp)).unwrap_or_default();
        (total / self.split.test.len().max(1) as f64) as f32
    }
}

fn is_finite(network: &impl Module) -> bool {
    let mut finite = true;
    visit_weights(network, |_, weights| {
        finite &= values(weights.sum())[0].is_finite()
    });
    finite
}
