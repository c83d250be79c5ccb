//! SentencePiece's unigram model, as XLM-RoBERTa's family uses it. The library builds a trie of the
//! 250,000 pieces at every load, which takes most of a second. This needs one hash table.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// What stands for the space before a word.
const SPACE: char = '▁';

/// The longest piece, in bytes, for which trying every length is cheap.
const LONGEST: usize = 96;

/// How far below the rarest piece an unknown character scores.
const UNKNOWN_PENALTY: f64 = 10.0;

/// A tokenizer.json in the library's current format.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Definition<'a> {
    version: Value,
    #[serde(default, skip_serializing)]
    added_tokens: Vec<Value>,
    normalizer: Option<Value>,
    piece_normalizer: Value,
    pre_tokenizer: Value,
    post_processor: Value,
    decoder: Option<()>,
    padding: Option<()>,
    truncation: Option<()>,
    #[serde(borrow)]
    model: Model<'a>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Model<'a> {
    r#type: String,
    unk_id: u32,
    #[serde(default)]
    byte_fallback: bool,
    #[serde(borrow)]
    vocab: Vec<Entry<'a>>,
}

#[derive(Deserialize, Serialize)]
struct Entry<'a>(#[serde(borrow)] Cow<'a, str>, #[serde(borrow)] &'a RawValue);

impl Definition<'_> {
    /// Whether it cuts words at white space alone, and looks for no added token.
    fn is_usual(&self) -> bool {
        let spaces = json!({
            "type": "Metaspace", "replacement": SPACE, "prepend": "always", "whitespace_match": "any_unicode",
        });
        let words = json!({
            "type": "Split", "pattern": { "String": SPACE }, "behavior": "MergedWithNext", "invert": false,
        });
        (self.model.r#type == "Unigram" && !self.model.byte_fallback)
            && (self.model.unk_id as usize) < self.model.vocab.len()
            && (self.piece_normalizer == spaces && self.pre_tokenizer == words)
            && (self.added_tokens.iter()).all(|token| token["special"] == true)
    }
}

pub(super) struct Unigram {
    /// The pieces, end to end.
    text: String,
    /// By id: a piece's place in `text`, and its log-probability.
    pieces: Vec<(Range<u32>, f64)>,
    ids: HashTable<u32>,
    longest: usize,
    unknown: (u32, f64),
}

/// The best way found to read a word up to some place.
#[derive(Clone, Copy)]
struct Path {
    score: f64,
    /// Its last piece, and where that starts.
    id: u32,
    start: usize,
}

impl Unigram {
    /// The model, and a definition with all else but one piece, for the library to normalise with.
    /// `None` for any tokeniser of another shape.
    pub fn split_from(json: &str) -> Option<(Self, String)> {
        let mut definition: Definition<'_> = serde_json::from_str(json).ok()?;
        let unigram = definition
            .is_usual()
            .then(|| Self::new(&definition.model))??;
        definition.model.vocab.truncate(1);
        definition.model.unk_id = 0;
        Some((unigram, serde_json::to_string(&definition).ok()?))
    }

    fn new(model: &Model<'_>) -> Option<Self> {
        let (mut text, mut pieces) = (String::new(), Vec::with_capacity(model.vocab.len()));
        let (mut longest, mut lowest) = (0, f64::INFINITY);
        for Entry(piece, literal) in &model.vocab {
            let (start, score) = (text.len() as u32, score(literal.get())?);
            text.push_str(piece);
            pieces.push((start..u32::try_from(text.len()).ok()?, score));
            (longest, lowest) = (longest.max(piece.len()), lowest.min(score));
        }
        let mut ids = HashTable::with_capacity(pieces.len());
        let piece = |id: &u32| &*model.vocab[*id as usize].0;
        for id in 0..u32::try_from(pieces.len()).ok()? {
            let is_same = |other: &u32| piece(other) == piece(&id);
            match ids.entry(hash(piece(&id)), is_same, |id| hash(piece(id))) {
                hashbrown::hash_table::Entry::Vacant(entry) => entry.insert(id),
                hashbrown::hash_table::Entry::Occupied(_) => return None,
            };
        }
        (longest <= LONGEST).then_some(Self {
            text,
            pieces,
            ids,
            longest,
            unknown: (model.unk_id, lowest - UNKNOWN_PENALTY),
        })
    }

    pub fn highest_id(&self) -> u32 {
        self.pieces.len() as u32 - 1
    }

    /// The tokens of a text that is normalised already.
    pub fn tokens(&self, text: &str) -> Vec<u32> {
        let (mut tokens, mut spaced, mut paths) = (Vec::new(), String::new(), Vec::new());
        for word in text.split_whitespace() {
            for word in word.strip_prefix(SPACE).unwrap_or(word).split(SPACE) {
                spaced.clear();
                spaced.push(SPACE);
                spaced.push_str(word);
                self.read(&spaced, &mut paths, &mut tokens);
            }
        }
        tokens
    }

