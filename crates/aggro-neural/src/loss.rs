//! Cross-entropy: under a softmax for the classes, and under a sigmoid for each category.

use aggro_learn::Targets;
use burn::prelude::*;
use burn::tensor::activation::{log_sigmoid, log_softmax};

use crate::matrix;

/// A category that one example in 80 has weighs three times as much there as where it is absent.
const CATEGORY_BALANCE: f32 = 0.25;

/// The loss of logits against some targets.
#[derive(Clone, Debug)]
pub struct Loss<'a> {
    targets: &'a Targets,
    class_weights: Vec<f32>,
    category_weights: Vec<[f32; 2]>,
}

impl<'a> Loss<'a> {
    /// At a `balance` of 0 all examples weigh the same, and at 1 all classes do.
    pub fn new(targets: &'a Targets, balance: f32) -> Self {
        let weights = |category| targets.category_weights(category, CATEGORY_BALANCE);
        Self {
            targets,
            class_weights: targets.class_weights(balance),
            category_weights: (0..targets.outputs().categories).map(weights).collect(),
        }
    }

    /// The logits that lose least without reading the text. An output layer should start from them:
    /// otherwise every gradient at first points the same way, and can flatten an encoder for good.
    pub fn priors(&self) -> Vec<f32> {
        let weighed = |size: usize, weight: f32| (size.max(1) as f32 * weight).ln();
        let sizes = self
            .targets
            .class_sizes()
            .into_iter()
            .zip(&self.class_weights);
        let mut priors: Vec<f32> = sizes.map(|(size, &weight)| weighed(size, weight)).collect();
        let mean = priors.iter().sum::<f32>() / priors.len() as f32;
        priors.iter_mut().for_each(|prior| *prior -= mean);
        priors.extend(
            self.category_weights
                .iter()
                .enumerate()
                .map(|(category, weights)| {
                    let [without, with] = self.targets.category_sizes(category);
                    weighed(with, weights[1]) - weighed(without, weights[0])
                }),
        );
        priors
    }

    /// The sum of the examples' losses. A category counts only where it is known.
    pub fn sum(&self, logits: Tensor<2>, examples: &[usize]) -> Tensor<1> {
        let (targets, outputs, device) = (self.targets, self.targets.outputs(), logits.device());
        let (mut classes, mut absent, mut present) = (Vec::new(), Vec::new(), Vec::new());
        for &example in examples {
            let weight = -targets.weights()[example];
            for (class, class_weight) in self.class_weights.iter().enumerate() {
                classes.push(weight * class_weight * targets.class_share(example, class));
            }
            for (category, weights) in self.category_weights.iter().enumerate() {
                let share = targets.category(category)[example];
                absent.push(share.map_or(0.0, |share| weight * weights[0] * (1.0 - share)));
                present.push(share.map_or(0.0, |share| weight * weights[1] * share));
            }
        }
        let classes = matrix(classes, outputs.classes, &device);
        if outputs.categories == 0 {
            return (log_softmax(logits, 1) * classes).sum();
        }
        let [absent, present] = [absent, present].map(|by| matrix(by, outputs.categories, &device));
        let log_odds = logits.clone().slice_dim(1, outputs.classes..);
        (log_softmax(logits.slice_dim(1, ..outputs.classes), 1) * classes).sum()
            + (log_sigmoid(-log_odds.clone()) * absent + log_sigmoid(log_odds) * present).sum()
    }
}

#[cfg(test)]
mod tests {
    use aggro_learn::Scores;

    use super::*;
    use crate::values;

    /// The expected numbers are from `scripts/reference/loss.py`.
    #[test]
    fn the_priors_are_the_log_odds_of_the_weighed_examples() {
        let shares = [Some(1.0), None]
            .into_iter()
            .chain([Some(0.0); 16])
            .collect();
        let targets = Targets::new([0, 0, 1].repeat(6), 2)
            .unwrap()
            .with_category(shares)
            .unwrap();
        let priors = Loss::new(&targets, 0.0).priors();
        assert!((priors[0] - priors[1] - 2f32.ln()).abs() < 1e-5);
        assert!((priors[2] + 8f32.ln()).abs() < 1e-5, "{priors:?}");
    }

    #[test]
    fn it_matches_pytorch() -> Result<(), crate::Error> {
        let targets = Targets::new([0, 0, 0, 1], 2)?
            .with_soft_labels(Scores::new(2, vec![0.9, 0.1, 1.0, 0.0, 0.6, 0.4, 0.2, 0.8]))?
            .with_category(vec![Some(1.0), Some(0.0), Some(0.2), Some(0.0)])?
            .with_category(vec![Some(0.3), None, Some(0.0), Some(0.9)])?
            .with_weights(vec![1.0, 2.0, 0.5, 1.0])?;
        let logits = [
            [0.5, -1.0, 2.0, -0.3],
            [1.5, 0.2, -40.0, 0.7],
            [-2.0, 0.1, 0.4, 30.0],
            [0.0, 0.9, -1.1, -2.0],
        ];
        let expected: (f32, [[f32; 4]; 4]) = (
            19.75214,
            [
                [-0.01908, 0.01908, -0.14539, 0.08744],
                [-0.36207, 0.36207, 0.0, 0.0],
                [-0.19398, 0.19398, 0.17299, 0.47034],
                [0.21837, -0.21837, 0.23145, -0.87556],
            ],
        );

        let device = crate::Device::default().open()?.autodiff();
        let logits = matrix(logits.concat(), 4, &device).require_grad();
        let loss = Loss::new(&targets, 0.5).sum(logits.clone(), &[0, 1, 2, 3]);
        assert!((values(loss.clone())[0] - expected.0).abs() < 1e-4);
        let gradient = values(logits.grad(&loss.backward()).unwrap());
        for (ours, theirs) in gradient.iter().zip(expected.1.concat()) {
            assert!((ours - theirs).abs() < 2e-5, "{gradient:?}");
        }
        Ok(())
    }
}
