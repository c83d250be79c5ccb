//! A model of single tweets.

use std::path::Path;
use std::sync::Arc;

use aggro_corpus::Tweets;
use aggro_learn::Evidence;
use aggro_neural::Device;
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;

use super::Rules;
use crate::training::aggressive_outputs;
use crate::{Error, Evaluation, Model, Result, Role, Rule, Span, Threshold, Verdict};

/// Tells whether a tweet is aggressive, or gives it any other labels that it was trained on.
///
/// It is immutable and cheap to clone, and any number of threads may share it.
#[derive(Clone, Debug)]
pub struct Detector(pub(crate) Model);

impl Detector {
    /// Loads a model of any kind that was trained on tweets.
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

    /// Judges one tweet. An empty one, or one of punctuation alone, is never aggressive.
    pub fn detect(&self, text: &str) -> Verdict {
        Verdict(self.0.predict_document(Document::Tweet(text)))
    }

    /// Judges many tweets in parallel, on rayon's current pool. The verdicts keep their order.
    pub fn detect_batch(&self, texts: &[impl AsRef<str>]) -> Vec<Verdict> {
        let documents: Vec<_> = texts
            .iter()
            .map(|text| Document::Tweet(text.as_ref()))
            .collect();
        let predictions = self.0.predict_documents(&documents);
        predictions.into_iter().map(Verdict).collect()
    }

    /// The `limit` features that weighed most for or against the verdict's label, heaviest first.
    /// [`Model::explain`] tells how a network is explained.
    pub fn explain(&self, text: &str, limit: usize) -> Vec<Evidence> {
        self.0.explain_document(Document::Tweet(text), limit)
    }

    /// The parts of `text` that raised its probability of aggression, in order. With no aggressive
    /// label, those that spoke for its label.
    ///
    /// It scores the text again without each token, or each of 100 runs of them.
    ///
    /// ```
    /// # #[cfg(feature = "starter")] {
    /// let spans = aggro_profile::Detector::spanish().spans("hoy vi a ese 1d10t4");
    /// assert!(spans.iter().any(|span| span.text == "1d10t4" && span.bytes == (13..19)));
    /// # }
    /// ```
    pub fn spans(&self, text: &str) -> Vec<Span> {
        self.0.spans(text)
    }

    /// The probability from which a tweet is aggressive. Training chose it as a [`Threshold`] says.
    pub fn threshold(&self) -> f32 {
        self.0.head.threshold
    }

    /// The same detector with another threshold, above 0 and at most 1.
    pub fn with_threshold(mut self, threshold: f32) -> Result<Self> {
        Threshold::Fixed(threshold).check()?;
        self.0.require_aggressive()?;
        Arc::make_mut(&mut self.0.head).threshold = threshold;
        Ok(self)
    }

    /// Its categories, in the order of the training data.
    pub fn categories(&self) -> &[String] {
        self.0.categories()
    }

    /// The probability from which a tweet has a category, if the detector knows it.
    pub fn category_threshold(&self, category: &str) -> Option<f32> {
        Some(self.0.head.category_thresholds[self.0.labels.category_of(category)?])
    }

    /// The same detector with another threshold for one category, above 0 and at most 1.
    pub fn with_category_threshold(mut self, category: &str, threshold: f32) -> Result<Self> {
        Threshold::Fixed(threshold).check()?;
        let place = self
            .0
            .labels
            .category_of(category)
            .ok_or_else(|| Error::UnknownCategory {
                category: category.to_owned(),
                known: self.categories().to_vec(),
            })?;
        Arc::make_mut(&mut self.0.head).category_thresholds[place] = threshold;
        Ok(self)
    }

    /// The same detector, for which `phrases` alone make no text aggressive. Abuse around them still
    /// counts. They match whole words, through any disguise that it can read.
    ///
    /// ```
    /// # #[cfg(feature = "starter")] {
    /// let detector = aggro_profile::Detector::spanish().allowing(["pinche gringo"])?;
    /// assert!(!detector.detect("hoy comemos en Pinche Gringo").is_aggressive());
    /// assert!(detector.detect("eres un imbécil, pinche gringo").is_aggressive());
    /// # }
    /// # Ok::<(), aggro_profile::Error>(())
    /// ```
    pub fn allowing(self, phrases: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let added = phrases
            .into_iter()
            .map(|phrase| Rule::Allowed(phrase.into()));
        let rules: Vec<_> = self.rules().iter().cloned().chain(added).collect();
        self.with_rules(rules)
    }

