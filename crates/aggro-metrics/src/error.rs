//! Why a figure could not be computed.

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a figure could not be computed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no examples.
    #[error("there are no examples to score")]
    Empty,
    /// The true classes and the predictions differ in number.
    #[error(
        "there are {truth} true classes but {predicted} predictions; each example needs one of each"
    )]
    LengthMismatch {
        /// The number of true classes.
        truth: usize,
        /// The number of predictions.
        predicted: usize,
    },
    /// A class index is too large.
    #[error("class {class} is out of range: there are {class_count} classes, counted from 0")]
    UnknownClass {
        /// The index.
        class: usize,
        /// The number of classes.
        class_count: usize,
    },
    /// A value or a setting is out of its range.
    #[error("{0}")]
    OutOfRange(String),
}

pub(crate) fn check_lengths(truth: usize, predicted: usize) -> Result<()> {
    match (truth, predicted) {
        (0, 0) => Err(Error::Empty),
        _ if truth != predicted => Err(Error::LengthMismatch { truth, predicted }),
        _ => Ok(()),
    }
}

pub(crate) fn check_class(class: usize, class_count: usize) -> Result<()> {
    if class < class_count {
        Ok(())
    } else {
        Err(Error::UnknownClass { class, class_count })
    }
}

pub(crate) fn check_count(what: &str, count: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    Err(Error::OutOfRange(format!(
        "the number of {what} is {count}; it must be from 1 to {most}"
    )))
}
