//! What the nodes of one direction pass on.

use super::trie::Node;
use crate::matrix::Matrix;
use crate::scan::{Cell, Layer};

/// A row for each node: its state, then an LSTM's memory. A row of zeros comes before them.
pub(super) struct States {
    rows: Matrix,
    /// Later nodes take the rows of earlier ones, if not all are kept.
    mask: usize,
}

impl States {
    pub fn all(layer: &Layer, nodes: usize) -> Self {
        let width = layer.units() * (1 + usize::from(layer.cell == Cell::Lstm));
        Self {
            rows: Matrix::with_stride(1 + nodes, width, width),
            mask: usize::MAX,
        }
    }

    pub fn latest(layer: &Layer, nodes: usize) -> Self {
        let rows = nodes.next_power_of_two();
        Self {
            mask: rows - 1,
            ..Self::all(layer, rows)
        }
    }

    #[inline(always)]
    pub fn row(&self, node: usize) -> &[f32] {
        self.rows.row(1 + (node & self.mask))
    }

    /// The rows of a parent and of its child.
    #[inline(always)]
    pub fn step(&mut self, parent: u32, node: usize) -> [&mut [f32]; 2] {
        let parent = match parent {
            Node::START => 0,
            _ => 1 + (parent as usize & self.mask),
        };
        let width = self.rows.width;
        let rows = [parent, 1 + (node & self.mask)].map(|row| row * width..(row + 1) * width);
        (self.rows.at_mut(0, 0).get_disjoint_mut(rows)).expect("two levels have room")
    }
}
