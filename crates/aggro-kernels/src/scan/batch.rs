//! The sequences that a scan reads.

use std::sync::Arc;

/// Sequences of tokens, of any lengths, with no padding. Collect it from slices of tokens.
///
/// A token is a row number. With no [`features`](Self::features), it names a row of the scan's
/// `source`, which is then that token's gate input, already projected.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    tokens: Vec<u32>,
    ends: Vec<usize>,
    /// Makes tokens name rows of features, which the scan multiplies by its `source`.
    pub features: Option<Features>,
    /// Recurrent dropout: for each sequence, a factor for each unit of the state that the gates read.
    pub state_masks: Option<Vec<f32>>,
    /// What the result is for, which lets the scan save work.
    pub purpose: Purpose,
}

/// What the result of a forward pass is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// Anything.
    #[default]
    Unknown,
    /// A backward pass follows on this batch and source, unchanged, so the scan may keep its steps.
    Learning,
}

/// Constant inputs for tokens. Projecting inside the scan lets each sequence have its own dropout.
#[derive(Clone, Debug)]
pub struct Features {
    /// A row of `width` values for each distinct token.
    pub table: Arc<Vec<f32>>,
    /// Values in a row, and rows in the scan's `source`.
    pub width: usize,
    /// Input dropout: for each sequence, a factor for each value in a row.
    pub masks: Option<Vec<f32>>,
}

impl Batch {
    /// Adds a sequence.
    pub fn push(&mut self, tokens: impl IntoIterator<Item = u32>) {
        self.tokens.extend(tokens);
        self.ends.push(self.tokens.len());
    }

    /// The number of sequences.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether it has no sequence.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The number of tokens in all the sequences.
    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    /// Every token, to give it another number.
    pub fn tokens_mut(&mut self) -> &mut [u32] {
        &mut self.tokens
    }

    /// The tokens of one sequence.
    pub fn sequence(&self, index: usize) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.tokens[start..self.ends[index]]
    }
}

impl<'a> FromIterator<&'a [u32]> for Batch {
    fn from_iter<I: IntoIterator<Item = &'a [u32]>>(sequences: I) -> Self {
        let mut batch = Self::default();
        for tokens in sequences {
            batch.push(tokens.iter().copied());
        }
        batch
    }
}
