//! Feeds as the network reads them: a row of inputs for each distinct token, and row numbers.

use std::hash::BuildHasher;

use aggro_embeddings::Vectors;
use aggro_kernels::Features;
use aggro_linguistics::PolarityLexicon;
use aggro_text::{Case, Document, Kind, Token, Tokenizer, Tokens, Words};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::architecture::Architecture;
use crate::layers::features;
use crate::word_vector::write_word_vector;

/// What is true of one occurrence of a word. The order is that of the inputs.
#[derive(Clone, Copy)]
enum Flag {
    Capitalized,
    Upper,
    Url,
    Hashtag,
    Mention,
    Separator,
    Emoji,
    Punctuation,
    Number,
    /// Written with no space before it.
    Attached,
    StartsLine,
    /// The same spelling came earlier in the feed.
    Repeated,
    /// And after the same two tokens.
    RepeatedPhrase,
}

const PAPER_FLAGS: usize = Flag::Separator as usize + 1;
const ALL_FLAGS: usize = Flag::RepeatedPhrase as usize + 1;

/// Unknown to the vectors; positive, negative and unknown to the polarity lexicon.
const LOOKUP_INPUTS: usize = 4;
const SPELLING_INPUTS: usize = 3;

fn bit(flag: Flag, holds: bool) -> u16 {
    u16::from(holds) << flag as u16
}

/// The resources that give a token its inputs.
#[derive(Clone, Debug)]
pub(super) struct Encoder {
    pub vectors: Vectors,
    pub polarity: Option<PolarityLexicon>,
}

pub(super) struct Encoded {
    pub features: Features,
    pub feeds: Vec<Vec<u32>>,
}

impl Encoder {
    /// Inputs for a token, and one more for the constant.
    pub fn width(&self, architecture: Architecture) -> usize {
        let rest = if architecture.character_features {
            ALL_FLAGS + SPELLING_INPUTS
        } else {
            PAPER_FLAGS
        };
        self.vectors.dimensions() + LOOKUP_INPUTS + rest + 1
    }

    pub fn encode(&self, architecture: Architecture, documents: &[Document<'_>]) -> Encoded {
        let mut table = Table {
            encoder: self,
            architecture,
            rows: Vec::new(),
            words: Words::default(),
            forms: FxHashMap::default(),
        };
        let separator = table.row("", bit(Flag::Separator, true));
        let limit = architecture.max_tokens.unwrap_or(usize::MAX);
        let (mut tokens, mut context) = (Tokens::default(), Context::default());
        let encode_feed = |document: &Document<'_>| {
            let mut feed = Vec::new();
            context.seen.clear();
            for tweet in document.tweets() {
                if feed.len() >= limit {
                    break;
                }
                Tokenizer::Tweet.tokenize_into(tweet, &mut tokens);
                if !feed.is_empty() && !tokens.is_empty() {
                    feed.push(separator);
                }
                context.previous = [0; 2];
                for token in tokens.iter() {
                    let more = if architecture.character_features {
                        context.flags(tweet, &token)
                    } else {
                        0
                    };
                    feed.push(table.row(token.text, paper_flags(&token) | more));
                }
            }
            feed.truncate(limit);
            feed.shrink_to_fit();
            feed
        };
        let feeds = documents.iter().map(encode_feed).collect();
        Encoded {
            features: features(table.rows, self.width(architecture)),
            feeds,
        }
    }

    fn push_inputs(&self, architecture: Architecture, word: &str, flags: u16, rows: &mut Vec<f32>) {
        let start = rows.len();
        rows.resize(start + self.vectors.dimensions(), 0.0);
        let has_vector = !word.is_empty()
            && write_word_vector(
                &self.vectors,
                word,
                architecture.rescale_vectors,
                &mut rows[start..],
            );
        rows.push(f32::from(!has_vector));
        rows.extend(
            match self.polarity.as_ref().and_then(|lexicon| lexicon.get(word)) {
                Some(polarity) => [polarity.positive, polarity.negative, 0.0],
                None => [0.0, 0.0, 1.0],
            },
        );
        let flag_count = if architecture.character_features {
            ALL_FLAGS
        } else {
            PAPER_FLAGS
        };
        rows.extend((0..flag_count).map(|flag| f32::from(flags >> flag & 1)));
        if architecture.character_features {
            rows.extend(spelling(word));
        }
        rows.push(1.0);
    }
}

