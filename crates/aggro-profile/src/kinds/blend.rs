//! A weighted sum of other classifiers' scores.

use std::sync::Arc;

use aggro_learn::{Calibration, Head, Outputs, Scores, require};
use aggro_store::{Reader, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::model::{Classifier, Engine, columns, readable};
use crate::training::{Job, Trained};
use crate::{Detector, Error, Kind};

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

impl Detector {
    /// A detector whose log-odds and thresholds are `share` of `other`'s and the rest this one's.
    /// The two must have the same labels and categories. Its spellings, rules and metadata are this
    /// one's.
    pub fn blended_with(mut self, other: &Self, share: f32) -> crate::Result<Self> {
        require((0.0..=1.0).contains(&share), "share", "from 0 to 1")?;
        let (model, other) = (&mut self.0, &other.0);
        if (model.labels(), model.categories()) != (other.labels(), other.categories()) {
            return Err(Error::Mismatch(
                "only detectors with the same labels and categories can be blended",
            ));
        }
        let (ours, theirs) = (&model.head, &other.head);
        model.engine = Engine::new(Blend {
            members: vec![model.engine.clone(), other.engine.clone()],
            weights: joined(&ours.calibration, &theirs.calibration, share),
        });
        model.head = Arc::new(Head {
            threshold: mixed(&[ours.threshold], &[theirs.threshold], share)[0],
            category_thresholds: mixed(
                &ours.category_thresholds,
                &theirs.category_thresholds,
                share,
            ),
            ..Head::new(ours.outputs(), ours.aggressive.clone())
        });
        Ok(self)
    }
}

/// The weighted mean of two models that have these calibrations. `share` is the second's.
fn joined(first: &Calibration, second: &Calibration, share: f32) -> Calibration {
    let categories = first.categories.iter().zip(&second.categories);
    Calibration {
        slopes: vec![first.slopes[0] * (1.0 - share), second.slopes[0] * share],
        offsets: mixed(&first.offsets, &second.offsets, share),
        categories: categories.map(|(a, b)| joined(a, b, share)).collect(),
    }
}

fn mixed(first: &[f32], second: &[f32], share: f32) -> Vec<f32> {
    let pairs = first.iter().zip(second);
    pairs.map(|(a, b)| a + share * (b - a)).collect()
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

    fn scores_and_states(&self, documents: &[Document<'_>]) -> Scores {
        let read = |member: &Engine| member.scores_and_states(documents);
        let members: Vec<_> = self.members.iter().map(read).collect();
        let width = self.outputs().width();
        let scores: Vec<_> = members.iter().map(|rows| columns(rows, 0..width)).collect();
        let states = members.iter().filter(|rows| rows.width() > width);
        let mut parts = vec![self.weights.apply(&Scores::side_by_side(&scores))];
        parts.extend(states.map(|rows| columns(rows, width..rows.width())));
        Scores::side_by_side(&parts)
    }

    fn fine_tuned(&self, job: &Job<'_>, epochs: Option<usize>) -> crate::Result<Option<Engine>> {
        let (mut members, mut has_network) = (self.members.clone(), false);
        for member in &mut members {
            if let Some(tuned) = member.fine_tuned(job, epochs)? {
                (*member, has_network) = (tuned, true);
            }
        }
        let weights = self.weights.clone();
        Ok(has_network.then(|| Engine::new(Self { members, weights })))
    }

    fn on(&self, device: crate::Device) -> crate::Result<Option<Engine>> {
        let members = self.members.iter().map(|member| member.moved_to(device));
        let members = members.collect::<crate::Result<_>>()?;
        Ok(Some(Engine::new(Self {
            members,
            weights: self.weights.clone(),
        })))
    }

    fn members(&self) -> &[Engine] {
        &self.members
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
