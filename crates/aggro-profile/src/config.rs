//! What the builders of all kinds share.

use std::path::PathBuf;
use std::sync::Arc;

use aggro_linear::{Calibration, softmax};
use aggro_progress::Progress;
use aggro_text::{Document, Unmasker};

use crate::error::list;
use crate::labelled::sealed::Private;
use crate::labels::Labels;
use crate::lesson::{Fit, Fitted, Lesson, are_feeds, pick};
use crate::model::with_unmasked;
use crate::{DEFAULT_MIN_TOKENS, Error, Labelled, Model, Result, Role, Threshold, threshold};

/// How much more a word counts in an aggressive tweet, when several could be behind a disguise.
const AGGRESSIVE_WORD_WEIGHT: usize = 4;

/// How one kind of model is trained. It lets a function take any [`Config`].
pub trait Recipe: Fit {}

impl<R: Fit> Recipe for R {}

/// What every builder shares. Use it by one of its names, such as [`NgramConfig`](crate::NgramConfig).
#[derive(Clone, Debug, Default)]
#[must_use = "a builder does nothing until `fit` is called"]
pub struct Config<R> {
    pub(crate) recipe: R,
    aggressive: Vec<String>,
    threshold: Threshold,
    keeps_disguises: bool,
    progress: Progress,
    checkpoints: Option<PathBuf>,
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

    /// How a detector's threshold is chosen. By default, for the best F1.
    pub fn threshold(mut self, threshold: Threshold) -> Self {
        self.threshold = threshold;
        self
    }

    /// Whether a detector reads disguised words in their usual spelling, as an
    /// [`Unmasker`] gives it. It does by default. A profiler never does.
    pub fn unmask(mut self, unmask: bool) -> Self {
        self.keeps_disguises = !unmask;
        self
    }

    /// Keeps the networks' state in `folder`, so that a run that was cancelled or killed goes on
    /// from there when it is started again, and ends in the same model.
    /// [`remove_checkpoints`](aggro_progress::remove_checkpoints) clears the folder.
    pub fn checkpoints(mut self, folder: impl Into<PathBuf>) -> Self {
        self.checkpoints = Some(folder.into());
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
        let (documents, examples) = data.examples()?;
        let (labels, classes) = self.labels_of(&documents, examples)?;
        labels.require_each(self.recipe.examples_needed(), "training this model")?;
        let model = self.fit_classes(&documents, &classes, labels, &self.listener())?;
        Ok(D::fitted(model, Private))
    }

    pub(crate) fn listener(&self) -> Progress {
        self.checkpoints
            .iter()
            .fold(self.progress.clone(), Progress::with_checkpoints)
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
        self.threshold.check()?;
        if self.threshold != Threshold::default() {
            labels.require_aggressive()?;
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
        let is_profiler = are_feeds(documents);
        let unmasker = (!is_profiler && !self.keeps_disguises).then(|| {
            let weight = |&class: &usize| {
                if labels.is_aggressive(class) {
                    AGGRESSIVE_WORD_WEIGHT
                } else {
                    1
                }
            };
            let texts = documents.iter().flat_map(|document| document.tweets());
            Unmasker::learn(texts.zip(classes.iter().map(weight)))
        });
        let class_count = labels.len();
        let Fitted { engine, held_out } =
            with_unmasked(unmasker.as_ref(), documents, |documents| {
                self.recipe.fit(Lesson {
                    documents,
                    classes,
                    class_count,
                    progress,
                })
            })
            .map_err(Error::lift_cancellation)?;

        let mut calibration = Calibration::mean(1, class_count);
        let mut threshold = threshold::EVEN;
        // With no threshold to find a rare label, a classifier's own lean towards it must stay.
        if !labels.aggressive.is_empty() {
            let (examples, rows): (Vec<_>, Vec<_>) = held_out.into_iter().unzip();
            if (examples.len() as f64) < threshold::TWEETS_TO_TRUST {
                progress.notice("few tweets could be held out, so the probabilities and the threshold are rough; train on more");
            }
            let truth = pick(classes, &examples);
            calibration = calibration.refitted(&rows, &truth, &vec![1.0; class_count]);
            let judged = rows.into_iter().zip(truth).map(|(mut row, class)| {
                calibration.apply(&mut row);
                softmax(&mut row);
                (labels.aggressive_share(&row), labels.is_aggressive(class))
            });
            threshold = self.threshold.choose(&judged.collect::<Vec<_>>())?;
        }
        Ok(Model {
            role: if is_profiler {
                Role::Profiler {
                    min_tokens: DEFAULT_MIN_TOKENS,
                }
            } else {
                Role::Detector
            },
            labels: Arc::new(labels),
            unmasker: unmasker.map(Arc::new),
            engine,
            calibration: Arc::new(calibration),
            threshold,
        })
    }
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
