//! A file for each kind of model: its builder, how it is fitted, and how it scores.

mod adapted;
mod bert;
mod best;
mod bigru;
mod blend;
mod early_exit;
mod handcrafted;
mod hierarchical;
mod ngram;
mod stack;

pub(crate) use adapted::{Adapted, Base, Planes, sides};
pub use bert::BertConfig;
pub(crate) use bert::FineTuned;
pub use best::BestConfig;
pub use bigru::BiGruConfig;
pub(crate) use bigru::ProfiledBiGru;
pub(crate) use blend::Blend;
pub use handcrafted::HandcraftedConfig;
pub use hierarchical::HierarchicalConfig;
pub use ngram::NgramConfig;
