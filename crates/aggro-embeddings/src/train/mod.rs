//! Training: word2vec's CBOW and skip-gram with negative sampling, and fastText's subwords.

mod learn;
mod noise;
mod schedule;
mod settings;
mod spool;
mod trainer;
mod vocabulary;
mod worker;

pub use learn::MAX_TRAINED_VALUES;
pub use settings::{MAX_EPOCHS, MAX_NEGATIVES, MAX_WINDOW, Method, SubwordSettings, TrainSettings};
pub use trainer::Trainer;
