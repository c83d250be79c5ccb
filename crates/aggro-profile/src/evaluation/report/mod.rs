//! An evaluation with its curves and its worst mistakes.

mod html;
mod plot;

use aggro_metrics::{OperatingPoint, ReliabilityBin, precision_recall_curve, reliability_curve};
use aggro_text::Document;
use serde::{Deserialize, Serialize};

use super::{CALIBRATION_BINS, Scored};
use crate::html::excerpt;
use crate::training::Rows;
use crate::{Evaluation, Labelled, Model, Prediction, Result, Role, Span, Summary};

/// How many mistakes a report lists.
const MISTAKES: usize = 50;
/// How many labels get a curve, if none means aggression.
const CURVES: usize = 8;
/// About the most points in a curve.
const CURVE_POINTS: usize = 400;
/// How many tweets stand for a feed.
const SHOWN_TWEETS: usize = 3;

/// All that [`to_html`](Self::to_html) shows of a model on labelled data.
///
/// ```
/// # #[cfg(feature = "starter")] {
/// use aggro_profile::{Detector, Tweets};
///
/// let tweets = Tweets::new([("eres un idiota", "aggressive"), ("hola", "not-aggressive")]);
/// let page = Detector::spanish().as_model().report(&tweets)?.to_html();
/// assert!(page.starts_with("<!doctype html>"));
/// # }
/// # Ok::<(), aggro_profile::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The model.
    pub model: Summary,
    /// Its figures.
    pub evaluation: Evaluation,
    /// Precision against recall: of aggression, or else of each of the eight commonest labels.
    pub curves: Vec<(String, Vec<OperatingPoint>)>,
    /// How often probabilities came true: those of aggression, or else those of the answers.
    pub reliability: Vec<ReliabilityBin>,
    /// The 50 wrong answers that gave the true label the least probability.
    pub mistakes: Vec<Mistake>,
}

/// A wrong answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The tweet's or the author's id.
    pub id: String,
    /// The tweet, or a feed's first tweets, cut short if long.
    pub text: String,
    /// The parts of a tweet's `text` that raised its score.
    pub spans: Vec<Span>,
    /// Its label in the data.
    pub truth: String,
    /// The model's label.
    pub answer: String,
    /// The probability that the model gave to the true label.
    pub probability_of_truth: f32,
}

impl Model {
    /// Like [`evaluate`](Self::evaluate), with curves and mistakes.
    pub fn report(&self, data: &impl Labelled) -> Result<Report> {
        self.report_on(&data.rows()?, None)
    }

    /// Like [`evaluate_aggression`](Self::evaluate_aggression), with curves and mistakes.
    pub fn report_aggression(
        &self,
        data: &impl Labelled,
        aggressive: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Report> {
        let named: Vec<String> = aggressive.into_iter().map(Into::into).collect();
        self.report_on(&data.rows()?, Some(&named))
    }

    fn report_on(&self, rows: &Rows<'_>, aggressive: Option<&[String]>) -> Result<Report> {
        let scored = Scored::of(self, rows, aggressive)?;
        let (labels, head) = (scored.labels(), scored.head());
        let Scored {
            truth, predictions, ..
        } = &scored;
        let examples = || predictions.iter().zip(truth.iter().copied());
        let (curves, reliability) = if head.aggressive.is_empty() {
            let mut classes: Vec<usize> = (0..labels.len())
                .filter(|class| truth.contains(class))
                .collect();
            classes.sort_by_key(|&class| std::cmp::Reverse(labels.counts[class]));
            let of_class = |class: usize| {
                let scores =
                    examples().map(|(answer, truth)| (answer.probabilities[class], truth == class));
                (labels.names[class].clone(), curve(scores))
            };
            let answers = examples()
                .map(|(answer, truth)| (answer.probabilities[answer.class], truth == answer.class));
            (
                classes.into_iter().take(CURVES).map(of_class).collect(),
                reliability_curve(answers, CALIBRATION_BINS),
            )
        } else {
            let scores = || {
                examples().map(|(answer, truth)| (answer.aggression(), head.is_aggressive(truth)))
            };
            (
                vec![("aggression".to_owned(), curve(scores()))],
                reliability_curve(scores(), CALIBRATION_BINS),
            )
        };

        let mut wrong: Vec<(usize, (&Prediction, usize))> = examples().enumerate().collect();
        wrong.retain(|(_, (answer, truth))| answer.abstention.is_none() && answer.class != *truth);
        wrong.sort_by_key(|(_, (answer, truth))| answer.probabilities[*truth].to_bits());
        let mistake = |(place, (answer, truth)): (usize, (&Prediction, usize))| {
            let text = shown(rows.documents[place]);
            Mistake {
                id: rows.ids[place].to_owned(),
                spans: if self.role == Role::Detector && answer.is_aggressive() {
                    self.spans(&text)
                } else {
                    Vec::new()
                },
                text,
                truth: labels.names[truth].clone(),
                answer: labels.names[answer.class].clone(),
                probability_of_truth: answer.probabilities[truth],
            }
        };
        Ok(Report {
            model: self.summary(),
            evaluation: Evaluation::of(&scored)?,
            curves,
            reliability,
            mistakes: wrong.into_iter().take(MISTAKES).map(mistake).collect(),
        })
    }
}

fn curve(examples: impl Iterator<Item = (f32, bool)>) -> Vec<OperatingPoint> {
    let points = precision_recall_curve(examples.map(|(score, truth)| (score, truth.into())));
    let runs = points.chunks(points.len().div_ceil(CURVE_POINTS).max(1));
    runs.filter_map(<[OperatingPoint]>::last).copied().collect()
}

fn shown(document: Document<'_>) -> String {
    let tweets: Vec<_> = document.tweets().take(SHOWN_TWEETS).collect();
    excerpt(&tweets.join("\n"))
}
