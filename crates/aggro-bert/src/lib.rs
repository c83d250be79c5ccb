//! Fine-tunes a pretrained BERT encoder to classify tweets or whole feeds, and scores with it.
//!
//! ```
//! use aggro_bert::{BertSettings, Source};
//! use aggro_progress::Progress;
//! use aggro_text::Document;
//!
//! # let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tiny");
//! let tweets = ["eres un idiota", "hoy hace sol", "cállate, idiota", "gracias por venir"];
//! let tweets = tweets.map(Document::Tweet);
//!
//! let mut settings = BertSettings::default();
//! settings.encoder = Some(Source::Folder(folder.into()));
//! settings.epochs = 30;
//! let model = settings.fit(&tweets, &[1, 0, 1, 0], 2, &Progress::default())?;
//!
//! assert!(model.probabilities(&[Document::Tweet("eres un idiota")])[0][1] > 0.5);
//! # Ok::<(), aggro_bert::Error>(())
//! ```
//!
//! A [`Source`] is a folder or a Hugging Face name. Only the latter uses the network, and it needs
//! the `hub` feature. A feed is read as five chunks of 500 tokens, with a network for each and a
//! majority vote.
//!
//! The features `cpu`, `ndarray` and `wgpu` each add a [`Device`]. The network is written once for
//! all three; on the first two its operations are fused SIMD kernels that compute no padding.

mod checkpoint;
mod config;
mod encoder;
mod error;
mod head;
mod layers;
mod model;
mod operations;
mod reading;
#[cfg(test)]
mod reference;
mod settings;
mod source;
mod tokenizer;
mod training;

pub use aggro_neural::Device;
pub use config::MAX_SIZE;
pub use encoder::Encoder;
pub use error::Error;
pub use model::BertModel;
pub use settings::{BertSettings, MAX_CHUNKS, Pooling};
pub use source::{FEED_ENCODER, Source};
