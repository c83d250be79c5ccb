//! The hierarchical GRU/LSTM that reads a feed.

pub(crate) mod architecture;
mod chunks;
mod inputs;
mod model;
pub(crate) mod network;
mod settings;
#[cfg(feature = "burn")]
pub(crate) mod training;

pub use model::HierarchicalModel;
pub use settings::HierarchicalSettings;
