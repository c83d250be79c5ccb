//! What can go wrong, and the cure.

use crate::MAX_LABELS;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be trained, saved, loaded or scored.
///
/// The errors of the library's modules convert into it, so one `?` serves a whole program. To act
/// on one, match its [`kind`](Self::kind).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to learn from, or to score.
    #[error("the data holds no examples")]
    NoExamples,
    /// Nothing says whether an example is aggressive.
    #[error(
        "the tweet {id:?} has no label, and none of its aggressive categories is known; fill one in or remove \
         the tweet"
    )]
    Unlabelled {
        /// Its id.
        id: String,
    },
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
    /// No example has a category, or none is known to lack it.
    #[error(
        "{with} examples have the category {category:?} and {without} are known to lack it; \
         training needs some of each, so add examples or leave the category out"
    )]
    OneSidedCategory {
        /// The category.
        category: String,
        /// How many examples have it.
        with: usize,
        /// How many lack it.
        without: usize,
    },
    /// There are too few aggressive examples to learn a detector from.
    #[error(
        "only {aggressive} of the {examples} examples are aggressive, too few to learn a detector \
         and show on held-out ones that it works; label 20 or more aggressive ones, and better hundreds"
    )]
    ScarceAggression {
        /// How many examples are aggressive.
        aggressive: usize,
        /// How many there are.
        examples: usize,
    },
    /// Copies and groups leave too little to make honest folds of.
    #[error(
        "the examples{} are copies or near-copies of too few texts, or fall in too few groups, to \
         fill {folds} folds; add different ones, or use fewer folds",
        label.iter().map(|label| format!(" with the label {label:?}")).collect::<String>()
    )]
    TooFewGroups {
        /// The label at fault, if one is.
        label: Option<String>,
        /// How many folds were asked for.
        folds: usize,
    },
    /// The labels' names do not tell which of them mean aggression.
    #[error(
        "none of the labels {} is known to mean aggression; name those that do, or say when \
         training that none does",
        list(.0)
    )]
    UnclearLabels(Vec<String>),
    /// The data has no labels, and these categories' names do not tell whether they are aggression.
    #[error(
        "with no labels, the categories must tell what is aggressive, and {} may or may not be; \
         name every category that is",
        list(.0)
    )]
    UnclearCategories(Vec<String>),
    /// The model has no such category.
    #[error("the model has no category {category:?}; it has [{}]", list(known))]
    UnknownCategory {
        /// The category that was named.
        category: String,
        /// The model's categories.
        known: Vec<String>,
    },
    /// A rule has nothing to match.
    #[error("the phrase {0:?} holds no word or emoji, so it could never match; remove it")]
    EmptyPhrase(String),
    /// The data to score has labels that the model was not trained on.
    #[error(
        "the data has labels that the model does not know: {}; the model's labels are {}; rename \
         them, or for a detector name the data's aggressive labels",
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
    #[error("{}", aggro_learn::Error::Precision { wanted: *wanted, reached: *reached })]
    Precision {
        /// What was asked for.
        wanted: f64,
        /// The most that a threshold gives.
        reached: f64,
    },
    /// This build cannot get or read an encoder.
    #[error("this build cannot {what}; build it again with the `{feature}` feature")]
    NotBuilt {
        /// What it cannot do.
        what: String,
        /// The cargo feature that adds that.
        feature: &'static str,
    },
    /// A model, a setting or an input does not go with another. The text gives the cure.
    #[error("{0}")]
    Mismatch(&'static str),
    /// Tweets or feeds could not be read.
    #[error(transparent)]
    Corpus(#[from] aggro_corpus::Error),
    /// Word vectors could not be read, trained or saved.
    #[error(transparent)]
    Vectors(aggro_embeddings::Error),
    /// A lexicon or a treebank could not be used.
    #[error(transparent)]
    Linguistics(aggro_linguistics::Error),
    /// A model file could not be saved or loaded.
    #[error(transparent)]
    ModelFile(#[from] aggro_store::Error),
    /// Anything else that stops a model: see [`kind`](Self::kind) and the message.
    #[error(transparent)]
    Other(Cause),
    /// The [`Progress`](crate::Progress) listener stopped `fit` or `cross_validate`.
    #[error(transparent)]
    Cancelled(#[from] aggro_progress::Cancelled),
}

/// The inside of an [`Error::Other`].
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Cause {
    kind: ErrorKind,
    error: Box<dyn std::error::Error + Send + Sync>,
}

/// What sort of thing went wrong, and so who can cure it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// The data, vectors or a lexicon are malformed, or do not suit the model.
    InvalidData,
    /// A model file or an encoder is damaged, foreign, too new, or of an unsupported sort.
    InvalidModel,
    /// A setting is out of range, or does not go with the model or the data.
    InvalidSetting,
    /// The labels or categories that mean aggression must be named, or were named wrongly.
    AggressiveLabels,
    /// The examples are too few, or too alike, for what was asked.
    TooFewExamples,
    /// A text is past a limit.
    TooLong,
    /// The build lacks a feature, or the machine a device.
    Unavailable,
    /// A download failed.
    Download,
    /// Training ran, and did not reach a usable model.
    Training,
    /// The listener asked to stop.
    Cancelled,
}

impl Error {
    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        use aggro_store::Problem;
        match self {
            Self::NoExamples
            | Self::OneLabel(_)
            | Self::RareLabel { .. }
            | Self::OneSidedCategory { .. }
            | Self::ScarceAggression { .. }
            | Self::TooFewGroups { .. } => ErrorKind::TooFewExamples,
            Self::UnclearLabels(_)
            | Self::UnclearCategories(_)
            | Self::UnknownLabels { .. }
            | Self::UnknownAggressiveLabel { .. }
            | Self::AllAggressive => ErrorKind::AggressiveLabels,
            Self::Corpus(aggro_corpus::Error::Io { .. })
            | Self::Vectors(
                aggro_embeddings::Error::Io { .. } | aggro_embeddings::Error::TemporaryFile(_),
            )
            | Self::Linguistics(aggro_linguistics::Error::Read(aggro_corpus::Error::Io {
                ..
            })) => ErrorKind::Io,
            Self::Mismatch(_)
            | Self::EmptyPhrase(_)
            | Self::UnknownCategory { .. }
            | Self::Vectors(aggro_embeddings::Error::Setting { .. }) => ErrorKind::InvalidSetting,
            Self::TooManyLabels(_)
            | Self::Unlabelled { .. }
            | Self::Corpus(_)
            | Self::Vectors(_)
            | Self::Linguistics(_) => ErrorKind::InvalidData,
            Self::ModelFile(error) => match error.problem() {
                Problem::Read(_) | Problem::Write(_) => ErrorKind::Io,
                _ => ErrorKind::InvalidModel,
            },
            Self::TooLong { .. } => ErrorKind::TooLong,
            Self::Precision { .. } => ErrorKind::Training,
            Self::NotBuilt { .. } => ErrorKind::Unavailable,
            Self::Other(cause) => cause.kind,
            Self::Cancelled(_) => ErrorKind::Cancelled,
        }
    }

    fn other(kind: ErrorKind, error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Other(Cause {
            kind,
            error: Box::new(error),
        })
    }
}

/// Each lower crate's error: the variants that wrap another are unwrapped, so that a cancellation
/// is one variant whoever was at work, and the rest get a kind.
macro_rules! convert {
    ($($from:ident { unwrap [$($inner:ident),*] $($variants:pat => $kind:ident,)* })*) => {$(
        impl From<$from::Error> for Error {
            fn from(error: $from::Error) -> Self {
                #[allow(unused_imports, reason = "some name no variant")]
                use $from::Error::*;
                match error {
                    $($inner(inner) => inner.into(),)*
                    $($variants => Self::other(ErrorKind::$kind, error),)*
                }
            }
        }
    )*};
}

convert! {
    aggro_linear { unwrap [Learn, Vectors] _ => Training, }
    aggro_ensemble { unwrap [Learn] _ => Training, }
    aggro_metrics { unwrap [] _ => InvalidData, }
    aggro_neural {
        unwrap [Learn, Vectors]
        DeviceNotBuilt { .. } | NoGpu { .. } => Unavailable,
        UnknownDevice { .. } => InvalidSetting,
        _ => Training,
    }
    aggro_bert {
        unwrap [Training, Pretrained]
        NoEncoder => InvalidSetting,
        TooLong { .. } => TooLong,
        _ => InvalidModel,
    }
}

impl From<aggro_learn::Error> for Error {
    fn from(error: aggro_learn::Error) -> Self {
        use aggro_learn::Error::{Cancelled, NothingHeldOut, Precision, Setting};
        match error {
            Cancelled(cancelled) => cancelled.into(),
            Precision { wanted, reached } => Self::Precision { wanted, reached },
            Setting { .. } => Self::other(ErrorKind::InvalidSetting, error),
            NothingHeldOut => Self::other(ErrorKind::TooFewExamples, error),
            _ => Self::other(ErrorKind::InvalidData, error),
        }
    }
}

impl From<aggro_pretrained::Error> for Error {
    fn from(error: aggro_pretrained::Error) -> Self {
        use aggro_pretrained::Error::{HubNotBuilt, PytorchNotBuilt};
        use aggro_pretrained::ErrorKind as Theirs;
        // That crate's features have other names here.
        let not_built = |what, feature| Self::NotBuilt { what, feature };
        match &error {
            HubNotBuilt(model) => {
                let what = format!("download {model}, only read encoders in folders");
                return not_built(what, "download");
            }
            PytorchNotBuilt(encoder) => {
                let what = format!("read the pytorch_model.bin of {encoder}, only safetensors");
                return not_built(what, "cpu");
            }
            _ => {}
        }
        let kind = match error.kind() {
            Theirs::Cancelled => return aggro_progress::Cancelled.into(),
            Theirs::Io => ErrorKind::Io,
            Theirs::Download => ErrorKind::Download,
            _ => ErrorKind::InvalidModel,
        };
        Self::other(kind, error)
    }
}

impl From<aggro_embeddings::Error> for Error {
    fn from(error: aggro_embeddings::Error) -> Self {
        match error {
            aggro_embeddings::Error::Cancelled(cancelled) => cancelled.into(),
            other => Self::Vectors(other),
        }
    }
}

impl From<aggro_linguistics::Error> for Error {
    fn from(error: aggro_linguistics::Error) -> Self {
        match error {
            aggro_linguistics::Error::Cancelled(cancelled) => cancelled.into(),
            other => Self::Linguistics(other),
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
