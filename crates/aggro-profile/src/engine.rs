//! The classifiers of the lower crates behind one face. They know class indices, not labels.

use std::fmt;
use std::sync::Arc;

use aggro_linear::{Evidence, HandcraftedModel, NgramModel};
#[cfg(feature = "neural")]
use aggro_recurrent::{BiGruModel, HierarchicalModel};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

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
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A fitted classifier. It is `pub` only because the sealed [`Recipe`](crate::Recipe) names it.
#[derive(Clone, Debug)]
pub enum Engine {
    Ngram(Arc<NgramModel>),
    Handcrafted(Arc<HandcraftedModel>),
    #[cfg(feature = "neural")]
    BiGru {
        network: Arc<BiGruModel>,
        /// The label behind each profile feature.
        profile_features: Vec<String>,
    },
    #[cfg(feature = "neural")]
    Hierarchical(Arc<HierarchicalModel>),
}

impl Engine {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Ngram(_) => Kind::Ngram,
            Self::Handcrafted(_) => Kind::Handcrafted,
            #[cfg(feature = "neural")]
            Self::BiGru { .. } => Kind::BiGru,
            #[cfg(feature = "neural")]
            Self::Hierarchical(_) => Kind::Hierarchical,
        }
    }

    pub(crate) fn class_count(&self) -> usize {
        match self {
            Self::Ngram(model) => model.class_count(),
            Self::Handcrafted(model) => model.class_count(),
            #[cfg(feature = "neural")]
            Self::BiGru { network, .. } => network.class_count(),
            #[cfg(feature = "neural")]
            Self::Hierarchical(network) => network.class_count(),
        }
    }

    /// Each document's probabilities. A BiGRU is only ever given tweets.
    pub(crate) fn probabilities(&self, documents: &[Document<'_>]) -> Vec<Vec<f32>> {
        match self {
            Self::Ngram(model) => each(documents, |document| model.probabilities(document)),
            Self::Handcrafted(model) => each(documents, |document| model.probabilities(document)),
            #[cfg(feature = "neural")]
            Self::BiGru { network, .. } => network.probabilities(&tweets_of(documents)),
            #[cfg(feature = "neural")]
            Self::Hierarchical(network) => network.probabilities(documents),
        }
    }

    pub(crate) fn explain(
        &self,
        document: Document<'_>,
        class: usize,
        limit: usize,
    ) -> Vec<Evidence> {
        match self {
            Self::Ngram(model) => model.explain(document, class, limit),
            Self::Handcrafted(model) => model.explain(document, class, limit),
            #[cfg(feature = "neural")]
            Self::BiGru { .. } | Self::Hierarchical(_) => {
                let probability =
                    |shortened: Document<'_>| self.probabilities(&[shortened])[0][class];
                crate::omission::explain(document, limit, probability)
            }
        }
    }

    #[cfg(feature = "neural")]
    pub(crate) fn on(self, device: aggro_recurrent::Device) -> crate::Result<Self> {
        Ok(match self {
            Self::BiGru {
                network,
                profile_features,
            } => Self::BiGru {
                network: Arc::unwrap_or_clone(network).on(device)?.into(),
                profile_features,
            },
            Self::Hierarchical(network) => {
                Self::Hierarchical(Arc::unwrap_or_clone(network).on(device)?.into())
            }
            linear => linear,
        })
    }

    /// Settings and sizes, for a person to read.
    pub(crate) fn details(&self) -> Value {
        match self {
            Self::Handcrafted(model) => json!({
                "features": model.feature_count(),
                "settings": readable(model.settings()),
            }),
            Self::Ngram(model) => json!({
                "features": model.feature_count(),
                "settings": readable(model.settings()),
            }),
            #[cfg(feature = "neural")]
            Self::BiGru {
                network,
                profile_features,
            } => json!({
                "vocabulary": network.vocabulary_size(),
                "profile_features": profile_features,
                "settings": readable(network.settings()),
            }),
            #[cfg(feature = "neural")]
            Self::Hierarchical(network) => json!({ "settings": readable(network.settings()) }),
        }
    }
}

impl Stored for Engine {
    fn store(&self, out: &mut Writer) {
        out.value("kind", &self.kind());
        match self {
            Self::Ngram(model) => model.store(out),
            Self::Handcrafted(model) => model.store(out),
            #[cfg(feature = "neural")]
            Self::BiGru {
                network,
                profile_features,
            } => {
                out.value("profile_feature_labels", profile_features);
                network.store(out);
            }
            #[cfg(feature = "neural")]
            Self::Hierarchical(network) => network.store(out),
        }
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let name: String = from.value("kind")?;
        let kind = from.value("kind").map_err(|_| {
            from.invalid(format_args!(
                "this release does not know the kind {name:?}; upgrade aggro-profile"
            ))
        })?;
        Ok(match kind {
            Kind::Ngram => Self::Ngram(Stored::restore(from)?),
            Kind::Handcrafted => Self::Handcrafted(Stored::restore(from)?),
            #[cfg(feature = "neural")]
            Kind::BiGru => Self::BiGru {
                network: Stored::restore(from)?,
                profile_features: from.value("profile_feature_labels")?,
            },
            #[cfg(feature = "neural")]
            Kind::Hierarchical => Self::Hierarchical(Stored::restore(from)?),
            #[cfg(not(feature = "neural"))]
            Kind::BiGru | Kind::Hierarchical => {
                return Err(from.invalid(format_args!(
                    "the {kind} network needs the `cpu` feature of aggro-profile; build with it on"
                )));
            }
        })
    }
}

/// The text of documents that are each one tweet.
#[cfg(feature = "neural")]
pub(crate) fn tweets_of<'a>(documents: &[Document<'a>]) -> Vec<&'a str> {
    documents
        .iter()
        .flat_map(|document| document.tweets())
        .collect()
}

/// Scores in parallel, except that a lone document does not start the thread pool.
fn each(
    documents: &[Document<'_>],
    score: impl Fn(Document<'_>) -> Vec<f32> + Sync,
) -> Vec<Vec<f32>> {
    match documents {
        &[only] => vec![score(only)],
        _ => documents
            .par_iter()
            .map(|&document| score(document))
            .collect(),
    }
}

/// Through text, so that an `f32` of 0.1 does not show as 0.10000000149011612.
fn readable(settings: &impl Serialize) -> Value {
    serde_json::to_string(settings)
        .and_then(|json| serde_json::from_str(&json))
        .unwrap_or_default()
}
