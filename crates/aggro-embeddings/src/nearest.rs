//! Nearest words by cosine similarity.

use aggro_text::Tokens;
use serde::Serialize;

use crate::error::excerpt;
use crate::vectors::fold;
use crate::{Error, Vectors};

/// A word that lies near another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Neighbor<'a> {
    /// The word.
    pub word: &'a str,
    /// The cosine of the angle between the two vectors, from -1 to 1; 0 if either is all zeros.
    pub similarity: f32,
}

impl Vectors {
    /// The `count` words nearest to `word`, nearest first, without the word itself.
    ///
    /// A word that has no row is tried in lower case, then built from its subwords.
    pub fn nearest(&self, word: &str, count: usize) -> Result<Vec<Neighbor<'_>>, Error> {
        let own_index = self
            .index(word)
            .or_else(|| self.index(&fold(word, &mut Tokens::default())));
        let query = own_index
            .map(|index| self.row(index).to_vec())
            .or_else(|| self.vector(word))
            .ok_or_else(|| Error::UnknownWord(excerpt(word.as_bytes())))?;

        let mut scored: Vec<(usize, f32)> = (0..self.len())
            .filter(|&index| Some(index) != own_index)
            .map(|index| (index, cosine(&query, self.row(index))))
            .collect();
        let nearest_first =
            |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if count < scored.len() {
            scored.select_nth_unstable_by(count, nearest_first);
            scored.truncate(count);
        }
        scored.sort_unstable_by(nearest_first);
        let neighbor = |(index, similarity)| Neighbor {
            word: self.words.get(index),
            similarity,
        };
        Ok(scored.into_iter().map(neighbor).collect())
    }
}

/// Sums in `f64`, where no square of an `f32` overflows.
fn cosine(left: &[f32], right: &[f32]) -> f32 {
    let (mut product, mut left_square, mut right_square) = (0.0, 0.0, 0.0);
    for (&left, &right) in left.iter().zip(right) {
        let (left, right) = (f64::from(left), f64::from(right));
        product += left * right;
        left_square += left * left;
        right_square += right * right;
    }
    if product == 0.0 {
        0.0
    } else {
        (product / (left_square * right_square).sqrt()) as f32
    }
}
