use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{FORMAT_VERSION, MAX_MODEL_BYTES};

/// Why a model could not be saved or loaded, and which file it concerns.
#[derive(Debug)]
pub struct Error {
    path: Option<PathBuf>,
    problem: Problem,
}

/// What went wrong with a model file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The file could not be read.
    #[error("cannot read the model: {0}")]
    Read(io::Error),
    /// The file could not be written.
    #[error("cannot write the model: {0}")]
    Write(io::Error),
    /// Something else wrote the file.
    #[error("not an aggro-profile model file; give one that `aggro train` or `save` wrote")]
    Foreign,
    /// The file is cut short, or some of its bytes changed.
    #[error("the model file is damaged ({0}); copy it again, or train it again")]
    Damaged(String),
    /// A later release wrote the file, in this format version.
    #[error(
        "the model file has format version {0}, and this release reads up to version \
         {FORMAT_VERSION}; upgrade aggro-profile"
    )]
    Newer(u32),
    /// The file is larger than [`MAX_MODEL_BYTES`].
    #[error("the model file is larger than the limit of {MAX_MODEL_BYTES} bytes")]
    TooLarge,
    /// The file is whole, but does not hold what was asked of it.
    #[error("cannot use this model file: {0}")]
    Invalid(String),
    /// A model's [`Stored::store`](crate::Stored::store) wrote something that a file cannot hold.
    #[error("cannot store the model: {0}")]
    Unstorable(String),
}

impl Error {
    /// What went wrong.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The file concerned, unless the model was in memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.path = Some(path.to_owned());
        self
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self {
            path: None,
            problem,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(formatter, "{}: ", path.display())?;
        }
        self.problem.fmt(formatter)
    }
}

impl std::error::Error for Error {}
