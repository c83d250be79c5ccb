//! Reads labelled tweets and author feeds.
//!
//! ```
//! use aggro_corpus::Tweets;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("train.csv");
//! std::fs::write(&path, "text,label,threat\ncállate,1,0\nhola,0,\nya verás,1,1\n")?;
//! let tweets = Tweets::read(&path)?;
//! assert_eq!(tweets.labels(), ["1", "0", "1"]);
//! assert_eq!(tweets.annotations().categories[0].shares, [Some(0.0), None, Some(1.0)]);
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

mod annotate;
mod annotations;
mod categories;
mod corpus;
mod error;
mod group;
mod labels;
mod lines;
mod meaning;
mod message;
mod notices;
mod options;
pub mod pan;
mod read;
mod record;
mod rows;
mod stream;
mod time;

pub use annotations::{Annotations, Category};
pub use categories::MAX_CATEGORIES;
pub use corpus::{Corpus, Feeds, Tweets};
pub use error::{Error, Result};
pub use labels::encode_labels;
pub use lines::{Encoding, Line, Lines, MAX_RECORD_BYTES, open_text};
pub use meaning::{Meaning, aggressive_classes};
pub use message::{Account, Message};
pub use options::{Format, ReadOptions};
pub use record::{Feed, Record};
pub use rows::MAX_COLUMNS;
pub use stream::{Messages, Records};
pub use time::Time;
