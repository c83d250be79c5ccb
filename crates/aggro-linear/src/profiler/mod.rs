//! The n-gram profiler: χ²-selected groups of word and character n-grams under a linear SVM.

mod model;
mod settings;
mod training;

pub use model::NgramModel;
pub use settings::{NgramGroup, NgramSettings, Unit};
