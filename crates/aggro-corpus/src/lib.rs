//! Reads labelled tweets and author feeds, and splits them into folds.
//!
//! ```
//! use aggro_corpus::{Tweets, encode_labels, stratified_folds};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("train.csv");
//! std::fs::write(&path, "text,label\ncállate,1\nhola,0\nlárgate,1\n\"sí, gracias\",0\n")?;
//! let tweets = Tweets::read(&path)?;
//! let (names, classes) = encode_labels(tweets.labels());
//! assert_eq!(names, ["0", "1"]);
//!
//! for fold in stratified_folds(&classes, 2, 7)? {
//!     let (train, test) = (tweets.subset(&fold.train), tweets.subset(&fold.test));
//!     assert_eq!((train.len(), test.len()), (2, 2));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Sources
//!
//! CSV, TSV and JSON Lines with a row a tweet; a text file with a label file; and [`pan`] folders.
//! [`ReadOptions`] names columns, an encoding or a format where the source leaves them unclear.
//! No row is dropped in silence: a reader either fails, naming the file and the line, or says in
//! its `notices()` what it left out.
//!
//! # Streaming
//!
//! Text to classify needs no labels, and need not fit in memory:
//!
//! ```
//! use aggro_corpus::ReadOptions;
//!
//! let input = r#"{"id": 17, "text": "hola"}"#.as_bytes();
//! for record in ReadOptions::new().records_from(input, "standard input")? {
//!     assert_eq!(record?.id(), "17");
//! }
//! # Ok::<(), aggro_corpus::Error>(())
//! ```

mod corpus;
mod error;
mod group;
mod labels;
mod lines;
mod options;
pub mod pan;
mod read;
mod record;
mod rows;
mod split;
mod stream;

pub use corpus::{Corpus, Feeds, Tweets};
pub use error::{Error, Result};
pub use labels::encode_labels;
pub use lines::{Encoding, Line, Lines, MAX_RECORD_BYTES, open_text};
pub use options::{Format, ReadOptions};
pub use record::{Feed, Record};
pub use rows::MAX_COLUMNS;
pub use split::{MAX_FOLDS, Split, folds_by_line, stratified_folds, stratified_split};
pub use stream::Records;
