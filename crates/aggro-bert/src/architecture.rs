//! All that scoring must know beside the weights: how a document is cut into sequences, how their
//! states are pooled, and how their answers become one.

use aggro_learn::Outputs;
use aggro_neural::combine;
use aggro_pretrained::{Config, Tokenizer};
use aggro_text::Document;
use serde::{Deserialize, Serialize};

use crate::{MAX_CHUNKS, Pooling};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Architecture {
    pub outputs: Outputs,
    pub pooling: Pooling,
    pub segments: Segments,
}

impl Architecture {
    /// Whether an encoder of this configuration can run it. Check one from a file.
    pub fn fits(&self, config: &Config) -> bool {
        self.outputs.is_valid()
            && (1..=MAX_CHUNKS).contains(&self.segments.networks())
            && (1..=config.most_tokens()).contains(&self.segments.tokens())
    }

    /// A document's scores, from the logits of its sequences one after another.
    pub fn scores(&self, logits: &[f32]) -> Vec<f32> {
        let rows: Vec<_> = logits.chunks(self.outputs.width()).collect();
        combine(
            &rows,
            self.outputs,
            matches!(self.segments, Segments::Chunks { .. }),
        )
    }
}

/// The mean of one or more rows.
pub(crate) fn mean(rows: &[f32], width: usize) -> Vec<f32> {
    let (mut mean, count) = (vec![0.0; width], (rows.len() / width) as f32);
    for row in rows.chunks(width) {
        mean.iter_mut()
            .zip(row)
            .for_each(|(sum, value)| *sum += value);
    }
    mean.iter_mut().for_each(|sum| *sum /= count);
    mean
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Segments {
    /// One network reads a whole text, in windows of `tokens` that overlap by a quarter or more.
    Windows { tokens: usize },
    /// The paper's: each of the first `count` chunks of a feed has its own network, and they vote.
    Chunks { tokens: usize, count: usize },
}

impl Segments {
    /// The most tokens in a sequence.
    pub fn tokens(self) -> usize {
        let (Self::Windows { tokens } | Self::Chunks { tokens, .. }) = self;
        tokens
    }

    pub fn networks(self) -> usize {
        match self {
            Self::Windows { .. } => 1,
            Self::Chunks { count, .. } => count,
        }
    }

    /// Which network reads a document's sequence of that number.
    pub fn network_of(self, sequence: usize) -> usize {
        sequence.min(self.networks() - 1)
    }

    /// One or more sequences, even for no text.
    pub fn sequences(self, tokenizer: &Tokenizer, document: Document<'_>) -> Vec<Vec<u32>> {
        let size = self.tokens();
        let limit = match self {
            Self::Windows { .. } => usize::MAX,
            Self::Chunks { count, .. } => size.saturating_mul(count),
        };
        let tokens = tokenizer.document_tokens(document, limit);
        let tokens = tokens.unwrap_or_else(|_| word_by_word(tokenizer, document, limit));
        match self {
            _ if tokens.len() <= size => vec![tokens],
            Self::Windows { .. } => windows(&tokens, size).map(<[u32]>::to_vec).collect(),
            Self::Chunks { .. } => tokens.chunks(size).map(<[u32]>::to_vec).collect(),
        }
    }
}

/// For a document that the tokeniser fails on, so that one word cannot hide all the others.
fn word_by_word(tokenizer: &Tokenizer, document: Document<'_>, limit: usize) -> Vec<u32> {
    let words = document.tweets().flat_map(str::split_whitespace);
    let tokens =
        words.filter_map(|word| tokenizer.document_tokens(Document::Tweet(word), limit).ok());
    tokens.flatten().take(limit).collect()
}

/// Evenly spaced, from the start to the end of more than `size` tokens.
fn windows(tokens: &[u32], size: usize) -> impl Iterator<Item = &[u32]> {
    let last = tokens.len() - size;
    let gaps = last.div_ceil(size - size / 4);
    (0..=gaps)
        .map(move |window| &tokens[(last as u64 * window as u64 / gaps as u64) as usize..][..size])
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
    fn windows_are_averaged_and_chunks_vote_on_the_class_alone() {
        let outputs = Outputs {
            classes: 2,
            categories: 1,
        };
        let probabilities = |segments| {
            let mut logits = [[0.6, 0.4, 0.1], [0.6, 0.4, 0.2], [0.0, 1.0, 0.9]];
            logits.iter_mut().for_each(|row| outputs.to_scores(row));
            let architecture = Architecture {
                outputs,
                pooling: Pooling::Mean,
                segments,
            };
            let mut row = architecture.scores(logits.as_flattened());
            outputs.to_probabilities(&mut row);
            row.iter()
                .map(|share| (share * 1e3).round())
                .collect::<Vec<_>>()
        };
        assert_eq!(
            probabilities(Segments::Windows { tokens: 8 }),
            [400.0, 600.0, 400.0]
        );
        assert_eq!(
            probabilities(Segments::Chunks {
                tokens: 8,
                count: 3
            }),
            [600.0, 400.0, 400.0]
        );
    }
}
