//! Why an encoder could not be read.

use std::io;
use std::path::PathBuf;

use aggro_progress::Cancelled;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A file or a folder could not be read or written.
    Io,
    /// The encoder is damaged, incomplete, not the pinned one, or of a kind that cannot be run.
    Encoder,
    /// The build lacks a feature.
    NotBuilt,
    /// The hub did not give a file whole.
    Download,
    /// The listener stopped the work.
    Cancelled,
}

/// Why an encoder could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The encoder's folder is not there.
    #[error(
        "{}: there is no such folder; name the folder that holds the encoder's config.json, or a \
         Hugging Face model as hf://owner/name",
        .0.display()
    )]
    NoFolder(PathBuf),
    /// One of the encoder's files could not be read.
    #[error("{}: {cause}; check that the file can be read", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A download could not be kept.
    #[error(
        "{}: {cause}; make room there, or set HF_HOME to a folder that can be written to",
        path.display()
    )]
    Write {
        /// The file in the cache.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// There is nowhere to keep downloads.
    #[error("there is no home folder to keep downloads in; set HF_HOME to a folder for them")]
    NoCache,
    /// A file that the encoder needs is not among its files.
    #[error(
        "{encoder} has no {file}; an encoder needs its configuration, tokeniser and weights, as \
         save_pretrained in transformers writes them"
    )]
    Missing {
        /// Its folder, or its name on the hub.
        encoder: String,
        /// The file, or those of which one would do.
        file: String,
    },
    /// The encoder is of a kind that cannot be run.
    #[error(
        "{}: its {field} is {found}, and only {supported} can be run; choose a BERT, RoBERTa or \
         XLM-RoBERTa encoder, such as FacebookAI/xlm-roberta-base",
        path.display()
    )]
    Architecture {
        /// The file that tells.
        path: PathBuf,
        /// The field there.
        field: &'static str,
        /// Its value, as JSON.
        found: String,
        /// The values that can be run.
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
    /// A file on the disk is not the one that was pinned.
    #[error(
        "{}: its SHA-256 is {found}, not {expected}; it was altered or is of another model or \
         revision, so delete it and get it again",
        path.display()
    )]
    Mismatch {
        /// The file.
        path: PathBuf,
        /// The pinned hash.
        expected: String,
        /// The file's hash.
        found: String,
    },
    /// The tokeniser failed on a text.
    #[error("the encoder's tokeniser failed on a text: {0}; shorten it, or use another encoder")]
    Tokenize(String),
    /// A hub model was asked for, in a build that cannot download.
    #[error(
        "this build cannot download {0}; build it again with the `hub` feature, or name a folder \
         that holds the encoder"
    )]
    HubNotBuilt(String),
    /// The weights are in PyTorch's format alone, in a build that cannot read it.
    #[error(
        "{0} has its weights in pytorch_model.bin, which this build cannot read; build it again \
         with the `pytorch` feature, or save them as model.safetensors"
    )]
    PytorchNotBuilt(String),
    /// The hub did not give a file whole. Nothing of it was kept.
    #[error(
        "could not download {file} of {model} from Hugging Face: {why}; check the name and the \
         connection, or name a folder that holds the encoder"
    )]
    Download {
        /// The model's name.
        model: String,
        /// The file.
        file: String,
        /// What went wrong.
        why: String,
    },
    /// The listener stopped the work.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::NoFolder(_) | Self::Read { .. } | Self::Write { .. } | Self::NoCache => {
                ErrorKind::Io
            }
            Self::Missing { .. }
            | Self::Architecture { .. }
            | Self::Damaged { .. }
            | Self::Mismatch { .. }
            | Self::Tokenize(_) => ErrorKind::Encoder,
            Self::HubNotBuilt(_) | Self::PytorchNotBuilt(_) => ErrorKind::NotBuilt,
            Self::Download { .. } => ErrorKind::Download,
            Self::Cancelled(_) => ErrorKind::Cancelled,
        }
    }

    pub(crate) fn damaged(path: impl Into<PathBuf>, why: impl ToString) -> Self {
        Self::Damaged {
            path: path.into(),
            why: why.to_string(),
        }
    }

    pub(crate) fn read(path: impl Into<PathBuf>, cause: io::Error) -> Self {
        let path = path.into();
        Self::Read { path, cause }
    }
}
