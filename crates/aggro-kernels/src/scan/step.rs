//! What a cell reads and writes in one step.

use super::Layer;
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
pub(super) struct Step<'a, W> {
    pub running: usize,
    pub units: usize,
    /// The step's first row on the tape.
    pub first: usize,
    pub tape: &'a mut Tape,
    pub carried: &'a mut Carried,
    /// The recurrent weights, transposed in the backward pass.
    pub weights: W,
}
