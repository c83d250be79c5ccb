//! The stacked profiler, which [`BestConfig`](crate::BestConfig) trains on feeds.

use aggro_ensemble::StackModel;
use aggro_linear::Evidence;
use aggro_store::{Stored, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::Kind;
use crate::classifier::{Classifier, each, logarithms, readable};

impl Classifier for StackModel {
    fn kind(&self) -> Kind {
        Kind::Stack
    }

    fn class_count(&self) -> usize {
        self.class_count()
    }

    fn scores(&self, documents: &[Document<'_>]) -> Vec<Vec<f32>> {
        each(documents, |&document| {
            logarithms(self.probabilities(document))
        })
    }

    fn explain(&self, document: Document<'_>, class: usize, limit: usize) -> Option<Vec<Evidence>> {
        Some(self.explain(document, class, limit))
    }

    fn details(&self) -> Value {
        json!({ "settings": readable(self.settings()) })
    }

    fn write(&self, out: &mut Writer) {
        self.store(out);
    }
}
