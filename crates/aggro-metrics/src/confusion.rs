//! The confusion matrix, and the figures that follow from it.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{check_class, check_count, check_lengths};

/// The most classes. The matrix has a cell for each pair.
pub const MAX_CLASSES: usize = 4096;

/// How well one class is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassScores {
    /// The share of its predictions that are right.
    pub precision: f64,
    /// The share of its examples that are found.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The number of its examples.
    pub support: usize,
}

/// How many examples of each true class got each prediction.
///
/// Macro averages cover the classes that occur, in the truth or in the predictions, as
/// scikit-learn's do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Confusion {
    pub(crate) class_count: usize,
    /// A row for each true class.
    pub(crate) counts: Vec<usize>,
}

impl Confusion {
    /// Counts each pair of true and predicted class.
    pub fn new(class_count: usize, truth: &[usize], predicted: &[usize]) -> Result<Self> {
        check_lengths(truth.len(), predicted.len())?;
        check_count("classes", class_count, MAX_CLASSES)?;
        let mut counts = vec![0; class_count * class_count];
        for (&truth, &predicted) in truth.iter().zip(predicted) {
            check_class(truth.max(predicted), class_count)?;
            counts[truth * class_count + predicted] += 1;
        }
        Ok(Self {
            class_count,
            counts,
        })
    }

    /// The number of classes.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// The number of examples.
    pub fn total(&self) -> usize {
        self.counts.iter().sum()
    }

    /// How many examples of class `truth` were taken for `predicted`; 0 if either is unknown.
    pub fn count(&self, truth: usize, predicted: usize) -> usize {
        self.rows()
            .nth(truth)
            .and_then(|row| row.get(predicted))
            .copied()
            .unwrap_or(0)
    }

    /// For each true class, its count for each predicted class.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        self.counts.chunks_exact(self.class_count)
    }

    /// The share of examples that are predicted rightly.
    pub fn accuracy(&self) -> f64 {
        ratio(
            (0..self.class_count)
                .map(|class| self.count(class, class))
                .sum(),
            self.total(),
        )
    }

    /// One class's figures; all 0 for a class that never occurs.
    pub fn class(&self, class: usize) -> ClassScores {
        let right = self.count(class, class);
        let (support, predicted) = self.margins(class);
        ClassScores {
            precision: ratio(right, predicted),
            recall: ratio(right, support),
            f1: ratio(2 * right, support + predicted),
            support,
        }
    }

    /// The mean of the classes' precisions.
    pub fn macro_precision(&self) -> f64 {
        self.mean_over_classes(|scores| scores.precision)
    }

    /// The mean of the classes' recalls.
    pub fn macro_recall(&self) -> f64 {
        self.mean_over_classes(|scores| scores.recall)
    }

    /// The mean of the classes' F1 scores.
    pub fn macro_f1(&self) -> f64 {
        self.mean_over_classes(|scores| scores.f1)
    }

    /// How often a class is the truth, and how often it is predicted.
    fn margins(&self, class: usize) -> (usize, usize) {
        (0..self.class_count).fold((0, 0), |(truth, predicted), other| {
            (
                truth + self.count(class, other),
                predicted + self.count(other, class),
            )
        })
    }

    fn mean_over_classes(&self, figure: impl Fn(ClassScores) -> f64) -> f64 {
        let figures: Vec<f64> = (0..self.class_count)
            .filter(|&class| self.margins(class) != (0, 0))
            .map(|class| figure(self.class(class)))
            .collect();
        figures.iter().sum::<f64>() / figures.len() as f64
    }
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
