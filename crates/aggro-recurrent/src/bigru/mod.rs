//! The bidirectional GRU with author profiles.

mod lesson;
mod lexicon;
mod model;
pub(crate) mod network;
mod profiles;
mod projections;
mod settings;
mod training;
mod tuning;

pub use model::BiGruModel;
pub use settings::{BiGruSettings, Unit};
