//! The probability from which a tweet counts as aggressive.

use aggro_metrics::precision_recall_curve;
use serde::{Deserialize, Serialize};

use crate::{Error, require};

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
    /// The threshold of a detector that had no held-out tweets to choose one on.
    pub const EVEN: f32 = 0.5;

    /// With this many held-out tweets, their best threshold and an even one weigh the same.
    pub const TWEETS_TO_TRUST: usize = 50;

    /// Refuses a precision or a probability that is out of range.
    pub fn check(self) -> Result<(), Error> {
        let share = match self {
            Self::BestF1 => return Ok(()),
            Self::Precision(precision) => precision,
            Self::Fixed(probability) => probability.into(),
        };
        require(
            share > 0.0 && share <= 1.0,
            "threshold or precision",
            "above 0 and at most 1",
        )
    }

    /// `held_out` gives each tweet's calibrated probability, and whether it is aggressive.
    pub(crate) fn choose(self, held_out: &[(f32, bool)]) -> Result<f32, Error> {
        let found =
            precision_recall_curve(held_out.iter().map(|&(score, truth)| (score, truth.into())));
        match self {
            Self::Fixed(probability) => Ok(probability),
            // For calibrated probabilities the best threshold is half the best F1 (Lipton, Elkan
            // and Narayanaswamy 2014). That varies far less than the place of the peak does.
            Self::BestF1 => {
                let Some(peak) = found.iter().max_by(|a, b| a.f1().total_cmp(&b.f1())) else {
                    return Ok(Self::EVEN);
                };
                let trust = held_out.len() as f64 / (held_out.len() + Self::TWEETS_TO_TRUST) as f64;
                let theory = Self::EVEN - (trust * (1.0 - peak.f1()) / 2.0) as f32;
                // A handful of positives cannot lift their probabilities as high as theory asks.
                let reached = found.iter().rfind(|point| point.threshold >= theory);
                let is_too_high = reached.map_or(0.0, |point| point.recall) < peak.recall / 2.0;
                Ok(match is_too_high && trust > 0.5 {
                    true => peak.threshold.max(f32::MIN_POSITIVE),
                    false => theory,
                })
            }
            Self::Precision(_) if held_out.is_empty() => Err(Error::NothingHeldOut),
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
        assert_eq!(Threshold::BestF1.choose(&[]).unwrap(), Threshold::EVEN);
    }

    #[test]
    fn a_rare_class_that_ranks_well_is_flagged_however_low_it_scores() {
        let held_out = [vec![(0.01, false); 1_000], vec![(0.06, true); 10]].concat();
        assert_eq!(Threshold::BestF1.choose(&held_out).unwrap(), 0.06);
    }

    #[test]
    fn a_precision_out_of_reach_is_refused_with_the_best_one() {
        let error = Threshold::Precision(0.9)
            .choose(&[(0.8005, true), (0.6, false)])
            .unwrap_err();
        assert!(error.to_string().contains("0.800"), "{error}");
    }
}
