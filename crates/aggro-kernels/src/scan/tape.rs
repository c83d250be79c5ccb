//! The record of a forward pass, and its reuse.

use std::cell::RefCell;

use super::Layer;
use crate::matrix::Matrix;

/// The most that each thread keeps in spare tapes.
const SPARE_BYTES: usize = 32 << 20;

thread_local! {
    /// A fresh tape comes from the system a page at a time, which took a fifth of a training step.
    static SPARE: RefCell<Vec<Tape>> = const { RefCell::new(Vec::new()) };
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
        let spare = SPARE.with_borrow_mut(|spare| {
            let fits = |tape: &Self| tape.rows >= rows && tape.widths() == widths;
            spare
                .iter()
                .rposition(fits)
                .map(|index| spare.remove(index))
        });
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

    /// Leaves it for this thread's next pass, in place of the oldest spares if need be.
    pub fn recycle(self) {
        SPARE.with_borrow_mut(|spare| {
            spare.push(self);
            while spare.len() > 16 || spare.iter().map(Self::bytes).sum::<usize>() > SPARE_BYTES {
                spare.remove(0);
            }
        });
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
