//! A weighted sum of other classifiers' scores.

use aggro_linear::Calibration;
use aggro_store::{Reader, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::Kind;
use crate::classifier::{Classifier, Engine, readable};
#[cfg(feature = "neural")]
use crate::lesson::{Fitted, Lesson, pick};

pub(crate) struct Blend {
    members: Vec<Engine>,
    weights: Calibration,
}

impl Blend {
    /// Weighs the members on the examples that all of them held out.
    #[cfg(feature = "neural")]
    pub fn fit(members: Vec<Fitted>, lesson: Lesson<'_>) -> Fitted {
        let mut joined = std::collections::BTreeMap::<usize, Vec<f32>>::new();
        for (example, scores) in members.iter().flat_map(|member| &member.held_out) {
            joined.entry(*example).or_default().extend(scores);
        }
        joined.retain(|_, row| row.len() == members.len() * lesson.class_count);
        let (examples, mut rows): (Vec<_>, Vec<_>) = joined.into_iter().unzip();
        let weights = Calibration::mean(members.len(), lesson.class_count).refitted(
            &rows,
            &pick(lesson.classes, &examples),
            &vec![1.0; lesson.class_count],
        );
        rows.iter_mut().for_each(|row| weights.apply(row));
        let members = members.into_iter().map(|member| member.engine).collect();
        Fitted {
            engine: Engine::new(Self { members, weights }),
            held_out: examples.into_iter().zip(rows).collect(),
        }
    }

    pub fn read(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let blend = Self {
            members: from.part("members")?,
            weights: from.value("weights")?,
        };
        let fits = |member: &Engine| {
            blend
                .weights
                .fits(blend.members.len(), member.class_count())
        };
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

    fn class_count(&self) -> usize {
        self.weights.offsets.len()
    }

    fn scores(&self, documents: &[Document<'_>]) -> Vec<Vec<f32>> {
        let mut rows = vec![Vec::new(); documents.len()];
        for member in &self.members {
            for (row, scores) in rows.iter_mut().zip(member.scores(documents)) {
                row.extend(scores);
            }
        }
        rows.iter_mut().for_each(|row| self.weights.apply(row));
        rows
    }

    #[cfg(feature = "neural")]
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
