//! The shape of a recurrent layer.

use crate::matrix::{LINE, Matrix};

/// The recurrence of a layer. `x` is a token's gate input and `U` the recurrent weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// Gates in the order `z`, `r`, `c`. The reset gate acts before the product, unlike PyTorch's:
    /// `c = tanh(x + (r ⊙ h)·U)` and `h' = (1 − z) ⊙ h + z ⊙ c`.
    Gru,
    /// Gates in the order `i`, `f`, `g`, `o`, as in PyTorch.
    Lstm,
}

/// What a layer gives for a sequence. An empty sequence gives zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readout {
    /// The state after the last step.
    Last,
    /// Each unit's maximum over the tokens, then each unit's mean.
    MaxAndMean,
}

/// The shape of a recurrent layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layer {
    /// The recurrence.
    pub cell: Cell,
    /// Units in the state.
    pub hidden: usize,
    /// Whether a second set of weights reads right to left. The two states are summed.
    pub bidirectional: bool,
    /// What it gives for a sequence.
    pub readout: Readout,
}

impl Layer {
    /// Columns of the weights and of a projected row: by direction, then by gate, then by unit.
    pub fn gate_width(&self) -> usize {
        self.directions() * self.gates() * self.hidden
    }

    /// Values given for each sequence.
    pub fn output_width(&self) -> usize {
        match self.readout {
            Readout::Last => self.hidden,
            Readout::MaxAndMean => 2 * self.hidden,
        }
    }

    /// 2 if it is bidirectional, or else 1.
    pub fn directions(&self) -> usize {
        1 + usize::from(self.bidirectional)
    }

    /// Gates in its cell, the candidate included.
    pub fn gates(&self) -> usize {
        match self.cell {
            Cell::Gru => 3,
            Cell::Lstm => 4,
        }
    }

    /// Units in whole vectors. The added ones have no weights, so their state stays zero.
    pub(crate) fn units(&self) -> usize {
        self.hidden.next_multiple_of(LINE)
    }

    /// Copies one direction's gates from a caller's row into a padded one.
    #[inline(always)]
    pub(crate) fn pad(&self, direction: usize, row: &[f32], padded: &mut [f32]) {
        let width = self.gates() * self.hidden;
        let row = &row[direction * width..][..width];
        if self.hidden == self.units() {
            return padded.copy_from_slice(row);
        }
        padded.fill(0.0);
        for (to, from) in padded.chunks_mut(self.units()).zip(row.chunks(self.hidden)) {
            to[..self.hidden].copy_from_slice(from);
        }
    }

    /// Adds a padded row to one direction's gates in a caller's row.
    #[inline(always)]
    pub(crate) fn add_unpadded(&self, direction: usize, padded: &[f32], row: &mut [f32]) {
        let row = &mut row[direction * self.gates() * self.hidden..];
        for (to, from) in row.chunks_mut(self.hidden).zip(padded.chunks(self.units())) {
            to.iter_mut().zip(from).for_each(|(to, from)| *to += from);
        }
    }

    /// One direction of row-major weights, as a padded matrix of `rows` rows.
    pub(crate) fn pack(&self, direction: usize, weights: &[f32], rows: usize) -> Matrix {
        let mut packed = Matrix::zeros(rows, self.gates() * self.units());
        for (index, row) in weights.chunks_exact(self.gate_width()).enumerate() {
            self.pad(direction, row, packed.row_mut(index));
        }
        packed
    }
}
