//! A few sequences that advance together, so that each step loads the weights once for all.

use std::cmp::Reverse;

use super::batch::{Batch, Purpose};
use super::layer::Layer;
use crate::matrix::Matrix;

/// Fixed, so that sums keep their order and results do not depend on the number of threads.
const GROUP_SIZE: usize = 18;

/// Sequences, longest first, so that those still running at any step are the first ones.
pub(super) struct Group<'a> {
    /// Each member's place in the batch.
    pub members: Vec<usize>,
    pub sequences: Vec<&'a [u32]>,
    /// Where each step's rows start when all steps are laid end to end, then the total.
    offsets: Vec<usize>,
}

impl<'a> Group<'a> {
    /// Leaves empty sequences out.
    pub fn split(batch: &'a Batch) -> Vec<Self> {
        let mut order: Vec<usize> = (0..batch.len()).collect();
        order.retain(|&index| !batch.sequence(index).is_empty());
        order.sort_by_key(|&index| Reverse(batch.sequence(index).len()));
        let group = |members| Self::new(batch, members);
        if batch.purpose != Purpose::Learning
            || order.len() > 2 * GROUP_SIZE
            || order.len() <= GROUP_SIZE
        {
            return order.chunks(GROUP_SIZE).map(group).collect();
        }
        // A training step waits for the slower of its two groups, so they get equal tokens.
        let mut before = 0;
        let longer = order.iter().take_while(|&&index| {
            before += batch.sequence(index).len();
            2 * before <= batch.token_count()
        });
        let (longer, shorter) = order.split_at(longer.count().max(1));
        vec![group(longer), group(shorter)]
    }

    fn new(batch: &'a Batch, members: &[usize]) -> Self {
        let sequences: Vec<_> = members.iter().map(|&index| batch.sequence(index)).collect();
        let mut offsets = vec![0];
        for step in 0..sequences[0].len() {
            offsets.push(offsets[step] + sequences.partition_point(|tokens| tokens.len() > step));
        }
        Self {
            members: members.to_vec(),
            sequences,
            offsets,
        }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn steps(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn tokens(&self) -> usize {
        self.offsets[self.steps()]
    }

    pub fn offset(&self, step: usize) -> usize {
        self.offsets[step]
    }

    pub fn running(&self, step: usize) -> usize {
        self.offsets[step + 1] - self.offsets[step]
    }

    /// Which token of its sequence a member reads at a step.
    #[inline(always)]
    pub fn position(&self, direction: usize, step: usize, member: usize) -> usize {
        if direction == 0 {
            step
        } else {
            self.sequences[member].len() - 1 - step
        }
    }

    #[inline(always)]
    pub fn token(&self, direction: usize, step: usize, member: usize) -> usize {
        self.sequences[member][self.position(direction, step, member)] as usize
    }

    /// The members' rows of a per-sequence array, one value a unit from column `first` on, padded.
    pub fn gather(&self, layer: &Layer, rows: &[f32], width: usize, first: usize) -> Matrix {
        let mut gathered = Matrix::zeros(self.len(), layer.units());
        for (member, &index) in self.members.iter().enumerate() {
            let row = &rows[index * width + first..][..layer.hidden];
            gathered.row_mut(member)[..layer.hidden].copy_from_slice(row);
        }
        gathered
    }

    /// The members' recurrent dropout, or ones.
    pub fn state_masks(&self, layer: &Layer, batch: &Batch) -> Matrix {
        if let Some(masks) = &batch.state_masks {
            return self.gather(layer, masks, layer.hidden, 0);
        }
        let mut ones = Matrix::zeros(self.len(), layer.units());
        ones.at_mut(0, 0).fill(1.0);
        ones
    }
}
