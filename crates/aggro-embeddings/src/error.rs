use std::io;
use std::path::PathBuf;

use aggro_progress::Cancelled;

/// What can go wrong while vectors are read, built, trained or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A vector file could not be opened, read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// A line of a text vector file is wrong.
    #[error("{}, line {line}: {problem}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: u64,
        /// What is wrong, and the cure.
        problem: String,
    },
    /// A vector file is cut short, contradicts itself, or is in no format that is read here.
    #[error("{}: {problem}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// What is wrong, and the cure.
        problem: String,
    },
    /// The name asks for a format that has no place for subwords.
    #[error(
        "{}: a text file cannot hold subwords; end the name in .bin, or leave the subwords out",
        path.display()
    )]
    SubwordsWouldBeLost {
        /// The file, which is left as it was.
        path: PathBuf,
    },
    /// The format uses a character of this word to separate fields.
    #[error(
        "{}: the word {word:?} is empty, too long, or holds a character that separates fields in this format; \
         leave it out",
        path.display()
    )]
    UnwritableWord {
        /// The file, which is left as it was.
        path: PathBuf,
        /// The start of the word.
        word: String,
    },
    /// The words and values given do not make a table of vectors.
    #[error("cannot build vectors: {0}")]
    InvalidRows(String),
    /// The word has no row, and no subwords to build one from.
    #[error("no vector for {0:?}; only vectors with subwords cover words that they never saw")]
    UnknownWord(String),
    /// A training setting is out of range.
    #[error("the setting `{name}` must be {allowed}")]
    Setting {
        /// The field of [`TrainSettings`](crate::TrainSettings).
        name: &'static str,
        /// The values that it may take.
        allowed: String,
    },
    /// No text holds two words of the vocabulary, so no word has a context.
    #[error(
        "nothing to learn word vectors from: the {tokens} tokens hold no text with two words that occur \
         at least {min_count} time(s); give more text{}",
        if *min_count > 1 { ", or lower `min_count`" } else { "" }
    )]
    NothingToLearn {
        /// Tokens in the corpus.
        tokens: u64,
        /// The count that a word had to reach.
        min_count: usize,
    },
    /// The table of vectors would not fit in memory.
    #[error(
        "{rows} vectors of {dimensions} dimensions are too many to train; lower the dimensions or \
         the buckets, or raise `min_count`"
    )]
    TooLarge {
        /// Words and subword buckets together.
        rows: usize,
        /// Values in each.
        dimensions: usize,
    },
    /// The corpus has more than [`MAX_WORDS`](crate::MAX_WORDS) distinct words.
    #[error(
        "the corpus has more than {} distinct words; train on a part of it",
        crate::MAX_WORDS
    )]
    TooManyWords,
    /// Training overflowed.
    #[error("the word vectors grew without bound; lower `learning_rate`")]
    Diverged,
    /// The temporary file that holds the tokenised corpus failed.
    #[error(
        "cannot keep the tokenised corpus in a temporary file: {0}; point TMPDIR to a disk with room"
    )]
    TemporaryFile(io::Error),
    /// The progress callback asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// The start of a user's text, short enough to quote in a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    String::from_utf8_lossy(text).chars().take(40).collect()
}
