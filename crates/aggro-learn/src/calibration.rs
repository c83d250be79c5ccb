//! Turns scores into probabilities: Platt scaling, extended to any number of classes and of models.

use serde::{Deserialize, Serialize};

use crate::{Outputs, Scores, Targets, all_moderate, softmax};

/// Keeps the order of the classes when a few held-out scores happen to point the wrong way.
const LEAST_SHARE_OF_USUAL_SLOPE: f64 = 0.125;
/// How many rows' worth of curvature hold a slope to its usual value, and the offsets to 0.
const SLOPE_PRIOR: f64 = 4.0;
const OFFSET_PRIOR: f64 = 4.0;
const MAX_STEPS: usize = 200;
const TOLERANCE: f64 = 1e-3;

const BINARY: Outputs = Outputs {
    classes: 2,
    categories: 0,
};

/// A weighted sum of some models' scores, plus an offset for each output, whose probabilities are
/// calibrated. A row of its input holds the first model's scores, then the second's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The weight of each model in the classes' scores.
    pub slopes: Vec<f32>,
    /// What is added to the score of each class.
    pub offsets: Vec<f32>,
    /// The same for each category, as two classes: without it, which scores 0, and with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<Calibration>,
}

impl Calibration {
    /// The mean of some `models` whose scores are calibrated already.
    pub fn mean(models: usize, outputs: Outputs) -> Self {
        Self::with_slope(1.0 / models as f32, models, outputs)
    }

    /// The same weight for each model and output, and no offsets.
    pub fn with_slope(slope: f32, models: usize, outputs: Outputs) -> Self {
        let of_classes = |classes| Self {
            slopes: vec![slope; models],
            offsets: vec![0.0; classes],
            categories: Vec::new(),
        };
        Self {
            categories: vec![of_classes(2); outputs.categories],
            ..of_classes(outputs.classes)
        }
    }

    /// What it gives.
    pub fn outputs(&self) -> Outputs {
        Outputs {
            classes: self.offsets.len(),
            categories: self.categories.len(),
        }
    }

    /// Whether it suits so many models and outputs, with numbers that cannot overflow a score.
    pub fn fits(&self, models: usize, outputs: Outputs) -> bool {
        (self.slopes.len(), self.outputs()) == (models, outputs)
            && all_moderate(&self.slopes)
            && all_moderate(&self.offsets)
            && self.categories.iter().all(|each| each.fits(models, BINARY))
    }

    /// The calibrated scores of each row.
    pub fn apply(&self, rows: &Scores) -> Scores {
        let width = self.outputs().width();
        let mut values = Vec::with_capacity(rows.len() * width);
        rows.rows().for_each(|row| values.extend(self.of_row(row)));
        Scores::new(width, values)
    }

    fn of_row(&self, row: &[f32]) -> impl Iterator<Item = f32> {
        let outputs = self.outputs();
        let classes = self.offsets.iter().map(|&offset| (offset, &self.slopes));
        let categories =
            (self.categories.iter()).map(|each| (each.offsets[1] - each.offsets[0], &each.slopes));
        classes
            .chain(categories)
            .enumerate()
            .map(move |(output, (offset, slopes))| {
                let scores = row[output..].iter().step_by(outputs.width()).zip(slopes);
                scores.fold(offset, |sum, (score, slope)| sum + score * slope)
            })
    }

    /// Maximises the likelihood of `targets` given their held-out `rows`. With few rows, the slopes
    /// stay close to the present ones. A `balance` above 0 leans towards rare classes, as in
    /// [`Targets::class_weights`]. The examples' own weights do not count.
    ///
    /// # Panics
    /// If the rows or the targets do not fit the numbers of slopes and offsets.
    #[must_use]
    pub fn refitted(mut self, rows: &Scores, targets: &Targets, balance: f32) -> Self {
        let outputs = self.outputs();
        let mut categories = std::mem::take(&mut self.categories);
        for (category, calibration) in categories.iter_mut().enumerate() {
            let (mut pairs, mut truth) = (Vec::new(), Vec::new());
            for (example, row) in rows.rows().enumerate() {
                if let Some(has) = targets.has_category(example, category) {
                    let models = row.chunks(outputs.width());
                    pairs.extend(
                        models.flat_map(|scores| [0.0, scores[outputs.classes + category]]),
                    );
                    truth.push(usize::from(has));
                }
            }
            calibration.fit_classes(
                &Scores::new(2 * self.slopes.len(), pairs),
                &truth,
                &[1.0; 2],
            );
        }
        let of_classes = rows
            .as_ref()
            .chunks(outputs.width())
            .map(|scores| &scores[..outputs.classes]);
        let rows = Scores::from_rows(outputs.classes * self.slopes.len(), of_classes);
        self.fit_classes(&rows, targets.classes(), &targets.class_weights(balance));
        Self { categories, ..self }
    }

