//! Builders that train a model: what they share, and a recipe for each kind.

mod best;
#[cfg(feature = "neural")]
mod bigru;
mod handcrafted;
#[cfg(feature = "neural")]
mod hierarchical;
mod ngram;

use std::sync::Arc;

use aggro_progress::Progress;
use aggro_text::Document;

pub use best::BestConfig;
#[cfg(feature = "neural")]
pub use bigru::BiGruConfig;
pub use handcrafted::HandcraftedConfig;
#[cfg(feature = "neural")]
pub use hierarchical::HierarchicalConfig;
pub use ngram::NgramConfig;

use crate::error::list;
use crate::labelled::sealed::Private;
use crate::labels::Labels;
use crate::{DEFAULT_MIN_TOKENS, Error, Labelled, Model, Result, Role};

/// How one kind of model is trained. It lets a function take any [`Config`].
pub trait Recipe: sealed::Fit {}

impl<R: sealed::Fit> Recipe for R {}

mod sealed {
    use aggro_progress::Progress;
    use aggro_text::Document;

    use crate::Result;
    use crate::engine::Engine;

    /// Checked training data.
    #[derive(Clone, Copy)]
    pub struct Lesson<'a> {
        pub documents: &'a [Document<'a>],
        pub classes: &'a [usize],
        pub class_count: usize,
        pub progress: &'a Progress,
    }

    pub trait Fit {
        fn seed(&self) -> u64;

        fn set_seed(&mut self, seed: u64);

        /// The fewest examples of a label: by default one to learn from and one to hold out.
        fn examples_needed(&self) -> usize {
            2
        }

        fn fit(&self, lesson: Lesson<'_>) -> Result<Engine>;
    }
}

/// What every builder shares. Use it by one of its names, such as [`NgramConfig`].
#[derive(Clone, Debug, Default)]
#[must_use = "a builder does nothing until `fit` is called"]
pub struct Config<R> {
    recipe: R,
    aggressive: Vec<String>,
    pub(crate) progress: Progress,
}

impl<R: Recipe + Default> Config<R> {
    /// The settings that measured best.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<R: Recipe> Config<R> {
    /// Seeds all randomness. A seed gives the same model on any number of threads. Default 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.recipe.set_seed(seed);
        self
    }

    /// Names a label that means aggression; call it again to name another. With none named, they
    /// are found as [`Detector::aggressive_labels`](crate::Detector::aggressive_labels) tells.
    pub fn aggressive(mut self, label: impl Into<String>) -> Self {
        self.aggressive.push(label.into());
        self
    }

    /// Reports steps and notices to `progress`, which may cancel the training.
    pub fn progress(mut self, progress: Progress) -> Self {
        self.progress = progress;
        self
    }

    /// Trains a [`Detector`](crate::Detector) on [`Tweets`](crate::Tweets), or a
    /// [`Profiler`](crate::Profiler) on [`Feeds`](crate::Feeds), on rayon's current pool.
    pub fn fit<D: Labelled>(&self, data: &D) -> Result<D::Fitted> {
        let (documents, examples) = data.examples();
        let (labels, classes) = self.labels_of(&documents, examples)?;
        labels.require_each(self.examples_needed(), "training this model")?;
        let model = self.fit_classes(&documents, &classes, labels, &self.progress)?;
        Ok(D::fitted(model, Private))
    }

    pub(crate) fn current_seed(&self) -> u64 {
        self.recipe.seed()
    }

    pub(crate) fn examples_needed(&self) -> usize {
        self.recipe.examples_needed()
    }

    /// The labels with the aggressive ones marked, and the class of each example.
    pub(crate) fn labels_of(
        &self,
        documents: &[Document<'_>],
        examples: &[String],
    ) -> Result<(Labels, Vec<usize>)> {
        let (mut labels, classes) = Labels::of(examples)?;
        if !are_feeds(documents) {
            labels.mark_aggressive(&self.aggressive)?;
            if self.aggressive.is_empty() {
                self.progress.notice(&guess_notice(&labels));
            }
        } else if !self.aggressive.is_empty() {
            return Err(Error::Mismatch(
                "an aggressive label is for single tweets, but the data holds authors' feeds",
            ));
        }
        Ok((labels, classes))
    }

    pub(crate) fn fit_classes(
        &self,
        documents: &[Document<'_>],
        classes: &[usize],
        labels: Labels,
        progress: &Progress,
    ) -> Result<Model> {
        let lesson = sealed::Lesson {
            documents,
            classes,
            class_count: labels.len(),
            progress,
        };
        let role = if are_feeds(documents) {
            Role::Profiler {
                min_tokens: DEFAULT_MIN_TOKENS,
            }
        } else {
            Role::Detector
        };
        Ok(Model {
            role,
            engine: self.recipe.fit(lesson).map_err(Error::lift_cancellation)?,
            labels: Arc::new(labels),
        })
    }
}

/// Labelled data never mixes tweets and feeds.
fn are_feeds(documents: &[Document<'_>]) -> bool {
    matches!(documents.first(), Some(Document::Feed(_)))
}

fn guess_notice(labels: &Labels) -> String {
    match &labels.aggressive_names()[..] {
        [] => format!(
            "none of the labels {} is known to mean aggression, so no verdict will count as \
             aggressive; if some do, name them (--aggressive)",
            list(&labels.names)
        ),
        taken => format!(
            "taking {} to mean aggression; if that is wrong, name the aggressive labels (--aggressive)",
            list(taken)
        ),
    }
}
