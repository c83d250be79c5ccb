//! A run on disk, so that it can go on exactly where it stopped.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use aggro_progress::Progress;
use aggro_store::{Reader, Stored, Writer};
use burn::prelude::*;
use rand_pcg::Pcg64Mcg;

use crate::run::{Position, Run};
use crate::{Objective, Random, Training, assign_weights, values, visit_weights};

/// Checkpoints only save time, so a failure here is a notice and training goes on.
pub(crate) struct Checkpoint<'a> {
    path: PathBuf,
    progress: &'a Progress,
}

impl<'a> Checkpoint<'a> {
    /// None unless the caller keeps checkpoints.
    pub fn of(training: &Training<'a>) -> Option<Self> {
        let progress = training.progress;
        let path = progress.checkpoint(|| {
            let settings = format!("{:?}", (training.schedule, training.balance));
            (settings, training.targets, training.split)
        })?;
        Some(Self { path, progress })
    }

    pub fn save<O: Objective>(&self, run: &Run<O::Network>, objective: &mut O, random: &Random) {
        let arrays = objective.arrays().into_iter().map(|array| array.clone());
        let tensors = tensors(run, run.position.is_finished).into_iter();
        let snapshot = Snapshot {
            position: run.position.clone(),
            random: random.0.state().to_le_bytes(),
            arrays: arrays.chain(tensors.map(values)).collect(),
        };
        save(self.progress, &self.path, &snapshot);
    }

    /// The saved run if there is one, and otherwise the fresh one that is given.
    pub fn resume<O: Objective>(
        &self,
        mut run: Run<O::Network>,
        objective: &mut O,
        random: &mut Random,
    ) -> Run<O::Network> {
        let fits = |snapshot: &Snapshot| {
            let arrays = objective.arrays().into_iter().map(|array| array.len());
            let tensors = tensors(&run, snapshot.position.is_finished).into_iter();
            let lengths = arrays.chain(tensors.map(|tensor| tensor.dims()[0]));
            lengths.eq(snapshot.arrays.iter().map(Vec::len))
        };
        let Some(snapshot) = load(self.progress, &self.path, fits) else {
            return run;
        };
        let mut saved = snapshot.arrays.into_iter();
        for (array, saved) in objective.arrays().into_iter().zip(&mut saved) {
            *array = saved;
        }
        run.best = assign_weights(run.best, |_, _| saved.next());
        run.network = assign_weights(run.network.valid(), |_, _| saved.next()).train();
        for (tensor, saved) in run
            .moments
            .iter_mut()
            .flatten()
            .chain(&mut run.average)
            .zip(saved)
        {
            *tensor = Tensor::from_floats(saved.as_slice(), &tensor.device());
        }
        run.position = snapshot.position;
        random.0 = Pcg64Mcg::new(u128::from_le_bytes(snapshot.random));
        run
    }
}

/// Hashes as all that a value stores, so that [`Progress::of_work`] can be told of start weights.
#[derive(Debug)]
pub struct Contents<'a, T>(pub &'a T);

impl<T: Stored> Hash for Contents<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        aggro_store::to_bytes(self.0).ok().hash(state);
    }
}

/// The result of `work`, or that of the earlier run which kept it under this `name`.
pub fn remembered<T: Stored, E>(
    progress: &Progress,
    name: &str,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let Some(path) = progress.checkpoint(|| name) else {
        return work();
    };
    match load(progress, &path, |_| true) {
        Some(kept) => Ok(kept),
        None => work().inspect(|result| save(progress, &path, result)),
    }
}

fn save(progress: &Progress, path: &Path, value: &impl Stored) {
    // If the folder cannot be made, saving says why.
    let _ = path.parent().map(std::fs::create_dir_all);
    if let Err(error) = aggro_store::save(path, value) {
        progress.notice(&format!("no checkpoint was kept: {error}"));
    }
}

