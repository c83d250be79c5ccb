//! Turns scores into probabilities: Platt scaling, extended to any number of classes and of models.

use serde::{Deserialize, Serialize};

/// Keeps the order of the classes when a few held-out scores happen to point the wrong way.
const LEAST_SHARE_OF_USUAL_SLOPE: f64 = 0.125;
/// How many rows' worth of curvature hold a slope to its usual value, and the offsets to 0.
const SLOPE_PRIOR: f64 = 4.0;
const OFFSET_PRIOR: f64 = 4.0;
const MAX_STEPS: usize = 200;
const TOLERANCE: f64 = 1e-3;

/// A weighted sum of some models' scores, plus an offset for each class, whose softmax is
/// calibrated. A row of scores holds the first model's for each class, then the second's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The weight of each model.
    pub slopes: Vec<f32>,
    /// What is added to the score of each class.
    pub offsets: Vec<f32>,
}

impl Calibration {
    /// The mean of some `models` whose scores are log-probabilities already.
    pub fn mean(models: usize, class_count: usize) -> Self {
        Self {
            slopes: vec![1.0 / models as f32; models],
            offsets: vec![0.0; class_count],
        }
    }

    /// Whether it suits so many models and classes, with numbers that cannot overflow a score.
    pub fn fits(&self, models: usize, class_count: usize) -> bool {
        (self.slopes.len(), self.offsets.len()) == (models, class_count)
            && crate::all_moderate(&self.slopes)
            && crate::all_moderate(&self.offsets)
    }

    /// Replaces a row with the calibrated score of each class.
    pub fn apply(&self, row: &mut Vec<f32>) {
        let class_count = self.offsets.len();
        for (class, offset) in self.offsets.iter().enumerate().take(row.len()) {
            let scores = row[class..].iter().step_by(class_count).zip(&self.slopes);
            row[class] = scores.fold(*offset, |sum, (score, slope)| sum + score * slope);
        }
        row.truncate(class_count);
    }

    /// Maximises the likelihood of `classes` given held-out `rows`, each of which counts as much as
    /// the weight of its class. With few rows, the slopes stay close to the present ones.
    ///
    /// # Panics
    /// If a row or a class does not fit the numbers of slopes and offsets.
    #[must_use]
    pub fn refitted(mut self, rows: &[Vec<f32>], classes: &[usize], class_weights: &[f32]) -> Self {
        let usual: Vec<f64> = self.slopes.iter().map(|&slope| slope.into()).collect();
        let (models, mut chances) = (usual.len() as f32, Vec::new());
        for _ in 0..MAX_STEPS {
            let prior = |(&slope, usual): (&f32, &f64)| {
                Newton::prior(f64::from(slope) - usual, SLOPE_PRIOR / usual.powi(2))
            };
            let mut by_slope: Vec<Newton> = self.slopes.iter().zip(&usual).map(prior).collect();
            let prior = |&offset: &f32| Newton::prior(offset.into(), OFFSET_PRIOR);
            let mut by_offset: Vec<Newton> = self.offsets.iter().map(prior).collect();
            for (row, &truth) in rows.iter().zip(classes) {
                chances.clone_from(row);
                self.apply(&mut chances);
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
        self
    }

    /// What suits one SVM's margins of ±1.
    pub(super) fn of_margins(class_count: usize) -> Self {
        Self {
            slopes: vec![2.0],
            ..Self::mean(1, class_count)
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

/// Replaces log-odds with the probabilities that they stand for.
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

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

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
        let fitted = Calibration::of_margins(3).refitted(&margins, &classes, &[1.0; 3]);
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
        let slopes = Calibration::mean(2, 2)
            .refitted(&rows, &classes, &[1.0; 2])
            .slopes;
        assert!(
            (slopes[0] - 0.9).abs() < 0.07 && (slopes[1] - 0.3).abs() < 0.07,
            "{slopes:?}"
        );
    }

    #[test]
    fn never_turns_the_margins_round() {
        let margins = vec![vec![1.0, -1.0]; 50];
        assert!(
            Calibration::of_margins(2)
                .refitted(&margins, &[1; 50], &[1.0; 2])
                .slopes[0]
                > 0.0
        );
    }
}
