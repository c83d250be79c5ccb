//! The logistic regression that weighs the members' log-odds on one question.

use aggro_learn::{Calibration, Error, Scores, Targets};
use serde::{Deserialize, Serialize};

/// The members, as indices into [`Opinions`].
pub(crate) const FOREST: usize = 0;
pub(crate) const GENERAL: usize = 1;
pub(crate) const OWN: usize = 2;
pub(crate) const SPECIALIST: usize = 3;
const MEMBERS: usize = 4;

/// Each member's log-odds of yes; 0 for one that has no say in the question.
pub(crate) type Opinions = [f32; MEMBERS];

/// What a member weighs until the held-out scores say otherwise.
const USUAL_WEIGHT: f32 = 0.5;
/// A member that would weigh less is dropped.
const LEAST_WEIGHT: f32 = 0.07;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Weights {
    pub weights: [f32; MEMBERS],
    bias: f32,
}

impl Weights {
    /// A member that earns next to no weight is dropped, and the rest fitted again.
    pub fn fit(opinions: &[Opinions], answers: &[bool]) -> Result<Self, Error> {
        let classes: Vec<usize> = answers.iter().map(|&answer| answer.into()).collect();
        let targets = Targets::new(classes, 2)?;
        let mut members: Vec<usize> = (0..MEMBERS)
            .filter(|&member| opinions.iter().any(|row| row[member] != 0.0))
            .collect();
        while !members.is_empty() {
            let rows = opinions
                .iter()
                .flat_map(|row| members.iter().map(|&member| [0.0, row[member]]));
            let rows = Scores::from_rows(2 * members.len(), rows);
            let fitted = Calibration::with_slope(USUAL_WEIGHT, members.len(), targets.outputs())
                .refitted(&rows, &targets, 0.0);
            let mut weights = [0.0; MEMBERS];
            members
                .iter()
                .zip(fitted.slopes)
                .for_each(|(&member, slope)| weights[member] = slope);
            members.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
            if members
                .pop_if(|&mut last| weights[last] < LEAST_WEIGHT)
                .is_none()
            {
                let bias = fitted.offsets[1] - fitted.offsets[0];
                return Ok(Self { weights, bias });
            }
        }
        let sizes = targets.class_sizes();
        Ok(Self {
            weights: [0.0; MEMBERS],
            bias: (sizes[1] as f32 / sizes[0] as f32).ln(),
        })
    }

    pub fn log_odds(&self, opinions: Opinions) -> f32 {
        let terms = self.weights.iter().zip(opinions);
        self.bias + terms.map(|(weight, opinion)| weight * opinion).sum::<f32>()
    }

    /// Whether numbers from a model file are small enough that no score can overflow.
    pub fn is_moderate(&self) -> bool {
        let mut numbers = self.weights.iter().chain([&self.bias]);
        numbers.all(|number| number.abs() <= 1e3)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overconfident_member_is_tempered_and_a_wrong_one_dropped() {
        // The forest gives odds of 9 to 1 and is right 3 times in 4. The SVM is mostly wrong.
        let sign = |is_positive: bool| if is_positive { 1.0 } else { -1.0 };
        let answers: Vec<bool> = (0..4_000).map(|row| row % 2 == 0).collect();
        let opinions: Vec<Opinions> = (answers.iter().enumerate())
            .map(|(row, &answer)| {
                let forest = sign(answer == (row / 2 % 4 > 0)) * 9f32.ln();
                [forest, sign(answer == (row % 5 == 0)), 0.0, 0.0]
            })
            .collect();
        let blend = Weights::fit(&opinions, &answers).unwrap();
        assert!((blend.weights[FOREST] - 0.5).abs() < 0.02, "{blend:?}");
        assert_eq!(blend.weights[GENERAL..], [0.0; 3]);
    }

    #[test]
    fn with_no_opinions_it_gives_the_shares_of_the_answers() {
        let answers: Vec<bool> = (0..4_000).map(|row| row % 4 > 0).collect();
        let blend = Weights::fit(&[[0.0; MEMBERS]; 4_000], &answers).unwrap();
        assert!((blend.log_odds([0.0; MEMBERS]).exp() - 3.0).abs() < 0.05);
    }
}
