//! A batch of documents as the steps that the networks score.

use std::ops::Range;

use aggro_kernels::Batch;
use aggro_text::{Document, Tokens};
use rustc_hash::FxHashMap;

use super::architecture::{Architecture, Unit};
use super::lexicon::{Lexicon, Word};

/// Tokenised documents. The parts of a tweet that follow it, as slices of its text, are not read again.
pub(super) struct Texts {
    unit: Unit,
    /// The tokens of all but those parts, end to end, and where each one's bytes lie.
    joined: String,
    tokens: Vec<Range<usize>>,
    /// The tokens of each document.
    documents: Vec<Range<usize>>,
}

impl Texts {
    pub fn new(architecture: Architecture, documents: &[Document<'_>]) -> Self {
        let bytes: usize = documents.iter().map(|document| document.bytes()).sum();
        let mut texts = Self {
            unit: architecture.unit,
            joined: String::with_capacity(bytes),
            tokens: Vec::with_capacity(bytes / 4),
            documents: Vec::with_capacity(documents.len()),
        };
        let (mut tokens, mut whole) = (Tokens::new(), None);
        for &document in documents {
            let range = match document {
                Document::Tweet(part)
                    if let Some((whole, first)) = whole
                        && let Some(range) = tokens.of_part(whole, part) =>
                {
                    first + range.start..first + range.end
                }
                _ => {
                    let first = texts.tokens.len();
                    for tweet in document.tweets() {
                        architecture.tokenizer.tokenize_into(tweet, &mut tokens);
                        whole = Some((tweet, texts.tokens.len()));
                        texts.push(&tokens);
                    }
                    first..texts.tokens.len()
                }
            };
            texts.documents.push(range);
        }
        texts
    }

    fn push(&mut self, tokens: &Tokens) {
        let start = self.joined.len();
        let places = tokens.places().map(|at| start + at.start..start + at.end);
        self.tokens.extend(places);
        self.joined.extend([tokens.joined(), " "]);
    }

    /// The distinct words, and each document as places among those.
    pub fn steps(&self, lexicon: &Lexicon) -> (Vec<Word<'_>>, Batch) {
        // Characters have a step for the space between two tokens.
        let space = usize::from(self.unit == Unit::Character);
        let mut read = Vec::with_capacity(self.tokens.len());
        let mut starts = Vec::with_capacity(self.tokens.len() + 1);
        for token in &self.tokens {
            starts.push(read.len());
            let text = &self.joined[token.start..token.end + space];
            match self.unit {
                Unit::Character => lexicon.read(self.unit, text, |word| read.push(word)),
                _ => lexicon.read_one(self.unit, text, |word| read.push(word)),
            }
        }
        starts.push(read.len());

        let (mut words, mut places) = (Vec::new(), FxHashMap::default());
        places.reserve(read.len() / 2);
        let place = |word| {
            *places.entry(word).or_insert_with(|| {
                words.push(word);
                words.len() as u32 - 1
            })
        };
        let steps: Vec<u32> = read.into_iter().map(place).collect();
        let of_document = |tokens: &Range<usize>| {
            let steps = &steps[starts[tokens.start]..starts[tokens.end]];
            &steps[..steps.len().saturating_sub(space)]
        };
        let batch = self.documents.iter().map(of_document).collect();
        (words, batch)
    }
}
