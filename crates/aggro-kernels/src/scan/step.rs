//! What a cell reads and writes in one step.

use super::Layer;
use crate::matrix::Matrix;

/// What the steps of one direction computed: a row for each token when a backward pass follows,
/// or else a row for each member, which every step writes over.
pub(super) struct Tape {
    /// Gate inputs, then the gates' values; the backward pass turns them into their gradients.
    pub gates: Matrix,
    /// The state as the gates read it, after dropout.
    pub fed: Matrix,
    /// What the step updated: a GRU's state, an LSTM's memory.
    pub before: Matrix,
    /// A GRU's state after its reset gate.
    pub reset: Matrix,
    /// Token features, after dropout.
    pub features: Matrix,
}

impl Tape {
    pub fn new(layer: &Layer, rows: usize, feature_width: usize) -> Self {
        let state = || Matrix::zeros(rows, layer.units());
        Self {
            gates: Matrix::zeros(rows, layer.gates() * layer.units()),
            fed: state(),
            before: state(),
            reset: state(),
            features: Matrix::zeros(rows, feature_width),
        }
    }
}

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
