//! How a document is cut into sequences, and how their answers become one.

use aggro_neural::combine;
use aggro_text::Document;
use serde::{Deserialize, Serialize};

use crate::tokenizer::Tokenizer;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reading {
    /// One network reads a whole text, in windows of `tokens` that overlap by a quarter or more.
    /// `usual` is what it would answer knowing nothing: each class's share of the examples.
    Windows { tokens: usize, usual: Vec<f32> },
    /// The paper's: each of the first `count` chunks of a feed has its own network, and they vote.
    Chunks { tokens: usize, count: usize },
}

impl Reading {
    /// The most tokens in a sequence.
    pub fn tokens(&self) -> usize {
        let (Self::Windows { tokens, .. } | Self::Chunks { tokens, .. }) = self;
        *tokens
    }

    pub fn networks(&self) -> usize {
        match self {
            Self::Windows { .. } => 1,
            Self::Chunks { count, .. } => *count,
        }
    }

    /// Which network reads a document's sequence of that number.
    pub fn network_of(&self, sequence: usize) -> usize {
        sequence.min(self.networks() - 1)
    }

    /// One or more sequences, even for no text.
    pub fn sequences(&self, tokenizer: &Tokenizer, document: Document<'_>) -> Vec<Vec<u32>> {
        let size = self.tokens();
        let limit = match self {
            Self::Windows { .. } => usize::MAX,
            Self::Chunks { count, .. } => size.saturating_mul(*count),
        };
        let tokens = tokenizer.read(document, limit);
        match self {
            _ if tokens.len() <= size => vec![tokens],
            Self::Windows { .. } => windows(&tokens, size).map(<[u32]>::to_vec).collect(),
            Self::Chunks { .. } => tokens.chunks(size).map(<[u32]>::to_vec).collect(),
        }
    }

    /// A document's probabilities, from those of its sequences.
    ///
    /// Among windows the one furthest from the usual answer decides, since a mean would let
    /// ordinary text drown one insult.
    pub fn conclude(&self, opinions: &[Vec<f32>]) -> Vec<f32> {
        match self {
            Self::Chunks { .. } => combine(
                &opinions.iter().map(Vec::as_slice).collect::<Vec<_>>(),
                true,
            ),
            Self::Windows { usual, .. } => {
                let furthest = opinions
                    .iter()
                    .max_by(|a, b| divergence(a, usual).total_cmp(&divergence(b, usual)));
                furthest.unwrap_or(usual).clone()
            }
        }
    }
}

/// Evenly spaced, from the start to the end of more than `size` tokens.
fn windows(tokens: &[u32], size: usize) -> impl Iterator<Item = &[u32]> {
    let last = tokens.len() - size;
    let gaps = last.div_ceil(size - size / 4);
    (0..=gaps)
        .map(move |window| &tokens[(last as u64 * window as u64 / gaps as u64) as usize..][..size])
}

/// Kullback and Leibler's.
fn divergence(answer: &[f32], usual: &[f32]) -> f32 {
    let terms = answer.iter().zip(usual).filter(|(share, _)| **share > 0.0);
    terms
        .map(|(share, usual)| share * (share / usual).ln())
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_overlap_and_reach_both_ends() {
        for (size, length) in [1, 4, 13, 128]
            .into_iter()
            .flat_map(|size| (size + 1..600).map(move |length| (size, length)))
        {
            let tokens: Vec<u32> = (0..length).collect();
            let starts: Vec<_> = windows(&tokens, size as usize)
                .map(|window| window[0])
                .collect();
            assert_eq!((starts[0], starts[starts.len() - 1]), (0, length - size));
            assert!(
                starts
                    .windows(2)
                    .all(|pair| (1..=size - size / 4).contains(&(pair[1] - pair[0])))
            );
        }
    }

    #[test]
    fn one_window_of_the_rare_class_outweighs_many_ordinary_ones() {
        let reading = Reading::Windows {
            tokens: 8,
            usual: vec![0.7, 0.3],
        };
        let mut opinions = vec![vec![1.0, 0.0]; 9];
        opinions.push(vec![0.2, 0.8]);
        assert_eq!(reading.conclude(&opinions), [0.2, 0.8]);
    }
}
