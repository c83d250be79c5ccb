//! Finds the feeds that come from one source.
//!
//! A fleet of bots shares its templates, and a corpus may hold several feeds cut from one account.
//! A model recognises the rest of such a family from any one member, so held-out scores are only
//! honest when the whole family is held out together.

use crate::Vocabulary;
use aggro_text::{Document, Kind, Tokenizer, Tokens};
use rayon::prelude::*;

/// A word in more feeds than this says little about who wrote them. The limit also keeps the
/// number of pairs to compare in proportion to the number of words.
const MAX_FEEDS_OF_RARE_WORD: usize = 40;

/// Two feeds are related if their similarity is above `LEAST_SIMILARITY + CHANCE / feeds`: in a
/// smaller corpus, more words pass as rare, and strangers share more of them.
const LEAST_SIMILARITY: f32 = 0.05;
const CHANCE: f32 = 30.0;

/// A number for each feed, the same for feeds of one class that share many rare words, names and
/// hashtags. The closest are joined first, and no family outgrows its class's share of a fold.
pub(crate) fn find_families(
    documents: &[Document<'_>],
    classes: &[usize],
    folds: usize,
) -> Vec<usize> {
    let mut links = links(&rare_words(documents), classes);
    links.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut class_sizes = std::collections::HashMap::new();
    for class in classes {
        *class_sizes.entry(class).or_insert(0) += 1;
    }
    let mut family_of: Vec<usize> = (0..classes.len()).collect();
    let mut members: Vec<Vec<usize>> = (0..classes.len()).map(|feed| vec![feed]).collect();
    for (_, a, b) in links {
        let mut pair = [family_of[a], family_of[b]];
        pair.sort_by_key(|&family| members[family].len());
        let [small, large] = pair;
        let size = members[small].len() + members[large].len();
        if small != large && size * folds <= class_sizes[&classes[a]] {
            for feed in std::mem::take(&mut members[small]) {
                family_of[feed] = large;
                members[large].push(feed);
            }
        }
    }
    family_of
}

/// For each rare word, the feeds that use it, in order.
fn rare_words(documents: &[Document<'_>]) -> Vec<Vec<usize>> {
    let (mut vocabulary, mut tokens) = (Vocabulary::default(), Tokens::default());
    let mut users: Vec<Vec<usize>> = Vec::new();
    for (feed, document) in documents.iter().enumerate() {
        for tweet in document.tweets() {
            Tokenizer::Tweet.tokenize_into(tweet, &mut tokens);
            for token in tokens.iter() {
                let word = vocabulary.intern(match token.kind {
                    Kind::Mention => &tweet[token.span],
                    _ => token.text,
                });
                users.resize_with(vocabulary.len(), Vec::new);
                let users = &mut users[word as usize];
                if users.last() != Some(&feed) && users.len() <= MAX_FEEDS_OF_RARE_WORD {
                    users.push(feed);
                }
            }
        }
    }
    users.retain(|users| (2..=MAX_FEEDS_OF_RARE_WORD).contains(&users.len()));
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
