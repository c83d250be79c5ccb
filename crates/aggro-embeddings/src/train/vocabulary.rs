//! The words that get a vector, and what training needs to know of each.

use std::cmp::Reverse;

use aggro_text::Words;

use super::TrainSettings;
use super::noise::Noise;
use crate::subwords::Ngrams;

/// What becomes of one distinct token of the corpus.
#[derive(Clone, Copy, Default)]
pub(super) struct Fate {
    /// Its number in the vocabulary.
    pub word: u32,
    /// An occurrence is kept if a random `u32` is below this; 0 for a token that is too rare.
    pub keep_below: u32,
}

pub(super) struct Vocabulary {
    /// The most frequent first, which also keeps the busiest rows together in the cache.
    pub words: Words,
    pub ngrams: Option<Ngrams>,
    pub noise: Noise,
    /// Indexed by a token's number in the spool.
    pub fates: Vec<Fate>,
    /// Each word's rows in the input table: its own, then its buckets, which follow all the words.
    input_rows: Vec<u32>,
    input_bounds: Vec<usize>,
}

impl Vocabulary {
    pub fn select(
        tokens: &Words,
        counts: &[u64],
        min_count: usize,
        settings: &TrainSettings,
    ) -> Self {
        let mut kept: Vec<usize> = (0..counts.len())
            .filter(|&token| counts[token] >= min_count as u64)
            .collect();
        kept.sort_by_key(|&token| Reverse(counts[token]));
        let kept_counts: Vec<u64> = kept.iter().map(|&token| counts[token]).collect();
        let total: u64 = kept_counts.iter().sum();
        let subsample = settings.subsample_for(total);

        let mut vocabulary = Self {
            words: Words::default(),
            ngrams: settings
                .subwords
                .map(|subwords| subwords.ngrams(kept.len())),
            noise: Noise::new(&kept_counts),
            fates: vec![Fate::default(); counts.len()],
            input_rows: Vec::new(),
            input_bounds: vec![0],
        };
        for &token in &kept {
            let text = tokens.get(token);
            let word = vocabulary.words.insert(text).0 as u32;
            let chance = chance_to_keep(counts[token] as f64 / total as f64, subsample);
            vocabulary.fates[token] = Fate {
                word,
                keep_below: (chance * f64::from(u32::MAX)) as u32,
            };

            let rows = &mut vocabulary.input_rows;
            rows.push(word);
            if let Some(ngrams) = vocabulary.ngrams {
                ngrams.for_each_bucket(text, |bucket| rows.push((kept.len() + bucket) as u32));
            }
            vocabulary.input_bounds.push(rows.len());
        }
        vocabulary
    }

    #[inline]
    pub fn input_rows(&self, word: u32) -> &[u32] {
        &self.input_rows[self.input_bounds[word as usize]..self.input_bounds[word as usize + 1]]
    }

    pub fn input_row_count(&self) -> usize {
        self.words.len() + self.ngrams.map_or(0, |ngrams| ngrams.buckets)
    }
}

/// The formula of the word2vec tool, which gensim and fastText share; its paper gives another.
fn chance_to_keep(share_of_corpus: f64, subsample: f32) -> f64 {
    if subsample == 0.0 {
        return 1.0;
    }
    let ratio = f64::from(subsample) / share_of_corpus;
    (ratio.sqrt() + ratio).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_frequent_words_are_thinned_out() {
        assert!((chance_to_keep(0.1, 1e-3) - 0.11).abs() < 1e-6);
        assert_eq!(chance_to_keep(1e-3, 1e-3), 1.0);
        assert_eq!(chance_to_keep(0.5, 0.0), 1.0);
    }
}
