//! How far a model's confidence is from its accuracy.

use crate::error::{check_class, check_count, check_lengths};
use crate::{Error, Result, reliability_curve};

/// The most bins of confidence.
pub const MAX_BINS: usize = 10_000;

/// The expected calibration error, from each example's probabilities and true class.
///
/// An example's confidence is its largest probability. Examples go into `bins` equal ranges of
/// confidence (10 is usual), each of which holds its upper edge. The error is the gap between mean
/// confidence and accuracy in a bin, averaged over the examples.
pub fn calibration_error(
    probabilities: &[impl AsRef<[f32]>],
    truth: &[usize],
    bins: usize,
) -> Result<f64> {
    check_lengths(truth.len(), probabilities.len())?;
    check_count("bins", bins, MAX_BINS)?;
    let mut answers = Vec::with_capacity(truth.len());
    for (row, &class) in probabilities.iter().zip(truth) {
        let row = row.as_ref();
        check_class(class, row.len())?;
        if let Some(value) = row.iter().find(|value| !(0.0..=1.0).contains(*value)) {
            return Err(Error::OutOfRange(format!("{value} is not a probability")));
        }
        let confidence = row.iter().copied().fold(0.0, f32::max);
        let is_right = row.iter().position(|&value| value == confidence) == Some(class);
        answers.push((confidence, is_right));
    }
    let gaps = reliability_curve(answers, bins)
        .into_iter()
        .map(|bin| (bin.probability - bin.frequency).abs() * bin.count as f64);
    Ok(gaps.sum::<f64>() / truth.len() as f64)
}
