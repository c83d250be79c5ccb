//! A trained recurrent layer that only answers: no tape, no dropout, and no step computed twice.

mod readout;
mod rounded;
mod states;
mod strip;
mod trie;

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use self::readout::Summaries;
use self::rounded::Weights;
use self::states::States;
use self::strip::{STRIP_ROWS, Strip, Walk, scale};
use self::trie::Trie;
use super::{Batch, Layer, Readout};
use crate::InstructionSet;

/// Sequences advance together until they hold this many tokens, whose states fit in the cache, and
/// are enough to fill the tiles of a product.
const BLOCK_TOKENS: usize = 1536;
const FEWEST_SEQUENCES: usize = 18;

/// A recurrent layer packed for scoring.
///
/// On x86-64 the recurrent products are of 16-bit integers, so states differ from those of
/// [`Scan`](super::Scan) by about 0.0001. Neighbours in a batch that open or close alike, such as a
/// text and its first sentence, share those steps. A sequence's result depends neither on its
/// batch nor on the number of threads.
#[derive(Debug)]
pub struct Scorer {
    layer: Layer,
    /// For each direction.
    weights: Vec<Weights>,
    instructions: InstructionSet,
}

impl Scorer {
    /// Packs the recurrent weights: `hidden` rows of [`Layer::gate_width`] values.
    pub fn new(layer: Layer, recurrent: &[f32]) -> Self {
        assert_eq!(recurrent.len(), layer.hidden * layer.gate_width());
        let weights = |direction| {
            let mut packed = layer.pack(direction, recurrent, layer.units());
            (0..layer.hidden).for_each(|row| scale_gates(&layer, packed.row_mut(row)));
            Weights::new(packed, layer.units())
        };
        Self {
            layer,
            weights: (0..layer.directions()).map(weights).collect(),
            instructions: InstructionSet::best(),
        }
    }

    /// Runs on a given instruction set in place of the best one.
    #[must_use]
    pub fn on(self, instructions: InstructionSet) -> Self {
        Self {
            instructions,
            ..self
        }
    }

    /// Values in an [arranged](Self::arrange) row.
    pub fn row_width(&self) -> usize {
        self.layer.directions() * self.layer.gates() * self.layer.units()
    }

    /// Pads and scales rows of [`Layer::gate_width`] values, as [`read`](Self::read) takes
    /// them. They may be gate inputs, or the weights that give those.
    pub fn arrange(&self, rows: &[f32]) -> Vec<f32> {
        let (layer, width) = (&self.layer, self.row_width());
        let mut arranged = vec![0.0; rows.len() / layer.gate_width() * width];
        for (row, arranged) in rows
            .chunks(layer.gate_width())
            .zip(arranged.chunks_mut(width))
        {
            for (direction, padded) in arranged.chunks_mut(width / layer.directions()).enumerate() {
                layer.pad(direction, row, padded);
                scale_gates(layer, padded);
            }
        }
        arranged
    }

    /// Gives a row of [`Layer::output_width`] values for each sequence. Its tokens name `rows` of
    /// [arranged](Self::arrange) gate inputs, and the batch has no features or dropout.
    pub fn read(&self, rows: &[&[f32]], batch: &Batch) -> Vec<f32> {
        assert!(batch.features.is_none() && batch.state_masks.is_none());
        let read = |block: &Range<usize>| {
            let sequences: Vec<_> = block.clone().map(|index| batch.sequence(index)).collect();
            dispatch!(self.instructions.0, simd => self.read_block(simd, rows, &sequences))
        };
        // One short text must not start rayon's threads.
        match &blocks(batch)[..] {
            [only] => read(only),
            blocks => blocks.par_iter().map(read).collect::<Vec<_>>().concat(),
        }
    }

    #[inline(always)]
    fn read_block<S: Simd>(&self, simd: S, rows: &[&[f32]], sequences: &[&[u32]]) -> Vec<f32> {
        let layer = &self.layer;
        let mut summaries = Summaries::new(layer, sequences);
        let mut strip = Strip::new(layer, rows, sequences.len());
        let mut reversed = None;
        for (direction, weights) in self.weights.iter().enumerate().rev() {
            let trie = Trie::new(sequences, direction == 1);
            // Pooling adds the two directions at each token, so one must wait for the other.
            let waits = direction == 1 && layer.readout == Readout::MaxAndMean;
            let mut states = match waits {
                true => States::all(layer, trie.len()),
                false => States::latest(layer, 2 * sequences.len()),
            };
            let walk = Walk {
                trie: &trie,
                weights,
                direction,
            };
            for (step, level) in trie.levels().enumerate() {
                for first in level.clone().step_by(STRIP_ROWS) {
                    let nodes = first..level.end.min(first + STRIP_ROWS);
                    strip.advance(simd, walk, nodes, &mut states);
                }
                if !waits {
                    summaries.add(simd, step, (&trie, &states), reversed.as_ref());
                }
            }
            reversed = waits.then_some((trie, states));
        }
        summaries.finish()
    }
}

fn scale_gates(layer: &Layer, padded: &mut [f32]) {
    for (gate, values) in padded.chunks_mut(layer.units()).enumerate() {
        values.iter_mut().for_each(|value| *value *= scale(gate));
    }
}

fn blocks(batch: &Batch) -> Vec<Range<usize>> {
    let (mut blocks, mut first, mut tokens) = (Vec::new(), 0, 0);
    for index in 0..batch.len() {
        let is_full = tokens >= BLOCK_TOKENS && index - first >= FEWEST_SEQUENCES;
        if is_full && batch.len() - index >= FEWEST_SEQUENCES {
            blocks.push(first..index);
            (first, tokens) = (index, 0);
        }
        tokens += batch.sequence(index).len();
    }
    blocks.push(first..batch.len());
    blocks
}
