//! What the builders of all kinds share.

mod calibrate;
mod conditions;
mod dataset;
mod job;
mod labelled;

use std::path::PathBuf;
use std::sync::Arc;

use aggro_learn::{Context, Examples, Head, Threshold};
use aggro_neural::Device;
use aggro_progress::Progress;
use aggro_text::{Document, Unmasker};

pub(crate) use conditions::FEWEST_TO_CALIBRATE;
use conditions::HeldOutFeeds;
pub(crate) use dataset::{Dataset, aggressive_outputs, partial_targets};
pub(crate) use job::{Fit, Job, Trained};
pub use labelled::Labelled;
pub(crate) use labelled::Rows;
pub(crate) use labelled::sealed::Sealed;

use crate::adapting::Frozen;
use crate::error::list;
use crate::model::with_unmasked;
use crate::{Detector, Error, Metadata, Model, Result, Role, Tweets};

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
    pub(crate) seed: u64,
    pub(crate) device: Device,
    start: Option<Model>,
    /// None leaves it to their names.
    aggressive: Option<Vec<String>>,
    pub(crate) metadata: Metadata,
    pub(crate) threshold: Threshold,
    keeps_disguises: bool,
    pub(crate) progress: Progress,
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
        self.seed = seed;
        self
    }

    /// Where a network trains. A fitted model scores on the processor until it is moved with `on`.
    pub fn device(mut self, device: Device) -> Self {
        self.device = device;
        self
    }

    /// The model to go on from. [`BestConfig`](crate::BestConfig) adapts any detector of aggression.
    /// A BiGRU or an encoder needs one of its own kind, with the same labels and categories.
    pub fn start_from(mut self, model: impl Into<Model>) -> Self {
        self.start = Some(model.into());
        self
    }

    /// Names a label or a category that means aggression; call it again to name another. With none
    /// named, they are found as [`Detector::aggressive_labels`](crate::Detector::aggressive_labels)
    /// tells, and labels that leave doubt are an error.
    pub fn aggressive(mut self, label: impl Into<String>) -> Self {
        self.aggressive.get_or_insert_default().push(label.into());
        self
    }

    /// Says that no label means aggression, as when tweets are sorted by topic or by their author's
    /// gender. No verdict is then aggressive, and the most probable label wins.
    pub fn no_aggression(mut self) -> Self {
        self.aggressive = Some(Vec::new());
        self
    }

    /// Changes what the model's file will say of its name, languages, licence and sources.
    pub fn metadata(mut self, change: impl FnOnce(&mut Metadata)) -> Self {
        change(&mut self.metadata);
        self
    }

    /// How a detector's threshold is chosen. By default, for the best F1. A profiler has none by
    /// default; with one, it abstains when its most probable label falls short.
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
    /// [`remove_checkpoints`](crate::progress::remove_checkpoints) clears the folder.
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
        let model = self.fit_checked(self.dataset(data.rows()?)?)?;
        Ok(D::fitted(model, labelled::sealed::Private))
    }

    pub(crate) fn fit_checked(&self, dataset: Dataset<'_>) -> Result<Model> {
        if self.aggressive.is_none()
            && dataset.aggressive.is_empty()
            && !dataset.examples.are_feeds()
        {
            return Err(Error::UnclearLabels(dataset.labels.names));
        }
        dataset.require_each(self.examples_needed(&dataset), "training this model")?;
        let frozen = self.frozen(&dataset)?;
        self.fit_dataset(dataset, frozen, self.listener())
    }

    /// Of each label. A detector to adapt knows enough already.
    pub(crate) fn examples_needed(&self, dataset: &Dataset<'_>) -> usize {
        match dataset.start {
            Some(_) => 0,
            None => self.recipe.examples_needed(),
        }
    }

    /// The detector that the recipe would adapt to `rows`, if their labels mean aggression.
    fn detector_to_adapt(&self, rows: &Rows<'_>) -> Result<Option<Model>> {
        let are_tweets = matches!(rows.documents.first(), Some(Document::Tweet(_)));
        if self.recipe.adaptation().is_none()
            || !are_tweets
            || self.aggressive.as_deref() == Some(&[])
        {
            return Ok(None);
        }
        #[cfg(feature = "starter")]
        let embedded = || Some(Detector::spanish().0);
        #[cfg(not(feature = "starter"))]
        let embedded = || {
            self.progress.notice("this build has no embedded detector to start from, so training starts from nothing");
            None
        };
        let Some(mut start) = self.start.clone().or_else(embedded) else {
            return Ok(None);
        };
        if start.role != Role::Detector || start.require_aggressive().is_err() {
            return Err(Error::Mismatch(
                "the model to start from is no detector of aggression; give one that is, or train from nothing",
            ));
        }
        if self.keeps_disguises {
            let rules = start.rules().to_vec();
            start.unmasker = None;
            start = Detector(start).with_rules(rules)?.0;
        }
        Ok(Some(start))
    }

    pub(crate) fn listener(&self) -> Progress {
        self.checkpoints
            .iter()
            .fold(self.progress.clone(), Progress::with_checkpoints)
    }

    /// Checks the data against the settings.
    pub(crate) fn dataset<'a>(&self, rows: Rows<'a>) -> Result<Dataset<'a>> {
        self.threshold.check()?;
        let start = self.detector_to_adapt(&rows)?;
        let mut dataset = Dataset::of(rows, self.aggressive.as_deref(), start)?;
        dataset.require_both_sides()?;
        let labels = &dataset.labels;
        if dataset.examples.are_feeds() {
            if self
                .aggressive
                .as_ref()
                .is_some_and(|named| !named.is_empty())
            {
                return Err(Error::Mismatch(
                    "an aggressive label is for single tweets, but the data holds authors' feeds",
                ));
            }
            dataset.aggressive.clear();
        } else if dataset.aggressive.is_empty() {
            if self.threshold != Threshold::default()
                || self
                    .aggressive
                    .as_ref()
                    .is_some_and(|named| !named.is_empty())
            {
                return Err(Error::UnclearLabels(dataset.labels.names));
            }
        } else if self.aggressive.is_none() {
            let taken: Vec<_> = dataset
                .aggressive
                .iter()
                .map(|&output| labels.name_of(output))
                .collect();
            self.progress.notice(&format!(
                "taking {} to mean aggression; if that is wrong, name the aggressive labels",
                list(&taken)
            ));
        }
        if dataset.start.is_some() {
            return Ok(dataset);
        }
        self.recipe.check_unadapted(self.start.is_some())?;
        if let Some(start) = &self.start
            && (start.labels() != labels.names || start.categories() != labels.categories)
        {
            return Err(Error::Mismatch(
                "the model to go on from has other labels or categories than the data",
            ));
        }
        Ok(dataset)
    }

    pub(crate) fn fit_dataset(
        &self,
        dataset: Dataset<'_>,
        frozen: Option<Frozen>,
        progress: Progress,
    ) -> Result<Model> {
        if let (Some(start), Some(frozen)) = (&dataset.start, &frozen) {
            return self.adapt(start, &dataset, frozen, &progress);
        }
        let Dataset {
            examples,
            labels,
            aggressive,
            ..
        } = dataset;
        let mut head = Head::new(labels.outputs(), aggressive);
        let unmasker = match &self.start {
            _ if examples.are_feeds() || self.keeps_disguises => None,
            Some(start) => start.unmasker.clone(),
            None => Some(Arc::new(learn_spellings(&examples, &head))),
        };
        // With no threshold to find a rare label, a classifier's own lean towards it must stay.
        let calibrates = !head.aggressive.is_empty() || !labels.categories.is_empty();
        let calibrates_feeds = examples.are_feeds() && self.recipe.leaves_feeds_uncalibrated();
        let wants_precision = matches!(self.threshold, Threshold::Precision(_));
        let Trained { engine, held_out } =
            with_unmasked(unmasker.as_deref(), examples.documents(), |documents| {
                self.recipe.fit(&Job {
                    examples: &Examples::grouped_already(
                        documents.to_vec(),
                        examples.targets().clone(),
                    )?,
                    context: Context {
                        seed: self.seed,
                        progress: progress.clone(),
                        wants_held_out: calibrates || calibrates_feeds || wants_precision,
                    },
                    device: self.device,
                    start: self.start.as_ref().map(|start| &start.engine),
                    head: &head,
                })
            })?;
        if calibrates {
            calibrate::calibrate(
                &mut head,
                &held_out,
                examples.targets(),
                self.threshold,
                &progress,
            )?;
        }
        let (mut role, mut conditions) = (Role::Detector, Default::default());
        if examples.are_feeds() {
            let held_out = HeldOutFeeds::new(&held_out, examples.targets());
            if calibrates_feeds {
                held_out.calibrate(&mut head);
            }
            role = Role::profiler_of(examples.documents());
            conditions =
                held_out.conditions(&examples, &head, &labels, self.threshold, &progress)?;
        }
        Ok(Model {
            role,
            conditions: Arc::new(conditions),
            labels: Arc::new(labels),
            unmasker,
            engine,
            head: Arc::new(head),
            metadata: Arc::new(self.metadata.clone()),
            rules: None,
            corrections: Arc::default(),
            checks_language: false,
        })
    }
}

