//! The n-gram extractor, over any kind of symbol: characters, words, lemmas or tags.
//!
//! A document is read into [`Sequences`] of integers. Training counts their n-grams and selects
//! among them in an [`NgramBlock`]; the [`NgramTable`] that it leaves finds them in new documents.

mod block;
mod counter;
mod keys;
mod sequences;
mod table;
mod vocabulary;

pub use block::NgramBlock;
pub(crate) use block::contrast_scale;
pub use sequences::Sequences;
pub(crate) use sequences::key;
pub(crate) use table::Found;
pub use table::NgramTable;
pub use vocabulary::Vocabulary;

use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// The longest n-gram, in symbols.
pub const MAX_ORDER: usize = 8;

/// What repeating an n-gram within a document adds to its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Frequency {
    /// Nothing: an n-gram is there or it is not.
    Presence,
    /// The value is `1 + ln(count)`, and counting stops at 255.
    Logarithmic,
}

impl Frequency {
    /// The value of each count.
    #[inline]
    fn values(self) -> &'static [f32; 256] {
        static LOGARITHMIC: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|count| 1.0 + (count.max(1) as f32).ln()));
        match self {
            Self::Presence => &[1.0; 256],
            Self::Logarithmic => &LOGARITHMIC,
        }
    }
}

/// Which n-grams a block counts, and how many it keeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NgramShape {
    order: usize,
    keep: usize,
    frequency: Frequency,
}

impl NgramShape {
    /// The `keep` best n-grams of `order` symbols; the order is held between 1 and [`MAX_ORDER`].
    pub fn new(order: usize, keep: usize, frequency: Frequency) -> Self {
        Self {
            order: order.clamp(1, MAX_ORDER),
            keep,
            frequency,
        }
    }
}

/// What the values of a document with this many n-grams are multiplied by.
///
/// All its n-grams count, not only the selected ones: dividing by the length of the selected
/// values would make a lone weak hint in a long text look like a strong one.
fn length_scale(ngrams: usize) -> f32 {
    1.0 / (ngrams.max(1) as f32).sqrt()
}
