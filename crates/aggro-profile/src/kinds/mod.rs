//! A file for each kind of model: its builder, how it is fitted, and how it scores.

#[cfg(feature = "bert-offline")]
mod bert;
mod best;
#[cfg(feature = "neural")]
mod bigru;
mod blend;
mod handcrafted;
#[cfg(feature = "neural")]
mod hierarchical;
mod ngram;
mod stack;

#[cfg(feature = "bert-offline")]
pub use bert::BertConfig;
pub use best::BestConfig;
#[cfg(feature = "neural")]
pub use bigru::BiGruConfig;
#[cfg(feature = "neural")]
pub(crate) use bigru::ProfiledBiGru;
pub(crate) use blend::Blend;
pub use handcrafted::HandcraftedConfig;
#[cfg(feature = "neural")]
pub use hierarchical::HierarchicalConfig;
pub use ngram::NgramConfig;
