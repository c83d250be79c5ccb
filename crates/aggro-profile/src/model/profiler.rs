//! A model of authors' feeds.

use std::path::Path;
use std::sync::Arc;

use aggro_corpus::{Feed, Feeds};
use aggro_learn::{Evidence, Threshold};
use aggro_neural::Device;
use aggro_store::{Reader, Stored, Writer};

use crate::{Error, Evaluation, Model, Profile, Result, Role};

/// Guesses one trait of an author from their tweets, such as bot or human.
///
/// It is immutable and cheap to clone, and any number of threads may share it.
#[derive(Clone, Debug)]
pub struct Profiler(pub(crate) Model);

impl Profiler {
    /// Loads a model of any kind that was trained on feeds.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(aggro_store::load(path)?)
    }

    /// Reads the bytes of a model file, such as `include_bytes!` gives.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(aggro_store::from_bytes(bytes)?)
    }

    /// As [`Model::on`].
    pub fn on(self, device: Device) -> Result<Self> {
        self.0.on(device).map(Self)
    }

    /// Saves it as one file. A file already there stays whole unless this succeeds.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.0.save(path)
    }

    /// Profiles one author, or [abstains](crate::Abstention).
    pub fn profile(&self, feed: &Feed) -> Profile {
        self.0.predict_document(feed.document())
    }

    /// Profiles many authors in parallel, on rayon's current pool. The profiles keep their order.
    pub fn profile_batch(&self, feeds: &[Feed]) -> Vec<Profile> {
        let documents: Vec<_> = feeds.iter().map(Feed::document).collect();
        self.0.predict_documents(&documents)
    }

    /// The `limit` features that weighed most for or against the most probable label, heaviest
    /// first. [`Model::explain`] tells how a network is explained.
    pub fn explain(&self, feed: &Feed, limit: usize) -> Vec<Evidence> {
        self.0.explain_document(feed.document(), limit)
    }

    /// Its labels, sorted.
    pub fn labels(&self) -> &[String] {
        self.0.labels()
    }

    /// The same profiler, abstaining below this many tokens, punctuation aside, in place of
    /// [`DEFAULT_MIN_TOKENS`](crate::DEFAULT_MIN_TOKENS). It always abstains on no text.
    #[must_use]
    pub fn with_min_tokens(mut self, min_tokens: usize) -> Self {
        self.0.role = Role::Profiler { min_tokens };
        self
    }

    /// The same profiler, abstaining when its most probable label is less probable than this.
    pub fn with_threshold(mut self, probability: f32) -> Result<Self> {
        Threshold::Fixed(probability).check()?;
        Arc::make_mut(&mut self.0.conditions).thresholds = vec![probability; self.labels().len()];
        Ok(self)
    }

    /// As [`with_threshold`](Self::with_threshold), for one label, such as `bot`.
    pub fn with_label_threshold(mut self, label: &str, probability: f32) -> Result<Self> {
        Threshold::Fixed(probability).check()?;
        let unknown = Error::Mismatch("the profiler has no such label; its summary lists them");
        let (class, count) = (
            self.0.labels.class_of(label).ok_or(unknown)?,
            self.labels().len(),
        );
        let thresholds = &mut Arc::make_mut(&mut self.0.conditions).thresholds;
        thresholds.resize(count, 0.0);
        thresholds[class] = probability;
        Ok(self)
    }

    /// The same profiler, answering even for feeds unlike those that it learned from. Its
    /// probabilities mean little there.
    #[must_use]
    pub fn answering_unfamiliar(mut self) -> Self {
        Arc::make_mut(&mut self.0.conditions).familiar = None;
        self
    }

    /// Scores it on feeds that carry its own labels. Any other label is an error.
    pub fn evaluate(&self, feeds: &Feeds) -> Result<Evaluation> {
        self.0.evaluate(feeds)
    }

    /// The model inside, for what detectors and profilers share.
    pub fn as_model(&self) -> &Model {
        &self.0
    }
}

impl From<Profiler> for Model {
    fn from(profiler: Profiler) -> Self {
        profiler.0
    }
}

impl TryFrom<Model> for Profiler {
    type Error = Error;

    fn try_from(model: Model) -> Result<Self> {
        match model.role {
            Role::Profiler { .. } => Ok(Self(model)),
            Role::Detector => Err(Error::Mismatch(
                "this is a detector of tweets, not a profiler of authors' feeds",
            )),
        }
    }
}

impl Stored for Profiler {
    fn store(&self, out: &mut Writer) {
        self.0.store(out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        Self::try_from(Model::restore(from)?)
            .map_err(|error| from.invalid(format_args!("{error}; load it as a `Detector`")))
    }
}
