//! The stacked profiler, which [`BestConfig`](crate::BestConfig) trains on feeds.

use aggro_ensemble::{StackModel, StackSettings};
use aggro_learn::{Evidence, Outputs, Scores};
use aggro_store::{Stored, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::model::{Classifier, Engine, each, readable};
use crate::training::{Job, Trained};
use crate::{Kind, Result};

pub(super) fn fit(job: &Job<'_>) -> Result<Trained> {
    let (stack, held_out) =
        StackSettings::default().fit_with_held_out(job.examples, &job.context)?;
    let scores = |mut row: Vec<f32>| {
        stack.outputs().to_scores(&mut row);
        Scores::new(row.len(), row)
    };
    Ok(Trained {
        held_out: held_out.into_iter().map(scores).enumerate().collect(),
        engine: Engine::new(stack),
    })
}

impl Classifier for StackModel {
    fn kind(&self) -> Kind {
        Kind::Stack
    }

    fn outputs(&self) -> Outputs {
        Outputs {
            classes: self.class_count(),
            categories: 0,
        }
    }

    fn scores(&self, documents: &[Document<'_>]) -> Scores {
        let rows = each(documents, |&document| self.probabilities(document));
        let mut scores = Scores::from_rows(self.class_count(), rows);
        scores
            .rows_mut()
            .for_each(|row| self.outputs().to_scores(row));
        scores
    }

    fn explain(&self, document: Document<'_>, class: usize, limit: usize) -> Option<Vec<Evidence>> {
        Some(self.explain(document, class, limit))
    }

    fn details(&self) -> Value {
        json!({ "reads_times": self.reads_times(), "settings": readable(self.settings()) })
    }

    fn write(&self, out: &mut Writer) {
        self.store(out);
    }
}
