//! What a cell reads and writes in one step.

use fearless_simd::prelude::*;

use super::layer::Layer;
use super::tape::Tape;
use crate::matrix::Matrix;

/// What passes from step to step, a row for each member: values forward, gradients backward.
pub(super) struct Carried {
    pub state: Matrix,
    /// An LSTM's memory.
    pub memory: Matrix,
}

impl Carried {
    pub fn zeros(layer: &Layer, members: usize) -> Self {
        let zeros = || Matrix::zeros(members, layer.units());
        Self {
            state: zeros(),
            memory: zeros(),
        }
    }
}

/// One step of the members that are still running.
pub(super) struct Step<'a> {
    pub running: usize,
    pub units: usize,
    /// The step's first row on the tape.
    pub first: usize,
    pub tape: &'a mut Tape,
    pub carried: &'a mut Carried,
    /// The recurrent weights, transposed in the backward pass.
    pub weights: &'a Matrix,
}

/// Zeroes a gradient that has faded away, before it turns subnormal and slows the processor.
#[inline(always)]
pub(super) fn flushed<S: Simd>(simd: S, gradient: S::f32s) -> S::f32s {
    gradient
        .abs()
        .simd_lt(1e-20)
        .select(S::f32s::splat(simd, 0.0), gradient)
}
