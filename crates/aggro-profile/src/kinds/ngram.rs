use aggro_linear::{Evidence, NgramModel, NgramSettings};
use aggro_store::{Stored, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::classifier::{Classifier, Engine, each, readable};
use crate::lesson::{Fit, Fitted, Lesson};
use crate::{Config, Kind, Result};

/// Trains a linear SVM on word and character n-grams chosen by χ², from tweets or feeds.
///
/// It trains in seconds, needs no other resource, and is the profiler that a BiGRU can consult.
pub type NgramConfig = Config<NgramSettings>;

impl NgramConfig {
    /// The settings of the paper's profiler: see [`NgramSettings::paper`].
    pub fn paper() -> Self {
        Self::new()
            .unmask(false)
            .settings(|settings| *settings = NgramSettings::paper())
    }

    /// Changes any of the settings.
    pub fn settings(mut self, change: impl FnOnce(&mut NgramSettings)) -> Self {
        change(&mut self.recipe);
        self
    }
}

impl Fit for NgramSettings {
    fn seed(&self) -> u64 {
        self.seed
    }

    fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    fn fit(&self, lesson: Lesson<'_>) -> Result<Fitted> {
        let Lesson {
            documents,
            classes,
            class_count,
            progress,
        } = lesson;
        let (model, scores) = self.fit_scored(documents, classes, class_count, progress)?;
        Ok(Fitted {
            engine: Engine::new(model),
            held_out: scores.into_iter().enumerate().collect(),
        })
    }
}

impl Classifier for NgramModel {
    fn kind(&self) -> Kind {
        Kind::Ngram
    }

    fn class_count(&self) -> usize {
        self.class_count()
    }

    fn scores(&self, documents: &[Document<'_>]) -> Vec<Vec<f32>> {
        each(documents, |&document| self.scores(document))
    }

    fn explain(&self, document: Document<'_>, class: usize, limit: usize) -> Option<Vec<Evidence>> {
        Some(self.explain(document, class, limit))
    }

    fn details(&self) -> Value {
        json!({ "features": self.feature_count(), "settings": readable(self.settings()) })
    }

    fn write(&self, out: &mut Writer) {
        self.store(out);
    }
}
