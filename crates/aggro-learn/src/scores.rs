//! A model's outputs, and the matrix that holds them.

use serde::{Deserialize, Serialize};

use crate::{MAX_CATEGORIES, MAX_CLASSES};

/// The layout of a row of [`Scores`]: each class's log-probability, up to a constant, then each
/// category's log-odds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Outputs {
    /// How many classes there are, of which an example has one.
    pub classes: usize,
    /// How many categories there are, of which an example has any number.
    pub categories: usize,
}

impl Outputs {
    /// The length of a row.
    pub fn width(self) -> usize {
        self.classes + self.categories
    }

    /// Whether both numbers are within their limits. Check those from a file.
    pub fn is_valid(self) -> bool {
        (2..=MAX_CLASSES).contains(&self.classes) && self.categories <= MAX_CATEGORIES
    }

    /// Replaces a row of scores with probabilities.
    pub fn to_probabilities(self, row: &mut [f32]) {
        let (classes, categories) = row.split_at_mut(self.classes);
        softmax(classes);
        categories
            .iter_mut()
            .for_each(|each| *each = sigmoid(*each));
    }

    /// Replaces a row of probabilities with scores, which stay finite.
    pub fn to_scores(self, row: &mut [f32]) {
        let (classes, categories) = row.split_at_mut(self.classes);
        classes
            .iter_mut()
            .for_each(|each| *each = each.max(1e-30).ln());
        categories.iter_mut().for_each(|each| *each = logit(*each));
    }
}

/// Rows of equal length in one allocation, as a rule one for each document.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    width: usize,
    values: Vec<f32>,
}

impl Scores {
    /// Rows of `width`, one after another.
    ///
    /// # Panics
    /// If `width` is 0, or the last row is cut short.
    pub fn new(width: usize, values: Vec<f32>) -> Self {
        assert!(width > 0 && values.len().is_multiple_of(width));
        Self { width, values }
    }

    /// Joins rows, or runs of rows, of `width`. It panics as [`new`](Self::new) does.
    pub fn from_rows(width: usize, rows: impl IntoIterator<Item = impl AsRef<[f32]>>) -> Self {
        let mut values = Vec::new();
        rows.into_iter().for_each(|row| values.extend(row.as_ref()));
        Self::new(width, values)
    }

    /// The rows of `parts`, which have as many each, joined side by side.
    pub fn side_by_side(parts: &[Self]) -> Self {
        let width = parts.iter().map(Self::width).sum();
        let rows = 0..parts.first().map_or(0, Self::len);
        Self::from_rows(
            width,
            rows.flat_map(|row| parts.iter().map(move |part| &part[row])),
        )
    }

    /// The length of a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Each row.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    /// Each row, to change.
    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    /// The rows at `indices`, in that order.
    #[must_use]
    pub fn subset(&self, indices: &[usize]) -> Self {
        Self::from_rows(self.width, indices.iter().map(|&index| &self[index]))
    }
}

impl std::ops::Index<usize> for Scores {
    type Output = [f32];

    fn index(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }
}

impl std::ops::IndexMut<usize> for Scores {
    fn index_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.width..][..self.width]
    }
}

impl AsRef<[f32]> for Scores {
    fn as_ref(&self) -> &[f32] {
        &self.values
    }
}

/// Replaces log-probabilities, up to a constant, with the probabilities.
pub fn softmax(logits: &mut [f32]) {
    let highest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let mut total = 0.0;
    for logit in logits.iter_mut() {
        *logit = (*logit - highest).exp();
        total += *logit;
    }
    for logit in logits {
        *logit /= total;
    }
}

/// The probability that log-odds stand for.
pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The log-odds of a probability, which stay finite.
pub fn logit(probability: f32) -> f32 {
    probability.max(1e-30).ln() - (1.0 - probability).max(f32::EPSILON / 2.0).ln()
}

/// The place of the highest value; the first of equals.
pub fn argmax(values: &[f32]) -> usize {
    let places = (0..values.len()).rev();
    places
        .max_by(|&a, &b| values[a].total_cmp(&values[b]))
        .unwrap_or(0)
}

/// Whether numbers from a model file are small enough that no score can overflow. NaN is not.
pub fn all_moderate(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.abs() <= 1e9)
}
