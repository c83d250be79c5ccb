//! Finds the examples that must stay on one side of any split.

mod copies;
mod families;

use std::hash::Hash;

use aggro_text::{Document, Token, Tokenizer, Tokens};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Examples;

/// The group of each example: its own, joined with those of its copies and its family.
pub(crate) fn find(examples: &Examples<'_>) -> Vec<usize> {
    let mut sets = DisjointSets::of(examples.targets().groups());
    if examples.are_feeds() {
        families::join(examples, &mut sets);
    }
    copies::join(examples, &mut sets);
    sets.into_groups()
}

/// `groups`, with those joined that share a key.
pub(crate) fn joined<K: Hash + Eq>(groups: &[usize], keys: &[Option<K>]) -> Vec<usize> {
    let mut sets = DisjointSets::of(groups);
    sets.join_equal(keys.iter().map(Option::as_ref));
    sets.into_groups()
}

/// What `read` makes of each token of each document.
fn read_tokens<T: Send>(
    documents: &[Document<'_>],
    read: impl Fn(&str, Token<'_>) -> Option<T> + Sync,
) -> Vec<Vec<T>> {
    let of_document = |tokens: &mut Tokens, document: &Document<'_>| {
        let mut kept = Vec::new();
        for tweet in document.tweets() {
            Tokenizer::Tweet.tokenize_into(tweet, tokens);
            kept.extend(tokens.iter().filter_map(|token| read(tweet, token)));
        }
        kept
    };
    documents
        .par_iter()
        .map_init(Tokens::default, of_document)
        .collect()
}

/// Union-find over the examples.
struct DisjointSets {
    parents: Vec<usize>,
    sizes: Vec<usize>,
}

impl DisjointSets {
    fn of(groups: &[usize]) -> Self {
        let mut sets = Self {
            parents: (0..groups.len()).collect(),
            sizes: vec![1; groups.len()],
        };
        sets.join_equal(groups.iter().map(Some));
        sets
    }

    fn root(&mut self, mut example: usize) -> usize {
        while self.parents[example] != example {
            self.parents[example] = self.parents[self.parents[example]];
            example = self.parents[example];
        }
        example
    }

    /// Joins two sets, unless that would make one of more than `most`.
    fn join_up_to(&mut self, a: usize, b: usize, most: usize) {
        let mut roots = [self.root(a), self.root(b)];
        roots.sort_by_key(|&root| self.sizes[root]);
        let [small, large] = roots;
        if small != large && self.sizes[small] + self.sizes[large] <= most {
            self.parents[small] = large;
            self.sizes[large] += self.sizes[small];
        }
    }

    fn join(&mut self, a: usize, b: usize) {
        self.join_up_to(a, b, usize::MAX);
    }

    /// Joins the examples with equal keys, and gives the first with each key.
    fn join_equal<K: Hash + Eq>(&mut self, keys: impl Iterator<Item = Option<K>>) -> Vec<usize> {
        let (mut first_with, mut firsts) = (FxHashMap::default(), Vec::new());
        for (example, key) in keys.enumerate() {
            match key.map(|key| *first_with.entry(key).or_insert(example)) {
                Some(first) if first == example => firsts.push(example),
                Some(first) => self.join(first, example),
                None => {}
            }
        }
        firsts
    }

    fn into_groups(mut self) -> Vec<usize> {
        (0..self.parents.len())
            .map(|example| self.root(example))
            .collect()
    }
}
