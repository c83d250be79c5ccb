use std::path::{Path, PathBuf};

/// Why a lexicon or a treebank could not be read, or a tagger could not be trained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read as text.
    #[error(transparent)]
    Read(#[from] aggro_corpus::Error),

    /// A line is not as the format has it.
    #[error("{}, line {line}: {problem}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong, and what was expected.
        problem: String,
    },

    /// The file holds nothing but comments and empty lines.
    #[error("{} holds no entry; expected {expected}", path.display())]
    Empty {
        /// The file.
        path: PathBuf,
        /// The format that was expected.
        expected: &'static str,
    },

    /// The tagger cannot be trained on these sentences, or with these settings.
    #[error("cannot train the tagger: {0}")]
    Training(String),

    /// The progress callback asked to stop.
    #[error(transparent)]
    Cancelled(#[from] aggro_progress::Cancelled),
}

impl Error {
    pub(crate) fn line(path: &Path, line: usize, problem: String) -> Self {
        Self::Line {
            path: path.to_owned(),
            line,
            problem,
        }
    }
}
