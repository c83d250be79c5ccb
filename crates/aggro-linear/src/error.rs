//! Why the handcrafted model could not be fitted.

/// A reason why training stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The examples or a setting cannot be trained on, or the listener asked to stop.
    #[error(transparent)]
    Learn(#[from] aggro_learn::Error),
    /// The word vectors could not be learnt.
    #[error(transparent)]
    Vectors(#[from] aggro_embeddings::Error),
}
