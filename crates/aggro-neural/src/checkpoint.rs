//! A run on disk, so that it can go on exactly where it stopped.

use std::path::{Path, PathBuf};

use aggro_progress::Progress;
use aggro_store::{Reader, Stored, Writer};
use burn::prelude::*;
use rand_pcg::Pcg64Mcg;

use crate::run::{Position, Run};
use crate::{Lesson, Random, Training, assign_weights, values, visit_weights};

/// Examples whose untrained logits tell one set of vectors, or one encoder, from another.
const PROBES: usize = 8;

/// Checkpoints only save time, so a failure here is a notice and training goes on.
pub(crate) struct Checkpoint<'a> {
    path: PathBuf,
    progress: &'a Progress,
}

impl<'a> Checkpoint<'a> {
    /// None unless the caller keeps checkpoints.
    pub fn of<L: Lesson>(
        training: &Training<'a>,
        lesson: &mut L,
        untrained: &L::Network,
    ) -> Option<Self> {
        let progress = training.progress;
        let path = progress.checkpoint(|| {
            let examples = &training.split.train;
            let logits =
                values(lesson.logits(untrained, &examples[..PROBES.min(examples.len())], None));
            let mut sums = Vec::new();
            visit_weights(untrained, |_, weights| sums.extend(values(weights.sum())));
            logits
                .into_iter()
                .chain(sums)
                .map(f32::to_bits)
                .collect::<Vec<_>>()
        })?;
        Some(Self { path, progress })
    }

    pub fn save<L: Lesson>(&self, run: &Run<L::Network>, lesson: &mut L, random: &Random) {
        let snapshot = Snapshot {
            position: run.position.clone(),
            random: random.0.state().to_le_bytes(),
            arrays: arrays(run, lesson, run.position.is_finished),
        };
        save(self.progress, &self.path, &snapshot);
    }

    /// The saved run if there is one, and otherwise the fresh one that is given.
    pub fn resume<L: Lesson>(
        &self,
        mut run: Run<L::Network>,
        lesson: &mut L,
        random: &mut Random,
    ) -> Run<L::Network> {
        let Some(snapshot) = load::<Snapshot>(self.progress, &self.path) else {
            return run;
        };
        let expected = arrays(&run, lesson, snapshot.position.is_finished);
        if !snapshot
            .arrays
            .iter()
            .map(Vec::len)
            .eq(expected.iter().map(Vec::len))
        {
            return run;
        }
        let mut saved = snapshot.arrays.into_iter();
        for (array, saved) in lesson.arrays().into_iter().zip(&mut saved) {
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

/// The result of `work`, or that of the earlier run which kept it under this `name`.
pub fn remembered<T: Stored, E>(
    progress: &Progress,
    name: &str,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let Some(path) = progress.checkpoint(|| name) else {
        return work();
    };
    match load(progress, &path) {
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

fn load<T: Stored>(progress: &Progress, path: &Path) -> Option<T> {
    let loaded = path.exists().then(|| aggro_store::load(path))?;
    progress.notice(&match &loaded {
        Ok(_) => format!(
            "resuming from the checkpoints in {}",
            path.parent()?.display()
        ),
        Err(error) => format!("a checkpoint cannot be used, so its work is redone: {error}"),
    });
    loaded.ok()
}

/// In the order in which `resume` takes them. A finished run needs only its result.
fn arrays<L: Lesson>(run: &Run<L::Network>, lesson: &mut L, is_finished: bool) -> Vec<Vec<f32>> {
    let mut arrays: Vec<_> = lesson
        .arrays()
        .into_iter()
        .map(|array| array.clone())
        .collect();
    visit_weights(&run.best, |_, weights| arrays.push(values(weights)));
    if !is_finished {
        visit_weights(&run.network, |_, weights| arrays.push(values(weights)));
        arrays.extend(
            run.moments
                .iter()
                .flatten()
                .chain(&run.average)
                .cloned()
                .map(values),
        );
    }
    arrays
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
