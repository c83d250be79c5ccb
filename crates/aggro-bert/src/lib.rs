//! Fine-tunes a pretrained BERT, RoBERTa or XLM-RoBERTa encoder to classify tweets or whole feeds,
//! and scores with it.
//!
//! ```
//! # #[cfg(feature = "cpu")] {
//! use aggro_bert::{BertSettings, Device, Encoder, Source};
//! use aggro_learn::{Context, Examples, argmax};
//! use aggro_text::Document;
//!
//! # let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tiny");
//! let tweets = ["eres un idiota", "hoy hace sol", "cállate, idiota", "gracias por venir"];
//! let examples = Examples::new(tweets.map(Document::Tweet), [1, 0, 1, 0], 2)?;
//! let context = Context::default();
//! let encoder = Encoder::load(&Source::Folder(folder.into()), &context.progress)?;
//!
//! let mut settings = BertSettings::default();
//! (settings.epochs, settings.adapter_rank) = (30, Some(4));
//! let model = settings.fit(&examples, &encoder, Device::Cpu, &context)?.model;
//! let scores = model.scores(examples.documents());
//! assert_eq!(argmax(&scores[0]), 1);
//!
//! // The adapter is small, and with the encoder it gives the model back.
//! let adapter = model.adapter().unwrap();
//! assert_eq!(adapter.apply(&encoder)?.scores(examples.documents()), scores);
//! # }
//! # Ok::<(), aggro_bert::Error>(())
//! ```
//!
//! A [`Source`] is a folder or a Hugging Face name. Only the latter uses the network, and it needs
//! the `hub` feature. A feed is read as five chunks of 500 tokens, with a network for each and a
//! majority vote.
//!
//! The processor scores with SIMD kernels that compute no padding, and needs no feature. A
//! [quantized](BertModel::quantized) model does so in 8 bits. The
//! features `cpu`, `ndarray` and `wgpu` each add a [`Device`] that burn trains on, the first two
//! through those same kernels. They turn on `pytorch`, which reads weights in `pytorch_model.bin`.

mod adapter;
mod architecture;
mod checkpoint;
mod encoder;
mod error;
mod fit;
mod layers;
mod linear;
mod model;
mod network;
mod settings;
#[cfg(feature = "burn")]
mod tensors;
mod words;

pub use adapter::{Adapter, MAX_RANK};
pub use aggro_neural::Device;
pub use aggro_pretrained::{Files, Source};
pub use encoder::Encoder;
pub use error::Error;
pub use fit::Start;
pub use model::BertModel;
pub use settings::{BertSettings, FEED_ENCODER, MAX_CHUNKS, Pooling};
