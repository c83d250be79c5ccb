//! The hierarchical GRU/LSTM that reads a feed.

mod inputs;
mod model;
pub(crate) mod network;
mod settings;
mod training;

pub use model::HierarchicalModel;
pub use settings::HierarchicalSettings;
