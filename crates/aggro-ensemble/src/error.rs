//! Why the stack could not be fitted.

/// A reason why training stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The documents, their classes or a setting cannot be trained on.
    #[error(transparent)]
    Linear(aggro_linear::Error),
    /// smartcore could not fit a forest or a logistic regression. No input is known to cause it.
    #[error("a dense learner failed: {0}")]
    Learner(String),
    /// The progress callback asked to stop.
    #[error(transparent)]
    Cancelled(#[from] aggro_progress::Cancelled),
}

impl From<aggro_linear::Error> for Error {
    fn from(error: aggro_linear::Error) -> Self {
        match error {
            aggro_linear::Error::Cancelled(cancelled) => Self::Cancelled(cancelled),
            other => Self::Linear(other),
        }
    }
}

impl Error {
    /// Not a `From`, which would make smartcore part of the public interface.
    pub(crate) fn learner(error: impl ToString) -> Self {
        Self::Learner(error.to_string())
    }
}
