use aggro_learn::{Evidence, Outputs, Scores};
use aggro_linear::{NgramModel, NgramSettings};
use aggro_store::{Stored, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::model::{Classifier, each, readable};
use crate::training::{Fit, Job, Trained};
use crate::{Config, Kind, Result};

/// The text that one thread scores at a time.
const RUN_BYTES: usize = 16 << 10;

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
    fn fit(&self, job: &Job<'_>) -> Result<Trained> {
        job.refuse_start()?;
        Ok(job.finish(self.fit(job.examples, &job.context)?))
    }
}

impl Classifier for NgramModel {
    fn kind(&self) -> Kind {
        Kind::Ngram
    }

    fn outputs(&self) -> Outputs {
        self.outputs()
    }

    fn scores(&self, documents: &[Document<'_>]) -> Scores {
        let runs = aggro_neural::passes(documents, RUN_BYTES, Document::bytes);
        Scores::from_rows(
            self.outputs().width(),
            each(&runs, |run| self.scores_of(run)),
        )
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
