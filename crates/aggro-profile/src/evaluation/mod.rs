//! How well a model's answers match the labels.

mod categories;
mod comparison;
mod cross_validation;
mod report;
mod scored;

use std::collections::BTreeMap;

use aggro_corpus::pan;
use aggro_learn::Head;
use aggro_metrics::{Bootstrap, ClassScores, Confusion, Interval, auc, calibration_error};
use serde::{Deserialize, Serialize};

pub use categories::CategoryScores;
pub use comparison::{Comparison, Difference, Disagreement};
pub use cross_validation::{CrossValidation, FoldScores, Folds};
pub use report::{Mistake, Report};
use scored::Scored;

use crate::model::Labels;
use crate::{Labelled, Model, Prediction, Result};

const CALIBRATION_BINS: usize = 10;

/// A model's figures on labelled data. An abstention counts as a wrong answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The share of all examples that got their own label.
    pub accuracy: f64,
    /// The mean F1 of the labels that occur, in the data or in the answers.
    pub macro_f1: f64,
    /// Precision, recall, F1 and support of each of the model's labels.
    pub classes: BTreeMap<String, ClassScores>,
    /// How many tweets or authors were scored.
    pub examples: usize,
    /// On how many of them a profiler abstained.
    pub abstained: usize,
    /// How many it answered from its [corrections](Prediction::is_corrected). It learned from
    /// those, so with any the figures are too high.
    #[serde(default)]
    pub corrected: usize,
    /// The area under the ROC curve: each label against the rest, averaged. None with one label.
    pub auc: Option<f64>,
    /// The expected calibration error, over ten bins of confidence.
    pub calibration_error: f64,
    /// For each true label, in sorted order, how often each label was the answer.
    pub confusion: Vec<Vec<usize>>,
    /// The 95% bootstrap interval of the accuracy.
    pub accuracy_interval: Interval,
    /// The 95% bootstrap interval of the macro F1.
    pub macro_f1_interval: Interval,
    /// The aggressive labels together against the rest, if the model has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aggressive: Option<AggressionScores>,
    /// Each category that both the model and the data have.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub categories: BTreeMap<String, CategoryScores>,
    /// PAN 2019's accuracies, if the labels are PAN's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pan: Option<PanScores>,
}

/// How well aggression of any sort is found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AggressionScores {
    /// Precision, recall, F1 and support.
    #[serde(flatten)]
    pub scores: ClassScores,
    /// The 95% bootstrap interval of the F1.
    pub f1_interval: Interval,
}

/// The two figures of PAN 2019's bots and gender task.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PanScores {
    /// Accuracy at telling bots from humans.
    pub type_accuracy: f64,
    /// Accuracy over `bot`, `female` and `male`; none if the model only knows `human`.
    pub gender_accuracy: Option<f64>,
}

impl Model {
    /// Scores it on data that carries its own labels. Any other label is an error. Tweets that have
    /// only categories are scored as by [`evaluate_aggression`](Self::evaluate_aggression).
    pub fn evaluate(&self, data: &impl Labelled) -> Result<Evaluation> {
        Evaluation::of(&Scored::of(self, &data.rows()?, None)?)
    }

    /// Scores a detector on tweets with labels of their own, of which `aggressive` mean aggression.
    /// The figures are for two classes, `aggressive` and `not-aggressive`.
    pub fn evaluate_aggression(
        &self,
        data: &impl Labelled,
        aggressive: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Evaluation> {
        let named: Vec<String> = aggressive.into_iter().map(Into::into).collect();
        Evaluation::of(&Scored::of(self, &data.rows()?, Some(&named))?)
    }
}

impl Evaluation {
    /// The overall figures that it has, each with a name and perhaps an interval, for display.
    pub fn headlines(&self) -> Vec<(&'static str, f64, Option<Interval>)> {
        let aggressive = self.aggressive;
        let figures = [
            (
                "accuracy",
                Some(self.accuracy),
                Some(self.accuracy_interval),
            ),
            (
                "macro F1",
                Some(self.macro_f1),
                Some(self.macro_f1_interval),
            ),
            (
                "aggressive F1",
                aggressive.map(|each| each.scores.f1),
                aggressive.map(|each| each.f1_interval),
            ),
            (
                "PAN bot or human",
                self.pan.map(|pan| pan.type_accuracy),
                None,
            ),
            (
                "PAN bot, female or male",
                self.pan.and_then(|pan| pan.gender_accuracy),
                None,
            ),
            ("AUC", self.auc, None),
            ("calibration error", Some(self.calibration_error), None),
        ];
        figures
            .into_iter()
            .filter_map(|(name, figure, interval)| Some((name, figure?, interval)))
            .collect()
    }

