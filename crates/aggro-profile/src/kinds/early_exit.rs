//! When the first member of a blend of two is sure enough to answer alone.

use aggro_learn::{Calibration, Head, Outputs, Scores};
use serde::{Deserialize, Serialize};

use crate::model::log_odds;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct EarlyExit {
    /// The first member's own.
    calibration: Calibration,
    /// The outputs that mean aggression.
    aggressive: Vec<usize>,
    /// The log-odds of the thresholds: that of aggression, then each category's.
    thresholds: Vec<f32>,
    pub margin: f32,
}

impl EarlyExit {
    /// From the first member's calibration, and the blend's head.
    pub fn new(calibration: Calibration, head: &Head, margin: f32) -> Self {
        let thresholds = [&head.threshold]
            .into_iter()
            .chain(&head.category_thresholds);
        let thresholds = thresholds.map(|threshold| threshold.clamp(1e-6, 1.0 - 1e-6));
        Self {
            calibration,
            aggressive: head.aggressive.clone(),
            thresholds: thresholds
                .map(|share| (share / (1.0 - share)).ln())
                .collect(),
            margin,
        }
    }

    /// Check one from a file.
    pub fn fits(&self, outputs: Outputs) -> bool {
        self.calibration.fits(1, outputs) && self.thresholds.len() == 1 + outputs.categories
    }

    /// The first member's scores as the blend's, and the rows that it is in doubt about.
    pub fn answers(&self, first: &Scores) -> (Scores, Vec<usize>) {
        let alone = self.calibration.apply(first);
        let doubted = (0..alone.len()).filter(|&row| self.is_in_doubt(&alone[row]));
        let doubted = doubted.collect();
        (alone, doubted)
    }

    /// The margin is widest below the threshold of aggression, where veiled abuse lies.
    fn is_in_doubt(&self, scores: &[f32]) -> bool {
        let (classes, categories) = scores.split_at(self.calibration.outputs().classes);
        let aggression = log_odds(classes, &self.aggressive) - self.thresholds[0];
        let mut categories = categories.iter().zip(&self.thresholds[1..]);
        (-self.margin..self.margin / 2.0).contains(&aggression)
            || categories.any(|(score, threshold)| (score - threshold).abs() < self.margin / 2.0)
    }
}
