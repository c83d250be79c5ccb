//! Gets a published BERT, RoBERTa or XLM-RoBERTa encoder into memory, as transformers reads it.
//!
//! ```
//! use aggro_pretrained::{Config, Files, Source, Tokenizer, Weights};
//! use aggro_progress::Progress;
//!
//! # let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/sharded");
//! let files = Files::open(&Source::parse(folder), &Progress::default())?;
//! // In this order, what cannot be run is refused before any large download.
//! let config = Config::read(&files)?;
//! let tokenizer = Tokenizer::read(&files, &config)?;
//! let weights = Weights::open(&files, &config)?;
//!
//! let shape = [config.vocab_size, config.hidden_size];
//! let words = weights.tensor("embeddings.word_embeddings.weight", shape)?;
//! for id in tokenizer.marked(&tokenizer.tokens("hoy hace sol")?) {
//!     println!("{:?}", &words[id as usize * config.hidden_size..][..config.hidden_size]);
//! }
//! # Ok::<(), aggro_pretrained::Error>(())
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `hub` | Downloads from Hugging Face, for a [`Source::Hub`]. Nothing else uses the network |
//! | `pytorch` | Weights in `pytorch_model.bin`, which is read and never run |

mod config;
mod digest;
mod error;
mod files;
#[cfg(feature = "hub")]
mod hub;
mod source;
mod tokenizer;
mod weights;

pub use config::{Config, Family, MAX_SIZE};
pub use error::{Error, ErrorKind};
pub use files::Files;
#[cfg(feature = "hub")]
pub use hub::HubSettings;
pub use source::Source;
pub use tokenizer::Tokenizer;
pub use weights::Weights;
