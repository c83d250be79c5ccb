//! A weighted sum of other classifiers' scores.

use aggro_learn::{Calibration, Outputs, Scores};
use aggro_store::{Reader, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::Kind;
use crate::model::{Classifier, Engine, readable};
use crate::training::{Job, Trained};

pub(crate) struct Blend {
    members: Vec<Engine>,
    weights: Calibration,
}

impl Blend {
    /// Weighs the members on the examples that all of them held out.
    pub fn fit(members: Vec<Trained>, job: &Job<'_>) -> Trained {
        let joined = |&example: &usize| {
            let rows: Option<Vec<_>> = members
                .iter()
                .map(|member| member.held_out.get(&example).cloned())
                .collect();
            Some((example, Scores::side_by_side(&rows?)))
        };
        let (examples, rows): (Vec<_>, Vec<_>) =
            members[0].held_out.keys().filter_map(joined).unzip();
        let outputs = job.examples.outputs();
        let wholes = Scores::from_rows(
            members.len() * outputs.width(),
            rows.iter().map(|rows| &rows[0]),
        );
        let weights = Calibration::mean(members.len(), outputs).refitted(
            &wholes,
            &job.examples.targets().subset(&examples),
            0.0,
        );
        let held_out = examples
            .into_iter()
            .zip(rows.iter().map(|rows| weights.apply(rows)))
            .collect();
        let members = members.into_iter().map(|member| member.engine).collect();
        Trained {
            engine: Engine::new(Self { members, weights }),
            held_out,
        }
    }

    pub fn read(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let blend = Self {
            members: from.part("members")?,
            weights: from.value("weights")?,
        };
        let fits = |member: &Engine| blend.weights.fits(blend.members.len(), member.outputs());
        if blend.members.is_empty() || !blend.members.iter().all(fits) {
            return Err(from.invalid("the weights do not match the members"));
        }
        Ok(blend)
    }
}

impl Classifier for Blend {
    fn kind(&self) -> Kind {
        Kind::Blend
    }

    fn outputs(&self) -> Outputs {
        self.weights.outputs()
    }

    fn scores(&self, documents: &[Document<'_>]) -> Scores {
        let scores: Vec<_> = self
            .members
            .iter()
            .map(|member| member.scores(documents))
            .collect();
        self.weights.apply(&Scores::side_by_side(&scores))
    }

    fn on(&self, device: crate::Device) -> crate::Result<Option<Engine>> {
        let members = self.members.iter().map(|member| member.moved_to(device));
        let members = members.collect::<crate::Result<_>>()?;
        Ok(Some(Engine::new(Self {
            members,
            weights: self.weights.clone(),
        })))
    }

    fn details(&self) -> Value {
        let members = self.members.iter().zip(&self.weights.slopes).map(|(member, weight)| {
            json!({ "kind": member.kind(), "weight": readable(weight), "details": member.details() })
        });
        json!({ "members": members.collect::<Vec<_>>() })
    }

    fn write(&self, out: &mut Writer) {
        out.part("members", &self.members);
        out.value("weights", &self.weights);
    }
}
