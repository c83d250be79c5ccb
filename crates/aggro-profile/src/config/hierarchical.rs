use std::sync::Arc;

use aggro_embeddings::Vectors;
use aggro_linguistics::PolarityLexicon;
use aggro_recurrent::HierarchicalSettings;

use super::Config;
use super::sealed::{Fit, Lesson};
use crate::Result;
use crate::engine::Engine;

/// Trains the hierarchical GRU/LSTM, which reads a feed in chunks: one network for each fold.
pub type HierarchicalConfig = Config<Hierarchical>;

/// The recipe of [`HierarchicalConfig`].
#[derive(Clone, Debug, Default)]
pub struct Hierarchical {
    settings: HierarchicalSettings,
    vectors: Option<Arc<Vectors>>,
    polarity: Option<Arc<PolarityLexicon>>,
}

impl HierarchicalConfig {
    /// The paper's own settings: see [`HierarchicalSettings::paper`].
    pub fn paper() -> Self {
        Self::new().settings(|settings| *settings = HierarchicalSettings::paper())
    }

    /// Reads words as these vectors, which the model keeps. Without any, it learns its own.
    pub fn vectors(mut self, vectors: impl Into<Arc<Vectors>>) -> Self {
        self.recipe.vectors = Some(vectors.into());
        self
    }

    /// Gives each word its polarity from this lexicon, which the model keeps.
    pub fn polarity(mut self, lexicon: impl Into<Arc<PolarityLexicon>>) -> Self {
        self.recipe.polarity = Some(lexicon.into());
        self
    }

    /// The most passes over the feeds. Training stops sooner once held-out feeds stop gaining.
    pub fn epochs(self, epochs: usize) -> Self {
        self.settings(|settings| settings.epochs = epochs)
    }

    /// Where it trains, and where the fitted model then scores.
    pub fn device(self, device: crate::Device) -> Self {
        self.settings(|settings| settings.device = device)
    }

    /// Changes any of the settings.
    pub fn settings(mut self, change: impl FnOnce(&mut HierarchicalSettings)) -> Self {
        change(&mut self.recipe.settings);
        self
    }
}

impl Fit for Hierarchical {
    fn seed(&self) -> u64 {
        self.settings.seed
    }

    fn set_seed(&mut self, seed: u64) {
        self.settings.seed = seed;
    }

    fn examples_needed(&self) -> usize {
        self.settings.folds.max(2)
    }

    fn fit(&self, lesson: Lesson<'_>) -> Result<Engine> {
        let Lesson {
            documents,
            classes,
            class_count,
            progress,
        } = lesson;
        let (vectors, polarity) = (self.vectors.as_deref(), self.polarity.as_deref());
        let network =
            self.settings
                .fit(documents, classes, class_count, vectors, polarity, progress)?;
        Ok(Engine::Hierarchical(network.into()))
    }
}
