//! A model apart from its encoder: small enough to pass around, and free of that encoder's weights.

use std::path::Path;

use aggro_bert::{Adapter, BertModel, Encoder, Files, Source};
use aggro_progress::Progress;

use super::{Engine, Model};
use crate::kinds::FineTuned;
use crate::{Error, Result};

impl Model {
    /// Saves all but the encoder, of a model that was trained with an
    /// [adapter](crate::BertConfig::adapter_rank).
    pub fn save_adapter(&self, path: impl AsRef<Path>) -> Result<()> {
        let tuned = self.engine.downcast::<FineTuned>();
        let (adapter, tuned) = tuned
            .and_then(|tuned| Some((tuned.model.adapter()?, tuned)))
            .ok_or(Error::Mismatch(
                "only an encoder that was trained with an adapter has one to save",
            ))?;
        Ok(aggro_store::save_with(path, |out| {
            self.store_around_classifier(out);
            out.part("adapter", &adapter);
            out.value("folds_text", &tuned.folds_text);
            if tuned.model.is_quantized() {
                out.value("is_quantized", &true);
            }
        })?)
    }

    /// The model whose [saved adapter](Self::save_adapter) these bytes are, given the very encoder
    /// that it was trained on. It needs no backend.
    pub fn from_adapter(bytes: &[u8], encoder: &Source, progress: &Progress) -> Result<Self> {
        let files = Files::open(encoder, progress)?;
        Self::from_adapter_on(bytes, &files, |model, was_quantized| {
            if was_quantized {
                model.quantized()
            } else {
                model
            }
        })
    }

    /// `finish` is given the model in floats, and whether it was in 8 bits when it was saved.
    pub(crate) fn from_adapter_on(
        bytes: &[u8],
        encoder: &Files,
        finish: impl FnOnce(BertModel, bool) -> BertModel,
    ) -> Result<Self> {
        aggro_store::read_with(bytes, |from| {
            let adapter: Adapter = from.part("adapter")?;
            let was_quantized = from.optional("is_quantized")?.unwrap_or(false);
            let tuned = FineTuned {
                folds_text: from.value("folds_text")?,
                model: finish(adapter.apply(&Encoder::read(encoder)?)?, was_quantized),
            };
            Ok(Self::restore_around(Engine::new(tuned), from)?)
        })
    }
}
