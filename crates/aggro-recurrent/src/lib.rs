//! Two recurrent networks on burn, each layer one fused operation.
//!
//! - [`BiGruSettings`] trains the bidirectional GRU of Garrido-Espinosa et al. (2020), which tells
//!   whether a tweet is aggressive, with author profiles as an optional second input.
//! - [`HierarchicalSettings`] trains the GRU/LSTM that reads a whole feed, from "A Hierarchical
//!   Neural Network Approach for Bots and Gender Profiling" (PAN 2019).
//!
//! ```
//! use aggro_progress::Progress;
//! use aggro_recurrent::BiGruSettings;
//!
//! let texts = ["eres un inútil", "qué bonito día", "cállate inútil", "bonito perro"].repeat(10);
//! let classes = [1, 0, 1, 0].repeat(10);
//! let model = BiGruSettings::default().fit(&texts, &classes, 2, None, &[], &Progress::default())?;
//! assert!(model.probabilities(&["vaya inútil"])[0][1] > 0.5);
//! # Ok::<(), aggro_recurrent::Error>(())
//! ```

mod bigru;
mod hierarchical;
mod recurrence;
#[cfg(test)]
mod reference;
mod scan;
mod word_vector;

pub use aggro_neural::{Device, Error, HeldOut};
pub use bigru::{BiGruModel, BiGruSettings, Unit};
pub use hierarchical::{HierarchicalModel, HierarchicalSettings};
pub use recurrence::Recurrence;