    /// The same detector, for which any text with one of `phrases` is aggressive, unless that lies
    /// within a longer allowed one.
    pub fn denying(self, phrases: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let added = phrases
            .into_iter()
            .map(|phrase| Rule::Denied(phrase.into()));
        let rules: Vec<_> = self.rules().iter().cloned().chain(added).collect();
        self.with_rules(rules)
    }

    /// The phrases that it allows and denies, which its file keeps.
    pub fn rules(&self) -> &[Rule] {
        self.0.rules()
    }

    /// The same detector with these rules in place of its own. Of two for one phrase, the later
    /// stands.
    pub fn with_rules(mut self, rules: impl IntoIterator<Item = Rule>) -> Result<Self> {
        self.0.require_aggressive()?;
        let rules = Rules::new(rules.into_iter().collect(), self.0.unmasker.as_deref())?;
        self.0.rules = (!rules.rules.is_empty()).then(|| Arc::new(rules));
        Ok(self)
    }

    /// The same detector, which [marks](crate::Prediction::is_foreign) text in a script or language
    /// that its training did not have, or does not. The ready detectors do. It goes by the words
    /// that the detector unmasks to, so it suits one that learned from much text.
    #[must_use]
    pub fn with_language_check(mut self, checks: bool) -> Self {
        self.0.checks_language = checks;
        self
    }

    /// Its labels, sorted.
    pub fn labels(&self) -> &[String] {
        self.0.labels()
    }

    /// The labels that [`is_aggressive`](crate::Prediction::is_aggressive) and [`Verdict::probability`] speak of.
    ///
    /// They are those named in training, or else those whose names leave no doubt: `aggressive`,
    /// `offensive`, `agresivo` and the like, or `1`, `true` or `yes` as one of two answers. There
    /// are none only if training was [told so](crate::Config::no_aggression).
    pub fn aggressive_labels(&self) -> Vec<&str> {
        let classes = self.0.head.aggressive_classes().iter();
        classes.map(|&class| self.0.labels.name_of(class)).collect()
    }

    /// The same detector, with these as its aggressive labels. If that changes them, its threshold
    /// becomes 0.5.
    pub fn with_aggressive_labels(
        mut self,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self> {
        let named: Vec<String> = labels.into_iter().map(Into::into).collect();
        let named = Some(&named[..]).filter(|named| !named.is_empty());
        let aggressive = aggressive_outputs(self.labels(), self.categories(), named)?;
        if (0..self.labels().len()).all(|class| aggressive.contains(&class)) {
            return Err(Error::AllAggressive);
        }
        let head = Arc::make_mut(&mut self.0.head);
        if head.aggressive != aggressive {
            (head.aggressive, head.threshold) = (aggressive, Threshold::EVEN);
        }
        Ok(self)
    }

    /// Scores it on tweets that carry its own labels. Any other label is an error.
    pub fn evaluate(&self, tweets: &Tweets) -> Result<Evaluation> {
        self.0.evaluate(tweets)
    }

    /// The model inside, for what detectors and profilers share.
    pub fn as_model(&self) -> &Model {
        &self.0
    }
}

impl From<Detector> for Model {
    fn from(detector: Detector) -> Self {
        detector.0
    }
}

impl TryFrom<Model> for Detector {
    type Error = Error;

    fn try_from(model: Model) -> Result<Self> {
        match model.role {
            Role::Detector => Ok(Self(model)),
            Role::Profiler { .. } => Err(Error::Mismatch(
                "this is a profiler of authors' feeds, not a detector of tweets",
            )),
        }
    }
}

impl Stored for Detector {
    fn store(&self, out: &mut Writer) {
        self.0.store(out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        Self::try_from(Model::restore(from)?)
            .map_err(|error| from.invalid(format_args!("{error}; load it as a `Profiler`")))
    }
}
