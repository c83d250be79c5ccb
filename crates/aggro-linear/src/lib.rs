//! Linear text classifiers: n-gram and handcrafted features, χ² selection and a sparse SVM.
//!
//! The n-gram profiler classifies single tweets or whole feeds into any number of classes:
//!
//! ```
//! use aggro_linear::NgramSettings;
//! use aggro_progress::Progress;
//! use aggro_text::Document;
//!
//! let tweets = [
//!     "qué bonito día", "gracias, qué bonito detalle", "un abrazo y gracias",
//!     "eres un idiota", "cállate, idiota", "lárgate y cállate",
//! ];
//! let documents = tweets.map(Document::Tweet);
//! let classes = [0, 0, 0, 1, 1, 1];
//! let model = NgramSettings::default().fit(&documents, &classes, 2, &Progress::default())?;
//!
//! let tweet = Document::Tweet("vaya IDIOTA");
//! assert!(model.probabilities(tweet)[1] > 0.5);
//! assert_eq!(model.explain(tweet, 1, 1)[0].feature, r#"word "idiota""#);
//! # Ok::<(), aggro_linear::Error>(())
//! ```
//!
//! # Building another model from the parts
//!
//! | Step | Training | Scoring |
//! |---|---|---|
//! | Check the labels and deal folds | [`Task`] | |
//! | Turn a document into symbols | [`Sequences`], [`Vocabulary`] | the same |
//! | N-gram features | [`NgramBlock`] | [`NgramTable`] |
//! | Other features | [`DenseBlock`], or any [`Block`] | [`SparseRow::push`] |
//! | Classify | [`SvmSettings`] | [`LinearModel`] |
//!
//! Training runs on rayon's current pool, and a seed gives the same model on any number of threads.

mod error;
mod families;
mod features;
mod handcrafted;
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
pub use ngrams::{Frequency, MAX_ORDER, NgramBlock, NgramShape, NgramTable, Sequences, Vocabulary};
pub use profiler::{NgramGroup, NgramModel, NgramSettings, Unit};
pub use selection::{chi_squared, strongest};
pub use svm::{Calibration, Evidence, LinearModel, SvmSettings, class_weights, contrast, softmax};
pub use task::{MAX_CLASSES, MAX_FOLDS, Task};

/// Whether numbers from a model file are small enough that no score can overflow. NaN is not.
fn all_moderate(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.abs() <= 1e9)
}
