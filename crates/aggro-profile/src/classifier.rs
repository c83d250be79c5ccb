//! The classifiers of the lower crates behind one face. They know class indices, not labels.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use aggro_linear::{Evidence, HandcraftedModel, NgramModel};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::kinds;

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
    /// The best recipe for tweets: a weighted sum of other kinds.
    Blend,
    /// The best recipe for feeds: a forest and linear models, stacked.
    Stack,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What a model needs of its classifier.
pub trait Classifier: Any + Send + Sync {
    fn kind(&self) -> Kind;

    fn class_count(&self) -> usize;

    /// Each document's log-probabilities, up to a constant.
    fn scores(&self, documents: &[Document<'_>]) -> Vec<Vec<f32>>;

    /// None if it has no weight for each feature.
    fn explain(
        &self,
        _document: Document<'_>,
        _class: usize,
        _limit: usize,
    ) -> Option<Vec<Evidence>> {
        None
    }

    /// None if it has no network to move.
    #[cfg(feature = "neural")]
    fn on(&self, _device: crate::Device) -> crate::Result<Option<Engine>> {
        Ok(None)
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

    #[cfg(feature = "neural")]
    pub(crate) fn as_ngram(&self) -> Option<Arc<NgramModel>> {
        let any: Arc<dyn Any + Send + Sync> = self.0.clone();
        any.downcast().ok()
    }

    #[cfg(feature = "neural")]
    pub(crate) fn moved_to(&self, device: crate::Device) -> crate::Result<Self> {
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
            Kind::Blend => kinds::Blend::read(from).map(Self::new),
            Kind::Stack => aggro_ensemble::StackModel::restore(from).map(Self::new),
            #[cfg(feature = "neural")]
            Kind::BiGru => kinds::ProfiledBiGru::read(from).map(Self::new),
            #[cfg(feature = "neural")]
            Kind::Hierarchical => aggro_recurrent::HierarchicalModel::restore(from).map(Self::new),
            #[cfg(not(feature = "neural"))]
            Kind::BiGru | Kind::Hierarchical => Err(not_built(from, kind, "cpu")),
            #[cfg(feature = "bert-offline")]
            Kind::Bert => aggro_bert::BertModel::restore(from).map(Self::new),
            #[cfg(not(feature = "bert-offline"))]
            Kind::Bert => Err(not_built(from, kind, "bert")),
        }
    }
}

#[cfg(not(feature = "bert-offline"))]
fn not_built(from: &Reader<'_>, kind: Kind, feature: &str) -> aggro_store::Error {
    from.invalid(format_args!(
        "the {kind} network needs the `{feature}` feature; build with it on"
    ))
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

/// Probabilities as scores, which stay finite.
pub(crate) fn logarithms(mut probabilities: Vec<f32>) -> Vec<f32> {
    probabilities
        .iter_mut()
        .for_each(|share| *share = share.max(1e-30).ln());
    probabilities
}

/// Through text, so that an `f32` of 0.1 does not show as 0.10000000149011612.
pub(crate) fn readable(settings: &impl Serialize) -> Value {
    serde_json::to_string(settings)
        .and_then(|json| serde_json::from_str(&json))
        .unwrap_or_default()
}
