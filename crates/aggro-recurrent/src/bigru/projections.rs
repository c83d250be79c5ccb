//! The gate inputs of words. They are half of the arithmetic and depend on the word alone, so
//! frequent words pay for them once.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::lexicon::Word;

/// How many times more words may be kept than there is room for.
const CANDIDATES: usize = 8;

const BLOCK_WORDS: usize = 64;

#[derive(Debug, Default)]
struct Slot {
    row: OnceLock<Box<[f32]>>,
    was_met: AtomicBool,
}

/// One network's projections of the first words that it met in two batches, which are the frequent
/// ones.
#[derive(Debug)]
pub(super) struct Projections {
    width: usize,
    /// By word number, in blocks that are made at first use, so that loading a model is quick.
    blocks: Box<[OnceLock<Box<[Slot]>>]>,
    /// How many more may be kept.
    room: AtomicUsize,
}

impl Projections {
    pub fn new(words: usize, width: usize, bytes: usize) -> Self {
        let room = bytes / (size_of::<f32>() * width);
        Self {
            width,
            blocks: empty(words.min(CANDIDATES * room).div_ceil(BLOCK_WORDS)),
            room: room.into(),
        }
    }

    /// Lends a row for each word. `project` gives those that are not kept, the same at every call.
    pub fn lend<'a, T>(
        &self,
        words: &[Word<'a>],
        project: impl FnOnce(Vec<Word<'a>>) -> Vec<f32>,
        borrower: impl FnOnce(&[&[f32]]) -> T,
    ) -> T {
        let kept = |&word| self.slot(word)?.row.get().map(Box::as_ref);
        let kept: Vec<Option<&[f32]>> = words.iter().map(kept).collect();
        let missing = words.iter().zip(&kept).filter(|(_, row)| row.is_none());
        let fresh = project(missing.map(|(&word, _)| word).collect());
        let mut fresh = fresh.chunks(self.width);
        let mut keep_next = |word| {
            let row = fresh.next().expect("each other word was projected");
            if let Some(slot) = self.slot(word)
                && slot.was_met.swap(true, Ordering::Relaxed)
                && self.take_room()
            {
                slot.row.get_or_init(|| row.into());
            }
            row
        };
        let rows = words.iter().zip(kept);
        let rows = rows.map(|(&word, kept)| kept.unwrap_or_else(|| keep_next(word)));
        borrower(&rows.collect::<Vec<_>>())
    }

    fn slot(&self, word: Word<'_>) -> Option<&Slot> {
        let Word::Numbered(number) = word else {
            return None;
        };
        let block = self.blocks.get(number / BLOCK_WORDS)?;
        Some(&block.get_or_init(|| empty(BLOCK_WORDS))[number % BLOCK_WORDS])
    }

    fn take_room(&self) -> bool {
        let less = |room: usize| room.checked_sub(1);
        self.room
            .try_update(Ordering::Relaxed, Ordering::Relaxed, less)
            .is_ok()
    }
}

fn empty<T: Default>(count: usize) -> Box<[T]> {
    (0..count).map(|_| T::default()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_what_it_has_room_for_and_projects_the_rest_again() {
        let projections = Projections::new(10, 1, 2 * size_of::<f32>());
        let words = [
            Word::Unseen("x"),
            Word::Numbered(7),
            Word::Numbered(3),
            Word::Numbered(5),
        ];
        let rows = |value: f32| {
            projections.lend(
                &words,
                |words| vec![value; words.len()],
                |rows| rows.concat(),
            )
        };
        assert_eq!(rows(0.0), [0.0; 4]);
        assert_eq!(rows(1.0), [1.0; 4]);
        assert_eq!(rows(2.0), [2.0, 1.0, 1.0, 2.0]);
    }
}
