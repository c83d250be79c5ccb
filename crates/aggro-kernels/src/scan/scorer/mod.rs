//! A trained recurrent layer that only answers: no tape, no dropout, and no step computed twice.

mod readout;
mod rounded;
mod strip;
mod trie;

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use self::readout::Summaries;
use self::rounded::Weights;
use self::strip::{STRIP_ROWS, States, Strip};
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
        let packed = (0..layer.directions()).map(|each| layer.pack(each, recurrent, layer.units()));
        Self {
            layer,
            weights: packed.map(|all| Weights::new(all, layer.units())).collect(),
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

    /// Gives a row of [`Layer::output_width`] values for each sequence. Its tokens name `rows` of
    /// [`Layer::gate_width`] gate inputs, and the batch has no features or dropout.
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
        let mut strip = Strip::new(layer, sequences.len());
        let mut reversed = None;
        for (direction, weights) in self.weights.iter().enumerate().rev() {
            let trie = Trie::new(sequences, direction == 1);
            // Pooling adds the two directions at each token, so one must wait for the other.
            let waits = direction == 1 && layer.readout == Readout::MaxAndMean;
            let mut states = match waits {
                true => States::all(layer, trie.len()),
                false => States::latest(layer, 2 * sequences.len()),
            };
            for (step, level) in trie.levels().enumerate() {
                for first in level.clone().step_by(STRIP_ROWS) {
                    let nodes = first..level.end.min(first + STRIP_ROWS);
                    strip.load(direction, rows, &trie, nodes, &states);
                    strip.advance(simd, (step > 0).then_some(weights), &mut states);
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