fn load<T: Stored>(progress: &Progress, path: &Path, fits: impl FnOnce(&T) -> bool) -> Option<T> {
    let why = match path.exists().then(|| aggro_store::load(path))? {
        Ok(loaded) => {
            if fits(&loaded) {
                let folder = path.parent()?.display();
                progress.notice(&format!("resuming from the checkpoints in {folder}"));
                return Some(loaded);
            }
            format!("{} is of another network", path.display())
        }
        Err(error) => error.to_string(),
    };
    progress.notice(&format!(
        "a checkpoint cannot be used, so its work is redone: {why}"
    ));
    None
}

/// In the order in which `resume` takes them. A finished run needs only its result.
fn tensors(run: &Run<impl Module>, is_finished: bool) -> Vec<Tensor<1>> {
    let mut tensors = Vec::new();
    visit_weights(&run.best, |_, weights| tensors.push(weights));
    if !is_finished {
        visit_weights(&run.network, |_, weights| tensors.push(weights));
        tensors.extend(run.moments.iter().flatten().chain(&run.average).cloned());
    }
    tensors
}

struct Snapshot {
    position: Position,
    random: [u8; 16],
    arrays: Vec<Vec<f32>>,
}

impl Stored for Snapshot {
    fn store(&self, out: &mut Writer) {
        out.value("position", &self.position);
        out.value("random", &self.random);
        out.value("count", &self.arrays.len());
        for (index, array) in self.arrays.iter().enumerate() {
            out.array(&index.to_string(), array);
        }
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let arrays = (0..from.value::<usize>("count")?).map(|index| from.array(&index.to_string()));
        Ok(Self {
            position: from.value("position")?,
            random: from.value("random")?,
            arrays: arrays.collect::<Result<_, _>>()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;
    use std::sync::{Arc, Mutex};

    use aggro_learn::{Split, Targets};
    use aggro_progress::Event;
    use burn::module::Param;

    use super::*;
    use crate::Schedule;

    struct Constant;

    impl Objective for Constant {
        type Network = Param<Tensor<2>>;

        fn logits(
            &mut self,
            rows: &Self::Network,
            _: &[usize],
            _: Option<&mut Random>,
        ) -> Tensor<2> {
            rows.val().sum_dim(0).repeat_dim(0, 2)
        }
    }

    #[test]
    fn it_says_that_it_resumes_only_when_it_does() {
        let (folder, notices) = (
            tempfile::tempdir().unwrap(),
            Arc::new(Mutex::new(Vec::new())),
        );
        let log = notices.clone();
        let progress = Progress::new(move |event| {
            if let Event::Notice(notice) = event {
                log.lock().unwrap().push(notice.to_owned());
            }
            ControlFlow::Continue(())
        });
        let (progress, targets) = (
            progress.with_checkpoints(folder.path()),
            Targets::new([0, 1], 2).unwrap(),
        );
        let train = |work: u64, rows: usize| {
            let training = Training {
                schedule: Schedule::default(),
                targets: &targets,
                balance: 0.0,
                split: &Split::holding_out(&targets, 0.0, 0).unwrap(),
                progress: &progress.of_work(work),
            };
            let (mut random, device) =
                (Random::new(work), crate::Device::default().open().unwrap());
            let network = random.weights(rows, 2, &device.autodiff());
            let weights = values(
                training
                    .run(&mut Constant, network, &mut random)
                    .unwrap()
                    .val(),
            );
            (
                weights,
                std::mem::take(&mut *notices.lock().unwrap()).concat(),
            )
        };
        let (first, again) = (train(1, 1), train(1, 1));
        assert!(first.1.is_empty() && again.1.starts_with("resuming") && first.0 == again.0);
        assert!(train(2, 1).1.is_empty());
        let (weights, notice) = train(1, 3);
        assert!(weights.len() == 6 && notice.contains("redone") && !notice.contains("resuming"));
    }
}
