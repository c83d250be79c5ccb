use std::sync::Arc;

use aggro_embeddings::Vectors;
use aggro_learn::{Outputs, Scores};
use aggro_linear::NgramModel;
use aggro_recurrent::{BiGruInputs, BiGruModel, BiGruSettings};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::model::{Classifier, Engine, readable};
use crate::training::{Fit, Job, Trained};
use crate::{Config, Detector, Device, Error, Kind, Model, Result};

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
    pub(super) settings: BiGruSettings,
    pub(super) vectors: Option<Arc<Vectors>>,
    profilers: Vec<Model>,
}

impl BiGruConfig {
    /// The paper's own settings: see [`BiGruSettings::paper`].
    pub fn paper() -> Self {
        Self::new()
            .unmask(false)
            .settings(|settings| *settings = BiGruSettings::paper())
    }

    /// Reads characters in place of words: see [`BiGruSettings::characters`].
    pub fn characters() -> Self {
        Self::new().settings(|settings| *settings = BiGruSettings::characters())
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

    /// Changes any of the settings.
    pub fn settings(mut self, change: impl FnOnce(&mut BiGruSettings)) -> Self {
        change(&mut self.recipe.settings);
        self
    }
}

impl Fit for BiGru {
    fn examples_needed(&self) -> usize {
        self.settings.networks.max(2)
    }

    fn fit(&self, job: &Job<'_>) -> Result<Trained> {
        if job.examples.are_feeds() {
            return Err(Error::Mismatch(
                "the BiGRU reads single tweets, but the data holds authors' feeds; train \
                 `hierarchical`, `best`, `handcrafted` or `ngram` on them",
            ));
        }
        let profilers: Option<Vec<_>> = self
            .profilers
            .iter()
            .map(|profiler| {
                profiler
                    .engine
                    .downcast::<NgramModel>()
                    .cloned()
                    .map(Arc::new)
            })
            .collect();
        let profilers = profilers.ok_or(Error::Mismatch(
            "the BiGRU's profilers must be n-gram models; train each as the kind `ngram`",
        ))?;
        let inputs = BiGruInputs {
            vectors: self.vectors.as_deref(),
            profilers: &profilers,
            start: job.start::<ProfiledBiGru>()?.map(|start| &start.network),
        };
        let fitted = self
            .settings
            .fit(job.examples, inputs, job.device, &job.context)?;
        let profile_features = match job.start::<ProfiledBiGru>()? {
            Some(start) => start.profile_features.clone(),
            None => (fitted.model.profile_features().into_iter())
                .map(|(profiler, class)| self.profilers[profiler].labels()[class].clone())
                .collect(),
        };
        Ok(job.finish(fitted.map(|network| ProfiledBiGru {
            network,
            profile_features: profile_features.clone(),
        })))
    }
}

impl Detector {
    /// A BiGRU without any category after the first `count`. The others may have been there only to
    /// guide its training, as a teacher's state is.
    pub fn keeping_categories(mut self, count: usize) -> Result<Self> {
        let model = &mut self.0;
        let bigru: &ProfiledBiGru =
            (model.engine.downcast()).ok_or(Error::Mismatch("only a BiGRU can drop categories"))?;
        model.engine = Engine::new(ProfiledBiGru {
            network: bigru.network.keeping_categories(count),
            profile_features: bigru.profile_features.clone(),
        });
        Arc::make_mut(&mut model.labels).categories.truncate(count);
        Arc::make_mut(&mut model.head).keep_categories(count);
        Ok(self)
    }
}

pub(crate) struct ProfiledBiGru {
    network: BiGruModel,
    /// The label behind each profile feature.
    profile_features: Vec<String>,
}

impl ProfiledBiGru {
    pub fn read(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        Ok(Self {
            network: Stored::restore(from)?,
            profile_features: from.value("profile_feature_labels")?,
        })
    }
}

impl Classifier for ProfiledBiGru {
    fn kind(&self) -> Kind {
        Kind::BiGru
    }

    fn outputs(&self) -> Outputs {
        self.network.outputs()
    }

    fn scores(&self, documents: &[Document<'_>]) -> Scores {
        self.network.scores(documents)
    }

    fn scores_and_states(&self, documents: &[Document<'_>]) -> Scores {
        self.network.scores_and_states(documents)
    }

    fn fine_tuned(&self, job: &Job<'_>, epochs: Option<usize>) -> Result<Option<Engine>> {
        let mut settings = self.network.settings().clone();
        (settings.epochs, settings.batch_size) = (epochs.unwrap_or(3), 32);
        (settings.learning_rate, settings.tuning_rate) = (1e-3, 0.03);
        (settings.validation_share, settings.class_balance) = (0.0, 0.0);
        let inputs = BiGruInputs {
            start: Some(&self.network),
            ..BiGruInputs::default()
        };
        Ok(Some(Engine::new(Self {
            network: settings
                .fit(job.examples, inputs, job.device, &job.context)?
                .model,
            profile_features: self.profile_features.clone(),
        })))
    }

    fn on(&self, device: Device) -> Result<Option<Engine>> {
        let network = self.network.clone().on(device)?;
        Ok(Some(Engine::new(Self {
            network,
            profile_features: self.profile_features.clone(),
        })))
    }

    fn details(&self) -> Value {
        json!({
            "vocabulary": self.network.vocabulary_size(),
            "profile_features": self.profile_features,
            "settings": readable(self.network.settings()),
        })
    }

    fn write(&self, out: &mut Writer) {
        out.value("profile_feature_labels", &self.profile_features);
        self.network.store(out);
    }
}
