//! Hands blocks of the corpus to the threads, in a new order each epoch.

use aggro_progress::Progress;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::spool::Spool;
use crate::Error;

const STAGE: &str = "training vectors";
const BLOCKS_BETWEEN_REPORTS: u64 = 16;

/// What a thread needs, besides the words, to learn from one block.
pub(super) struct Turn {
    /// The share of all training that is still to come, this block included.
    pub remaining: f32,
    pub rng: Pcg64Mcg,
}

pub(super) struct Schedule<'a> {
    spool: Spool,
    order: Vec<u64>,
    epochs: u64,
    turns_taken: u64,
    has_failed: bool,
    rng: Pcg64Mcg,
    progress: &'a Progress,
}

impl<'a> Schedule<'a> {
    pub fn new(spool: Spool, epochs: usize, rng: Pcg64Mcg, progress: &'a Progress) -> Self {
        let order = (0..spool.block_count()).collect();
        Self {
            spool,
            order,
            epochs: epochs as u64,
            turns_taken: 0,
            has_failed: false,
            rng,
            progress,
        }
    }

    /// Reads the next block into `tokens`. After an error, every thread gets `None`.
    pub fn next(&mut self, tokens: &mut Vec<u32>) -> Result<Option<Turn>, Error> {
        if self.has_failed || self.turns_taken == self.turn_count() {
            return Ok(None);
        }
        self.take_turn(tokens)
            .map(Some)
            .inspect_err(|_| self.has_failed = true)
    }

    pub fn finish(self) -> Result<(), Error> {
        Ok(self
            .progress
            .step(STAGE, self.turn_count(), self.turn_count(), "")?)
    }

    fn turn_count(&self) -> u64 {
        self.epochs * self.order.len() as u64
    }

    fn take_turn(&mut self, tokens: &mut Vec<u32>) -> Result<Turn, Error> {
        let (turn, blocks) = (self.turns_taken, self.order.len() as u64);
        self.turns_taken += 1;
        if turn.is_multiple_of(BLOCKS_BETWEEN_REPORTS) {
            let detail = format!("epoch {} of {}", turn / blocks + 1, self.epochs);
            self.progress
                .step(STAGE, turn, self.turn_count(), &detail)?;
        }
        let position = (turn % blocks) as usize;
        if position == 0 {
            // Corpora come sorted by author, label or source, and the last part would weigh most.
            self.order.shuffle(&mut self.rng);
        }
        self.spool
            .read_block(self.order[position], tokens)
            .map_err(Error::TemporaryFile)?;
        Ok(Turn {
            remaining: (1.0 - turn as f64 / self.turn_count() as f64) as f32,
            rng: Pcg64Mcg::from_rng(&mut self.rng),
        })
    }
}
