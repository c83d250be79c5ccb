//! Weighted cross-entropy, and logits as probabilities.

use burn::prelude::*;
use burn::tensor::activation::{log_softmax, softmax};

use crate::{Error, matrix, values};

/// The most classes that a network tells apart.
pub const MAX_CLASSES: usize = 10_000;

/// The training examples' classes, and how much each class weighs.
#[derive(Clone, Debug)]
pub struct Targets<'a> {
    classes: &'a [usize],
    weights: Vec<f32>,
}

impl<'a> Targets<'a> {
    /// At a `balance` of 0 all examples weigh the same, and at 1 all classes do.
    pub fn new(
        examples: usize,
        classes: &'a [usize],
        class_count: usize,
        balance: f32,
    ) -> Result<Self, Error> {
        if examples != classes.len() {
            return Err(Error::LabelCount {
                examples,
                classes: classes.len(),
            });
        }
        if !(2..=MAX_CLASSES).contains(&class_count) {
            return Err(Error::Classes);
        }
        let mut counts = vec![0usize; class_count];
        for &class in classes {
            *counts.get_mut(class).ok_or(Error::Classes)? += 1;
        }
        if counts.contains(&0) {
            return Err(Error::Classes);
        }
        let weight = |count: &usize| (*count as f32).powf(-balance);
        let mean = counts
            .iter()
            .map(|count| *count as f32 * weight(count))
            .sum::<f32>()
            / examples as f32;
        Ok(Self {
            classes,
            weights: counts.iter().map(|count| weight(count) / mean).collect(),
        })
    }

    /// The sum of the examples' losses.
    pub fn loss(&self, logits: Tensor<2>, examples: &[usize]) -> Tensor<1> {
        let width = self.weights.len();
        let mut wanted = vec![0.0; examples.len() * width];
        for (row, &example) in wanted.chunks_mut(width).zip(examples) {
            let class = self.classes[example];
            row[class] = -self.weights[class];
        }
        let wanted = matrix(wanted, width, &logits.device());
        (log_softmax(logits, 1) * wanted).sum()
    }
}

/// A row of probabilities for each row of logits.
pub fn probabilities(logits: Tensor<2>) -> Vec<Vec<f32>> {
    let [_, classes] = logits.dims();
    values(softmax(logits, 1))
        .chunks(classes)
        .map(<[f32]>::to_vec)
        .collect()
}

/// The class with the highest probability; the first of equals.
pub fn most_likely(probabilities: &[f32]) -> usize {
    let classes = (0..probabilities.len()).rev();
    classes
        .max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b]))
        .unwrap_or(0)
}
