//! Learns a vocabulary of words and pieces from texts.

use std::cmp::Reverse;

use aggro_text::{Tokenizer, Tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use super::subwords::{CONTINUATION, Cutter, MAX_PIECE_BYTES};

/// The most characters in a piece that is learned.
const PIECE_CHARACTERS: usize = 8;

/// How many times more pieces are tried than are kept.
const CANDIDATES: usize = 4;

/// A vocabulary of up to `size` entries for [`Unit::Subword`](super::Unit::Subword).
///
/// Every character that the texts hold is in it, even beyond that size, so that none of their
/// tokens is unknown. Two thirds of the rest are the most frequent tokens, and one third the pieces
/// that most of the other tokens are cut into. Tokens come first, the most frequent leading.
///
/// ```
/// use aggro_recurrent::learn_subwords;
/// use aggro_text::Tokenizer;
///
/// let texts = ["Hola hola, gatitos", "hola perritos, hola ratitos"];
/// let vocabulary = learn_subwords(texts, Tokenizer::Tweet, 100);
/// assert_eq!(vocabulary[0], "hola");
/// assert!(vocabulary.contains(&"##atitos".to_owned()) && vocabulary.contains(&"##g".to_owned()));
/// ```
pub fn learn_subwords(
    texts: impl IntoIterator<Item = impl AsRef<str>>,
    tokenizer: Tokenizer,
    size: usize,
) -> Vec<String> {
    let (mut counts, mut tokens) = (FxHashMap::default(), Tokens::new());
    for text in texts {
        tokenizer.tokenize_into(text.as_ref(), &mut tokens);
        tokens
            .iter()
            .for_each(|token| count(&mut counts, token.text));
    }
    let characters = characters(counts.keys());
    let room = size.saturating_sub(characters.len());
    let ranked = ranked(counts, usize::MAX, 1);
    let frequent = ranked.partition_point(|&(_, count)| count > 1);
    let words: Vec<&str> = ranked.iter().map(|(word, _)| word.as_str()).collect();

    let mut needed = 0;
    let whole = words[..frequent].iter().take_while(|&&word| {
        needed += usize::from(!characters.contains(word));
        needed <= room - room / 3
    });
    let (whole, rare) = words.split_at(whole.count());
    let mut fixed = characters.clone();
    fixed.extend(whole.iter().map(|&word| word.to_owned()));
    let pieces = pieces(rare, &fixed, size.saturating_sub(fixed.len()));

    // Room that the pieces leave goes to more tokens.
    fixed.extend(pieces.iter().cloned());
    let more = words[whole.len()..frequent]
        .iter()
        .filter(|&&word| !fixed.contains(word));
    let whole = whole
        .iter()
        .chain(more.take(size.saturating_sub(fixed.len())));
    let mut characters = Vec::from_iter(characters);
    characters.sort_unstable();
    let mut seen = FxHashSet::default();
    let entries = whole
        .map(|&word| word.to_owned())
        .chain(pieces)
        .chain(characters);
    entries.filter(|entry| seen.insert(entry.clone())).collect()
}

fn count(counts: &mut FxHashMap<String, usize>, entry: &str) {
    match counts.get_mut(entry) {
        Some(count) => *count += 1,
        None => drop(counts.insert(entry.to_owned(), 1)),
    }
}

/// Up to `most` of the entries that were counted at `least` so often, the most frequent first.
fn ranked(
    counts: impl IntoIterator<Item = (String, usize)>,
    most: usize,
    least: usize,
) -> Vec<(String, usize)> {
    let mut ranked: Vec<_> = counts
        .into_iter()
        .filter(|&(_, count)| count >= least)
        .collect();
    ranked.sort_unstable_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));
    ranked.truncate(most);
    ranked
}

/// Each character in the place where it was seen, and a letter or digit in both.
fn characters<'a>(words: impl Iterator<Item = &'a String>) -> FxHashSet<String> {
    let places = |word: &'a String| {
        word.char_indices()
            .map(|(at, character)| (character, at > 0))
    };
    let seen: FxHashSet<(char, bool)> = words.flat_map(places).collect();
    let mut entries = FxHashSet::default();
    for (character, is_later) in seen {
        if !is_later || character.is_alphanumeric() {
            entries.insert(character.to_string());
        }
        if is_later || character.is_alphanumeric() {
            entries.insert(format!("{CONTINUATION}{character}"));
        }
    }
    entries
}

/// Starts from the commonest substrings, and drops those that cutting uses least until `size` are
/// left. Each word counts once, since the words to come will resemble rare ones.
fn pieces(words: &[&str], fixed: &FxHashSet<String>, size: usize) -> Vec<String> {
    let words = || words.iter().filter(|word| word.len() <= MAX_PIECE_BYTES);
    let (mut counts, mut entry) = (FxHashMap::default(), String::new());
    for word in words() {
        for (start, _) in word.char_indices() {
            entry.replace_range(.., if start == 0 { "" } else { CONTINUATION });
            for character in word[start..].chars().take(PIECE_CHARACTERS) {
                entry.push(character);
                count(&mut counts, &entry);
            }
        }
    }
    counts.retain(|entry, _| !fixed.contains(entry));
    let mut pieces = ranked(counts, size.saturating_mul(CANDIDATES), 2);
    loop {
        let entries = pieces.iter().map(|(piece, _)| piece).chain(fixed);
        let numbers: FxHashMap<&str, usize> = entries.map(String::as_str).zip(0..).collect();
        let (cutter, mut uses) = (Cutter::of(numbers.keys().copied()), vec![0; numbers.len()]);
        for word in words() {
            let find = |entry: &str| numbers.get(entry).copied();
            cutter.cut(word, find, |piece| {
                piece.into_iter().for_each(|at| uses[at] += 1)
            });
        }
        let most = size.max(pieces.len() * 3 / 4);
        pieces = ranked(
            pieces.into_iter().map(|(piece, _)| piece).zip(uses),
            most,
            0,
        );
        if pieces.len() <= size {
            let used = pieces.into_iter().filter(|&(_, uses)| uses > 0);
            return used.map(|(piece, _)| piece).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_to_its_size_and_covers_every_token() {
        let stems = ["gat", "perr", "cas", "niñ", "lob", "pat", "mon", "sap"];
        let mut texts: Vec<_> = stems
            .iter()
            .map(|stem| format!("el {stem}itos de {stem}azos 😀"))
            .collect();
        texts.push("x".repeat(500));
        let least = learn_subwords(&texts, Tokenizer::Tweet, 0).len();
        for size in [0, least + 1, least + 9, 1000] {
            let entries = learn_subwords(&texts, Tokenizer::Tweet, size);
            assert!(entries.len() <= size.max(least));
            assert_eq!(
                entries.iter().collect::<FxHashSet<_>>().len(),
                entries.len()
            );
            let find = |entry: &str| entries.iter().position(|each| each == entry);
            let cutter = Cutter::of(entries.iter().map(String::as_str));
            for word in texts.iter().flat_map(|text| text.split(' ')) {
                cutter.cut(word, find, |piece| assert!(piece.is_some(), "{word}"));
            }
            if size >= least + 9 {
                for entry in ["el", "de", "##itos", "##azos"] {
                    assert!(find(entry).is_some(), "{entry} in {entries:?}");
                }
            }
        }
    }
}
