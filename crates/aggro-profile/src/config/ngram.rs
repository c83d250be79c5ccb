use aggro_linear::NgramSettings;

use super::Config;
use super::sealed::{Fit, Lesson};
use crate::Result;
use crate::engine::Engine;

/// Trains a linear SVM on word and character n-grams chosen by χ², from tweets or feeds.
///
/// It trains in seconds, needs no other resource, and is the profiler that a BiGRU can consult.
pub type NgramConfig = Config<NgramSettings>;

impl NgramConfig {
    /// The settings of the paper's profiler: see [`NgramSettings::paper`].
    pub fn paper() -> Self {
        Self::new().settings(|settings| *settings = NgramSettings::paper())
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

    fn fit(&self, lesson: Lesson<'_>) -> Result<Engine> {
        let Lesson {
            documents,
            classes,
            class_count,
            progress,
        } = lesson;
        let model = Self::fit(self, documents, classes, class_count, progress)?;
        Ok(Engine::Ngram(model.into()))
    }
}
