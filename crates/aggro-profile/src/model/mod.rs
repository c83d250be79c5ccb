//! The one fitted model, which [`Detector`](crate::Detector) and [`Profiler`](crate::Profiler) wrap.

mod abstention;
mod adapter;
mod classifier;
mod corrections;
mod detector;
mod familiar;
mod file;
mod labels;
mod limits;
mod metadata;
mod parts;
mod prediction;
mod profiler;
mod rules;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use aggro_corpus::Record;
use aggro_learn::{Head, Scores};
use aggro_neural::{Device, run_length};
use aggro_text::{Document, Unmasker, has_content};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use abstention::Conditions;
pub use abstention::{Abstention, DEFAULT_MIN_TOKENS};
pub use classifier::Kind;
pub(crate) use classifier::{Classifier, Engine, columns, each, readable, score_each};
pub(crate) use corrections::Corrections;
pub use detector::Detector;
pub(crate) use familiar::Familiar;
pub use labels::MAX_LABELS;
pub(crate) use labels::{Labels, find_all};
pub(crate) use limits::check_lengths;
pub use limits::{MAX_FEED_BYTES, MAX_TWEET_BYTES};
pub use metadata::Metadata;
pub(crate) use parts::{Parts, draw_parts, log_odds, parts, pool};
pub use prediction::{Answer, Prediction, Profile, Verdict};
pub use profiler::Profiler;
pub use rules::Rule;
pub(crate) use rules::Rules;

use crate::{Error, Result};

/// What a foreign text's probability is raised to, as a share of the threshold, or of ½ if lower.
const DOUBT: f32 = 0.9;

/// The fewest and the most tweets that go through all the stages together. Every stage is then
/// parallel, and has its tables in the cache for a while.
const RUN_TWEETS: (usize, usize) = (512, 4096);

/// What a model was trained to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", tag = "role")]
pub enum Role {
    /// Single tweets.
    Detector,
    /// Authors' feeds.
    Profiler {
        /// It abstains on a feed with fewer tokens than this, punctuation aside.
        min_tokens: usize,
    },
}

/// A detector or a profiler, for programs that take whichever a file holds.
///
/// It is immutable and cheap to clone, and any number of threads may share it. `TryFrom` turns it
/// into a [`Detector`](crate::Detector) or a [`Profiler`](crate::Profiler).
#[derive(Clone)]
pub struct Model {
    pub(crate) role: Role,
    pub(crate) labels: Arc<Labels>,
    pub(crate) unmasker: Option<Arc<Unmasker>>,
    pub(crate) engine: Engine,
    pub(crate) head: Arc<Head>,
    pub(crate) metadata: Arc<Metadata>,
    pub(crate) rules: Option<Arc<Rules>>,
    pub(crate) corrections: Arc<Corrections>,
    pub(crate) checks_language: bool,
    pub(crate) conditions: Arc<Conditions>,
}

/// What a model is, for a person to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// Its sort of classifier.
    pub kind: Kind,
    /// What it judges.
    #[serde(flatten)]
    pub role: Role,
    /// Each label, with its number of training examples.
    pub labels: BTreeMap<String, usize>,
    /// The labels and the categories that mean aggression.
    pub aggressive_labels: Vec<String>,
    /// The probability from which a tweet is aggressive, if any label means that.
    pub threshold: Option<f32>,
    /// Each category, with the probability from which a tweet has it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub categories: BTreeMap<String, f32>,
    /// The probability from which a profiler gives each label, if it has thresholds.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub label_thresholds: BTreeMap<String, f32>,
    /// Where it came from.
    #[serde(default)]
    pub metadata: Metadata,
    /// The phrases that it allows and denies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    /// How many texts it remembers the user's label of.
    #[serde(default)]
    pub corrections: usize,
    /// Whether it reads disguised words in their usual spelling.
    pub unmasks: bool,
    /// Its settings and sizes, which differ by kind.
    pub details: serde_json::Value,
}

