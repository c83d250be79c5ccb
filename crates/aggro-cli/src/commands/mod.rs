//! A file for each command.

mod distil;
mod download;
mod eval;
mod inspect;
mod pick;
mod predict;
mod rules;
mod summarize;
mod train;
mod vectors;

pub use distil::Distil;
pub use download::Download;
pub use eval::Eval;
pub use inspect::Inspect;
pub use pick::Pick;
pub use predict::Predict;
pub use rules::Rules;
pub use summarize::Summarize;
pub use train::{Cv, Train};
pub use vectors::VectorsCommand;
