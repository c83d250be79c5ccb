//! Why a linear model could not be fitted.

/// A reason why training stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Each document needs exactly one class.
    #[error("there are {documents} documents but {labels} labels; give one label for each")]
    LengthMismatch {
        /// How many documents were given.
        documents: usize,
        /// How many labels were given.
        labels: usize,
    },
    /// There is nothing to tell apart, or far too much.
    #[error(
        "training needs from 2 to {} classes, and the data has {class_count}; check which column holds the labels",
        crate::MAX_CLASSES
    )]
    ClassCount {
        /// How many classes were given.
        class_count: usize,
    },
    /// A class index is not below the number of classes.
    #[error("class {class} does not exist: there are {class_count} classes, numbered from 0")]
    UnknownClass {
        /// The index at fault.
        class: usize,
        /// How many classes there are.
        class_count: usize,
    },
    /// A class is too small to be both learnt from and held out.
    #[error(
        "class {class} has {rows} training rows, and calibrating needs at least 2; add rows to it or remove it"
    )]
    SmallClass {
        /// The index of the class.
        class: usize,
        /// How many rows it has.
        rows: usize,
    },
    /// No document has a single feature.
    #[error("the training documents hold no text to learn from; check which column holds the text")]
    NoText,
    /// A setting is out of its range.
    #[error("the setting `{name}` must be {expected}")]
    Setting {
        /// The field at fault.
        name: &'static str,
        /// The values that it may take.
        expected: &'static str,
    },
    /// The word vectors of the handcrafted model could not be learnt.
    #[error(transparent)]
    Vectors(aggro_embeddings::Error),
    /// The progress callback asked to stop.
    #[error(transparent)]
    Cancelled(#[from] aggro_progress::Cancelled),
}

impl From<aggro_embeddings::Error> for Error {
    fn from(error: aggro_embeddings::Error) -> Self {
        match error {
            aggro_embeddings::Error::Cancelled(cancelled) => Self::Cancelled(cancelled),
            other => Self::Vectors(other),
        }
    }
}

impl Error {
    /// Refuses the setting `name` unless it is `valid`.
    pub(crate) fn unless(
        valid: bool,
        name: &'static str,
        expected: &'static str,
    ) -> Result<(), Self> {
        if valid {
            Ok(())
        } else {
            Err(Self::Setting { name, expected })
        }
    }

    /// Refuses documents and labels that do not pair up.
    pub(crate) fn unless_paired(documents: usize, labels: usize) -> Result<(), Self> {
        if documents == labels {
            Ok(())
        } else {
            Err(Self::LengthMismatch { documents, labels })
        }
    }
}
