//! Finds a user's phrases in a text.

use std::ops::Range;

use hashbrown::HashMap;

use crate::chars::without_accents;
use crate::{Kind, Tokenizer};

const ROOT: usize = 0;

/// A phrase that could never match.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the phrase {phrase:?} has no word, number or emoji: add one, or leave the phrase out")]
pub struct EmptyPhrase {
    /// The phrase as it was given.
    pub phrase: String,
    /// Its place among the phrases, from 0.
    pub place: usize,
}

/// Phrases that are matched by whole tokens.
///
/// Case, accents, a hashtag's `#`, and the punctuation and spacing between words do not count.
/// `ñ` is a letter of its own. A link or a mention matches only itself.
///
/// ```
/// let phrases = aggro_text::Phrases::new(["perro", "perro caliente"])?;
/// assert_eq!(phrases.find("un PERRO-caliente, dos perros"), [(3..17, 1)]);
/// # Ok::<(), aggro_text::EmptyPhrase>(())
/// ```
///
/// To see through disguises, [unmask](crate::Unmasker::unmask) both the phrases and the text.
#[derive(Clone, Debug)]
pub struct Phrases {
    phrases: Vec<String>,
    symbols: HashMap<String, usize>,
    /// An Aho-Corasick automaton of the reversed phrases, by state and symbol. Reading a text
    /// backwards, it gives the longest phrase that starts at each token.
    edges: HashMap<(usize, usize), usize>,
    states: Vec<State>,
}

#[derive(Clone, Copy, Debug, Default)]
struct State {
    failure: usize,
    /// The number of tokens and the place of the longest phrase that has just been read.
    longest: Option<(usize, usize)>,
}

impl Phrases {
    /// Of phrases that match the same texts, the first is the one that is found.
    pub fn new(phrases: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, EmptyPhrase> {
        let mut set = Self::default();
        // Each edge's depth, source, symbol and target.
        let mut edges = Vec::new();
        for (place, phrase) in phrases.into_iter().map(Into::into).enumerate() {
            let (mut symbols, mut has_word) = (Vec::new(), false);
            for_each_key(&phrase, |key, kind, _| {
                let next = set.symbols.len();
                symbols.push(*set.symbols.entry_ref(key).or_insert(next));
                has_word |= !matches!(kind, Kind::Url | Kind::Mention);
            });
            if !has_word {
                return Err(EmptyPhrase { phrase, place });
            }
            let mut state = ROOT;
            for (depth, &symbol) in symbols.iter().rev().enumerate() {
                state = *set.edges.entry((state, symbol)).or_insert_with(|| {
                    edges.push((depth, state, symbol, set.states.len()));
                    set.states.push(State::default());
                    set.states.len() - 1
                });
            }
            set.states[state]
                .longest
                .get_or_insert((symbols.len(), place));
            set.phrases.push(phrase);
        }
        edges.sort_unstable();
        for (_, source, symbol, target) in edges.into_iter().filter(|edge| edge.1 != ROOT) {
            let failure = set.step(set.states[source].failure, symbol);
            let longest = set.states[target].longest.or(set.states[failure].longest);
            set.states[target] = State { failure, longest };
        }
        Ok(set)
    }

    /// The phrases as they were given.
    pub fn phrases(&self) -> &[String] {
        &self.phrases
    }

    /// The bytes of each match and the place of its phrase, in order.
    ///
    /// Of matches that share a token, the leftmost and then the longest is kept. Time is linear in
    /// the length of the text.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        if self.phrases.is_empty() {
            return Vec::new();
        }
        let mut tokens = Vec::new();
        for_each_key(text, |key, _, span| {
            tokens.push((span, self.symbols.get(key).copied(), None));
        });
        let mut state = ROOT;
        for (_, symbol, longest) in tokens.iter_mut().rev() {
            state = symbol.map_or(ROOT, |symbol| self.step(state, symbol));
            *longest = self.states[state].longest;
        }
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some((first, _, longest)) = tokens.get(at) {
            at += longest.map_or(1, |(length, _)| length);
            found.extend(longest.map(|(_, place)| (first.start..tokens[at - 1].0.end, place)));
        }
        found
    }

    fn step(&self, mut state: usize, symbol: usize) -> usize {
        loop {
            match self.edges.get(&(state, symbol)) {
                Some(&next) => return next,
                None if state == ROOT => return ROOT,
                None => state = self.states[state].failure,
            }
        }
    }
}

impl Default for Phrases {
    /// No phrases.
    fn default() -> Self {
        Self {
            phrases: Vec::new(),
            symbols: HashMap::new(),
            edges: HashMap::new(),
            states: vec![State::default()],
        }
    }
}

/// Shows what is compared of each token that counts, with its kind and its bytes.
fn for_each_key(text: &str, mut visit: impl FnMut(&str, Kind, Range<usize>)) {
    let mut key = String::new();
    for token in Tokenizer::Tweet.tokenize(text).iter() {
        key.clear();
        match token.kind {
            Kind::Punctuation => continue,
            Kind::Emoticon if !token.text.chars().all(char::is_alphabetic) => continue,
            Kind::Url | Kind::Mention => key = text[token.span.clone()].to_lowercase(),
            Kind::Emoji => key.push_str(token.text),
            _ => (token.text.chars().filter(|c| !matches!(c, '#' | '\'')))
                .for_each(|c| without_accents(c, |letter| key.push(letter))),
        }
        visit(&key, token.kind, token.span);
    }
}
