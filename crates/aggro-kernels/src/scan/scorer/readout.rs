//! What a layer gives for each sequence, gathered as the steps go by.

use std::cmp::Reverse;

use fearless_simd::prelude::*;

use super::states::States;
use super::trie::Trie;
use crate::matrix::{Matrix, lanes, load, store};
use crate::scan::{Layer, Readout};

pub(super) struct Summaries<'a> {
    layer: &'a Layer,
    /// The length and place of each sequence, longest first.
    by_length: Vec<(Reverse<usize>, usize)>,
    /// In that order: a sum of states, then their maximum.
    rows: Matrix,
}

impl<'a> Summaries<'a> {
    pub fn new(layer: &'a Layer, sequences: &[&[u32]]) -> Self {
        let lengths = sequences.iter().map(|sequence| Reverse(sequence.len()));
        let mut by_length: Vec<_> = lengths.zip(0..).collect();
        by_length.sort_unstable();
        let mut rows = Matrix::zeros(sequences.len(), 2 * layer.units());
        (0..sequences.len()).for_each(|row| rows.row_mut(row)[layer.units()..].fill(f32::MIN));
        Self {
            layer,
            by_length,
            rows,
        }
    }

    /// Takes in the states after a step. Pooling adds those of the `reversed` direction to them.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        step: usize,
        (trie, states): (&Trie, &States),
        reversed: Option<&(Trie, States)>,
    ) {
        let units = self.layer.units();
        let longer_than = |steps| self.by_length.partition_point(|each| each.0.0 > steps);
        let first = match self.layer.readout {
            Readout::Last => longer_than(step + 1),
            Readout::MaxAndMean => 0,
        };
        for row in first..longer_than(step) {
            let (Reverse(length), sequence) = self.by_length[row];
            let state = &states.row(trie.node(sequence, step))[..units];
            let reversed = reversed
                .map(|(trie, states)| &states.row(trie.node(sequence, length - 1 - step))[..units]);
            let (sum, max) = self.rows.row_mut(row)[..2 * units].split_at_mut(units);
            for at in lanes::<S>(units) {
                let mut value = load(simd, state, at);
                if let Some(reversed) = reversed {
                    value += load(simd, reversed, at);
                }
                store::<S>(value + load(simd, sum, at), sum, at);
                store::<S>(value.max(load(simd, max, at)), max, at);
            }
        }
    }

    #[inline(always)]
    pub fn finish(self) -> Vec<f32> {
        let (hidden, width) = (self.layer.hidden, self.layer.output_width());
        let mut output = vec![0.0; self.by_length.len() * width];
        for (row, &(Reverse(length), sequence)) in self.by_length.iter().enumerate() {
            let (sum, max) = self.rows.row(row).split_at(self.layer.units());
            let (first, mean) = output[sequence * width..][..width].split_at_mut(hidden);
            match self.layer.readout {
                _ if length == 0 => {}
                Readout::Last => first.copy_from_slice(&sum[..hidden]),
                Readout::MaxAndMean => {
                    first.copy_from_slice(&max[..hidden]);
                    for (mean, sum) in mean.iter_mut().zip(sum) {
                        *mean = sum / length as f32;
                    }
                }
            }
        }
        output
    }
}
