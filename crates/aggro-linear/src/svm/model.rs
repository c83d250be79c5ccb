//! A fitted linear classifier over sparse rows.

use super::solver::Solution;
use crate::SparseRow;
use aggro_learn::{Calibration, MAX_CLASSES, Outputs};
use aggro_store::{Reader, Stored, Writer};

/// How many classes are solved and scored together when there are more than two.
pub(super) const LANES: usize = 4;

/// How many categories are scored together.
const CATEGORY_LANES: usize = 8;

/// One hyperplane for each class, scaled so that the softmax of their scores is calibrated.
#[derive(Debug, Clone, PartialEq)]
pub struct LinearModel {
    width: usize,
    /// With two classes, the second's weight for each column; the first's is its negative.
    /// With more, a table of `width × LANES` for each `LANES` classes, the last padded with zeros.
    weights: Vec<f32>,
    biases: Vec<f32>,
    /// A model of two classes for each category: without it, and with it.
    categories: Vec<Self>,
    /// Their weights again, in tables of `width × CATEGORY_LANES`.
    category_tables: Vec<Vec<[f32; CATEGORY_LANES]>>,
}

impl LinearModel {
    pub(super) fn binary(solution: Solution<1>) -> Self {
        Self {
            width: solution.weights.len(),
            weights: solution.weights.into_flattened(),
            biases: vec![-solution.biases[0], solution.biases[0]],
            categories: Vec::new(),
            category_tables: Vec::new(),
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
            categories: Vec::new(),
            category_tables: Vec::new(),
        }
    }

    pub(super) fn set_categories(&mut self, categories: Vec<Self>) {
        let table = |models: &[Self]| {
            let weight = |column, lane| {
                models
                    .get(lane)
                    .map_or(0.0, |model: &Self| model.weights[column])
            };
            let lanes = |column: usize| std::array::from_fn(|lane| weight(column, lane));
            (0..self.width).map(lanes).collect()
        };
        self.category_tables = categories.chunks(CATEGORY_LANES).map(table).collect();
        self.categories = categories;
    }

    pub(super) fn calibrate(&mut self, calibration: &Calibration) {
        for weight in &mut self.weights {
            *weight *= calibration.slopes[0];
        }
        for (bias, offset) in self.biases.iter_mut().zip(&calibration.offsets) {
            *bias = *bias * calibration.slopes[0] + offset;
        }
        let mut categories = std::mem::take(&mut self.categories);
        for (model, calibration) in categories.iter_mut().zip(&calibration.categories) {
            model.calibrate(calibration);
        }
        self.set_categories(categories);
    }

    /// How many columns a row has. Any further ones are ignored.
    pub fn width(&self) -> usize {
        self.width
    }

    /// What the model gives.
    pub fn outputs(&self) -> Outputs {
        Outputs {
            classes: self.class_count(),
            categories: self.categories.len(),
        }
    }

    fn class_count(&self) -> usize {
        self.biases.len()
    }

    /// The score of each of its [`outputs`](Self::outputs).
    pub fn scores(&self, row: &SparseRow) -> Vec<f32> {
        let mut scores = Vec::with_capacity(self.outputs().width());
        self.append_scores(row, &mut scores);
        scores
    }

    pub(crate) fn append_scores(&self, row: &SparseRow, scores: &mut Vec<f32>) {
        if let [first, second] = self.biases[..] {
            let [product] = row.dot(self.weights.as_chunks::<1>().0);
            scores.extend([first - product, second + product]);
        } else {
            let lanes = self.weights.as_chunks::<LANES>().0;
            let mut products = lanes.chunks(self.width.max(1)).flat_map(|t| row.dot(t));
            scores.extend(
                self.biases
                    .iter()
                    .map(|bias| bias + products.next().unwrap_or(0.0)),
            );
        }
        let models = self.categories.chunks(CATEGORY_LANES);
        for (models, table) in models.zip(&self.category_tables) {
            let pairs = models.iter().zip(row.dot(table));
            scores.extend(
                pairs.map(|(model, product)| 2.0 * product + model.biases[1] - model.biases[0]),
            );
        }
    }

    /// The probability of each output.
    pub fn probabilities(&self, row: &SparseRow) -> Vec<f32> {
        let mut scores = self.scores(row);
        self.outputs().to_probabilities(&mut scores);
        scores
    }

    /// The mixture of scores that sets `class` against the mean of the others, if it is a class.
    pub(crate) fn contrast(&self, class: usize) -> Option<Vec<f32>> {
        let mut mixture = vec![-1.0 / (self.class_count() as f32 - 1.0); self.class_count()];
        *mixture.get_mut(class)? = 1.0;
        Some(mixture)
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

impl Stored for LinearModel {
    fn store(&self, out: &mut Writer) {
        // A class at a time, so that the file does not depend on `LANES`.
        let weights: Vec<f32> = stored_classes(self.class_count())
            .flat_map(|class| (0..self.width).map(move |column| self.weight(column, class)))
            .collect();
        out.array("weights", &weights);
        out.array("biases", &self.biases);
        if !self.categories.is_empty() {
            out.part("categories", &self.categories);
        }
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let stored: Vec<f32> = from.array("weights")?;
        let biases: Vec<f32> = from.array("biases")?;
        let planes = stored_classes(biases.len()).len();
        if !(2..=MAX_CLASSES).contains(&biases.len()) || !stored.len().is_multiple_of(planes) {
            return Err(from.invalid("the weights do not match the number of classes"));
        }
        if !aggro_learn::all_moderate(&stored) || !aggro_learn::all_moderate(&biases) {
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
        let categories: Vec<Self> = from.optional_part("categories")?.unwrap_or_default();
        if !categories
            .iter()
            .all(|model| (model.width, model.outputs().width()) == (width, 2))
        {
            return Err(from.invalid("a category's weights do not match the classes'"));
        }
        let mut model = Self {
            width,
            weights,
            biases,
            categories: Vec::new(),
            category_tables: Vec::new(),
        };
        model.set_categories(categories);
        Ok(model)
    }
}

/// The classes whose weights are saved: of two, the second implies the first.
fn stored_classes(class_count: usize) -> std::ops::Range<usize> {
    usize::from(class_count == 2)..class_count
}
