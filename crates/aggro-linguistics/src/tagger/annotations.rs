//! The tagger's output.

use super::features::Clues;
use crate::{CoarseTag, FineTag};

/// The tags and the lemma of one token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Annotation<'a> {
    /// The universal part of speech.
    pub coarse: CoarseTag,
    /// Its subdivision.
    pub fine: FineTag,
    /// The dictionary form.
    pub lemma: &'a str,
}

/// An [`Annotation`] for each token of a text. Reuse it through
/// [`Tagger::tag_into`](crate::Tagger::tag_into).
#[derive(Debug, Clone, Default)]
pub struct Annotations {
    pub(super) tags: Vec<(CoarseTag, FineTag)>,
    /// Each token's id in the tagger's dictionary.
    pub(super) words: Vec<Option<u32>>,
    pub(super) lemmas: String,
    pub(super) lemma_ends: Vec<usize>,
    pub(super) clues: Vec<Clues>,
}

impl Annotations {
    /// The number of tokens.
    pub fn len(&self) -> usize {
        self.tags.len()
    }

    /// Whether there is no token.
    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
    }

    /// The annotations, in the tokens' order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Annotation<'_>> + Clone {
        self.tags
            .iter()
            .enumerate()
            .map(|(index, &(coarse, fine))| {
                let start = index
                    .checked_sub(1)
                    .map_or(0, |before| self.lemma_ends[before]);
                Annotation {
                    coarse,
                    fine,
                    lemma: &self.lemmas[start..self.lemma_ends[index]],
                }
            })
    }
}

impl PartialEq for Annotations {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}