impl Detector {
    /// The same detector, with its probabilities and all its thresholds fitted anew on `tweets`,
    /// which have its own labels and categories and which it did not learn from. Use it where
    /// aggression is rarer, or commoner, than in training.
    pub fn recalibrated(mut self, tweets: &Tweets, threshold: Threshold) -> Result<Self> {
        threshold.check()?;
        let model = &mut self.0;
        model.require_aggressive()?;
        let Dataset {
            examples, labels, ..
        } = Dataset::of(tweets.rows()?, None, None)?;
        if labels.names != model.labels() || labels.categories != model.categories() {
            return Err(Error::Mismatch(
                "the tweets to calibrate on have other labels or categories than the detector",
            ));
        }
        let scores = model.with_unmasked(examples.documents(), |documents| model.scores(documents));
        Arc::make_mut(&mut model.head).fit(&scores, examples.targets(), threshold)?;
        Ok(self)
    }
}

fn learn_spellings(examples: &Examples<'_>, head: &Head) -> Unmasker {
    let weight = |&class: &usize| {
        if head.is_aggressive(class) {
            AGGRESSIVE_WORD_WEIGHT
        } else {
            1
        }
    };
    let texts = examples
        .documents()
        .iter()
        .flat_map(|document| document.tweets());
    Unmasker::learn(texts.zip(examples.targets().classes().iter().map(weight)))
}
