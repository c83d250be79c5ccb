//! Two models on the same examples.

use std::fmt;

use aggro_metrics::{Confusion, Interval};
use serde::{Deserialize, Serialize};

use super::{Scored, answers, bootstrap_for, macro_f1};
use crate::model::Labels;
use crate::{Error, Evaluation, Labelled, Model, Result};

/// How far a model's F1 is above a baseline's, on the same examples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// The model's F1: of aggression for a detector that knows it, and otherwise the macro F1.
    pub f1: f64,
    /// The baseline's.
    pub baseline_f1: f64,
    /// The first less the second.
    pub difference: f64,
    /// The 95% interval of that, from a paired bootstrap.
    pub interval: Interval,
    /// How many examples were scored.
    pub examples: usize,
}

impl Difference {
    /// From the true classes, then the model's answers and the baseline's.
    fn of(classes: usize, columns: [&[usize]; 3], f1: fn(&Confusion) -> f64) -> Result<Self> {
        let both = |examples: &[usize]| {
            let [truth, answers @ ..] =
                columns.map(|column| Vec::from_iter(examples.iter().map(|&each| column[each])));
            answers.map(|answers| Confusion::new(classes, &truth, &answers))
        };
        let examples = columns[0].len();
        let [ours, theirs] = both(&Vec::from_iter(0..examples));
        let (ours, theirs) = (ours?, theirs?);
        let interval = bootstrap_for(&ours).interval_by(examples, |sample| {
            let [ours, theirs] = both(sample);
            Some(f1(&ours.ok()?) - f1(&theirs.ok()?))
        })?;
        Ok(Self {
            f1: f1(&ours),
            baseline_f1: f1(&theirs),
            difference: f1(&ours) - f1(&theirs),
            interval,
            examples,
        })
    }

    /// The same from whether each example is aggressive, and each model says so.
    pub(crate) fn in_aggression(columns: [Vec<bool>; 3]) -> Result<Self> {
        let columns = columns.map(|column| Vec::from_iter(column.into_iter().map(usize::from)));
        let columns = columns.each_ref().map(Vec::as_slice);
        Self::of(2, columns, |confusion| confusion.class(1).f1)
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Interval { low, high } = self.interval;
        write!(
            formatter,
            "F1 {:.3} against {:.3}: {:+.3} (95%: {low:+.3} to {high:+.3})",
            self.f1, self.baseline_f1, self.difference
        )
    }
}

/// An example on which two models part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Disagreement {
    /// Its id.
    pub id: String,
    /// A tweet's text, or the first of a feed.
    pub text: String,
    /// Its true label.
    pub label: String,
    /// The model's answer, unless it abstained.
    pub answer: Option<String>,
    /// The baseline's.
    pub baseline_answer: Option<String>,
}

/// The outcome of [`Model::compare`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The model's figures.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// The baseline's.
    pub baseline: Evaluation,
    /// The gap between them.
    pub difference: Difference,
    /// Where their answers part, in the data's order.
    pub disagreements: Vec<Disagreement>,
}

impl Model {
    /// Scores it and a `baseline` on the same data.
    ///
    /// Two detectors of aggression are compared on that alone, whatever their labels. `aggressive`
    /// names the data's aggressive labels; with none, they are those of a model that has the data's
    /// labels, or else their names tell. Any other two models must have the same labels.
    pub fn compare(
        &self,
        baseline: &Self,
        data: &impl Labelled,
        aggressive: &[&str],
    ) -> Result<Comparison> {
        let (rows, models) = (data.rows()?, [self, baseline]);
        let mut named: Vec<String> = aggressive.iter().map(|&name| name.to_owned()).collect();
        let is_of_aggression = !named.is_empty()
            || models
                .iter()
                .all(|model| model.require_aggressive().is_ok());
        if !is_of_aggression && self.labels() != baseline.labels() {
            return Err(Error::Mismatch(
                "the two models have different labels, so their answers cannot be compared",
            ));
        }
        let knows_all = |model: &&&Self| {
            rows.labels
                .iter()
                .all(|label| model.labels().contains(label))
        };
        if let (true, Some(model)) = (named.is_empty(), models.iter().find(knows_all)) {
            let classes = model.head.aggressive_classes().iter();
            named.extend(classes.map(|&class| model.labels()[class].clone()));
            named.retain(|label| rows.labels.contains(label));
        }
        let named = is_of_aggression.then_some(&named[..]);
        let (ours, theirs) = (
            Scored::of(self, &rows, named)?,
            Scored::of(baseline, &rows, named)?,
        );

        let labels: &Labels = ours.labels();
        let [own, other] = [&ours, &theirs].map(|scored| answers(labels, &scored.predictions));
        let parted = (0..own.len()).filter(|&example| own[example] != other[example]);
        let disagreements = parted.map(|example| Disagreement {
            id: rows.ids[example].to_owned(),
            text: rows.documents[example].tweets().take(1).collect(),
            label: labels.names[ours.truth[example]].clone(),
            answer: labels.names.get(own[example]).cloned(),
            baseline_answer: labels.names.get(other[example]).cloned(),
        });
        let f1 = match is_of_aggression {
            true => |confusion: &Confusion| confusion.class(0).f1,
            false => macro_f1,
        };
        Ok(Comparison {
            evaluation: Evaluation::of(&ours)?,
            baseline: Evaluation::of(&theirs)?,
            difference: Difference::of(labels.len() + 1, [&ours.truth, &own, &other], f1)?,
            disagreements: disagreements.collect(),
        })
    }
}
