//! Progress reports, cancellation and checkpoints for long training runs.
//!
//! Work that takes a while accepts a [`Progress`]. The default one is silent. One made with
//! [`Progress::new`] hears of every step, and stops the work by returning
//! [`ControlFlow::Break`].
//!
//! ```
//! use std::ops::ControlFlow;
//! use aggro_progress::{Cancelled, Event, Progress};
//!
//! let progress = Progress::new(|event| match event {
//!     Event::Step(update) if update.done >= 2 => ControlFlow::Break(()),
//!     _ => ControlFlow::Continue(()),
//! });
//! assert_eq!(progress.step("training", 1, 10, "loss 0.61"), Ok(()));
//! assert_eq!(progress.step("training", 2, 10, "loss 0.48"), Err(Cancelled));
//! ```

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

/// How the names of checkpoints end.
pub const CHECKPOINT_EXTENSION: &str = "aggro-checkpoint";

/// How far one stage of the work has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Update<'a> {
    /// What is being done, such as `fold 2 of 5: training`.
    pub stage: &'a str,
    /// The steps of this stage that are finished.
    pub done: u64,
    /// The most steps that this stage will take, or 0 when that is unknown.
    pub total: u64,
    /// A remark on the latest step, such as its loss. May be empty.
    pub detail: &'a str,
}

/// What a listener hears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// The work moved on. A listener may skip any of these.
    Step(Update<'a>),
    /// Something that the user must be told, such as a feature family that was left out.
    Notice(&'a str),
}

/// The listener asked for the work to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was cancelled")]
pub struct Cancelled;

type Listener = dyn Fn(Event<'_>) -> ControlFlow<()> + Send + Sync;

/// Where long work reports to. Clones share one listener, which any thread may call.
#[derive(Clone, Default)]
pub struct Progress {
    listener: Option<Arc<Listener>>,
    prefix: String,
    checkpoints: Option<PathBuf>,
    /// Stands for the work at hand, once [`Progress::of_work`] has said what that is.
    work: Option<u64>,
}

impl Progress {
    /// Reports to `listener`, which cancels the work by answering a step with `Break`.
    pub fn new(listener: impl Fn(Event<'_>) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self {
            listener: Some(Arc::new(listener)),
            ..Self::default()
        }
    }

    /// Reports that `done` of the `total` steps of `stage` are finished.
    ///
    /// # Errors
    /// [`Cancelled`] when the listener wants the work to stop.
    pub fn step(&self, stage: &str, done: u64, total: u64, detail: &str) -> Result<(), Cancelled> {
        let Some(listener) = &self.listener else {
            return Ok(());
        };
        let stage = &format!("{}{stage}", self.prefix);
        let update = Update {
            stage,
            done,
            total,
            detail,
        };
        match listener(Event::Step(update)) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Cancelled),
        }
    }

    /// Tells the user something. It carries no prefix, so a listener can drop the repeats that
    /// folds cause, and it cannot cancel.
    pub fn notice(&self, message: &str) {
        if let Some(listener) = &self.listener {
            let _ = listener(Event::Notice(message));
        }
    }

    /// The same listener for a part of the work: its stages read `prefix: stage`.
    #[must_use]
    pub fn within(&self, prefix: &str) -> Self {
        Self {
            prefix: format!("{}{prefix}: ", self.prefix),
            work: self.work.map(|work| fingerprint((work, prefix))),
            ..self.clone()
        }
    }

    /// [`within`](Self::within) one of `count` like parts, such as `fold 2 of 5` for the `index` 1.
    /// A lone part gets no prefix.
    #[must_use]
    pub fn within_one_of(&self, part: &str, index: usize, count: usize) -> Self {
        match count {
            1 => self.clone(),
            _ => self.within(&format!("{part} {} of {count}", index + 1)),
        }
    }

    /// Lets networks keep their state in `folder`, which is made if need be: when they are
    /// cancelled, when they finish, and every five minutes. The same work, run again, goes on from
    /// there and ends in the same model. [`remove_checkpoints`] clears the folder.
    #[must_use]
    pub fn with_checkpoints(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            checkpoints: Some(folder.into()),
            ..self
        }
    }

    /// Says what the work is, such as its data and settings, so that it finds no checkpoint of
    /// other work. Until this is said, none are kept.
    #[must_use]
    pub fn of_work(&self, work: impl Hash) -> Self {
        Self {
            work: self.checkpoints.is_some().then(|| fingerprint(work)),
            ..self.clone()
        }
    }

    /// The file for one part of the work, if checkpoints are kept.
    pub fn checkpoint<T: Hash>(&self, part: impl FnOnce() -> T) -> Option<PathBuf> {
        let (folder, name) = (
            self.checkpoints.as_ref()?,
            fingerprint((self.work?, part())),
        );
        Some(folder.join(format!("{name:016x}.{CHECKPOINT_EXTENSION}")))
    }
}

/// Another release may train differently, so it starts afresh.
fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), value).hash(&mut hasher);
    hasher.finish()
}

/// Deletes the checkpoints in `folder` and nothing else, and then the folder if that empties it.
///
/// # Errors
/// When the folder exists and a checkpoint cannot be deleted.
pub fn remove_checkpoints(folder: &Path) -> io::Result<()> {
    if !folder.is_dir() {
        return Ok(());
    }
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path
            .extension()
            .is_some_and(|extension| extension == CHECKPOINT_EXTENSION)
        {
            fs::remove_file(path)?;
        }
    }
    match fs::remove_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
        outcome => outcome,
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Progress")
            .field("silent", &self.listener.is_none())
            .field("prefix", &self.prefix)
            .field("checkpoints", &self.checkpoints)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn prefixes_nest_on_stages_and_leave_notices_alone() {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&heard);
        let progress = Progress::new(move |event| {
            log.lock().unwrap().push(match event {
                Event::Step(update) => update.stage.to_owned(),
                Event::Notice(message) => message.to_owned(),
            });
            ControlFlow::Continue(())
        });
        let inner = progress.within("fold 1").within("vectors");
        inner.step("epoch", 1, 2, "").unwrap();
        inner.notice("no lexicon");
        assert_eq!(
            *heard.lock().unwrap(),
            ["fold 1: vectors: epoch", "no lexicon"]
        );
    }

    #[test]
    fn a_checkpoint_belongs_to_one_part_of_one_work() {
        let progress = Progress::default().with_checkpoints("kept");
        let file = |progress: Progress| progress.checkpoint(|| "network");
        assert_eq!(file(progress.clone()), None);
        assert_eq!(file(Progress::default().of_work(1)), None);
        assert!(file(progress.of_work(1)).unwrap().starts_with("kept"));
        assert_eq!(
            file(progress.of_work(1)),
            file(progress.within("outer").of_work(1))
        );
        assert_ne!(file(progress.of_work(1)), file(progress.of_work(2)));
        assert_ne!(
            file(progress.of_work(1)),
            file(progress.of_work(1).within("inner"))
        );
    }

    #[test]
    fn the_default_never_cancels() {
        assert_eq!(Progress::default().step("any", 1, 1, ""), Ok(()));
    }
}
