//! A file for each command.

mod eval;
mod inspect;
mod predict;
mod train;
mod vectors;

pub use eval::Eval;
pub use inspect::Inspect;
pub use predict::Predict;
pub use train::{Cv, Train};
pub use vectors::VectorsCommand;
