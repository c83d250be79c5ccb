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
//! CSV, TSV, JSON and fastText's lines; the exports of X, Bluesky, Mastodon, Reddit and YouTube; a
//! text file with a label file; and [`pan`] folders. A file may be compressed with gzip. The
//! features `parquet`, `xlsx` and `zstd` add those formats.
//!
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
mod input;
mod labels;
mod lines;
mod markup;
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
pub use input::{MAX_EXPANSION, open_text};
pub use labels::encode_labels;
pub use lines::{Encoding, Line, Lines, MAX_RECORD_BYTES};
pub use meaning::{Meaning, aggressive_classes};
pub use message::{Account, Message};
pub use options::{Format, ReadOptions};
pub use record::{Feed, Record};
pub use rows::{MAX_COLUMNS, MAX_JSON_DEPTH, MAX_JSON_TABLE_BYTES, MAX_WORKBOOK_BYTES};
pub use stream::{Messages, Records};
pub use time::Time;
