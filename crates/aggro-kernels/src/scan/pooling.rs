//! The running maximum and mean of a group's states.

use fearless_simd::prelude::*;

use super::group::Group;
use super::layer::Layer;
use crate::matrix::{Matrix, lanes, load, store};

#[derive(Debug)]
pub(super) struct Pooling {
    max: Matrix,
    sum: Matrix,
    /// The position at which each maximum was first reached.
    argmax: Matrix,
    /// The right-to-left states, which wait for the left-to-right ones.
    reversed: Option<Matrix>,
}

impl Pooling {
    pub fn new(layer: &Layer, group: &Group<'_>) -> Self {
        let zeros = || Matrix::zeros(group.len(), layer.units());
        let mut max = zeros();
        max.at_mut(0, 0).fill(f32::NEG_INFINITY);
        let reversed = layer
            .bidirectional
            .then(|| Matrix::zeros(group.tokens(), layer.units()));
        Self {
            max,
            sum: zeros(),
            argmax: zeros(),
            reversed,
        }
    }

    /// Takes in the states after a step. The right-to-left direction must have run first.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        group: &Group<'_>,
        direction: usize,
        step: usize,
        states: &Matrix,
    ) {
        for member in 0..group.running(step) {
            let state = states.row(member);
            let position = group.position(direction, step, member);
            let reversed = self
                .reversed
                .as_mut()
                .map(|all| all.row_mut(group.offset(position) + member));
            let reversed = match reversed {
                Some(row) if direction == 1 => {
                    row.copy_from_slice(state);
                    continue;
                }
                other => other.map(|row| &*row),
            };
            let (max, sum) = (self.max.row_mut(member), self.sum.row_mut(member));
            let argmax = self.argmax.row_mut(member);
            let here = S::f32s::splat(simd, position as f32);
            for at in lanes::<S>(state.len()) {
                let mut value = load(simd, state, at);
                if let Some(reversed) = reversed {
                    value += load(simd, reversed, at);
                }
                let highest = load(simd, max, at);
                store::<S>(
                    value.simd_gt(highest).select(here, load(simd, argmax, at)),
                    argmax,
                    at,
                );
                store::<S>(value.max(highest), max, at);
                store::<S>(value + load(simd, sum, at), sum, at);
            }
        }
    }

    pub fn write(&self, member: usize, length: usize, output: &mut [f32]) {
        let (max, mean) = output.split_at_mut(output.len() / 2);
        max.copy_from_slice(&self.max.row(member)[..mean.len()]);
        for (mean, sum) in mean.iter_mut().zip(self.sum.row(member)) {
            *mean = sum / length as f32;
        }
    }

    pub fn into_gradient(
        self,
        layer: &Layer,
        group: &Group<'_>,
        of_output: &[f32],
    ) -> PoolingGradient {
        let half = |first| group.gather(layer, of_output, layer.output_width(), first);
        PoolingGradient {
            of_max: half(0),
            of_mean: half(layer.hidden),
            argmax: self.argmax,
        }
    }
}

pub(super) struct PoolingGradient {
    of_max: Matrix,
    of_mean: Matrix,
    argmax: Matrix,
}

impl PoolingGradient {
    /// Adds what the readout passes back to the states after a step.
    #[inline(always)]
    pub fn add_to<S: Simd>(
        &self,
        simd: S,
        group: &Group<'_>,
        direction: usize,
        step: usize,
        states: &mut Matrix,
    ) {
        for member in 0..group.running(step) {
            let state = states.row_mut(member);
            let (of_max, of_mean) = (self.of_max.row(member), self.of_mean.row(member));
            let argmax = self.argmax.row(member);
            let here = group.position(direction, step, member) as f32;
            let share = 1.0 / group.sequences[member].len() as f32;
            for at in lanes::<S>(state.len()) {
                let gradient = load(simd, of_mean, at).mul_add(share, load(simd, state, at));
                let was_max = load(simd, argmax, at).simd_eq(here);
                store::<S>(
                    was_max.select(gradient + load(simd, of_max, at), gradient),
                    state,
                    at,
                );
            }
        }
    }
}