fn paper_flags(token: &Token<'_>) -> u16 {
    bit(Flag::Capitalized, token.case == Case::Capitalized)
        | bit(Flag::Upper, token.case == Case::Upper)
        | bit(Flag::Url, token.kind == Kind::Url)
        | bit(Flag::Hashtag, token.kind == Kind::Hashtag)
        | bit(Flag::Mention, token.kind == Kind::Mention)
}

/// A word's length, whether it is stretched, and whether it goes beyond ASCII.
fn spelling(word: &str) -> [f32; SPELLING_INPUTS] {
    let mut triples = word
        .chars()
        .zip(word.chars().skip(1))
        .zip(word.chars().skip(2));
    let stretched = triples.any(|((first, second), third)| first == second && second == third);
    [
        word.chars().count().min(20) as f32 / 10.0,
        f32::from(stretched),
        f32::from(!word.is_ascii()),
    ]
}

/// What came earlier in a feed, as hashes.
#[derive(Default)]
struct Context {
    seen: FxHashSet<u64>,
    previous: [u64; 2],
}

impl Context {
    fn flags(&mut self, tweet: &str, token: &Token<'_>) -> u16 {
        let before = tweet[..token.span.start].chars().next_back();
        let written = FxBuildHasher.hash_one(&tweet[token.span.clone()]);
        let phrase = FxBuildHasher.hash_one((self.previous, written));
        self.previous = [self.previous[1], written];
        bit(
            Flag::Emoji,
            matches!(token.kind, Kind::Emoji | Kind::Emoticon),
        ) | bit(Flag::Punctuation, token.kind == Kind::Punctuation)
            | bit(Flag::Number, token.kind == Kind::Number)
            | bit(
                Flag::Attached,
                before.is_some_and(|before| !before.is_whitespace()),
            )
            | bit(Flag::StartsLine, before == Some('\n'))
            | bit(Flag::Repeated, !self.seen.insert(written))
            | bit(Flag::RepeatedPhrase, !self.seen.insert(phrase))
    }
}

struct Table<'a> {
    encoder: &'a Encoder,
    architecture: Architecture,
    rows: Vec<f32>,
    words: Words,
    /// The row of each word's number with each set of flags that it has come with.
    forms: FxHashMap<(u32, u16), u32>,
}

impl Table<'_> {
    fn row(&mut self, word: &str, flags: u16) -> u32 {
        let (form, next) = (
            (self.words.insert(word).0 as u32, flags),
            self.forms.len() as u32,
        );
        *self.forms.entry(form).or_insert_with(|| {
            (self.encoder).push_inputs(self.architecture, word, flags, &mut self.rows);
            next
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::HierarchicalSettings;

    fn encode(architecture: Architecture, tweets: &[&str]) -> Vec<Vec<f32>> {
        let vectors = Vectors::from_rows(vec!["sep".into()], 32, vec![0.25; 32]).unwrap();
        let tweets: Vec<String> = tweets.iter().map(|&tweet| tweet.into()).collect();
        let Encoded { features, feeds } = Encoder {
            vectors,
            polarity: None,
        }
        .encode(architecture, &[Document::Feed(&tweets)]);
        let rows: Vec<_> = features.table.chunks(features.width).collect();
        feeds[0]
            .iter()
            .map(|&row| rows[row as usize].to_vec())
            .collect()
    }

    #[test]
    fn a_token_has_the_papers_42_inputs_and_sep_is_a_word() {
        let rows = encode(
            HierarchicalSettings::paper().architecture(),
            &["SEP", "", "Hola @ana #sol https://example.com"],
        );
        assert!(rows.iter().all(|row| row.len() == 42 + 1));
        assert_eq!(rows[0][..32], [0.25; 32]);
        let after_vector: Vec<_> = rows.iter().map(|row| &row[32..42]).collect();
        assert_eq!(
            after_vector,
            [
                [0., 0., 0., 1., 0., 1., 0., 0., 0., 0.],
                [1., 0., 0., 1., 0., 0., 0., 0., 0., 1.],
                [1., 0., 0., 1., 1., 0., 0., 0., 0., 0.],
                [1., 0., 0., 1., 0., 0., 0., 0., 1., 0.],
                [1., 0., 0., 1., 0., 0., 0., 1., 0., 0.],
                [1., 0., 0., 1., 0., 0., 1., 0., 0., 0.],
            ]
        );
    }

    #[test]
    fn the_paper_reads_2500_tokens_and_the_default_reads_all() {
        let tweets = ["uno dos tres"; 1000];
        assert_eq!(
            encode(HierarchicalSettings::paper().architecture(), &tweets).len(),
            2500
        );
        assert_eq!(
            encode(HierarchicalSettings::default().architecture(), &tweets).len(),
            3999
        );
    }
}
