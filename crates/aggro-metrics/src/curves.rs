//! Precision against recall, and probability against frequency.

use serde::{Deserialize, Serialize};

/// What flagging every example from one score upwards gives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OperatingPoint {
    /// The lowest score that is flagged.
    pub threshold: f32,
    /// The share of the flagged examples that are positive.
    pub precision: f64,
    /// The share of the positive examples that are flagged.
    pub recall: f64,
}

impl OperatingPoint {
    /// The harmonic mean of its precision and recall.
    pub fn f1(&self) -> f64 {
        2.0 * self.precision * self.recall / (self.precision + self.recall).max(f64::MIN_POSITIVE)
    }
}

/// A point for each distinct score, from the highest down.
///
/// An example is a score and how positive it is: 0, 1, or a probability for the expected curve.
pub fn precision_recall_curve(
    examples: impl IntoIterator<Item = (f32, f32)>,
) -> Vec<OperatingPoint> {
    let mut ranked: Vec<_> = examples.into_iter().collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let positives = |examples: &[(f32, f32)]| -> f64 {
        examples.iter().map(|example| f64::from(example.1)).sum()
    };
    let all = positives(&ranked).max(f64::MIN_POSITIVE);
    let (mut flagged, mut found) = (0.0, 0.0);
    let point = |tied: &[(f32, f32)]| {
        flagged += tied.len() as f64;
        found += positives(tied);
        OperatingPoint {
            threshold: tied[0].0,
            precision: found / flagged,
            recall: found / all,
        }
    };
    ranked.chunk_by(|a, b| a.0 == b.0).map(point).collect()
}

/// The examples whose probabilities fall in one range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReliabilityBin {
    /// Their mean probability.
    pub probability: f64,
    /// The share of them that came true.
    pub frequency: f64,
    /// How many they are.
    pub count: usize,
}

/// Sorts probabilities, each with whether it came true, into `bins` equal ranges that each hold
/// their upper edge. Empty ranges are left out.
pub fn reliability_curve(
    examples: impl IntoIterator<Item = (f32, bool)>,
    bins: usize,
) -> Vec<ReliabilityBin> {
    let mut sums = vec![(0.0, 0.0, 0); bins.clamp(1, crate::MAX_BINS)];
    for (probability, came_true) in examples {
        let bin = ((probability * sums.len() as f32).ceil() as usize).clamp(1, sums.len()) - 1;
        sums[bin].0 += f64::from(probability);
        sums[bin].1 += f64::from(came_true);
        sums[bin].2 += 1;
    }
    let filled = sums.into_iter().filter(|sum| sum.2 > 0);
    filled
        .map(|(probability, frequency, count)| ReliabilityBin {
            probability: probability / count as f64,
            frequency: frequency / count as f64,
            count,
        })
        .collect()
}
