use std::sync::Arc;

use aggro_embeddings::Vectors;
use aggro_learn::{Outputs, Scores, Split};
use aggro_linguistics::PolarityLexicon;
use aggro_recurrent::{HierarchicalModel, HierarchicalSettings};
use aggro_store::{Stored, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::model::{Classifier, Engine, readable};
use crate::training::{FEWEST_TO_CALIBRATE, Fit, Job, Trained};
use crate::{Config, Device, Kind, Result};

/// The feeds that all the networks leave out, for their mean to be calibrated on. Their own folds
/// will not do: the mean is less sure than one network, and more often right.
const CALIBRATION_SHARE: f64 = 0.15;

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
        Self::new()
            .unmask(false)
            .settings(|settings| *settings = HierarchicalSettings::paper())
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

    /// Changes any of the settings.
    pub fn settings(mut self, change: impl FnOnce(&mut HierarchicalSettings)) -> Self {
        change(&mut self.recipe.settings);
        self
    }
}

impl Fit for Hierarchical {
    fn examples_needed(&self) -> usize {
        self.settings.folds.max(2)
    }

    /// A share of votes is nothing that one network's held-out scores could calibrate.
    fn leaves_feeds_uncalibrated(&self) -> bool {
        !self.settings.vote
    }

    fn fit(&self, job: &Job<'_>) -> Result<Trained> {
        job.refuse_start()?;
        let (vectors, polarity) = (self.vectors.as_deref(), self.polarity.as_deref());
        let fit =
            |examples| (self.settings).fit(examples, vectors, polarity, job.device, &job.context);
        let targets = job.examples.targets();
        let Split { train, test } =
            Split::holding_out(targets, CALIBRATION_SHARE, job.context.seed)?;
        let rest = job.examples.subset(&train);
        let can_spare = test.len() >= FEWEST_TO_CALIBRATE
            && (rest
                .targets()
                .class_sizes()
                .iter()
                .zip(targets.class_sizes()))
            .all(|(&left, all)| left >= self.examples_needed() && left < all);
        if !(job.examples.are_feeds()
            && self.settings.folds > 1
            && !self.settings.vote
            && can_spare)
        {
            return Ok(job.finish(fit(job.examples)?));
        }
        let mut fitted = fit(&rest)?;
        fitted.held_out = vec![(fitted.model.clone(), test)];
        Ok(job.finish(fitted))
    }
}

impl Classifier for HierarchicalModel {
    fn kind(&self) -> Kind {
        Kind::Hierarchical
    }

    fn outputs(&self) -> Outputs {
        self.outputs()
    }

    fn scores(&self, documents: &[Document<'_>]) -> Scores {
        self.scores(documents)
    }

    fn on(&self, device: Device) -> Result<Option<Engine>> {
        Ok(Some(Engine::new(self.clone().on(device)?)))
    }

    fn details(&self) -> Value {
        json!({ "settings": readable(self.settings()) })
    }

    fn write(&self, out: &mut Writer) {
        self.store(out);
    }
}
