//! What the neural models share, written once: the device, seeded layers and dropout, the training
//! loop with early stopping and checkpoints, and how weights go into a model file.
//!
//! A model crate defines a burn module and a [`Lesson`] that turns examples into its logits;
//! [`Training::run`] does the rest. Applications use those crates, not this one.

mod batches;
mod checkpoint;
mod device;
mod error;
#[cfg(any(feature = "cpu", feature = "ndarray"))]
mod in_memory;
mod loss;
mod optimizer;
mod parallel;
mod random;
mod run;
mod schedule;
mod tensors;
mod training;
mod vote;
mod weights;

pub use batches::passes;
pub use checkpoint::remembered;
pub use device::Device;
pub use error::{Error, require};
#[cfg(any(feature = "cpu", feature = "ndarray"))]
pub use in_memory::InMemory;
pub use loss::{MAX_CLASSES, Targets, most_likely, probabilities};
pub use optimizer::Rule;
pub use parallel::side_by_side;
pub use random::Random;
pub use schedule::Schedule;
pub use tensors::{matrix, values};
pub use training::{HeldOut, Lesson, Trained, Training, validation_split};
pub use vote::{combine, combine_each};
pub use weights::{
    assign_weights, restore_class_count, restore_device, restore_weights, store_weights,
    visit_weights,
};
