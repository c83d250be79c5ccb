//! Fits a profiler's head and conditions on what training held out.

use std::collections::BTreeMap;

use aggro_learn::{Error, Examples, Head, Scores, Targets, Threshold, argmax};
use aggro_progress::Progress;

use crate::Result;
use crate::model::{Conditions, Familiar, Labels};

/// Fewer held-out feeds would calibrate a network on noise.
pub(crate) const FEWEST_TO_CALIBRATE: usize = 50;

/// Calibration reads no score as further than this below the highest. Otherwise one fleet of bots
/// that a network is sure and wrong about would make it unsure of everyone.
const WIDEST_GAP: f32 = 4.0;

/// The scores and the classes of the feeds that were held out.
pub(super) struct HeldOutFeeds {
    scores: Scores,
    truth: Targets,
}

impl HeldOutFeeds {
    pub fn new(held_out: &BTreeMap<usize, Scores>, targets: &Targets) -> Self {
        let rows = held_out.values().map(|rows| &rows[0]);
        Self {
            scores: Scores::from_rows(targets.outputs().width(), rows),
            truth: targets.subset(&Vec::from_iter(held_out.keys().copied())),
        }
    }

    pub fn calibrate(&self, head: &mut Head) {
        if self.truth.len() < FEWEST_TO_CALIBRATE {
            return;
        }
        let mut scores = self.scores.clone();
        for row in scores.rows_mut() {
            let floor = row[argmax(row)] - WIDEST_GAP;
            row.iter_mut().for_each(|score| *score = score.max(floor));
        }
        head.calibration = (head.calibration.clone()).refitted(&scores, &self.truth, 0.0);
    }

    pub fn conditions(
        &self,
        examples: &Examples<'_>,
        head: &Head,
        labels: &Labels,
        goal: Threshold,
        progress: &Progress,
    ) -> Result<Conditions> {
        let thresholds = match goal {
            Threshold::Fixed(probability) => vec![probability; labels.len()],
            Threshold::Precision(_) => self.thresholds(head, labels, goal, progress)?,
            _ => Vec::new(),
        };
        let familiar = Some(Familiar::learn(examples.documents()));
        Ok(Conditions {
            familiar,
            thresholds,
        })
    }

    /// It is an error only if no label reaches the precision.
    fn thresholds(
        &self,
        head: &Head,
        labels: &Labels,
        goal: Threshold,
        progress: &Progress,
    ) -> Result<Vec<f32>> {
        if self.truth.class_sizes().contains(&0) {
            return Err(crate::Error::Mismatch(
                "this training holds out no feed of some label to measure a precision on; give a \
                 threshold in its place",
            ));
        }
        let probabilities = head.probabilities(&self.scores);
        let (mut thresholds, mut missed) = (Vec::new(), Vec::new());
        for (class, label) in labels.names.iter().enumerate() {
            let found = self.threshold(&probabilities, class, goal);
            thresholds.push(*found.as_ref().unwrap_or(&1.0));
            missed.extend(found.err().map(|error| (label, error)));
        }
        if missed.len() == labels.len() {
            return Err(missed.swap_remove(0).1.into());
        }
        for (label, _) in missed {
            progress.notice(&format!(
                "no threshold gives {label:?} that precision, so the model abstains in place of \
                 that label"
            ));
        }
        Ok(thresholds)
    }

    /// The lowest probability that a detector of `class` against the rest would flag.
    fn threshold(
        &self,
        probabilities: &Scores,
        class: usize,
        goal: Threshold,
    ) -> Result<f32, Error> {
        let is_class = self
            .truth
            .classes()
            .iter()
            .map(|&truth| usize::from(truth == class));
        let truth = Targets::new(Vec::from_iter(is_class), 2)?;
        let own: Vec<f32> = probabilities.rows().map(|row| row[class]).collect();
        let mut scores = Scores::from_rows(2, own.iter().map(|&p| [1.0 - p, p]));
        scores
            .rows_mut()
            .for_each(|row| truth.outputs().to_scores(row));
        let mut detector = Head::new(truth.outputs(), vec![1]);
        detector.fit(&scores, &truth, goal)?;
        let calibrated = detector.probabilities(&scores);
        let flagged = (calibrated.rows().zip(own)).filter(|(row, _)| detector.choose(row) == 1);
        Ok(flagged
            .map(|(_, probability)| probability)
            .fold(1.0, f32::min))
    }
}
