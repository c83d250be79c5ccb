//! A batch of training examples, as row numbers.

/// Examples in the order that they are learnt. Knowing the next one lets the kernel fetch its rows early.
#[derive(Clone, Debug, PartialEq)]
pub struct Examples {
    negatives: usize,
    inputs: Vec<u32>,
    /// For each prediction, the true row and then the negatives.
    targets: Vec<u32>,
    /// Where each example starts and ends in `inputs` and in `targets`.
    bounds: Vec<(usize, usize)>,
}

impl Examples {
    /// An empty batch, whose predictions will each have this many negatives.
    pub fn new(negatives: usize) -> Self {
        Self {
            negatives,
            inputs: Vec::new(),
            targets: Vec::new(),
            bounds: vec![(0, 0)],
        }
    }

    /// Adds input rows to the open example.
    #[inline]
    pub fn push_inputs(&mut self, rows: &[u32]) {
        match rows {
            // Without subwords there is one row, for which a call to `memcpy` costs more than the copy.
            [row] => self.inputs.push(*row),
            _ => self.inputs.extend_from_slice(rows),
        }
    }

    /// Adds an output row for the open example to predict, with room for its negatives.
    #[inline]
    pub fn push_prediction(&mut self, row: u32) {
        self.targets
            .resize(self.targets.len() + self.targets_per_prediction(), row);
    }

    /// Fills in the negatives of every prediction, in order. One that equals its prediction's row is
    /// ignored. Drawn together, their cache misses overlap.
    #[inline]
    pub fn draw_negatives(&mut self, mut draw: impl FnMut() -> u32) {
        for targets in self.targets.chunks_exact_mut(self.negatives + 1) {
            targets[1..].fill_with(&mut draw);
        }
    }

    /// Closes the open example. One with no input or no prediction teaches nothing.
    #[inline]
    pub fn end_example(&mut self) {
        self.bounds.push((self.inputs.len(), self.targets.len()));
    }

    /// How many row numbers the batch holds.
    pub fn row_count(&self) -> usize {
        self.inputs.len() + self.targets.len()
    }

    /// Empties the batch, and keeps its memory.
    pub fn clear(&mut self) {
        self.inputs.clear();
        self.targets.clear();
        self.bounds.truncate(1);
    }

    #[inline(always)]
    pub(super) fn targets_per_prediction(&self) -> usize {
        self.negatives + 1
    }

    #[inline(always)]
    pub(super) fn bounds(&self) -> &[(usize, usize)] {
        &self.bounds
    }

    #[inline(always)]
    pub(super) fn inputs(&self) -> &[u32] {
        &self.inputs
    }

    #[inline(always)]
    pub(super) fn targets(&self) -> &[u32] {
        &self.targets
    }
}
