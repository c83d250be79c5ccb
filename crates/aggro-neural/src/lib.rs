//! What the neural models share, written once. Applications use the model crates, not this one.
//!
//! Every build has what scoring and settings need. With a backend (`cpu`, `ndarray` or `wgpu`) it
//! also has seeded layers and dropout, the bridge from burn to the kernels, and the training loop
//! with early stopping and checkpoints: a model crate defines a burn module and an `Objective`
//! that turns examples into its logits, and `Training::run` does the rest.

mod device;
mod error;
mod passes;
mod schedule;
mod stored;
mod vote;

#[cfg(feature = "burn")]
mod batches;
#[cfg(feature = "burn")]
mod bridge;
#[cfg(feature = "burn")]
mod checkpoint;
#[cfg(feature = "burn")]
mod loss;
#[cfg(feature = "burn")]
mod optimizer;
#[cfg(feature = "burn")]
mod parallel;
#[cfg(feature = "burn")]
mod random;
#[cfg(feature = "burn")]
mod run;
#[cfg(feature = "burn")]
mod tensors;
#[cfg(feature = "burn")]
mod training;
#[cfg(feature = "burn")]
mod weights;

pub use device::Device;
pub use error::Error;
pub use passes::{passes, run_length};
pub use schedule::{Rule, Schedule};
pub use stored::{restore_outputs, restore_weights, store_outputs};
pub use vote::{combine, combine_each};
#[cfg(feature = "burn")]
pub use {
    bridge::{Function, Input, Kernel, is_in_memory, lend},
    checkpoint::{Contents, remembered},
    loss::Loss,
    parallel::side_by_side,
    random::Random,
    tensors::{matrix, values},
    training::{Objective, Training},
    weights::{assign_weights, visit_weights},
};
