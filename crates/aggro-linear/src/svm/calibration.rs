//! Turns margins into probabilities: Platt scaling, extended to any number of classes.

/// The slope that suits margins of ±1, and that a small training set stays close to.
const USUAL_SLOPE: f64 = 2.0;
/// Keeps the order of the classes when a few held-out scores happen to point the wrong way.
const LEAST_SLOPE: f64 = 0.25;
/// How many rows' worth of curvature hold the slope to its usual value, and the offsets to 0.
const SLOPE_PRIOR: f64 = 1.0;
const OFFSET_PRIOR: f64 = 4.0;
const MAX_STEPS: usize = 200;
const TOLERANCE: f64 = 1e-3;

/// The probabilities are the softmax of `slope × margin + offset`, with an offset for each class.
pub(super) struct Calibration {
    pub slope: f32,
    pub offsets: Vec<f32>,
}

impl Calibration {
    /// Maximises the likelihood of `classes` given `margins`, one list for each row. A row counts
    /// as much as the weight of its class.
    pub fn fit(margins: &[Vec<f32>], classes: &[usize], class_weights: &[f32]) -> Self {
        let mut slope = USUAL_SLOPE;
        let mut offsets = vec![0.0; class_weights.len()];
        let mut chances = vec![0.0; class_weights.len()];
        for _ in 0..MAX_STEPS {
            let mut by_slope = Newton::prior(slope - USUAL_SLOPE, SLOPE_PRIOR);
            let prior = |&offset: &f64| Newton::prior(offset, OFFSET_PRIOR);
            let mut by_offset: Vec<Newton> = offsets.iter().map(prior).collect();
            for (margins, &truth) in margins.iter().zip(classes) {
                for ((chance, margin), offset) in chances.iter_mut().zip(margins).zip(&offsets) {
                    *chance = slope as f32 * margin + *offset as f32;
                }
                softmax(&mut chances);
                let weight = f64::from(class_weights[truth]);
                let pairs = chances.iter().zip(margins);
                let mean: f32 = pairs.clone().map(|(p, margin)| p * margin).sum();
                let variance: f32 = pairs.map(|(p, margin)| p * (margin - mean).powi(2)).sum();
                by_slope.add(weight, mean - margins[truth], variance);
                for (class, (newton, &p)) in by_offset.iter_mut().zip(&chances).enumerate() {
                    // Twice the curvature, since all the offsets move at once.
                    newton.add(weight, p - f32::from(class == truth), 2.0 * p * (1.0 - p));
                }
            }

            let next_slope = (slope + by_slope.step()).max(LEAST_SLOPE);
            let mut change = (next_slope - slope).abs();
            slope = next_slope;
            for (offset, newton) in offsets.iter_mut().zip(by_offset) {
                *offset += newton.step();
                change = change.max(newton.step().abs());
            }
            if change < TOLERANCE {
                break;
            }
        }
        Self {
            slope: slope as f32,
            offsets: offsets.into_iter().map(|offset| offset as f32).collect(),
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
        let fitted = Calibration::fit(&margins, &classes, &[1.0; 3]);
        assert!((fitted.slope - slope).abs() < 0.1, "{}", fitted.slope);
        assert!((fitted.offsets[0] - fitted.offsets[2] - 1.2).abs() < 0.1);
    }

    #[test]
    fn never_turns_the_margins_round() {
        let margins = vec![vec![1.0, -1.0]; 50];
        assert!(Calibration::fit(&margins, &[1; 50], &[1.0; 2]).slope > 0.0);
    }
}