    fn of(scored: &Scored) -> Result<Self> {
        let (labels, truth, predictions) =
            (scored.labels(), &scored.truth[..], &scored.predictions[..]);
        let answers = answers(labels, predictions);
        let confusion = Confusion::new(labels.len() + 1, truth, &answers)?;
        let probabilities: Vec<&[f32]> = predictions
            .iter()
            .map(|each| &each.probabilities[..labels.len()])
            .collect();
        let bootstrap = bootstrap_for(&confusion);
        Ok(Self {
            accuracy: confusion.accuracy(),
            macro_f1: macro_f1(&confusion),
            classes: (labels.names.iter().cloned())
                .zip((0..).map(|class| confusion.class(class)))
                .collect(),
            examples: truth.len(),
            abstained: predictions
                .iter()
                .filter(|each| each.abstention.is_some())
                .count(),
            corrected: predictions.iter().filter(|each| each.is_corrected).count(),
            auc: mean_auc(labels.len(), truth, &probabilities),
            calibration_error: calibration_error(&probabilities, truth, CALIBRATION_BINS)?,
            confusion: (confusion.rows().take(labels.len()))
                .map(|row| row[..labels.len()].to_vec())
                .collect(),
            accuracy_interval: bootstrap.interval(&confusion, Confusion::accuracy)?,
            macro_f1_interval: bootstrap.interval(&confusion, macro_f1)?,
            aggressive: aggression_scores(scored.head(), truth, &answers)?,
            categories: categories::category_scores(&scored.categories, predictions)?,
            pan: pan_scores(labels, &confusion),
        })
    }
}

/// The class of each answer. Abstaining is one more class, after the labels.
fn answers(labels: &Labels, predictions: &[Prediction]) -> Vec<usize> {
    let answer = |each: &Prediction| {
        if each.abstention.is_some() {
            labels.len()
        } else {
            each.class
        }
    };
    predictions.iter().map(answer).collect()
}

/// Without the last class, which is abstaining and no label.
fn macro_f1(confusion: &Confusion) -> f64 {
    let abstaining = confusion.class_count() - 1;
    let occurs = |&class: &usize| {
        (0..=abstaining)
            .any(|other| confusion.count(class, other) + confusion.count(other, class) > 0)
    };
    let scores: Vec<f64> = (0..abstaining)
        .filter(occurs)
        .map(|class| confusion.class(class).f1)
        .collect();
    scores.iter().sum::<f64>() / scores.len() as f64
}

/// 1,000 samples, or as few as 100 where each is costly: by then the intervals are narrow.
fn bootstrap_for(confusion: &Confusion) -> Bootstrap {
    let cost = confusion.total() + confusion.class_count().pow(2);
    let mut bootstrap = Bootstrap::default();
    bootstrap.resamples = (50_000_000 / cost).clamp(100, 1000);
    bootstrap
}

fn mean_auc(class_count: usize, truth: &[usize], probabilities: &[&[f32]]) -> Option<f64> {
    let areas: Vec<f64> = (0..class_count)
        .filter_map(|class| {
            let scores: Vec<f32> = probabilities.iter().map(|row| row[class]).collect();
            let positive: Vec<bool> = truth.iter().map(|&actual| actual == class).collect();
            auc(&scores, &positive)
        })
        .collect();
    (!areas.is_empty()).then(|| areas.iter().sum::<f64>() / areas.len() as f64)
}

fn aggression_scores(
    head: &Head,
    truth: &[usize],
    answers: &[usize],
) -> Result<Option<AggressionScores>> {
    if head.aggressive.is_empty() {
        return Ok(None);
    }
    let merge = |classes: &[usize]| -> Vec<usize> {
        classes
            .iter()
            .map(|&class| usize::from(head.is_aggressive(class)))
            .collect()
    };
    let confusion = Confusion::new(2, &merge(truth), &merge(answers))?;
    Ok(Some(AggressionScores {
        scores: confusion.class(1),
        f1_interval: bootstrap_for(&confusion).interval(&confusion, |sample| sample.class(1).f1)?,
    }))
}

fn pan_scores(labels: &Labels, confusion: &Confusion) -> Option<PanScores> {
    let types: Vec<&str> = labels
        .names
        .iter()
        .map(|name| pan::author_type(name))
        .collect::<Option<_>>()?;
    if !types.contains(&"bot") {
        return None;
    }
    let pairs =
        (0..types.len()).flat_map(|truth| (0..types.len()).map(move |answer| (truth, answer)));
    let right: usize = pairs
        .filter(|&(truth, answer)| types[truth] == types[answer])
        .map(|(truth, answer)| confusion.count(truth, answer))
        .sum();
    let knows_gender = !labels
        .names
        .iter()
        .any(|name| name.eq_ignore_ascii_case("human"));
    Some(PanScores {
        type_accuracy: right as f64 / confusion.total() as f64,
        gender_accuracy: knows_gender.then(|| confusion.accuracy()),
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn an_abstention_is_wrong_in_every_figure_and_is_no_class_of_its_own() {
        let names = ["bot", "female", "male"].map(String::from);
        let labels = Arc::new(Labels {
            names: names.to_vec(),
            counts: vec![1; 3],
            categories: Vec::new(),
        });
        let answer = |class: usize, abstained: bool| {
            let mut probabilities = vec![0.1; 3];
            probabilities[class] = 0.8;
            Prediction {
                labels: Arc::clone(&labels),
                head: Arc::new(Head::new(labels.outputs(), Vec::new())),
                probabilities,
                class,
                abstention: abstained.then_some(crate::Abstention::TooLittleText),
                is_foreign: false,
                is_corrected: false,
                rule: None,
            }
        };
        let predictions = [
            answer(0, false),
            answer(0, true),
            answer(2, false),
            answer(2, false),
        ];
        let figures = Evaluation::of(&Scored {
            truth: vec![0, 0, 1, 2],
            categories: Vec::new(),
            predictions: predictions.to_vec(),
        })
        .unwrap();

        assert_eq!((figures.examples, figures.abstained), (4, 1));
        assert_eq!(figures.accuracy, 0.5);
        assert_eq!(figures.confusion, [[1, 0, 0], [0, 0, 1], [0, 0, 1]]);
        assert_eq!(figures.classes["bot"].recall, 0.5);
        assert!((figures.macro_f1 - (2.0 / 3.0 + 0.0 + 2.0 / 3.0) / 3.0).abs() < 1e-12);
        let pan = figures.pan.unwrap();
        assert_eq!((pan.type_accuracy, pan.gender_accuracy), (0.75, Some(0.5)));
    }
}
