//! The bidirectional GRU with author profiles.

pub(crate) mod architecture;
mod lexicon;
mod model;
pub(crate) mod network;
mod profiles;
mod projections;
mod settings;
mod subwords;
mod table;
mod texts;
#[cfg(feature = "burn")]
pub(crate) mod training;
mod vocabulary;

pub use architecture::Unit;
pub use model::{BiGruInputs, BiGruModel};
pub use settings::BiGruSettings;
pub use vocabulary::learn_subwords;