    /// By damped Newton steps, for a calibration with no categories.
    fn fit_classes(&mut self, rows: &Scores, classes: &[usize], class_weights: &[f32]) {
        let usual: Vec<f64> = self.slopes.iter().map(|&slope| slope.into()).collect();
        let (models, mut chances) = (usual.len() as f32, Vec::new());
        for _ in 0..MAX_STEPS {
            let prior = |(&slope, usual): (&f32, &f64)| {
                Newton::prior(f64::from(slope) - usual, SLOPE_PRIOR / usual.powi(2))
            };
            let mut by_slope: Vec<Newton> = self.slopes.iter().zip(&usual).map(prior).collect();
            let prior = |&offset: &f32| Newton::prior(offset.into(), OFFSET_PRIOR);
            let mut by_offset: Vec<Newton> = self.offsets.iter().map(prior).collect();
            for (row, &truth) in rows.rows().zip(classes) {
                chances.clear();
                chances.extend(self.of_row(row));
                softmax(&mut chances);
                let weight = f64::from(class_weights[truth]);
                // The curvatures are multiplied by the number of parameters that move alike.
                for (newton, scores) in by_slope.iter_mut().zip(row.chunks(chances.len())) {
                    let pairs = chances.iter().zip(scores);
                    let mean: f32 = pairs.clone().map(|(p, score)| p * score).sum();
                    let variance: f32 = pairs.map(|(p, score)| p * (score - mean).powi(2)).sum();
                    newton.add(weight, mean - scores[truth], models * variance);
                }
                for (class, (newton, &p)) in by_offset.iter_mut().zip(&chances).enumerate() {
                    newton.add(weight, p - f32::from(class == truth), 2.0 * p * (1.0 - p));
                }
            }

            let mut change = 0f64;
            for ((slope, newton), usual) in self.slopes.iter_mut().zip(by_slope).zip(&usual) {
                let step = newton
                    .step()
                    .max(usual * LEAST_SHARE_OF_USUAL_SLOPE - f64::from(*slope));
                *slope += step as f32;
                change = change.max(step.abs());
            }
            for (offset, newton) in self.offsets.iter_mut().zip(by_offset) {
                *offset += newton.step() as f32;
                change = change.max(newton.step().abs());
            }
            if change < TOLERANCE {
                break;
            }
        }
    }
}

/// The first and second derivatives of the loss along one parameter.
struct Newton {
    gradient: f64,
    curvature: f64,
}

impl Newton {
    fn prior(distance: f64, strength: f64) -> Self {
        Self {
            gradient: distance * strength,
            curvature: strength,
        }
    }

    fn add(&mut self, weight: f64, gradient: f32, curvature: f32) {
        self.gradient += weight * f64::from(gradient);
        self.curvature += weight * f64::from(curvature);
    }

    /// Shortened and bounded, because each parameter steps as if the others stood still.
    fn step(&self) -> f64 {
        (-0.8 * self.gradient / self.curvature).clamp(-0.5, 0.5)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    fn refitted(slope: f32, rows: &[Vec<f32>], targets: &Targets) -> Calibration {
        let models = rows[0].len() / targets.outputs().width();
        let rows = Scores::from_rows(rows[0].len(), rows);
        Calibration::with_slope(slope, models, targets.outputs()).refitted(&rows, targets, 0.0)
    }

    #[test]
    fn recovers_the_parameters_that_drew_the_classes() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(3);
        let (slope, offsets) = (3.0, [0.6, 0.0, -0.6]);
        let (margins, classes): (Vec<Vec<f32>>, Vec<usize>) = (0..20_000)
            .map(|_| {
                let margins: Vec<f32> = (0..3).map(|_| random.random_range(-1.0..1.0)).collect();
                let mut chances = [0, 1, 2].map(|class| slope * margins[class] + offsets[class]);
                softmax(&mut chances);
                let draw: f32 = random.random();
                let class = usize::from(draw > chances[0]) + usize::from(draw > 1.0 - chances[2]);
                (margins, class)
            })
            .unzip();
        let fitted = refitted(2.0, &margins, &Targets::new(classes, 3).unwrap());
        assert!((fitted.slopes[0] - slope).abs() < 0.1, "{fitted:?}");
        assert!((fitted.offsets[0] - fitted.offsets[2] - 1.2).abs() < 0.1);
    }

    #[test]
    fn weighs_each_of_two_alike_models_by_what_it_knows() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(3);
        let (rows, classes): (Vec<Vec<f32>>, Vec<usize>) = (0..20_000)
            .map(|_| {
                let first: f32 = random.random_range(-3.0..3.0);
                let second = first + random.random_range(-2.0..2.0);
                let mut chances = [0.0, 0.9 * first + 0.3 * second];
                softmax(&mut chances);
                (
                    vec![0.0, first, 0.0, second],
                    usize::from(random.random::<f32>() < chances[1]),
                )
            })
            .unzip();
        let slopes = refitted(0.5, &rows, &Targets::new(classes, 2).unwrap()).slopes;
        assert!(
            (slopes[0] - 0.9).abs() < 0.07 && (slopes[1] - 0.3).abs() < 0.07,
            "{slopes:?}"
        );
    }

    #[test]
    fn never_turns_the_margins_round() {
        let margins = [vec![1.0, -1.0], vec![-1.0, 1.0]]
            .map(|row| vec![row; 25])
            .concat();
        let targets = Targets::new([[1; 25], [0; 25]].concat(), 2).unwrap();
        assert!(refitted(2.0, &margins, &targets).slopes[0] > 0.0);
    }

    #[test]
    fn a_category_is_calibrated_on_the_rows_where_it_is_known() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(3);
        let (rows, shares): (Vec<Vec<f32>>, Vec<Option<f32>>) = (0..40_000)
            .map(|row| {
                let score: f32 = random.random_range(-3.0..3.0);
                let has = random.random::<f32>() < crate::sigmoid(0.5 * score - 2.0);
                (
                    vec![0.0, 0.0, score],
                    (row % 3 > 0).then_some(f32::from(has)),
                )
            })
            .unzip();
        let targets = Targets::new([0, 1].repeat(20_000), 2).unwrap();
        let fitted = refitted(1.0, &rows, &targets.with_category(shares).unwrap());
        let scores = fitted.apply(&Scores::new(3, vec![0.0, 0.0, 0.0, 0.0, 0.0, 2.0]));
        assert!(
            (scores[0][2] + 2.0).abs() < 0.1 && (scores[1][2] + 1.0).abs() < 0.1,
            "{scores:?}"
        );
    }
}
