//! The logistic regression that weighs the members' log-odds on one question.

use crate::Error;
use serde::{Deserialize, Serialize};
use smartcore::linalg::basic::{arrays::Array, matrix::DenseMatrix};
use smartcore::linear::logistic_regression::{LogisticRegression, LogisticRegressionParameters};

/// The members, as indices into [`Opinions`].
pub(crate) const FOREST: usize = 0;
pub(crate) const GENERAL: usize = 1;
pub(crate) const OWN: usize = 2;
pub(crate) const SPECIALIST: usize = 3;
const MEMBERS: usize = 4;

/// Each member's log-odds of yes; 0 for one that has no say in the question.
pub(crate) type Opinions = [f32; MEMBERS];

/// A few held-out scores can point the wrong way by chance. So the regression also sees this many
/// made-up rows for each answer, on which every member is right by [`PRIOR_LOG_ODDS`].
const PRIOR_ROWS: usize = 4;
const PRIOR_LOG_ODDS: f32 = 1.0;
const RIDGE: f64 = 2.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blend {
    pub weights: [f32; MEMBERS],
    bias: f32,
}

impl Blend {
    /// No weight is negative: a member that would get one is dropped, and the rest fitted again.
    pub fn fit(opinions: &[Opinions], answers: &[bool]) -> Result<Self, Error> {
        let mut members: Vec<usize> = (0..MEMBERS)
            .filter(|&member| opinions.iter().any(|row| row[member] != 0.0))
            .collect();
        let mut rows: Vec<_> = opinions
            .iter()
            .copied()
            .zip(answers.iter().copied())
            .collect();
        rows.extend([([PRIOR_LOG_ODDS; MEMBERS], true); PRIOR_ROWS]);
        rows.extend([([-PRIOR_LOG_ODDS; MEMBERS], false); PRIOR_ROWS]);
        loop {
            let blend = Self::regress(&rows, &members)?;
            members.sort_by(|&a, &b| blend.weights[b].total_cmp(&blend.weights[a]));
            if members
                .pop_if(|&mut last| blend.weights[last] < 0.0)
                .is_none()
            {
                return Ok(blend);
            }
        }
    }

    fn regress(rows: &[(Opinions, bool)], members: &[usize]) -> Result<Self, Error> {
        let answers: Vec<u8> = rows.iter().map(|&(_, answer)| answer.into()).collect();
        let mut weights = [0.0; MEMBERS];
        if members.is_empty() {
            let count = |answer| rows.iter().filter(|row| row.1 == answer).count() as f32;
            let bias = (count(true) / count(false)).ln();
            return Ok(Self { weights, bias });
        }
        let values = (rows.iter())
            .flat_map(|(opinions, _)| members.iter().map(|&member| f64::from(opinions[member])));
        let inputs = DenseMatrix::new(rows.len(), members.len(), values.collect(), false)
            .map_err(Error::learner)?;
        let parameters = LogisticRegressionParameters::default().with_alpha(RIDGE);
        let fitted =
            LogisticRegression::fit(&inputs, &answers, parameters).map_err(Error::learner)?;
        for (&member, &weight) in members.iter().zip(fitted.coefficients().iterator(0)) {
            weights[member] = weight as f32;
        }
        let bias = *fitted.intercept().get((0, 0)) as f32;
        Ok(Self { weights, bias })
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
        let blend = Blend::fit(&opinions, &answers).unwrap();
        assert!((blend.weights[FOREST] - 0.5).abs() < 0.02, "{blend:?}");
        assert_eq!(blend.weights[GENERAL..], [0.0; 3]);
    }

    #[test]
    fn with_no_opinions_it_gives_the_shares_of_the_answers() {
        let answers: Vec<bool> = (0..4_000).map(|row| row % 4 > 0).collect();
        let blend = Blend::fit(&[[0.0; MEMBERS]; 4_000], &answers).unwrap();
        assert!((blend.log_odds([0.0; MEMBERS]).exp() - 3.0).abs() < 0.05);
    }
}
