//! What can go wrong, where, and the cure.

use std::io;
use std::path::{Path, PathBuf};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not open, read or write a file.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// One line of a file is wrong.
    #[error("{}, line {line}: {problem}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// The line, from 1. In Parquet and xlsx, it is the row.
        line: usize,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// A file or folder as a whole does not hold what was asked for.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// A column is missing, or more than one could be meant.
    #[error("{}: {problem}; the columns are {}", path.display(), list(columns, 60))]
    Column {
        /// The table.
        path: PathBuf,
        /// What is unclear, and what to do.
        problem: String,
        /// The names in the table's header.
        columns: Vec<String>,
    },
    /// A text file and its label file differ in length.
    #[error(
        "{} has {texts} texts but {} has {labels} labels; each text needs one, in the same order",
        text_path.display(), label_path.display()
    )]
    CountMismatch {
        /// The file of texts.
        text_path: PathBuf,
        /// How many texts it holds.
        texts: usize,
        /// The file of labels.
        label_path: PathBuf,
        /// How many labels it holds.
        labels: usize,
    },
    /// A truth file names authors who have no XML file.
    #[error(
        "{} names authors who have no XML file in {}: {}; add the files or remove the lines",
        truth.display(), folder.display(), list(authors, SHOWN)
    )]
    MissingAuthors {
        /// The truth file.
        truth: PathBuf,
        /// The PAN folder.
        folder: PathBuf,
        /// Every missing author's id.
        authors: Vec<String>,
    },
    /// An option or an argument has a value that cannot be used.
    #[error("{0}")]
    Argument(String),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn line(path: &Path, line: usize, problem: impl Into<String>) -> Self {
        Self::Line {
            path: path.to_owned(),
            line,
            problem: problem.into(),
        }
    }

    pub(crate) fn not_built(path: &Path, feature: &str) -> Self {
        let problem = format!(
            "this build does not read {feature} files; build with the feature `{feature}`, or \
             convert the file to CSV or JSON Lines"
        );
        Self::file(path, problem)
    }

    pub(crate) fn file(path: &Path, problem: impl Into<String>) -> Self {
        Self::File {
            path: path.to_owned(),
            problem: problem.into(),
        }
    }
}

/// How many names a message shows before it counts the rest.
pub(crate) const SHOWN: usize = 5;

/// Users' text for a message: quoted, cut short, and with terminal controls escaped.
pub(crate) fn quote(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(80)];
    let ellipsis = if shown.len() < text.len() { "…" } else { "" };
    format!("{shown:?}{ellipsis}")
}

/// The first `shown` names, quoted, and a count of the rest.
pub(crate) fn list(names: &[impl AsRef<str>], shown: usize) -> String {
    let quoted: Vec<String> = names
        .iter()
        .take(shown)
        .map(|name| quote(name.as_ref()))
        .collect();
    match names.len() - quoted.len() {
        _ if names.is_empty() => "none".to_owned(),
        0 => quoted.join(", "),
        rest => format!("{} and {rest} more", quoted.join(", ")),
    }
}
