//! Load, look up, train and save word vectors.
//!
//! [`Vectors::read`] opens fastText, word2vec and GloVe files, and [`ReadOptions`] keeps a part of
//! a large one. [`TrainSettings`] learns vectors from tweets:
//!
//! ```
//! use aggro_embeddings::{TrainSettings, Vectors};
//! use aggro_progress::Progress;
//! use aggro_text::Document;
//!
//! let tweets = ["El gato duerme al sol", "el perro duerme en casa"].map(Document::Tweet);
//! let vectors = TrainSettings::subword_skip_gram(16).fit_documents(&tweets, &Progress::default())?;
//! assert_eq!(vectors.nearest("gato", 3)?.len(), 3);
//!
//! // Subwords give a vector to a word that training never saw, and they are saved too.
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("tweets.bin");
//! vectors.save(&path)?;
//! assert_eq!(vectors.index("gatos"), None);
//! assert_eq!(Vectors::read(&path)?.vector("gatos"), vectors.vector("gatos"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Look-ups match a word exactly. Tokens are in lower case, so call [`Vectors::lowercased`] on a
//! file that keeps case. For a corpus that does not fit in memory, use a [`Trainer`].

mod error;
mod nearest;
mod read;
mod skipped;
mod subwords;
mod train;
mod values;
mod vectors;
mod write;

pub use error::Error;
pub use nearest::Neighbor;
pub use read::ReadOptions;
pub use skipped::Skipped;
pub use train::{
    MAX_EPOCHS, MAX_NEGATIVES, MAX_TRAINED_VALUES, MAX_WINDOW, Method, SubwordSettings,
    TrainSettings, Trainer,
};
pub use vectors::Vectors;
pub use write::Format;

/// The most values in one vector.
pub const MAX_DIMENSIONS: usize = 16_384;
/// The most words in a vocabulary, and the most subword buckets.
pub const MAX_WORDS: usize = 1_000_000_000;
/// The longest word that is trained, saved, or read from a binary file, in bytes.
pub const MAX_WORD_BYTES: usize = 65_536;
/// The longest line of a text vector file, in bytes.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The longest subword, in characters.
pub const MAX_NGRAM_LENGTH: usize = 64;
