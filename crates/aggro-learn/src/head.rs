//! From a model's scores to its answer.

use crate::{Calibration, Error, Outputs, Scores, Targets, Threshold};

/// What sits on top of every kind of model: its calibration, which of its outputs mean aggression,
/// and its thresholds.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// For the scores of one model.
    pub calibration: Calibration,
    /// The outputs that mean aggression, ascending: some of the classes but never all, then some
    /// categories. With no such class there is no such category.
    pub aggressive: Vec<usize>,
    /// The probability of aggression from which a text is aggressive.
    pub threshold: f32,
    /// The probability from which a text has each category.
    pub category_thresholds: Vec<f32>,
}

impl Head {
    /// One that takes scores as they are, with even thresholds.
    pub fn new(outputs: Outputs, aggressive: Vec<usize>) -> Self {
        Self {
            calibration: Calibration::mean(1, outputs),
            aggressive,
            threshold: Threshold::EVEN,
            category_thresholds: vec![Threshold::EVEN; outputs.categories],
        }
    }

    /// Calibrates it on held-out `scores`, then chooses the threshold of aggression by `goal`, and
    /// each category's for its best F1. A category that is known of no example stays as it is.
    pub fn fit(
        &mut self,
        scores: &Scores,
        targets: &Targets,
        goal: Threshold,
    ) -> Result<(), Error> {
        let outputs = self.outputs();
        // With no threshold to find a rare class, the probabilities must lean towards it.
        let balance = if self.aggressive.is_empty() { 0.5 } else { 0.0 };
        let mut fitted = Calibration::mean(1, outputs).refitted(scores, targets, balance);
        for (category, calibration) in fitted.categories.iter_mut().enumerate() {
            if targets.category_sizes(category) == [0, 0] {
                calibration.clone_from(&self.calibration.categories[category]);
            }
        }
        self.calibration = fitted;
        let probabilities = self.probabilities(scores);
        let judged = (probabilities.rows().zip(targets.classes()))
            .map(|(row, &class)| (self.aggression(row), self.is_aggressive(class)));
        self.threshold = goal.choose(&judged.collect::<Vec<_>>())?;
        for (category, threshold) in self.category_thresholds.iter_mut().enumerate() {
            let known = probabilities
                .rows()
                .enumerate()
                .filter_map(|(example, row)| {
                    Some((
                        row[outputs.classes + category],
                        targets.has_category(example, category)?,
                    ))
                });
            let known: Vec<_> = known.collect();
            if known.iter().any(|&(_, has)| has) {
                *threshold = Threshold::BestF1.choose(&known)?;
            }
        }
        Ok(())
    }

    /// Drops any category after the first `count`.
    pub fn keep_categories(&mut self, count: usize) {
        self.calibration.categories.truncate(count);
        self.category_thresholds.truncate(count);
        let width = self.outputs().width();
        self.aggressive.retain(|&output| output < width);
    }

    /// What it reads and gives.
    pub fn outputs(&self) -> Outputs {
        self.calibration.outputs()
    }

    /// Whether its parts suit `outputs` and each other. Check one from a file.
    pub fn fits(&self, outputs: Outputs) -> bool {
        let is_valid = |&threshold: &f32| Threshold::Fixed(threshold).check().is_ok();
        let classes = self.aggressive_classes().len();
        self.calibration.fits(1, outputs)
            && self.aggressive.is_sorted_by(|a, b| a < b)
            && self
                .aggressive
                .iter()
                .all(|&output| output < outputs.width())
            && classes < outputs.classes
            && (classes > 0 || self.aggressive.is_empty())
            && self.category_thresholds.len() == outputs.categories
            && self
                .category_thresholds
                .iter()
                .chain([&self.threshold])
                .all(is_valid)
    }

    /// Whether an output means aggression.
    pub fn is_aggressive(&self, output: usize) -> bool {
        self.aggressive.contains(&output)
    }

    /// The classes that mean aggression.
    pub fn aggressive_classes(&self) -> &[usize] {
        let classes = self.outputs().classes;
        &self.aggressive[..self.aggressive.partition_point(|&output| output < classes)]
    }

    /// The calibrated probabilities of each row. That of aggression is raised to that of the
    /// likeliest aggressive category, so that a rare one is not drowned by the rest.
    pub fn probabilities(&self, scores: &Scores) -> Scores {
        let (outputs, mut rows) = (self.outputs(), self.calibration.apply(scores));
        let categories = &self.aggressive[self.aggressive_classes().len()..];
        for row in rows.rows_mut() {
            outputs.to_probabilities(row);
            self.raise_aggression(
                row,
                categories
                    .iter()
                    .map(|&output| row[output])
                    .fold(0.0, f32::max),
            );
            // Rounding may leave the sum a hair short.
            let aggression = self.aggression(row);
            categories
                .iter()
                .for_each(|&output| row[output] = row[output].min(aggression));
        }
        rows
    }

    /// Makes the probability of aggression at least `least`, through the likeliest such class.
    pub fn raise_aggression(&self, probabilities: &mut [f32], least: f32) {
        let aggression = self.aggression(probabilities);
        let classes = self.aggressive_classes().iter();
        let likeliest = classes.max_by(|&&a, &&b| probabilities[a].total_cmp(&probabilities[b]));
        if let Some(&likeliest) = likeliest.filter(|_| least > aggression) {
            let kept = (1.0 - least) / (1.0 - aggression);
            probabilities[..self.outputs().classes]
                .iter_mut()
                .for_each(|share| *share *= kept);
            probabilities[likeliest] += 1.0 - kept;
        }
    }

    /// The sum of the aggressive classes' `probabilities`.
    pub fn aggression(&self, probabilities: &[f32]) -> f32 {
        let shares = self
            .aggressive_classes()
            .iter()
            .map(|&class| probabilities[class]);
        shares.fold(0.0, |total, share| total + share).min(1.0)
    }

    /// The most probable class on the side of the threshold where the text falls.
    pub fn choose(&self, probabilities: &[f32]) -> usize {
        let is_aggressive = self.aggression(probabilities) >= self.threshold;
        let side =
            (0..self.outputs().classes).filter(|&class| self.is_aggressive(class) == is_aggressive);
        side.min_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]))
            .unwrap_or(0)
    }

    /// Whether a text has a category. It has an aggressive one only if it is aggressive.
    pub fn has_category(&self, probabilities: &[f32], category: usize) -> bool {
        let output = self.outputs().classes + category;
        probabilities[output] >= self.category_thresholds[category]
            && (!self.is_aggressive(output) || self.aggression(probabilities) >= self.threshold)
    }
}
