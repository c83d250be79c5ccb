//! Why an encoder could not be loaded or fine-tuned.

/// Why an encoder could not be loaded or fine-tuned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Tweets have no default encoder.
    #[error(
        "BERT on single tweets needs an encoder; name a folder, or a Hugging Face model such as \
         sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )]
    NoEncoder,
    /// The encoder's files could not be had, or read.
    #[error(transparent)]
    Pretrained(#[from] aggro_pretrained::Error),
    /// An adapter was given another encoder than its own.
    #[error(
        "the adapter was trained on {wanted}, and {given} has other weights; give it that encoder, at the same revision"
    )]
    OtherEncoder {
        /// The name of the encoder that it was given.
        given: String,
        /// The name of its own.
        wanted: String,
    },
    /// A text has more tokens than the encoder has positions for.
    #[error(
        "the encoder reads at most {most} tokens at once, not {tokens}; cut the text into parts"
    )]
    TooLong {
        /// Its tokens.
        tokens: usize,
        /// The most, the start and end marks aside.
        most: usize,
    },
    /// The settings, the labels, the device or the training failed.
    #[error(transparent)]
    Training(#[from] aggro_neural::Error),
}

impl From<aggro_learn::Error> for Error {
    fn from(error: aggro_learn::Error) -> Self {
        Self::Training(error.into())
    }
}
