//! What an optimiser does to every weight, in one pass over memory.

use fearless_simd::dispatch;
use rayon::prelude::*;

use crate::InstructionSet;
use crate::sums::sum_of;

/// Weights in one thread's share of the work.
const SHARE: usize = 1 << 15;

/// The factors of one step of AdamW (Loshchilov and Hutter 2019), bias corrections included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AdamStep {
    /// How much remains of the running mean of the gradients, and of that of their squares.
    pub memory: [f32; 2],
    /// How much remains of a weight after its decay.
    pub kept: f32,
    /// Multiplies the first mean over the root of the second.
    pub rate: f32,
    /// Is added to that root.
    pub epsilon: f32,
}

impl AdamStep {
    /// Updates the weights and the two running means.
    pub fn apply(
        self,
        set: InstructionSet,
        weights: &mut [f32],
        gradients: &[f32],
        [means, squares]: [&mut [f32]; 2],
    ) {
        assert_eq!(
            [gradients.len(), means.len(), squares.len()],
            [weights.len(); 3]
        );
        let shares = (
            weights.par_chunks_mut(SHARE),
            gradients.par_chunks(SHARE),
            means.par_chunks_mut(SHARE),
            squares.par_chunks_mut(SHARE),
        );
        shares
            .into_par_iter()
            .for_each(|(weights, gradients, means, squares)| {
                dispatch!(set.0, _ => self.update(weights, gradients, means, squares));
            });
    }

    #[inline(always)]
    fn update(
        self,
        weights: &mut [f32],
        gradients: &[f32],
        means: &mut [f32],
        squares: &mut [f32],
    ) {
        let [first, second] = self.memory;
        for (((weight, gradient), mean), square) in
            weights.iter_mut().zip(gradients).zip(means).zip(squares)
        {
            *mean = *mean * first + gradient * (1.0 - first);
            *square = *square * second + gradient * gradient * (1.0 - second);
            *weight = *weight * self.kept - self.rate * *mean / (square.sqrt() + self.epsilon);
        }
    }
}

/// The sum of the squares, the same on any number of threads.
pub fn squared_norm(set: InstructionSet, values: &[f32]) -> f32 {
    let of_share =
        |share: &[f32]| dispatch!(set.0, _ => sum_of(share, share, |value, same| value * same));
    values
        .par_chunks(SHARE)
        .map(of_share)
        .collect::<Vec<_>>()
        .iter()
        .sum()
}
