//! Sums whose order is the same on every instruction set, in loops that the compiler vectorises.

use crate::matrix::LINE;

/// The sum of `term` over the pairs of two slices of one length.
#[inline(always)]
pub(crate) fn sum_of(left: &[f32], right: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<LINE>(), right.as_chunks::<LINE>());
    let mut sums = [0.0; LINE];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..LINE {
            sums[lane] += term(left[lane], right[lane]);
        }
    }
    let rest: f32 = left_rest
        .iter()
        .zip(right_rest)
        .map(|(&left, &right)| term(left, right))
        .sum();
    sums.iter().sum::<f32>() + rest
}
