//! The gate inputs of words. They are half of the arithmetic and depend on the word alone, so
//! frequent words pay for them once.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::lexicon::Word;

/// How many times more words may be kept than there is room for.
const CANDIDATES: usize = 8;

/// One network's projections of the words that it met first, which are mostly the frequent ones.
#[derive(Debug)]
pub(super) struct Projections {
    width: usize,
    by_number: Vec<OnceLock<Box<[f32]>>>,
    /// How many more may be kept.
    room: AtomicUsize,
}

impl Projections {
    pub fn new(words: usize, width: usize, bytes: usize) -> Self {
        let room = bytes / (size_of::<f32>() * width);
        Self {
            width,
            by_number: vec![OnceLock::new(); words.min(CANDIDATES * room)],
            room: room.into(),
        }
    }

    /// A row for each word. `project` gives those that are not kept, and must give the same again.
    pub fn of(
        &self,
        words: &[Word<'_>],
        project: impl FnOnce(Vec<Word<'_>>) -> Vec<f32>,
    ) -> Vec<f32> {
        let slot = |word: Word<'_>| match word {
            Word::Numbered(number) => self.by_number.get(number),
            Word::Unseen(_) => None,
        };
        let kept: Vec<_> = words.iter().map(|&word| slot(word)?.get()).collect();
        let missing = words.iter().zip(&kept).filter(|(_, row)| row.is_none());
        let fresh = project(missing.map(|(&word, _)| word).collect());
        let mut fresh = fresh.chunks(self.width);
        let mut rows = Vec::with_capacity(words.len() * self.width);
        for (&word, kept) in words.iter().zip(kept) {
            rows.extend_from_slice(kept.map(|row| &**row).unwrap_or_else(|| {
                let row = fresh.next().expect("each other word was projected");
                if let Some(slot) = slot(word).filter(|_| self.take_room()) {
                    slot.get_or_init(|| row.into());
                }
                row
            }));
        }
        rows
    }

    fn take_room(&self) -> bool {
        let less = |room: usize| room.checked_sub(1);
        self.room
            .try_update(Ordering::Relaxed, Ordering::Relaxed, less)
            .is_ok()
    }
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
        let project = |value: f32| move |words: Vec<Word<'_>>| vec![value; words.len()];
        assert_eq!(projections.of(&words, project(1.0)), [1.0; 4]);
        assert_eq!(projections.of(&words, project(2.0)), [2.0, 1.0, 1.0, 2.0]);
    }
}
