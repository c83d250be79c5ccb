//! Why the stack could not be fitted.

/// A reason why training stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The examples or a setting cannot be trained on, or the listener asked to stop.
    #[error(transparent)]
    Learn(#[from] aggro_learn::Error),
    /// smartcore could not fit a forest. No input is known to cause it.
    #[error("a forest could not be grown: {0}")]
    Learner(String),
}

impl Error {
    /// Not a `From`, which would make smartcore part of the public interface.
    pub(crate) fn learner(error: impl ToString) -> Self {
        Self::Learner(error.to_string())
    }
}
