//! Finds the feeds that come from one source.
//!
//! A fleet of bots shares its templates, and a corpus may hold several feeds cut from one account.
//! A model recognises the rest of such a family from any one member, so held-out scores are only
//! honest when the whole family is held out together.

use aggro_text::{Document, Kind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{DisjointSets, read_tokens};
use crate::Examples;

/// A word in more feeds than this says little about who wrote them. The limit also keeps the
/// number of pairs to compare in proportion to the number of words.
const MAX_FEEDS_OF_RARE_WORD: usize = 40;

/// Two feeds are related if their similarity is above `LEAST_SIMILARITY + CHANCE / feeds`: in a
/// smaller corpus, more words pass as rare, and strangers share more of them.
const LEAST_SIMILARITY: f32 = 0.05;
const CHANCE: f32 = 30.0;

/// No family outgrows one of this many parts of its class, so that a chain of likenesses cannot
/// leave a fold nothing to learn from.
const PARTS_OF_CLASS: usize = 5;

/// Joins feeds of one class that share many rare words, names and hashtags, the closest first.
pub(super) fn join(examples: &Examples<'_>, sets: &mut DisjointSets) {
    let (classes, sizes) = (
        examples.targets().classes(),
        examples.targets().class_sizes(),
    );
    let mut links = links(&rare_words(examples.documents()), classes);
    links.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, a, b) in links {
        sets.join_up_to(a, b, sizes[classes[a]] / PARTS_OF_CLASS);
    }
}

/// For each rare word, the feeds that use it, in order.
fn rare_words(documents: &[Document<'_>]) -> Vec<Vec<usize>> {
    let feeds = read_tokens(documents, |tweet, token| match token.kind {
        Kind::Mention => Some(xxh3_64(tweet[token.span].as_bytes())),
        _ => Some(xxh3_64(token.text.as_bytes())),
    });
    let mut users = FxHashMap::<u64, Vec<usize>>::default();
    for (feed, words) in feeds.into_iter().enumerate() {
        for word in words {
            let users = users.entry(word).or_default();
            if users.last() != Some(&feed) && users.len() <= MAX_FEEDS_OF_RARE_WORD {
                users.push(feed);
            }
        }
    }
    users.retain(|_, users| (2..=MAX_FEEDS_OF_RARE_WORD).contains(&users.len()));
    // A hash map's order differs between processors, and sums would follow it.
    let mut users: Vec<_> = users.into_values().collect();
    users.sort_unstable();
    users
}

/// The related pairs of feeds within each class, with their similarity: the cosine between their
/// sets of rare words, where a word counts in inverse proportion to the feeds that use it.
fn links(rare_words: &[Vec<usize>], classes: &[usize]) -> Vec<(f32, usize, usize)> {
    let mut words_of: Vec<Vec<&[usize]>> = vec![Vec::new(); classes.len()];
    for users in rare_words {
        users.iter().for_each(|&feed| words_of[feed].push(users));
    }
    let weight = |users: &[usize]| 1.0 / users.len() as f32;
    let length = |words: &Vec<&[usize]>| words.iter().copied().map(weight).sum::<f32>().sqrt();
    let lengths: Vec<f32> = words_of.iter().map(length).collect();
    let threshold = LEAST_SIMILARITY + CHANCE / classes.len() as f32;

    let links_of = |feed: usize| {
        let mut shared = std::collections::BTreeMap::new();
        for users in &words_of[feed] {
            let earlier = users.iter().take_while(|&&other| other < feed);
            for &other in earlier.filter(|&&other| classes[other] == classes[feed]) {
                *shared.entry(other).or_insert(0.0) += weight(users);
            }
        }
        let lengths = &lengths;
        (shared.into_iter())
            .map(move |(other, shared)| (shared / (lengths[feed] * lengths[other]), feed, other))
            .filter(|link| link.0 > threshold)
    };
    let feeds = (0..classes.len()).into_par_iter();
    feeds.flat_map_iter(links_of).collect()
}
