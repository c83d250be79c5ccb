//! Character n-grams, hashed into buckets as fastText hashes them (Bojanowski et al. 2017).

use serde::{Deserialize, Serialize};

use crate::values::Values;
use crate::{MAX_NGRAM_LENGTH, MAX_WORDS};

const FNV_OFFSET: u32 = 2_166_136_261;
const FNV_PRIME: u32 = 16_777_619;

/// Which n-grams a word is cut into, and how many buckets they fall in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ngrams {
    pub shortest: usize,
    pub longest: usize,
    pub buckets: usize,
}

impl Ngrams {
    pub fn is_valid(&self) -> bool {
        (1..=MAX_NGRAM_LENGTH).contains(&self.longest)
            && self.shortest <= self.longest
            && (1..=MAX_WORDS).contains(&self.buckets)
    }

    /// Visits the bucket of each n-gram of `<word>`, repeats included.
    pub fn for_each_bucket(&self, word: &str, mut visit: impl FnMut(usize)) {
        let marked = ["<", word, ">"].concat();
        for (start, _) in marked.char_indices() {
            let mut hash = FNV_OFFSET;
            let mut end = start;
            for (length, character) in (1..=self.longest).zip(marked[start..].chars()) {
                for &byte in &marked.as_bytes()[end..end + character.len_utf8()] {
                    // fastText hashes signed chars, so bytes past ASCII are sign-extended.
                    hash = (hash ^ byte as i8 as u32).wrapping_mul(FNV_PRIME);
                }
                end += character.len_utf8();
                let is_lone_marker = length == 1 && (start == 0 || end == marked.len());
                if length >= self.shortest && !is_lone_marker {
                    visit((hash % self.buckets as u32) as usize);
                }
            }
        }
    }
}

/// A vector for each bucket.
#[derive(PartialEq)]
pub(crate) struct Subwords {
    pub ngrams: Ngrams,
    pub values: Values,
}

impl Subwords {
    /// Adds the vector of each of the word's n-grams to `sum`, and returns how many there were.
    pub fn add_to(&self, word: &str, sum: &mut [f32]) -> usize {
        let dimensions = sum.len();
        let mut count = 0;
        self.ngrams.for_each_bucket(word, |bucket| {
            add(sum, &self.values[bucket * dimensions..][..dimensions]);
            count += 1;
        });
        count
    }

    /// Turns a word's own row into its vector: the mean of that row and its n-grams' rows.
    pub fn compose(&self, word: &str, row: &mut [f32]) {
        let count = self.add_to(word, row);
        divide(row, count + 1);
    }

    /// The inverse of [`compose`](Self::compose).
    pub fn own_row(&self, word: &str, vector: &[f32], row: &mut [f32]) {
        row.fill(0.0);
        let parts = (self.add_to(word, row) + 1) as f32;
        for (own, value) in row.iter_mut().zip(vector) {
            *own = value * parts - *own;
        }
    }
}

pub(crate) fn add(sum: &mut [f32], row: &[f32]) {
    sum.iter_mut()
        .zip(row)
        .for_each(|(sum, value)| *sum += value);
}

pub(crate) fn divide(sum: &mut [f32], count: usize) {
    sum.iter_mut().for_each(|sum| *sum /= count as f32);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buckets(word: &str, shortest: usize, longest: usize) -> Vec<usize> {
        let mut found = Vec::new();
        let ngrams = Ngrams {
            shortest,
            longest,
            buckets: 1000,
        };
        ngrams.for_each_bucket(word, |bucket| found.push(bucket));
        found
    }

    #[test]
    fn lengths_count_characters_and_include_the_markers() {
        assert_eq!(buckets("ñoño", 3, 3).len(), 4);
        assert_eq!(buckets("ñoño", 3, 6).len(), 4 + 3 + 2 + 1);
        assert_eq!(buckets("", 3, 6), [0usize; 0]);
    }

    #[test]
    fn a_marker_alone_is_no_ngram() {
        assert_eq!(buckets("ab", 1, 1).len(), 2);
    }
}
