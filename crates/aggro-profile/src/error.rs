//! What can go wrong, and the cure.

use crate::MAX_LABELS;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be trained, saved, loaded or scored.
///
/// The errors of the lower crates convert into it, so one `?` serves a whole program.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to learn from, or to score.
    #[error("the data holds no examples")]
    NoExamples,
    /// There is nothing to tell apart.
    #[error("every example has the label {0:?}; training needs two labels or more")]
    OneLabel(String),
    /// There are more labels than [`MAX_LABELS`].
    #[error(
        "the data has {0} different labels, and the limit is {MAX_LABELS}; check which column \
         holds the labels"
    )]
    TooManyLabels(usize),
    /// A label has too few examples for every fold to get one.
    #[error(
        "the label {label:?} has {count} of the {needed} examples that {purpose} needs; add \
         examples of it, remove it, or use other folds"
    )]
    RareLabel {
        /// The label.
        label: String,
        /// How many examples it has.
        count: usize,
        /// How many it needs.
        needed: usize,
        /// What needs them, such as `cross-validation in 5 folds`.
        purpose: String,
    },
    /// The data to score has labels that the model was not trained on.
    #[error(
        "the data has labels that the model does not know: {}; the model's labels are {}; rename \
         them, or for a detector name the data's aggressive labels (--aggressive)",
        list(unknown),
        list(known)
    )]
    UnknownLabels {
        /// The data's labels that the model lacks.
        unknown: Vec<String>,
        /// The model's labels.
        known: Vec<String>,
    },
    /// A label that was named as aggressive does not occur.
    #[error(
        "the aggressive label {label:?} is not among the labels {}",
        list(known)
    )]
    UnknownAggressiveLabel {
        /// The label that was named.
        label: String,
        /// The labels that there are.
        known: Vec<String>,
    },
    /// Every label was named as aggressive.
    #[error("every label was named as aggressive; leave out at least one")]
    AllAggressive,
    /// A tweet or a feed is past its limit.
    #[error(
        "the {what} {id:?} has {bytes} bytes of text, and the limit is {limit}; cut it into parts"
    )]
    TooLong {
        /// `tweet` or `feed`.
        what: &'static str,
        /// Its id.
        id: String,
        /// Its length.
        bytes: usize,
        /// [`MAX_TWEET_BYTES`](crate::MAX_TWEET_BYTES) or [`MAX_FEED_BYTES`](crate::MAX_FEED_BYTES).
        limit: usize,
    },
    /// No threshold gives the precision that was asked for.
    #[error(
        "on the held-out tweets no threshold gives a precision of {wanted}, and the most is \
         {:.3}; ask for less, or train on more tweets",
        (reached * 1000.0).floor() / 1000.0
    )]
    Precision {
        /// What was asked for.
        wanted: f64,
        /// The most that a threshold gives.
        reached: f64,
    },
    /// A model, a setting or an input does not go with another. The text gives the cure.
    #[error("{0}")]
    Mismatch(&'static str),
    /// Tweets or feeds could not be read or split.
    #[error(transparent)]
    Corpus(#[from] aggro_corpus::Error),
    /// Word vectors could not be read, trained or saved.
    #[error(transparent)]
    Vectors(#[from] aggro_embeddings::Error),
    /// A lexicon or a treebank could not be used.
    #[error(transparent)]
    Linguistics(#[from] aggro_linguistics::Error),
    /// A linear model could not be trained.
    #[error(transparent)]
    Linear(#[from] aggro_linear::Error),
    /// A network could not be trained.
    #[cfg(feature = "neural")]
    #[error(transparent)]
    Network(#[from] aggro_recurrent::Error),
    /// An encoder could not be loaded or fine-tuned.
    #[cfg(feature = "bert-offline")]
    #[error(transparent)]
    Bert(#[from] aggro_bert::Error),
    /// The stacked profiler could not be trained.
    #[error(transparent)]
    Ensemble(#[from] aggro_ensemble::Error),
    /// A figure could not be computed.
    #[error(transparent)]
    Metrics(#[from] aggro_metrics::Error),
    /// A model file could not be saved or loaded.
    #[error(transparent)]
    ModelFile(#[from] aggro_store::Error),
    /// The [`Progress`](crate::Progress) listener stopped `fit` or `cross_validate`.
    #[error(transparent)]
    Cancelled(#[from] aggro_progress::Cancelled),
}

impl Error {
    /// So that callers have one variant to match, whichever crate was at work.
    pub(crate) fn lift_cancellation(self) -> Self {
        match self {
            Self::Linear(aggro_linear::Error::Cancelled(cancelled))
            | Self::Vectors(aggro_embeddings::Error::Cancelled(cancelled))
            | Self::Ensemble(aggro_ensemble::Error::Cancelled(cancelled)) => cancelled.into(),
            #[cfg(feature = "bert-offline")]
            Self::Bert(aggro_bert::Error::Training(error)) => {
                Self::Network(error).lift_cancellation()
            }
            #[cfg(feature = "neural")]
            Self::Network(
                aggro_recurrent::Error::Cancelled(cancelled)
                | aggro_recurrent::Error::Vectors(aggro_embeddings::Error::Cancelled(cancelled)),
            ) => cancelled.into(),
            other => other,
        }
    }
}

/// Users' labels for a message: quoted, escaped, and counted once there are many.
pub(crate) fn list(labels: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let quote = |label: &str| format!("{:?}", &label[..label.floor_char_boundary(80)]);
    let shown = labels.iter().take(SHOWN).map(|label| quote(label.as_ref()));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match labels.len().saturating_sub(SHOWN) {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}