    /// Appends the likeliest pieces of a word, by Viterbi's algorithm.
    fn read(&self, word: &str, paths: &mut Vec<Path>, tokens: &mut Vec<u32>) {
        let unreached = Path {
            score: f64::NEG_INFINITY,
            id: self.unknown.0,
            start: 0,
        };
        paths.clear();
        paths.resize(word.len() + 1, unreached);
        paths[0].score = 0.0;
        for (start, _) in word.char_indices() {
            for (at, character) in word[start..].char_indices() {
                let end = start + at + character.len_utf8();
                if at > 0 && end - start > self.longest {
                    break;
                }
                let found = self.find(&word[start..end]);
                if let Some((id, score)) = found.or((at == 0).then_some(self.unknown)) {
                    let score = score + paths[start].score;
                    if score > paths[end].score {
                        paths[end] = Path { score, id, start };
                    }
                }
            }
        }
        let (first, mut end) = (tokens.len(), word.len());
        while end > 0 {
            let Path { id, start, .. } = paths[end];
            // A run of unknown characters is one token.
            if id != self.unknown.0 || tokens[first..].last() != Some(&id) {
                tokens.push(id);
            }
            end = start;
        }
        tokens[first..].reverse();
    }

    fn find(&self, piece: &str) -> Option<(u32, f64)> {
        let is_it = |&id: &u32| {
            let place = &self.pieces[id as usize].0;
            &self.text.as_bytes()[place.start as usize..place.end as usize] == piece.as_bytes()
        };
        let &id = self.ids.find(hash(piece), is_it)?;
        Some((id, self.pieces[id as usize].1))
    }
}

fn hash(piece: &str) -> u64 {
    FxBuildHasher.hash_one(piece)
}

/// Reads a plain decimal as the library and transformers do, rounding twice. The last bit decides
/// between readings that tie.
fn score(literal: &str) -> Option<f64> {
    let size = literal.strip_prefix('-').unwrap_or(literal);
    let (whole, fraction) = size.split_once('.').unwrap_or((size, ""));
    let append = |number: u64, digit: char| {
        number
            .checked_mul(10)?
            .checked_add(digit.to_digit(10)?.into())
    };
    let digits = whole.chars().chain(fraction.chars()).try_fold(0, append)?;
    let score = digits as f64 / 10u64.checked_pow(fraction.len().try_into().ok()?)? as f64;
    Some(if size == literal { score } else { -score })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::{Tokenizer, encode, upgrade};
    use super::*;

    fn definition(pieces: impl IntoIterator<Item = (String, f32)>) -> String {
        let marks = [" <s>", " </s>", " <unk>"].map(|mark| (mark.to_owned(), 0.0));
        let vocab: Vec<_> = marks.into_iter().chain(pieces).collect();
        let definition = json!({
            "version": "1.0", "added_tokens": [], "normalizer": { "type": "Lowercase" },
            "pre_tokenizer": { "type": "Sequence", "pretokenizers": [
                { "type": "WhitespaceSplit" },
                { "type": "Metaspace", "replacement": "▁", "prepend_scheme": "always" },
            ]},
            "post_processor": { "type": "BertProcessing", "cls": [" <s>", 0], "sep": [" </s>", 1] },
            "model": { "type": "Unigram", "unk_id": 2, "vocab": vocab },
        });
        upgrade(definition).unwrap()
    }

    #[test]
    fn other_shapes_are_left_to_the_library() {
        let with = |piece: &str, score| definition([("a".into(), -1.0), (piece.into(), score)]);
        assert!(Unigram::split_from(&with("b", -2.0)).is_some());
        for json in [
            with("a", -2.0),
            with("b", -1e-30),
            with(&"b".repeat(100), -2.0),
            with("b", -2.0).replace("always", "never"),
        ] {
            assert!(Unigram::split_from(&json).is_none(), "{json}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_reads_as_the_library_does(
            pieces in prop::collection::btree_map("▁|▁?[abñ\"]{1,3}", -14f32..-1.0, 1..60),
            texts in prop::collection::vec("[aaabbñÑ\"z😀▁ \t\u{a0}\u{3000}]{0,24}", 30),
        ) {
            let json = definition(pieces);
            let library = tokenizers::from_json(&json).unwrap();
            let ours = Tokenizer::parse(json.into_bytes(), 100).unwrap();
            prop_assert!(ours.unigram.is_some());
            prop_assert_eq!(ours.marks, [0, 1]);
            for text in texts {
                prop_assert_eq!(ours.tokens(&text).unwrap(), encode(&library, &text, false).unwrap(), "{:?}", text);
            }
        }
    }
}
