//! The probability from which a tweet counts as aggressive.

use aggro_metrics::{OperatingPoint, precision_recall_curve};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The threshold of a detector that had no held-out tweets to choose one on.
pub(crate) const EVEN: f32 = 0.5;

/// With this many held-out tweets, their best threshold and an even one weigh the same.
pub(crate) const TWEETS_TO_TRUST: f64 = 50.0;

/// How training chooses a detector's threshold, on tweets that it held out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Threshold {
    /// For the best F1 of the aggressive labels.
    #[default]
    BestF1,
    /// The lowest at which this share of the flagged tweets is aggressive, such as 0.9.
    Precision(f64),
    /// This probability.
    Fixed(f32),
}

impl Threshold {
    pub(crate) fn check(self) -> Result<()> {
        let share = match self {
            Self::BestF1 => return Ok(()),
            Self::Precision(precision) => precision,
            Self::Fixed(probability) => probability.into(),
        };
        if share > 0.0 && share <= 1.0 {
            Ok(())
        } else {
            Err(Error::Mismatch(
                "a threshold or a precision must be above 0 and at most 1",
            ))
        }
    }

    /// `held_out` gives each tweet's calibrated probability, and whether it is aggressive.
    pub(crate) fn choose(self, held_out: &[(f32, bool)]) -> Result<f32> {
        let found =
            precision_recall_curve(held_out.iter().map(|&(score, truth)| (score, truth.into())));
        match self {
            Self::Fixed(probability) => Ok(probability),
            // For calibrated probabilities the best threshold is half the best F1 (Lipton, Elkan
            // and Narayanaswamy 2014). That varies far less than the place of the peak does.
            Self::BestF1 => {
                let best = found.iter().map(OperatingPoint::f1).fold(0.0, f64::max);
                let trust = held_out.len() as f64 / (held_out.len() as f64 + TWEETS_TO_TRUST);
                Ok(EVEN - (trust * (1.0 - best) / 2.0) as f32)
            }
            Self::Precision(_) if held_out.is_empty() => Err(Error::Mismatch(
                "no tweet could be held out to measure a precision on; give 10 or more of each label",
            )),
            // The last point that reaches a precision tends to do so by luck, so the probabilities
            // must promise it too.
            Self::Precision(wanted) => {
                let promised =
                    precision_recall_curve(held_out.iter().map(|&(score, _)| (score, score)));
                let points = found.iter().zip(promised).map(|(found, promised)| {
                    (found.threshold, found.precision.min(promised.precision))
                });
                let reached = points.clone().map(|point| point.1).fold(0.0, f64::max);
                let lowest = points.rev().find(|point| point.1 >= wanted);
                lowest
                    .map(|point| point.0.max(f32::MIN_POSITIVE))
                    .ok_or(Error::Precision { wanted, reached })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Evenly spread probabilities that each come true as often as they say.
    fn calibrated() -> Vec<(f32, bool)> {
        let at = |step: u16| (0..100).map(move |draw| (f32::from(step) / 100.0, draw < step));
        (0..=100).flat_map(at).collect()
    }

    #[test]
    fn the_thresholds_are_those_of_theory() {
        let choose = |goal: Threshold| goal.choose(&calibrated()).unwrap();
        assert!((choose(Threshold::BestF1) - (3.0 - 5f32.sqrt()) / 2.0).abs() < 0.01);
        assert!((choose(Threshold::Precision(0.9)) - 0.8).abs() < 0.011);
        assert_eq!(Threshold::BestF1.choose(&[]).unwrap(), EVEN);
    }

    #[test]
    fn a_precision_out_of_reach_is_refused_with_the_best_one() {
        let error = Threshold::Precision(0.9)
            .choose(&[(0.8005, true), (0.6, false)])
            .unwrap_err();
        assert!(error.to_string().contains("0.800"), "{error}");
    }
}
