//! Detects aggressive tweets and profiles their authors, offline.
//!
//! # Detecting
//!
//! A Spanish detector is embedded, so this needs no file and no network:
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
//! | Builder | Model | Learns from | Feature |
//! |---|---|---|---|
//! | [`BestConfig`] | The strongest recipe that needs only the data | tweets or feeds | |
//! | [`NgramConfig`] | A linear SVM on n-grams | tweets or feeds | |
//! | [`HandcraftedConfig`] | A linear SVM on lexical, syntactic and lexicon features | tweets or feeds | |
//! | `BiGruConfig` | A bidirectional GRU with author profiles | tweets | `cpu` |
//! | `HierarchicalConfig` | GRUs over a feed's chunks, then an LSTM | tweets or feeds | `cpu` |
//! | `BertConfig` | A fine-tuned BERT encoder | tweets or feeds | `bert` |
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
//!     None => println!("too little text to tell"),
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
//! | `cpu` | off | The networks, on burn, which takes minutes to build |
//! | `ndarray`, `wgpu` | off | The networks on burn's ndarray backend, or on a GPU |
//! | `bert` | off | `cpu`, and BERT from a folder or from Hugging Face |
//! | `bert-offline` | off | The same from a folder only, with no HTTP client in the build |

mod classifier;
mod config;
mod cross_validation;
mod detector;
mod error;
mod evaluation;
mod explanation;
mod kinds;
mod labelled;
mod labels;
mod lesson;
mod limits;
mod meaning;
mod model;
mod omission;
mod prediction;
mod profiler;
mod report;
mod threshold;

pub use classifier::Kind;
pub use config::{Config, Recipe};
pub use cross_validation::{CrossValidation, FoldScores, Folds};
pub use detector::Detector;
pub use error::{Error, Result};
pub use evaluation::{AggressionScores, Evaluation, PanScores};
#[cfg(feature = "bert-offline")]
pub use kinds::BertConfig;
pub use kinds::{BestConfig, HandcraftedConfig, NgramConfig};
#[cfg(feature = "neural")]
pub use kinds::{BiGruConfig, HierarchicalConfig};
pub use labelled::Labelled;
pub use labels::MAX_LABELS;
pub use limits::{MAX_FEED_BYTES, MAX_TWEET_BYTES};
pub use model::{DEFAULT_MIN_TOKENS, Model, Role, Summary};
pub use omission::Span;
pub use prediction::{Answer, Prediction, Profile, Verdict};
pub use profiler::Profiler;
pub use report::{Mistake, Report};
pub use threshold::Threshold;

pub use aggro_corpus::{Corpus, Feed, Feeds, ReadOptions, Record, Tweets};
pub use aggro_embeddings::Vectors;
pub use aggro_linear::Evidence;
pub use aggro_progress::Progress;
#[cfg(feature = "neural")]
pub use aggro_recurrent::Device;

#[cfg(feature = "bert-offline")]
pub use aggro_bert as bert;
pub use aggro_corpus as corpus;
pub use aggro_embeddings as embeddings;
pub use aggro_ensemble as ensemble;
pub use aggro_linear as linear;
pub use aggro_linguistics as linguistics;
pub use aggro_metrics as metrics;
pub use aggro_progress as progress;
#[cfg(feature = "neural")]
pub use aggro_recurrent as recurrent;
pub use aggro_store as store;
pub use aggro_text as text;
