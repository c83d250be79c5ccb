//! A weighted sum of other classifiers' scores.

use std::sync::Arc;

use aggro_learn::{Calibration, Head, Outputs, Scores, require};
use aggro_store::{Reader, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use super::early_exit::EarlyExit;
use crate::model::{Classifier, Engine, Parts, columns, readable};
use crate::training::{Job, Trained};
use crate::{Detector, Error, Kind};

#[derive(Clone)]
pub(crate) struct Blend {
    members: Vec<Engine>,
    weights: Calibration,
    exit: Option<EarlyExit>,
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
            engine: Engine::new(Self {
                members,
                weights,
                exit: None,
            }),
            held_out,
        }
    }

    pub fn read(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let blend = Self {
            members: from.part("members")?,
            weights: from.value("weights")?,
            exit: from.optional("early_exit")?,
        };
        let fits = |member: &Engine| blend.weights.fits(blend.members.len(), member.outputs());
        if blend.members.is_empty() || !blend.members.iter().all(fits) {
            return Err(from.invalid("the weights do not match the members"));
        }
        let fits = |exit: &EarlyExit| blend.members.len() == 2 && exit.fits(blend.outputs());
        if !blend.exit.iter().all(fits) {
            return Err(from.invalid("the early exit does not match the members"));
        }
        Ok(blend)
    }

    fn with_exit(&self, exit: &EarlyExit, parts: &Parts<'_>) -> Scores {
        let documents = parts.documents();
        let first = self.members[0].scores(documents);
        let (mut scores, mut asked) = (exit.alone(&first), vec![false; documents.len()]);
        let mut unsettled = parts.ranges().to_vec();
        loop {
            let mut rows = Vec::new();
            unsettled.retain(|range| {
                let next = exit.next_rows(&parts.rows_in(&scores, range), &asked[range.clone()]);
                rows.extend(next.iter().map(|row| range.start + row));
                !next.is_empty()
            });
            if rows.is_empty() {
                return scores;
            }
            let doubted: Vec<_> = rows.iter().map(|&row| documents[row]).collect();
            let both = [first.subset(&rows), self.members[1].scores(&doubted)];
            let blended = self.weights.apply(&Scores::side_by_side(&both));
            for (row, blended) in rows.into_iter().zip(blended.rows()) {
                scores[row].copy_from_slice(blended);
                asked[row] = true;
            }
        }
    }
}

impl Detector {
    /// A detector whose log-odds and thresholds are `share` of `other`'s and the rest this one's.
    /// The two must have the same labels and categories. Its spellings, rules and metadata are this
    /// one's.
    pub fn blended_with(self, other: &Self, share: f32) -> crate::Result<Self> {
        self.blend(other, share, None)
    }

    /// The same with an early exit: this one answers alone unless it is in doubt, so a slow `other`
    /// reads only some texts. It is in doubt when its log-odds of aggression are less than `margin`
    /// below the blend's threshold or half that above, or a category's are within half that of its own.
    /// Of a long text, `other` then reads only the parts that may decide it.
    pub fn cascaded_with(self, other: &Self, share: f32, margin: f32) -> crate::Result<Self> {
        self.0.require_aggressive()?;
        self.blend(other, share, Some(check_margin(margin)?))
    }

    /// Changes the margin of a [cascade](Self::cascaded_with), such as the large detector. A lower one
    /// is faster, and a higher one ranks the messages far from the threshold better.
    pub fn with_exit_margin(mut self, margin: f32) -> crate::Result<Self> {
        let mut blend = self.0.engine.downcast::<Blend>().cloned();
        let exit = blend.as_mut().and_then(|blend| blend.exit.as_mut());
        let refusal = Error::Mismatch("this detector has no early exit; the large one has");
        exit.ok_or(refusal)?.margin = check_margin(margin)?;
        self.0.engine = blend.map_or(self.0.engine, Engine::new);
        Ok(self)
    }

    fn blend(mut self, other: &Self, share: f32, margin: Option<f32>) -> crate::Result<Self> {
        require((0.0..=1.0).contains(&share), "share", "from 0 to 1")?;
        let (model, other) = (&mut self.0, &other.0);
        if (model.labels(), model.categories()) != (other.labels(), other.categories()) {
            return Err(Error::Mismatch(
                "only detectors with the same labels and categories can be blended",
            ));
        }
        let (ours, theirs) = (&model.head, &other.head);
        let head = Head {
            threshold: mixed(&[ours.threshold], &[theirs.threshold], share)[0],
            category_thresholds: mixed(
                &ours.category_thresholds,
                &theirs.category_thresholds,
                share,
            ),
            ..Head::new(ours.outputs(), ours.aggressive.clone())
        };
        model.engine = Engine::new(Blend {
            members: vec![model.engine.clone(), other.engine.clone()],
            weights: joined(&ours.calibration, &theirs.calibration, share),
            exit: margin.map(|margin| EarlyExit::new(ours.calibration.clone(), &head, margin)),
        });
        model.head = Arc::new(head);
        Ok(self)
    }
}

fn check_margin(margin: f32) -> crate::Result<f32> {
    require((0.0..=100.0).contains(&margin), "margin", "from 0 to 100")?;
    Ok(margin)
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
        if let Some(exit) = &self.exit {
            return self.with_exit(exit, &Parts::uncut(documents));
        }
        let scores: Vec<_> = self
            .members
            .iter()
            .map(|member| member.scores(documents))
            .collect();
        self.weights.apply(&Scores::side_by_side(&scores))
    }

    fn scores_of_parts(&self, parts: &Parts<'_>) -> Scores {
        match &self.exit {
            Some(exit) => self.with_exit(exit, parts),
            None => self.scores(parts.documents()),
        }
    }

    fn scores_and_states(&self, documents: &[Document<'_>]) -> Scores {
        let read = |member: &Engine| member.scores_and_states(documents);
        let members: Vec<_> = self.members.iter().map(read).collect();
        let width = self.outputs().width();
        let scores: Vec<_> = members.iter().map(|rows| columns(rows, 0..width)).collect();
        let states = members.iter().filter(|rows| rows.width() > width);
        // Every member has read every text, so an early exit would save nothing.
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
        Ok(has_network.then(|| {
            Engine::new(Self {
                members,
                ..self.clone()
            })
        }))
    }

    fn on(&self, device: crate::Device) -> crate::Result<Option<Engine>> {
        let members = self.members.iter().map(|member| member.moved_to(device));
        let members = members.collect::<crate::Result<_>>()?;
        Ok(Some(Engine::new(Self {
            members,
            ..self.clone()
        })))
    }

    fn members(&self) -> &[Engine] {
        &self.members
    }

    fn details(&self) -> Value {
        let members = self.members.iter().zip(&self.weights.slopes).map(|(member, weight)| {
            json!({ "kind": member.kind(), "weight": readable(weight), "details": member.details() })
        });
        let mut details = json!({ "members": members.collect::<Vec<_>>() });
        if let Some(exit) = &self.exit {
            details["exit_margin"] = readable(&exit.margin);
        }
        details
    }

    fn write(&self, out: &mut Writer) {
        out.part("members", &self.members);
        out.value("weights", &self.weights);
        if let Some(exit) = &self.exit {
            out.value("early_exit", exit);
        }
    }
}
