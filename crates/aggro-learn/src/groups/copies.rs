//! Finds copies, retweets and near-copies, by MinHash, in time that grows with the text.

use aggro_text::{Document, Kind, Token};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

use super::{DisjointSets, read_tokens};
use crate::Examples;

/// Near-copies share this much of their sets of words, by Jaccard's index.
const LEAST_SIMILARITY: f32 = 0.7;
/// Texts with fewer telling words are joined only if they are equal.
const FEWEST_WORDS: usize = 3;
/// A retweet may be cut short, so tweets that open with this many equal telling words are joined.
const OPENING_WORDS: usize = 8;
/// One that says so, with `…`, needs only this many of any words.
const CUT_OPENING_WORDS: usize = 5;
/// A word in over a tenth of the texts, and in more than this many, tells nothing.
const LEAST_COMMON: usize = 20;
const TEMPLATE_WORDS: usize = 10;

/// Twelve bands of three hashes find 99% of the pairs at the least similarity.
const BANDS: u64 = 12;
const HASHES: u64 = 3;
/// How many earlier texts of its bucket a text is compared with.
const NEIGHBOURS: usize = 3;

pub(super) fn join(examples: &Examples<'_>, sets: &mut DisjointSets) {
    let mut texts = read_tokens(examples.documents(), |_, token| word(&token));
    let distinct = sets.join_equal(texts.iter().map(Some));
    let is_cut = |document: &Document<'_>| matches!(document, Document::Tweet(text) if text.trim_end().ends_with('…'));
    let cut = texts
        .iter()
        .zip(examples.documents())
        .filter(|pair| is_cut(pair.1));
    let openings: FxHashSet<_> = cut
        .filter_map(|(words, _)| words.get(..CUT_OPENING_WORDS))
        .collect();
    sets.join_equal(
        texts
            .iter()
            .map(|words| openings.get(words.get(..CUT_OPENING_WORDS)?)),
    );

    let mut bags: Vec<Vec<u64>> = distinct.par_iter().map(|&text| bag(&texts[text])).collect();
    let common = common_words(&bags);
    let lists = texts.par_iter_mut().chain(&mut bags);
    lists.for_each(|words| {
        // A long text of common words alone is a template that fills much of the data.
        let telling = words.iter().filter(|word| !common.contains(word));
        if words.len() < TEMPLATE_WORDS || telling.count() >= FEWEST_WORDS {
            words.retain(|word| !common.contains(word));
        }
    });
    if !examples.are_feeds() {
        sets.join_equal(texts.iter().map(|words| words.get(..OPENING_WORDS)));
    }

    let pairs: Vec<_> = (0..BANDS)
        .into_par_iter()
        .flat_map_iter(|band| similar(&bags, band))
        .collect();
    for (a, b) in pairs {
        sets.join(distinct[a], distinct[b]);
    }
}

/// The same for all its spellings and disguises, and none for what a retweet or a repost adds.
fn word(token: &Token<'_>) -> Option<u64> {
    let is_laughter =
        token.text.len() > 3 && token.text.bytes().all(|letter| b"jhae".contains(&letter));
    let letter = |c: char| match "013457".find(c) {
        Some(digit) if token.kind == Kind::Word => char::from(b"oieast"[digit]),
        _ => c,
    };
    let is_word = matches!(token.kind, Kind::Word | Kind::Number | Kind::Hashtag);
    (is_word && !is_laughter && token.text != "rt").then(|| {
        if token.text.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return xxh3_64(token.text.as_bytes());
        }
        let plain = token
            .text
            .nfd()
            .filter(|&c| !is_combining_mark(c))
            .map(letter);
        xxh3_64(plain.collect::<String>().as_bytes())
    })
}

fn bag(words: &[u64]) -> Vec<u64> {
    let mut bag = words.to_vec();
    bag.sort_unstable();
    bag.dedup();
    bag
}

fn common_words(bags: &[Vec<u64>]) -> FxHashSet<u64> {
    let mut counts = FxHashMap::<u64, usize>::default();
    bags.iter()
        .flatten()
        .for_each(|&word| *counts.entry(word).or_default() += 1);
    counts.retain(|_, count| *count > LEAST_COMMON.max(bags.len() / 10));
    counts.into_keys().collect()
}

/// The similar pairs of bags among those that agree on the hashes of one band.
fn similar(bags: &[Vec<u64>], band: u64) -> Vec<(usize, usize)> {
    let multipliers = [0, 1, 2].map(|hash| xxh3_64(&(band * HASHES + hash).to_le_bytes()) | 1);
    let bucket = |bag: &[u64]| {
        let least = |by: u64| {
            bag.iter()
                .map(|word| word.wrapping_mul(by))
                .min()
                .unwrap_or(0)
        };
        multipliers
            .map(least)
            .into_iter()
            .fold(0, u64::wrapping_add)
    };
    let mut buckets: Vec<(u64, usize)> = (bags.iter().enumerate())
        .filter(|(_, bag)| bag.len() >= FEWEST_WORDS)
        .map(|(place, bag)| (bucket(bag), place))
        .collect();
    buckets.sort_unstable();
    let mut pairs = Vec::new();
    for bucket in buckets.chunk_by(|a, b| a.0 == b.0) {
        for (place, &(_, text)) in bucket.iter().enumerate() {
            let earlier = bucket[..place].iter().rev().take(NEIGHBOURS);
            let alike =
                earlier.filter(|other| jaccard(&bags[other.1], &bags[text]) >= LEAST_SIMILARITY);
            pairs.extend(alike.map(|other| (other.1, text)));
        }
    }
    pairs
}

fn jaccard(a: &[u64], b: &[u64]) -> f32 {
    let shared = a
        .iter()
        .filter(|word| b.binary_search(word).is_ok())
        .count();
    shared as f32 / (a.len() + b.len() - shared) as f32
}
