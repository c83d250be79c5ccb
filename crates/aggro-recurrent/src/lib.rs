//! Two recurrent networks. They score on the SIMD kernels in every build, and train on burn with a
//! backend (`cpu`, `ndarray` or `wgpu`), each layer one fused operation.
//!
//! - [`BiGruSettings`] trains the bidirectional GRU of Garrido-Espinosa et al. (2020), which tells
//!   whether a tweet is aggressive, with author profiles as an optional second input.
//! - [`HierarchicalSettings`] trains the GRU/LSTM that reads a whole feed, from "A Hierarchical
//!   Neural Network Approach for Bots and Gender Profiling" (PAN 2019).
//!
//! ```
//! use aggro_learn::{Context, Examples};
//! use aggro_recurrent::{BiGruInputs, BiGruSettings, Device};
//! use aggro_text::Document;
//!
//! # if !cfg!(feature = "cpu") { return Ok(()); }
//! let texts = ["eres un inútil", "qué bonito día", "cállate inútil", "bonito perro"];
//! let examples = Examples::new(texts.map(Document::Tweet).repeat(10), [1, 0].repeat(20), 2)?;
//! let (inputs, context) = (BiGruInputs::default(), Context::seeded(7));
//! let model = BiGruSettings::default().fit(&examples, inputs, Device::Cpu, &context)?.model;
//! let scores = model.scores(&[Document::Tweet("vaya inútil")]);
//! assert!(scores[0][1] > scores[0][0]);
//! # Ok::<(), aggro_recurrent::Error>(())
//! ```

// Part of what builds a model is called only by training.
#![cfg_attr(not(feature = "burn"), allow(dead_code))]

mod bigru;
mod hierarchical;
mod layers;
mod parameters;
#[cfg(feature = "burn")]
mod recurrence;
#[cfg(all(test, feature = "burn"))]
mod reference;
#[cfg(feature = "burn")]
mod scan;
mod scoring;
#[cfg(feature = "burn")]
mod training;
mod word_vector;

pub use aggro_neural::{Device, Error};
pub use bigru::{BiGruInputs, BiGruModel, BiGruSettings, Unit, learn_subwords};
pub use hierarchical::{HierarchicalModel, HierarchicalSettings};
#[cfg(feature = "burn")]
#[doc(hidden)]
pub use recurrence::Recurrence;
