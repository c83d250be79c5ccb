//! The SVM on handcrafted features: raw and lexical, morpho-syntactic, and from lexicons.

mod columns;
mod extraction;
mod family;
mod layout;
mod model;
mod repetitions;
mod resources;
mod sentiment;
mod settings;
#[cfg(test)]
mod tests;
mod training;

pub use family::{Family, UnknownFamily};
pub use model::HandcraftedModel;
pub use resources::Resources;
pub use settings::HandcraftedSettings;
pub use training::HandcraftedFeatures;
