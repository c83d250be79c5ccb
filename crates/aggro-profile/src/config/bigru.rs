use std::sync::Arc;

use aggro_embeddings::Vectors;
use aggro_recurrent::BiGruSettings;

use super::sealed::{Fit, Lesson};
use super::{Config, are_feeds};
use crate::engine::{Engine, tweets_of};
use crate::{Error, Model, Result};

/// Trains the bidirectional GRU on tweets, with author profiles as an optional second input.
///
/// ```no_run
/// use aggro_profile::{BiGruConfig, Profiler, Tweets, Vectors};
///
/// let tweets = Tweets::read("train.csv")?;
/// let vectors = Vectors::read("spanish.vec")?;
/// let gender = Profiler::load("gender.aggro")?;
/// let detector = BiGruConfig::new().vectors(vectors).profiler(gender).seed(7).fit(&tweets)?;
/// detector.save("tweets.aggro")?;
/// # Ok::<(), aggro_profile::Error>(())
/// ```
pub type BiGruConfig = Config<BiGru>;

/// The recipe of [`BiGruConfig`].
#[derive(Clone, Debug, Default)]
pub struct BiGru {
    settings: BiGruSettings,
    vectors: Option<Arc<Vectors>>,
    profilers: Vec<Model>,
}

impl BiGruConfig {
    /// The paper's own settings: see [`BiGruSettings::paper`].
    pub fn paper() -> Self {
        Self::new().settings(|settings| *settings = BiGruSettings::paper())
    }

    /// Starts from these word vectors, which the model keeps. Without any, it learns its own.
    pub fn vectors(mut self, vectors: impl Into<Arc<Vectors>>) -> Self {
        self.recipe.vectors = Some(vectors.into());
        self
    }

    /// Adds an n-gram model, whose guess about each tweet's author becomes an input. The detector
    /// keeps it. Call this once for each trait.
    pub fn profiler(mut self, profiler: impl Into<Model>) -> Self {
        self.recipe.profilers.push(profiler.into());
        self
    }

    /// The most passes over the tweets. Training stops sooner once held-out tweets stop gaining.
    pub fn epochs(self, epochs: usize) -> Self {
        self.settings(|settings| settings.epochs = epochs)
    }

    /// Where it trains, and where the fitted model then scores.
    pub fn device(self, device: crate::Device) -> Self {
        self.settings(|settings| settings.device = device)
    }

    /// Changes any of the settings.
    pub fn settings(mut self, change: impl FnOnce(&mut BiGruSettings)) -> Self {
        change(&mut self.recipe.settings);
        self
    }
}

impl Fit for BiGru {
    fn seed(&self) -> u64 {
        self.settings.seed
    }

    fn set_seed(&mut self, seed: u64) {
        self.settings.seed = seed;
    }

    fn fit(&self, lesson: Lesson<'_>) -> Result<Engine> {
        let Lesson {
            documents,
            classes,
            class_count,
            progress,
        } = lesson;
        if are_feeds(documents) {
            return Err(Error::Mismatch(
                "the BiGRU reads single tweets, but the data holds authors' feeds; train \
                 `hierarchical`, `best`, `handcrafted` or `ngram` on them",
            ));
        }
        let profilers = (self.profilers.iter())
            .map(|profiler| match &profiler.engine {
                Engine::Ngram(model) => Ok(Arc::clone(model)),
                _ => Err(Error::Mismatch(
                    "the BiGRU's profilers must be n-gram models; train each with `aggro train \
                     ngram` or `NgramConfig`",
                )),
            })
            .collect::<Result<Vec<_>>>()?;
        let (texts, vectors) = (tweets_of(documents), self.vectors.as_deref());
        let network =
            self.settings
                .fit(&texts, classes, class_count, vectors, &profilers, progress)?;
        let profile_features = (network.profile_features().into_iter())
            .map(|(profiler, class)| self.profilers[profiler].labels()[class].clone())
            .collect();
        Ok(Engine::BiGru {
            network: network.into(),
            profile_features,
        })
    }
}
