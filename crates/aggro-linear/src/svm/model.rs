//! A fitted linear classifier over sparse rows.

use super::calibration::{Calibration, softmax};
use super::solver::Solution;
use crate::{MAX_CLASSES, SparseRow};
use aggro_store::{Reader, Stored, Writer};
use serde::{Deserialize, Serialize};

/// A feature of a document, and how far it moved the verdict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// What was seen, for a person to read: `word "idiota"`.
    pub feature: String,
    /// What it added to the log-odds of the class; negative if it spoke against it.
    pub weight: f32,
}

impl Evidence {
    /// The `limit` heaviest of `weighed`, for or against, heaviest first, each named by `name`.
    pub fn heaviest<T>(
        weighed: impl IntoIterator<Item = (T, f32)>,
        limit: usize,
        name: impl Fn(T) -> String,
    ) -> Vec<Self> {
        let mut weighed: Vec<_> = weighed.into_iter().filter(|(_, w)| *w != 0.0).collect();
        weighed.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
        let named = weighed.into_iter().map(|(feature, weight)| Self {
            feature: name(feature),
            weight,
        });
        named.take(limit).collect()
    }
}

/// How many classes are solved and scored together when there are more than two.
pub(super) const LANES: usize = 4;

/// One hyperplane for each class, scaled so that the softmax of their scores is calibrated.
#[derive(Debug, Clone, PartialEq)]
pub struct LinearModel {
    width: usize,
    /// With two classes, the second's weight for each column; the first's is its negative.
    /// With more, a table of `width × LANES` for each `LANES` classes, the last padded with zeros.
    weights: Vec<f32>,
    biases: Vec<f32>,
}

impl LinearModel {
    pub(super) fn binary(solution: Solution<1>) -> Self {
        Self {
            width: solution.weights.len(),
            weights: solution.weights.into_flattened(),
            biases: vec![-solution.biases[0], solution.biases[0]],
        }
    }

    pub(super) fn one_against_rest(solutions: &[Solution<LANES>], class_count: usize) -> Self {
        let mut weights = Vec::new();
        for (solution, first) in solutions.iter().zip((0..).step_by(LANES)) {
            for mut lanes in solution.weights.iter().copied() {
                lanes[LANES.min(class_count - first)..].fill(0.0);
                weights.extend(lanes);
            }
        }
        let biases = solutions.iter().flat_map(|solution| solution.biases);
        Self {
            width: solutions[0].weights.len(),
            weights,
            biases: biases.take(class_count).collect(),
        }
    }

    pub(super) fn calibrate(&mut self, calibration: &Calibration) {
        for weight in &mut self.weights {
            *weight *= calibration.slopes[0];
        }
        for (bias, offset) in self.biases.iter_mut().zip(&calibration.offsets) {
            *bias = *bias * calibration.slopes[0] + offset;
        }
    }

    /// How many columns a row has. Any further ones are ignored.
    pub fn width(&self) -> usize {
        self.width
    }

    /// How many classes the model tells apart.
    pub fn class_count(&self) -> usize {
        self.biases.len()
    }

    /// The score of each class: its log-probability, up to a constant.
    pub fn scores(&self, row: &SparseRow) -> Vec<f32> {
        if let [first, second] = self.biases[..] {
            let [product] = row.dot(self.weights.as_chunks::<1>().0);
            return vec![first - product, second + product];
        }
        let tables = self
            .weights
            .as_chunks::<LANES>()
            .0
            .chunks(self.width.max(1));
        let mut scores = self.biases.clone();
        for (score, product) in scores.iter_mut().zip(tables.flat_map(|t| row.dot(t))) {
            *score += product;
        }
        scores
    }

    /// The probability of each class.
    pub fn probabilities(&self, row: &SparseRow) -> Vec<f32> {
        let mut scores = self.scores(row);
        softmax(&mut scores);
        scores
    }

    /// The `limit` columns of `row` that weighed most for or against `class`, each named by
    /// `name`. There are none for a class that the model does not have.
    pub fn evidence(
        &self,
        row: &SparseRow,
        class: usize,
        limit: usize,
        name: impl Fn(usize) -> String,
    ) -> Vec<Evidence> {
        let Some(contrast) = contrast(class, self.class_count()) else {
            return Vec::new();
        };
        Evidence::heaviest(self.contributions(row, &contrast), limit, name)
    }

    /// What each column of `row` adds to the sum of the classes' scores weighted by `mixture`.
    pub fn contributions(
        &self,
        row: &SparseRow,
        mixture: &[f32],
    ) -> impl Iterator<Item = (usize, f32)> {
        let known = row.iter().filter(|&(column, _)| column < self.width);
        known.map(move |(column, value)| {
            let shares = (0..self.class_count()).zip(mixture);
            let weights = shares.map(|(class, share)| share * self.weight(column, class));
            (column, value * weights.sum::<f32>())
        })
    }

    fn weight(&self, column: usize, class: usize) -> f32 {
        match (self.class_count(), class) {
            (2, 0) => -self.weights[column],
            (2, _) => self.weights[column],
            _ => self.weights[(class / LANES * self.width + column) * LANES + class % LANES],
        }
    }
}

/// The mixture of scores that sets `class` against the mean of the others, if it is a class.
pub fn contrast(class: usize, class_count: usize) -> Option<Vec<f32>> {
    let mut mixture = vec![-1.0 / (class_count as f32 - 1.0); class_count];
    *mixture.get_mut(class)? = 1.0;
    Some(mixture)
}

impl Stored for LinearModel {
    fn store(&self, out: &mut Writer) {
        // A class at a time, so that the file does not depend on `LANES`.
        let weights: Vec<f32> = stored_classes(self.class_count())
            .flat_map(|class| (0..self.width).map(move |column| self.weight(column, class)))
            .collect();
        out.array("weights", &weights);
        out.array("biases", &self.biases);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let stored: Vec<f32> = from.array("weights")?;
        let biases: Vec<f32> = from.array("biases")?;
        let planes = stored_classes(biases.len()).len();
        if !(2..=MAX_CLASSES).contains(&biases.len()) || !stored.len().is_multiple_of(planes) {
            return Err(from.invalid("the weights do not match the number of classes"));
        }
        if !crate::all_moderate(&stored) || !crate::all_moderate(&biases) {
            return Err(from.invalid("a weight is out of range"));
        }
        let width = stored.len() / planes;
        let weights = if planes == 1 {
            stored
        } else {
            let mut weights = vec![0.0; planes.next_multiple_of(LANES) * width];
            for (index, weight) in stored.into_iter().enumerate() {
                let (class, column) = (index / width, index % width);
                weights[(class / LANES * width + column) * LANES + class % LANES] = weight;
            }
            weights
        };
        Ok(Self {
            width,
            weights,
            biases,
        })
    }
}

/// The classes whose weights are saved: of two, the second implies the first.
fn stored_classes(class_count: usize) -> std::ops::Range<usize> {
    usize::from(class_count == 2)..class_count
}
