//! Why an encoder could not be loaded or fine-tuned.

use std::path::PathBuf;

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
    /// The encoder's folder is not there.
    #[error(
        "{}: there is no such folder; name the folder that holds the encoder's config.json, or a \
         Hugging Face model as hf://owner/name",
        .0.display()
    )]
    NoFolder(PathBuf),
    /// One of the encoder's files could not be read.
    #[error(
        "{}: {cause}; an encoder needs config.json, tokenizer.json and model.safetensors, as \
         save_pretrained in transformers writes them",
        path.display()
    )]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The encoder is of a kind that this crate cannot run.
    #[error(
        "{}: its {field} is {found}, and only {supported} can be run; choose a BERT encoder, such \
         as google-bert/bert-base-multilingual-cased",
        path.display()
    )]
    Architecture {
        /// Its config.json.
        path: PathBuf,
        /// The field there that tells.
        field: &'static str,
        /// Its value, as JSON.
        found: String,
        /// The value that can be run.
        supported: &'static str,
    },
    /// A file is damaged, or does not belong with the others.
    #[error("{}: {why}; get the encoder's files again, all from the same model", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        why: String,
    },
    /// A hub model was asked for, in a build that cannot download.
    #[error(
        "this build cannot download {0}; build it again with the `hub` feature, or name a folder \
         that holds the encoder"
    )]
    HubNotBuilt(String),
    /// The hub did not give a file.
    #[error(
        "could not download {file} of {model} from Hugging Face: {why}; check the name and the \
         connection, or name a folder that holds the encoder"
    )]
    Download {
        /// The model's name.
        model: String,
        /// The file.
        file: &'static str,
        /// What the client said.
        why: String,
    },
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

impl Error {
    pub(crate) fn damaged(path: impl Into<PathBuf>, why: impl ToString) -> Self {
        Self::Damaged {
            path: path.into(),
            why: why.to_string(),
        }
    }
}
