//! The record of a forward pass, and its reuse.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::layer::Layer;
use crate::matrix::Matrix;

const MOST_SPARE_BYTES: usize = 256 << 20;
const MOST_SPARES: usize = 64;

/// A fresh tape comes from the system a page at a time, which took a fifth of a training step.
/// All threads share them, since the one that frees a tape is often not the one that needs one.
fn spares() -> MutexGuard<'static, Vec<Tape>> {
    static SPARES: Mutex<Vec<Tape>> = Mutex::new(Vec::new());
    SPARES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Frees the buffers, up to 256 MiB, that scans keep for their next pass. Call it after training.
pub fn release_scan_buffers() {
    spares().clear();
}

/// What the steps of one direction computed: a row for each token when a backward pass follows,
/// or else a row for each member, which every step writes over.
#[derive(Debug)]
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
    rows: usize,
}

impl Tape {
    /// It may hold an earlier pass's values: a step writes each of its rows before reading it.
    pub fn new(layer: &Layer, rows: usize, feature_width: usize) -> Self {
        let widths = [layer.gates() * layer.units(), layer.units(), feature_width];
        let spare = {
            let mut spares = spares();
            let fitting = (0..spares.len())
                .rev()
                .filter(|&at| spares[at].rows >= rows && spares[at].widths() == widths);
            fitting
                .min_by_key(|&at| spares[at].rows)
                .map(|at| spares.remove(at))
        };
        spare.unwrap_or_else(|| {
            let rows = rows.next_multiple_of(rows.div_ceil(8).next_power_of_two());
            let [gates, fed, features] = widths.map(|width| Matrix::zeros(rows, width));
            let state = || Matrix::zeros(rows, layer.units());
            Self {
                gates,
                fed,
                before: state(),
                reset: state(),
                features,
                rows,
            }
        })
    }

    /// Leaves it for a later pass, in place of the oldest spares if need be.
    pub fn recycle(self) {
        let mut spares = spares();
        spares.push(self);
        while spares.len() > MOST_SPARES
            || spares.iter().map(Self::bytes).sum::<usize>() > MOST_SPARE_BYTES
        {
            spares.remove(0);
        }
    }

    fn widths(&self) -> [usize; 3] {
        [self.gates.width, self.fed.width, self.features.width]
    }

    fn bytes(&self) -> usize {
        self.rows
            * (self.gates.stride + 3 * self.fed.stride + self.features.stride)
            * size_of::<f32>()
    }
}
