//! Linear text classifiers: n-gram and handcrafted features, χ² selection, a sparse SVM, and the
//! logistic regression that adapts another model.
//!
//! The n-gram profiler classifies single tweets or whole feeds into any number of classes:
//!
//! ```
//! use aggro_learn::{Context, Examples};
//! use aggro_linear::NgramSettings;
//! use aggro_text::Document;
//!
//! let tweets = [
//!     "qué bonito día", "gracias, qué bonito detalle", "un abrazo y gracias",
//!     "eres un idiota", "cállate, idiota", "lárgate y cállate",
//! ];
//! let examples = Examples::new(tweets.map(Document::Tweet), [0, 0, 0, 1, 1, 1], 2)?;
//! let model = NgramSettings::default().fit(&examples, &Context::default())?.model;
//!
//! let tweet = Document::Tweet("vaya IDIOTA");
//! assert!(model.probabilities(tweet)[1] > 0.5);
//! assert_eq!(model.explain(tweet, 1, 1)[0].feature, r#"word "idiota""#);
//! # Ok::<(), aggro_learn::Error>(())
//! ```
//!
//! # Building another model from the parts
//!
//! | Step | Training | Scoring |
//! |---|---|---|
//! | Deal folds | [`Task`] | |
//! | Turn a document into symbols | [`Sequences`], [`Vocabulary`] | the same |
//! | N-gram features | [`NgramBlock`] | [`NgramTable`] |
//! | Other features | [`DenseBlock`], or any [`Block`] | [`SparseRow::push`] |
//! | Classify | [`SvmSettings`] | [`LinearModel`] |
//!
//! Training runs on rayon's current pool, and a seed gives the same model on any number of threads.

mod error;
mod features;
mod handcrafted;
mod logistic;
mod ngrams;
mod profiler;
mod selection;
mod svm;
mod task;

pub use error::Error;
pub use features::{Block, DenseBlock, SparseRow};
pub use handcrafted::{
    Family, HandcraftedFeatures, HandcraftedModel, HandcraftedSettings, Resources, UnknownFamily,
};
pub use logistic::{Case, Features, Hyperplane};
pub use ngrams::{Frequency, MAX_ORDER, NgramBlock, NgramShape, NgramTable, Sequences, Vocabulary};
pub use profiler::{NgramGroup, NgramModel, NgramSettings, Unit};
pub use selection::chi_squared;
pub use svm::{LinearModel, SvmSettings};
pub use task::Task;
