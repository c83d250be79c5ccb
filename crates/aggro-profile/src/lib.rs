//! Detects aggressive tweets and profiles their authors, offline.
//!
//! # Detecting
//!
//! A detector of Spanish and English is embedded, so this needs no file and no network:
//!
//! ```
//! # #[cfg(feature = "starter")] {
//! use aggro_profile::Detector;
//!
//! let verdict = Detector::spanish().detect("cállate, nadie te preguntó");
//! assert!(verdict.is_aggressive());
//! println!("{:.2}", verdict.probability());
//! # }
//! ```
//!
//! # Training
//!
//! Each builder's `fit` gives a [`Detector`] from [`Tweets`], and a [`Profiler`] from [`Feeds`].
//! Labels are your own strings, two or more.
//!
//! ```
//! use aggro_profile::{NgramConfig, Tweets};
//!
//! // `Tweets::read("train.csv")?` reads them from a file.
//! let tweets = Tweets::new([
//!     ("eres un idiota", "hostil"), ("cállate, idiota", "hostil"), ("lárgate y cállate", "hostil"),
//!     ("qué bonito día", "amable"), ("gracias, qué bonito", "amable"), ("mil gracias", "amable"),
//! ]);
//! let detector = NgramConfig::new().aggressive("hostil").seed(7).fit(&tweets)?;
//!
//! let verdicts = detector.detect_batch(&["vaya idiota", "muchas gracias"]);
//! assert!(verdicts[0].is_aggressive());
//! assert_eq!(verdicts[1].label(), "amable");
//! # Ok::<(), aggro_profile::Error>(())
//! ```
//!
//! | Builder | Model | Learns from | Training needs |
//! |---|---|---|---|
//! | [`BestConfig`] | The embedded detector adapted, or else the strongest recipe for the data | tweets or feeds | |
//! | [`NgramConfig`] | A linear SVM on n-grams | tweets or feeds | |
//! | [`HandcraftedConfig`] | A linear SVM on lexical, syntactic and lexicon features | tweets or feeds | |
//! | [`BiGruConfig`] | A bidirectional GRU with author profiles | tweets | `cpu` |
//! | [`HierarchicalConfig`] | GRUs over a feed's chunks, then an LSTM | tweets or feeds | `cpu` |
//! | [`BertConfig`] | A fine-tuned BERT encoder | tweets or feeds | `cpu` |
//!
//! [`Config`] holds what they share, [`Config::cross_validate`] included.
//!
//! # Profiling
//!
//! ```no_run
//! use aggro_profile::{BestConfig, Feed, Feeds, Profiler};
//!
//! BestConfig::new().fit(&Feeds::read("pan19-en")?)?.save("bots.aggro")?;
//!
//! let feed = Feed::new("someone", ["Top 10 deals of the day https://example.com/1"]);
//! match Profiler::load("bots.aggro")?.profile(&feed).label() {
//!     Some(label) => println!("{label}"),
//!     None => println!("cannot tell"),
//! }
//! # Ok::<(), aggro_profile::Error>(())
//! ```
//!
//! A profile is a guess from style, fit for statistics and not for decisions about a person.
//!
//! # Threads and untrusted input
//!
//! A fitted model is immutable, `Send + Sync`, and holds all that it needs. Batches and training
//! run on rayon's current pool. A damaged file gives an [`Error`], and so does text past
//! [`MAX_TWEET_BYTES`] or [`MAX_FEED_BYTES`] wherever a call can fail. [`Detector::detect`] and
//! [`Profiler::profile`] score any text, in time and memory that grow with its length.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `starter` | on | `Detector::spanish` |
//! | `cpu` | off | Training the networks, on burn, which takes minutes to build |
//! | `ndarray`, `wgpu` | off | The same on burn's ndarray backend, or on a GPU |
//! | `download` | off | `Detector::large`, and encoders from Hugging Face |
//! | `bert`, `bert-offline` | off | `cpu`, with and without `download` |
//!
//! Every kind of model scores in every build, and no feature changes what a recipe trains.

mod adapting;
pub mod authors;
mod error;
mod evaluation;
mod explanation;
mod html;
mod kinds;
mod model;
mod modules;
mod ready;
mod training;

pub use aggro_corpus::{Corpus, Feed, Feeds, ReadOptions, Record, Tweets};
pub use aggro_embeddings::Vectors;
pub use aggro_learn::{Evidence, Threshold};
pub use aggro_neural::Device;
pub use aggro_progress::Progress;
pub use error::{Cause, Error, ErrorKind, Result};
pub use evaluation::{
    AggressionScores, CategoryScores, Comparison, CrossValidation, Difference, Disagreement,
    Evaluation, FoldScores, Folds, Mistake, PanScores, Report,
};
pub use explanation::{Explanation, Span};
pub use kinds::{
    BertConfig, BestConfig, BiGruConfig, HandcraftedConfig, HierarchicalConfig, NgramConfig,
};
pub use model::{
    Abstention, Answer, DEFAULT_MIN_TOKENS, Detector, Kind, MAX_FEED_BYTES, MAX_LABELS,
    MAX_TWEET_BYTES, Metadata, Model, Prediction, Profile, Profiler, Role, Rule, Summary, Verdict,
};
pub use modules::*;
pub use training::{Config, Labelled, Recipe};