impl Model {
    /// Loads a model file of any kind.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(aggro_store::load(path)?)
    }

    /// Reads the bytes of a model file, such as `include_bytes!` gives.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(aggro_store::from_bytes(bytes)?)
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(aggro_store::to_bytes(self)?)
    }

    /// Saves it as one file. A file already there stays whole unless this succeeds.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(aggro_store::save(path, self)?)
    }

    /// The same model with its network on `device`. A loaded one starts on the processor, and
    /// one without a network always runs there.
    pub fn on(self, device: Device) -> Result<Self> {
        Ok(Self {
            engine: self.engine.moved_to(device)?,
            ..self
        })
    }

    /// Its sort of classifier.
    pub fn kind(&self) -> Kind {
        self.engine.kind()
    }

    /// Whether it is a detector or a profiler.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Its labels, sorted.
    pub fn labels(&self) -> &[String] {
        &self.labels.names
    }

    /// Its categories, in the order of the training data.
    pub fn categories(&self) -> &[String] {
        &self.labels.categories
    }

    /// Where it came from.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Its kind, labels, settings and sizes.
    pub fn summary(&self) -> Summary {
        let Labels {
            names,
            counts,
            categories,
        } = &*self.labels;
        let aggressive = self
            .head
            .aggressive
            .iter()
            .map(|&output| self.labels.name_of(output));
        Summary {
            kind: self.kind(),
            role: self.role,
            labels: names.iter().cloned().zip(counts.iter().copied()).collect(),
            aggressive_labels: aggressive.map(str::to_owned).collect(),
            threshold: (!self.head.aggressive.is_empty()).then_some(self.head.threshold),
            categories: categories
                .iter()
                .cloned()
                .zip(self.head.category_thresholds.clone())
                .collect(),
            label_thresholds: (names.iter().cloned())
                .zip(self.conditions.thresholds.clone())
                .collect(),
            metadata: self.metadata().clone(),
            rules: self.rules().to_vec(),
            corrections: self.corrections.0.len(),
            unmasks: self.unmasker.is_some(),
            details: self.engine.details(),
        }
    }

    /// One answer for each record, in order, computed in parallel.
    ///
    /// A profiler reads a lone tweet as a feed of one. A detector refuses feeds.
    pub fn predict(&self, records: &[Record]) -> Result<Vec<Prediction>> {
        Ok(self.predict_documents(&self.documents_of(records)?))
    }

    pub(crate) fn documents_of<'a>(&self, records: &'a [Record]) -> Result<Vec<Document<'a>>> {
        let documents: Vec<_> = records.iter().map(Record::document).collect();
        check_lengths(&documents, |place| records[place].id().to_owned())?;
        self.check_readable(&documents)?;
        Ok(documents)
    }

    pub(crate) fn check_readable(&self, documents: &[Document<'_>]) -> Result<()> {
        if self.role == Role::Detector && documents.iter().any(|each| each.is_feed()) {
            return Err(Error::Mismatch(
                "this model judges single tweets, but the data holds authors' feeds; give it \
                 tweets with no author column, or use a model that was trained on feeds",
            ));
        }
        Ok(())
    }

    pub(crate) fn rules(&self) -> &[Rule] {
        self.rules.as_ref().map_or(&[], |rules| &rules.rules)
    }

    pub(crate) fn require_aggressive(&self) -> Result<()> {
        match self.head.aggressive[..] {
            [] => Err(Error::UnclearLabels(self.labels.names.clone())),
            _ => Ok(()),
        }
    }

    pub(crate) fn predict_documents(&self, documents: &[Document<'_>]) -> Vec<Prediction> {
        let predict = |documents: &[Document<'_>]| {
            self.with_unmasked(documents, |unmasked| {
                self.predict_scored(documents, unmasked, &self.scores(unmasked))
            })
        };
        let run = run_length(documents.len(), RUN_TWEETS);
        if self.role != Role::Detector || documents.len() <= run {
            return predict(documents);
        }
        let runs: Vec<_> = documents.par_chunks(run).map(predict).collect();
        let mut predictions = Vec::with_capacity(documents.len());
        runs.into_iter().for_each(|run| predictions.extend(run));
        predictions
    }

    /// The final answers, from the documents as written, unmasked and scored.
    pub(crate) fn predict_scored(
        &self,
        written: &[Document<'_>],
        unmasked: &[Document<'_>],
        scores: &Scores,
    ) -> Vec<Prediction> {
        let mut predictions = self.predict_plain(unmasked, scores);
        let languages = self.unmasker.as_ref().filter(|_| self.checks_language);
        for (pair, prediction) in written.iter().zip(unmasked).zip(&mut predictions) {
            let (Document::Tweet(written), Document::Tweet(text)) = pair else {
                continue;
            };
            self.corrections.apply(written, prediction);
            if let Some(rules) = &self.rules {
                rules.apply(self, text, prediction);
            }
            if !prediction.is_corrected
                && languages.is_some_and(|unmasker| unmasker.is_foreign(text))
            {
                prediction.is_foreign = true;
                prediction.raise_aggression(DOUBT * self.head.threshold.min(0.5));
            }
        }
        predictions
    }

    /// The classifier's own answers, for documents that are unmasked already.
    fn predict_plain(&self, documents: &[Document<'_>], scores: &Scores) -> Vec<Prediction> {
        let predict = |(&document, probabilities): (&Document<'_>, &[f32])| {
            let probabilities = if has_text(document) {
                probabilities.to_vec()
            } else {
                self.without_text()
            };
            let class = self.head.choose(&probabilities);
            Prediction {
                labels: Arc::clone(&self.labels),
                head: Arc::clone(&self.head),
                class,
                abstention: self.abstention(document, class, probabilities[class]),
                probabilities,
                is_foreign: false,
                is_corrected: false,
                rule: None,
            }
        };
        documents
            .iter()
            .zip(self.head.probabilities(scores).rows())
            .map(predict)
            .collect()
    }

    /// Before calibration, for documents that are unmasked already.
    pub(crate) fn scores(&self, documents: &[Document<'_>]) -> Scores {
        Parts::of(documents.iter().copied(), &self.head).pooled_scores(&self.engine, &self.head)
    }

    pub(crate) fn with_unmasked<T>(
        &self,
        documents: &[Document<'_>],
        read: impl FnOnce(&[Document<'_>]) -> T,
    ) -> T {
        with_unmasked(self.unmasker.as_deref(), documents, read)
    }

    pub(crate) fn predict_document(&self, document: Document<'_>) -> Prediction {
        self.predict_documents(&[document]).swap_remove(0)
    }

    /// A classifier's bias alone could call silence aggressive, so silence has a fixed answer.
    fn without_text(&self) -> Vec<f32> {
        let mut probabilities = match self.role {
            Role::Detector => Vec::new(),
            Role::Profiler { .. } => self.labels.shares().collect(),
        };
        probabilities.resize(self.labels.outputs().width(), 0.0);
        if self.role == Role::Detector {
            probabilities[self.labels.calmest_class(&self.head)] = 1.0;
        }
        probabilities
    }
}

/// Gives `read` the documents, with each single tweet unmasked.
pub(crate) fn with_unmasked<T>(
    unmasker: Option<&Unmasker>,
    documents: &[Document<'_>],
    read: impl FnOnce(&[Document<'_>]) -> T,
) -> T {
    let Some(unmasker) = unmasker else {
        return read(documents);
    };
    let texts = each(documents, |document| {
        unmasker.unmask(document.tweets().next().unwrap_or_default())
    });
    read(
        &texts
            .iter()
            .map(|text| Document::Tweet(text))
            .collect::<Vec<_>>(),
    )
}

pub(crate) fn has_text(document: Document<'_>) -> bool {
    document.tweets().any(has_content)
}

/// Leaves out the weights, which run to megabytes.
impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Model")
            .field("kind", &self.kind())
            .field("role", &self.role)
            .field("labels", &self.labels.names)
            .finish_non_exhaustive()
    }
}
