//! What every model shares: labelled [`Examples`], the one splitter ([`Folds`]), the [`Scores`]
//! that a model gives, and the [`Head`] that turns those into calibrated answers.
//!
//! A model has one output for each class, under a softmax, then one for each category, under a
//! sigmoid. It knows both by number only.
//!
//! ```
//! use aggro_learn::{Examples, Folds};
//! use aggro_text::Document;
//!
//! let texts = ["qué asco das", "RT @ana: qué asco das", "largo de aquí", "buen día", "gracias"];
//! let examples = Examples::new(texts.map(Document::Tweet), [1, 1, 1, 0, 0], 2)?;
//! let folds = Folds::new(examples.targets(), 2, 0)?;
//! assert_eq!(folds.fold_of()[0], folds.fold_of()[1]);
//! # Ok::<(), aggro_learn::Error>(())
//! ```

mod calibration;
mod error;
mod evidence;
mod examples;
mod fit;
mod folds;
mod groups;
mod head;
mod scores;
mod targets;
mod threshold;

pub use calibration::Calibration;
pub use error::{Error, require};
pub use evidence::Evidence;
pub use examples::Examples;
pub use fit::{Context, Fitted};
pub use folds::{Folds, MAX_FOLDS, Split};
pub use head::Head;
pub use scores::{Outputs, Scores, all_moderate, argmax, logit, sigmoid, softmax};
pub use targets::{MAX_CATEGORIES, MAX_CLASSES, Targets};
pub use threshold::Threshold;
