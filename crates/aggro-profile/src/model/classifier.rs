//! The classifiers of the lower crates behind one face. They know class indices, not labels.

use std::any::Any;
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use aggro_learn::{Evidence, Outputs, Scores};
use aggro_linear::{HandcraftedModel, NgramModel};
use aggro_neural::Device;
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Parts;
use crate::kinds;
use crate::training::Job;

/// The sort of classifier inside a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// The linear SVM on word and character n-grams.
    Ngram,
    /// The linear SVM on lexical, morpho-syntactic and lexicon features.
    Handcrafted,
    /// The bidirectional GRU.
    BiGru,
    /// The GRU/LSTM that reads a feed in chunks.
    Hierarchical,
    /// A fine-tuned BERT encoder.
    Bert,
    /// A weighted sum of other kinds.
    Blend,
    /// The best recipe for feeds: a forest and linear models, stacked.
    Stack,
    /// A detector of any other kind, under heads that were fitted to a user's examples.
    Adapted,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What a model needs of its classifier.
pub trait Classifier: Any + Send + Sync {
    fn kind(&self) -> Kind;

    fn outputs(&self) -> Outputs;

    fn scores(&self, documents: &[Document<'_>]) -> Scores;

    /// A row for each of the [`Parts::documents`]. Only the highest of a document's rows counts, so
    /// the others may be rougher.
    fn scores_of_parts(&self, parts: &Parts<'_>) -> Scores {
        self.scores(parts.documents())
    }

    /// Its scores, each row followed by the state of its networks, if it has any to give.
    fn scores_and_states(&self, documents: &[Document<'_>]) -> Scores {
        self.scores(documents)
    }

    /// None if it has no weight for each feature.
    fn explain(
        &self,
        _document: Document<'_>,
        _class: usize,
        _limit: usize,
    ) -> Option<Vec<Evidence>> {
        None
    }

    /// Itself trained on, for so many epochs or its usual few. None if it has no network for that.
    fn fine_tuned(&self, _job: &Job<'_>, _epochs: Option<usize>) -> crate::Result<Option<Engine>> {
        Ok(None)
    }

    /// None if it has no network to move.
    fn on(&self, _device: Device) -> crate::Result<Option<Engine>> {
        Ok(None)
    }

    /// The classifiers that it blends.
    fn members(&self) -> &[Engine] {
        &[]
    }

    /// Settings and sizes, for a person to read.
    fn details(&self) -> Value;

    fn write(&self, out: &mut Writer);
}

/// A shared classifier of any kind. It is `pub` only because the sealed recipes name it.
#[derive(Clone)]
pub struct Engine(Arc<dyn Classifier>);

impl Engine {
    pub(crate) fn new(classifier: impl Classifier) -> Self {
        Self(Arc::new(classifier))
    }

    pub(crate) fn downcast<C: Classifier>(&self) -> Option<&C> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// Itself if it is a `C`, or else the first that it blends.
    pub(crate) fn find<C: Classifier>(&self) -> Option<&C> {
        (self.downcast()).or_else(|| self.members().iter().find_map(Self::find))
    }

    pub(crate) fn moved_to(&self, device: Device) -> crate::Result<Self> {
        Ok(self.on(device)?.unwrap_or_else(|| self.clone()))
    }
}

impl Deref for Engine {
    type Target = dyn Classifier;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Stored for Engine {
    fn store(&self, out: &mut Writer) {
        out.value("kind", &self.kind());
        self.write(out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let name: String = from.value("kind")?;
        let kind = from.value("kind").map_err(|_| {
            from.invalid(format_args!(
                "this release does not know the kind {name:?}; upgrade aggro-profile"
            ))
        })?;
        match kind {
            Kind::Ngram => NgramModel::restore(from).map(Self::new),
            Kind::Handcrafted => HandcraftedModel::restore(from).map(Self::new),
            Kind::Adapted => kinds::Adapted::read(from).map(Self::new),
            Kind::Blend => kinds::Blend::read(from).map(Self::new),
            Kind::Stack => aggro_ensemble::StackModel::restore(from).map(Self::new),
            Kind::BiGru => kinds::ProfiledBiGru::read(from).map(Self::new),
            Kind::Hierarchical => aggro_recurrent::HierarchicalModel::restore(from).map(Self::new),
            Kind::Bert => kinds::FineTuned::read(from).map(Self::new),
        }
    }
}

/// Maps in parallel, except that a lone item does not start the thread pool.
pub(crate) fn each<'a, T: Sync, U: Send>(
    items: &'a [T],
    map: impl Fn(&'a T) -> U + Sync + Send,
) -> Vec<U> {
    match items {
        [only] => vec![map(only)],
        _ => items.par_iter().map(map).collect(),
    }
}

/// A row for each document, from a model that scores one at a time.
pub(crate) fn score_each(
    documents: &[Document<'_>],
    outputs: Outputs,
    score: impl Fn(Document<'_>) -> Vec<f32> + Sync + Send,
) -> Scores {
    Scores::from_rows(outputs.width(), each(documents, |&each| score(each)))
}

/// Some columns of each row.
pub(crate) fn columns(rows: &Scores, range: Range<usize>) -> Scores {
    Scores::from_rows(range.len(), rows.rows().map(|row| &row[range.clone()]))
}

/// Through text, so that an `f32` of 0.1 does not show as 0.10000000149011612.
pub(crate) fn readable(settings: &impl Serialize) -> Value {
    serde_json::to_string(settings)
        .and_then(|json| serde_json::from_str(&json))
        .unwrap_or_default()
}
