//! Feature vectors, and the blocks of columns that they are put together from.

/// The values of a document that are not zero, with their columns.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SparseRow {
    pub(crate) entries: Vec<(u32, f32)>,
}

impl SparseRow {
    /// Empties the row and keeps its memory.
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Adds a value. A column is given at most once, in any order.
    #[inline]
    pub fn push(&mut self, column: usize, value: f32) {
        self.entries.push((column as u32, value));
    }

    /// The columns and their values, in the order they were added.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f32)> + Clone {
        let entries = self.entries.iter();
        entries.map(|&(column, value)| (column as usize, value))
    }

    /// The products of this row with `LANES` weight vectors, stored a column at a time.
    #[inline]
    pub(crate) fn dot<const LANES: usize>(&self, weights: &[[f32; LANES]]) -> [f32; LANES] {
        let add = |sum: &mut [f32; LANES], &(column, value): &(u32, f32)| {
            let weights = weights.get(column as usize).unwrap_or(&[0.0; LANES]);
            *sum = std::array::from_fn(|lane| sum[lane] + value * weights[lane]);
        };
        // Four running sums, so that an addition need not wait for the one before it.
        let mut sums = [[0.0; LANES]; 4];
        let (quads, rest) = self.entries.as_chunks::<4>();
        for quad in quads {
            for (sum, entry) in sums.iter_mut().zip(quad) {
                add(sum, entry);
            }
        }
        for entry in rest {
            add(&mut sums[0], entry);
        }
        std::array::from_fn(|lane| sums.iter().map(|sum| sum[lane]).sum())
    }
}

impl FromIterator<(usize, f32)> for SparseRow {
    fn from_iter<I: IntoIterator<Item = (usize, f32)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        Self {
            entries: entries
                .map(|(column, value)| (column as u32, value))
                .collect(),
        }
    }
}

/// Some of the columns of a training set. They may differ from one view of a
/// [`Task`](crate::Task) to the next, as they must when labels helped to choose them.
pub trait Block: Sync {
    /// How many documents the block describes.
    fn documents(&self) -> usize;

    /// How many columns it has in `view`.
    fn width(&self, view: usize) -> usize;

    /// Appends a document's values to `row`, numbering the block's columns from `offset`.
    fn append(&self, view: usize, document: usize, offset: usize, row: &mut SparseRow);
}

/// Columns that are the same in every view, such as counts and ratios.
#[derive(Debug, Clone, PartialEq)]
pub struct DenseBlock {
    width: usize,
    values: Vec<f32>,
}

impl DenseBlock {
    /// Takes `width` values for each document, one document after another.
    pub fn new(width: usize, values: Vec<f32>) -> Self {
        Self { width, values }
    }
}

impl Block for DenseBlock {
    fn documents(&self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    fn width(&self, _view: usize) -> usize {
        self.width
    }

    fn append(&self, _view: usize, document: usize, offset: usize, row: &mut SparseRow) {
        let values = &self.values[document * self.width..][..self.width];
        for (column, &value) in values.iter().enumerate() {
            if value != 0.0 {
                row.push(offset + column, value);
            }
        }
    }
}
