//! The gate inputs of words. They are most of the arithmetic and depend on the word alone, so
//! frequent words pay for them once.

use std::sync::OnceLock;

use aggro_kernels::Features;
use aggro_neural::{matrix, values};

use super::lexicon::Lexicon;
use crate::Recurrence;

/// The most memory for the projections of frequent words, in all of a model's networks.
const PROJECTION_BYTES: usize = 64 << 20;

/// Words projected together at the first use of any of them.
const BLOCK_WORDS: usize = 32;

/// A word by its number in the [`Lexicon`], or one whose vector comes from its subwords.
#[derive(Clone, Copy)]
pub(super) enum Word<'a> {
    Numbered(usize),
    Unseen(&'a str),
}

/// One network's projections of the lexicon's first words, each block made at its first use.
#[derive(Clone, Debug)]
pub(super) struct Projections {
    network: usize,
    blocks: Vec<OnceLock<Vec<f32>>>,
}

impl Projections {
    pub fn new(lexicon: &Lexicon, gru: &Recurrence, network: usize, networks: usize) -> Self {
        let room = PROJECTION_BYTES / (size_of::<f32>() * gru.layer.gate_width() * networks);
        Self {
            network,
            blocks: vec![OnceLock::new(); lexicon.len().min(room).div_ceil(BLOCK_WORDS)],
        }
    }

    /// A row for each word.
    pub fn of(&self, words: &[Word<'_>], lexicon: &Lexicon, gru: &Recurrence) -> Vec<f32> {
        let width = gru.layer.gate_width();
        let is_kept = |number: usize| number / BLOCK_WORDS < self.blocks.len();
        let mut rows = Vec::new();
        for word in words {
            match *word {
                Word::Numbered(number) if is_kept(number) => {}
                Word::Numbered(number) => lexicon.push_number(self.network, number, &mut rows),
                Word::Unseen(text) => lexicon.push_unseen(text, &mut rows),
            }
        }
        let fresh = project(rows, lexicon, gru);
        let mut fresh = fresh.chunks(width);
        let mut inputs = Vec::with_capacity(words.len() * width);
        for word in words {
            inputs.extend_from_slice(match *word {
                Word::Numbered(number) if is_kept(number) => {
                    &self.block(number / BLOCK_WORDS, lexicon, gru)[number % BLOCK_WORDS * width..]
                        [..width]
                }
                _ => fresh.next().expect("each other word was projected"),
            });
        }
        inputs
    }

    /// The words' rows before projection, for a scan that projects them itself.
    pub fn inputs(&self, words: &[Word<'_>], lexicon: &Lexicon) -> Features {
        let mut rows = Vec::new();
        for word in words {
            match *word {
                Word::Numbered(number) => lexicon.push_number(self.network, number, &mut rows),
                Word::Unseen(text) => lexicon.push_unseen(text, &mut rows),
            }
        }
        Features {
            table: rows.into(),
            width: lexicon.width(),
            masks: None,
        }
    }

    fn block(&self, block: usize, lexicon: &Lexicon, gru: &Recurrence) -> &[f32] {
        if let Some(projected) = self.blocks[block].get() {
            return projected;
        }
        // Not inside `get_or_init`: a product that yields to rayon could come back for this block.
        let mut rows = Vec::new();
        for number in (block * BLOCK_WORDS..lexicon.len()).take(BLOCK_WORDS) {
            lexicon.push_number(self.network, number, &mut rows);
        }
        let projected = project(rows, lexicon, gru);
        self.blocks[block].get_or_init(|| projected)
    }
}

fn project(rows: Vec<f32>, lexicon: &Lexicon, gru: &Recurrence) -> Vec<f32> {
    if rows.is_empty() {
        return rows;
    }
    values(gru.project(matrix(rows, lexicon.width(), &gru.input.device())))
}
