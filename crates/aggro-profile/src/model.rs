//! The one fitted model, which [`Detector`](crate::Detector) and [`Profiler`](crate::Profiler) wrap.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use aggro_corpus::Record;
use aggro_linear::{Calibration, softmax};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::{Document, Kind as TokenKind, Tokenizer, Tokens, Unmasker, has_content};
use serde::{Deserialize, Serialize};

use crate::classifier::{Engine, each};
use crate::labels::Labels;
use crate::limits::check_lengths;
use crate::{Error, Kind, Prediction, Result, Threshold};

/// The fewest tokens, punctuation aside, on which a newly trained profiler names a label.
pub const DEFAULT_MIN_TOKENS: usize = 5;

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
    pub(crate) calibration: Arc<Calibration>,
    pub(crate) threshold: f32,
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
    /// The labels that mean aggression.
    pub aggressive_labels: Vec<String>,
    /// The probability from which a tweet is aggressive, if any label means that.
    pub threshold: Option<f32>,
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

    /// Saves it as one file. A file already there stays whole unless this succeeds.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(aggro_store::save(path, self)?)
    }

    /// The same model with its network on `device`. A loaded one starts on the default device, and
    /// one without a network always runs on the processor.
    #[cfg(feature = "neural")]
    pub fn on(self, device: crate::Device) -> Result<Self> {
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

    /// Its kind, labels, settings and sizes.
    pub fn summary(&self) -> Summary {
        let Labels { names, counts, .. } = &*self.labels;
        let aggressive = self.labels.aggressive_names().into_iter();
        Summary {
            kind: self.kind(),
            role: self.role,
            labels: names.iter().cloned().zip(counts.iter().copied()).collect(),
            aggressive_labels: aggressive.map(str::to_owned).collect(),
            threshold: (!self.labels.aggressive.is_empty()).then_some(self.threshold),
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
        let is_feed = |document: &Document<'_>| matches!(document, Document::Feed(_));
        if self.role == Role::Detector && documents.iter().any(is_feed) {
            return Err(Error::Mismatch(
                "this model judges single tweets, but the data holds authors' feeds; give it \
                 tweets with no author column, or use a model that was trained on feeds",
            ));
        }
        Ok(())
    }

    pub(crate) fn predict_documents(&self, documents: &[Document<'_>]) -> Vec<Prediction> {
        let scores = self.with_unmasked(documents, |documents| self.engine.scores(documents));
        let predict = |(&document, mut probabilities): (&Document<'_>, Vec<f32>)| {
            if has_text(document) {
                self.calibration.apply(&mut probabilities);
                softmax(&mut probabilities);
            } else {
                probabilities = self.without_text();
            }
            Prediction {
                labels: Arc::clone(&self.labels),
                class: self.labels.choose(&probabilities, self.threshold),
                probabilities,
                abstained: self.abstains(document),
            }
        };
        documents.iter().zip(scores).map(predict).collect()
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
        match self.role {
            Role::Detector => {
                let mut probabilities = vec![0.0; self.labels.len()];
                probabilities[self.labels.calmest_class()] = 1.0;
                probabilities
            }
            Role::Profiler { .. } => self.labels.shares(),
        }
    }

    fn abstains(&self, document: Document<'_>) -> bool {
        let Role::Profiler { min_tokens } = self.role else {
            return false;
        };
        let (mut seen, tokens) = (0, &mut Tokens::default());
        let has_enough = document.tweets().any(|tweet| {
            Tokenizer::Tweet.tokenize_into(tweet, tokens);
            let kinds = tokens.iter().map(|token| token.kind);
            seen += kinds.filter(|&kind| kind != TokenKind::Punctuation).count();
            seen >= min_tokens
        });
        !has_enough || !has_text(document)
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

impl Stored for Model {
    fn store(&self, out: &mut Writer) {
        out.value("use", &self.role);
        out.part("labels", &self.labels);
        out.value("unmasks", &self.unmasker.is_some());
        if let Some(unmasker) = &self.unmasker {
            out.strings("spellings", unmasker.words());
        }
        out.value("calibration", &*self.calibration);
        out.value("threshold", &self.threshold);
        out.part("classifier", &self.engine);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let role = from.value("use").map_err(|_| {
            from.invalid(
                "it holds neither a detector nor a profiler; give a file that `aggro train` wrote",
            )
        })?;
        let model = Self {
            role,
            labels: from.part("labels")?,
            engine: from.part("classifier")?,
            unmasker: match from.value("unmasks")? {
                true => Some(Arc::new(Unmasker::new(from.strings("spellings")?))),
                false => None,
            },
            calibration: Arc::new(from.value("calibration")?),
            threshold: from.value("threshold")?,
        };
        let reads_its_input = model.role == Role::Detector
            || (model.unmasker.is_none() && !matches!(model.kind(), Kind::BiGru | Kind::Blend));
        let fits = model.engine.class_count() == model.labels.len()
            && model.calibration.fits(1, model.labels.len())
            && Threshold::Fixed(model.threshold).check().is_ok();
        if !fits || !reads_its_input {
            return Err(from.invalid("the classifier does not match the labels or the role"));
        }
        Ok(model)
    }
}
