//! Tells text that a vocabulary cannot speak for.

use super::letters::{is_capitalized, is_noise, write_plain};
use super::pieces::Pieces;
use super::vocabulary::{RARE, Vocabulary};
use crate::chars::{Class, Form, class, form};

/// A script is known if it opens one word in this many.
const SCRIPT_SHARE: usize = 50;
/// What a clause in an unknown script weighs: two words in lower case, or five ideographs.
const CLAUSE: usize = 10;
/// A smaller vocabulary lacks too many words of its own language to tell another by them.
const FEWEST_WORDS: usize = 5_000;
/// The evidence of another language at which a text is foreign, and at which it surely is not.
const FOREIGN: i32 = 8;
const NATIVE: i32 = -7;
/// The evidence of a letter that the commonest words hardly use, such as `ã` or `ß`.
const ODD_LETTER: i32 = 4;
const FEWEST_USES: usize = 3;

/// A block of Unicode, or several that one language mixes.
type Script = u32;
const LATIN: Script = 0;
const THAI: Script = 0xE00 >> 7;
const IDEOGRAPHS: Script = 0x3000 >> 7;

fn script(c: char) -> Script {
    let first = match c {
        ..'\u{370}' | '\u{1D00}'..='\u{1EFF}' => 0,
        '\u{370}'..='\u{3FF}' | '\u{1F00}'..='\u{1FFF}' => 0x380,
        '\u{400}'..='\u{52F}' => 0x400,
        '\u{600}'..='\u{77F}' => 0x600,
        '\u{1200}'..='\u{139F}' => 0x1200,
        '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' => 0x3000,
        '\u{AC00}'..='\u{D7FF}' => 0xAC00,
        _ => c as u32,
    };
    first >> 7
}

/// How a vocabulary's commonest words are written.
#[derive(Clone, Debug)]
pub(super) struct Writing {
    scripts: Vec<Script>,
    /// Its letters beyond ASCII.
    letters: Vec<char>,
}

impl Writing {
    pub(super) fn new(vocabulary: &Vocabulary) -> Self {
        let words = &vocabulary.words()[..vocabulary.words().len().min(FEWEST_WORDS)];
        let scripts = words
            .iter()
            .filter_map(|word| word.chars().next())
            .map(script);
        let letters = words
            .iter()
            .flat_map(|word| word.chars())
            .filter(|c| !c.is_ascii());
        Self {
            scripts: frequent(scripts.collect(), words.len() / SCRIPT_SHARE),
            letters: frequent(letters.collect(), FEWEST_USES),
        }
    }

    /// Whether most of the text, or a clause of it, is in other scripts.
    pub(super) fn has_other_script(&self, text: &str) -> bool {
        let known = &self.scripts;
        if known.contains(&LATIN) && !may_have_other_letters(text) {
            return false;
        }
        let (mut native, mut foreign, mut weight) = (0, 0, 0);
        for word in Pieces::words(text) {
            // Styled letters belong to no script.
            let letters: Vec<char> = (word.chars())
                .filter(|&c| class(c).is_in(Class::LETTERS) && form(c) == Form::Stable)
                .collect();
            for run in letters.chunk_by(|&a, &b| script(a) == script(b)) {
                if known.contains(&script(run[0])) {
                    native += run.len();
                } else if !is_drawing(text, word, run) {
                    let (letters, words) = match script(run[0]) {
                        IDEOGRAPHS => (2 * run.len(), 2 * run.len()),
                        THAI => (run.len(), run.len()),
                        _ if is_capitalized(word) => (run.len(), 2),
                        _ if run[0].is_lowercase() => (run.len(), 5),
                        _ => (run.len(), 4),
                    };
                    foreign += letters;
                    weight += words;
                }
            }
        }
        foreign > native || weight >= CLAUSE
    }

    /// Whether too few of the words are well known for the text to be in the vocabulary's languages.
    pub(super) fn has_other_language(
        &self,
        vocabulary: &Vocabulary,
        text: &str,
        plain: &mut String,
    ) -> bool {
        if vocabulary.words().len() < FEWEST_WORDS {
            return false;
        }
        let is_odd =
            |c: char| matches!(c, 'ß'..='ɏ') && c.is_lowercase() && !self.letters.contains(&c);
        let mut total = 0;
        for word in Pieces::words(text) {
            total += evidence(vocabulary, word, plain);
            if !word.is_ascii() && word.contains(is_odd) {
                total += ODD_LETTER;
            }
            if total <= NATIVE {
                break;
            }
        }
        total >= FOREIGN
    }
}

/// The values that come at least so many times.
fn frequent<T: Copy + Ord>(mut values: Vec<T>, least: usize) -> Vec<T> {
    values.sort_unstable();
    let runs = values.chunk_by(|a, b| a == b);
    runs.filter(|run| run.len() >= least)
        .map(|run| run[0])
        .collect()
}

/// False if there are only Latin letters, common signs and emoji. Without an early exit it vectorises.
fn may_have_other_letters(text: &str) -> bool {
    let is_other = |byte: u8| (0xCD..=0xED).contains(&byte) & (byte != 0xE2);
    text.bytes()
        .fold(false, |found, byte| found | is_other(byte))
}

/// Whether a run of letters in `word` is part of a face or an ornament: `¯\_(ツ)_/¯`, `ღ`.
fn is_drawing(text: &str, word: &str, run: &[char]) -> bool {
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    let around = [
        text[..start].chars().next_back(),
        text[start + word.len()..].chars().next(),
    ];
    let is_stroke =
        |c: char| class(c) == Class::Symbol && !".,:;!?¡¿\"'«»…。，、！？،؟।".contains(c);
    let is_vowel_sign = |c| class(c) == Class::Mark && script(c) == script(run[0]);
    let has_vowel_sign = word.chars().nth(1).is_some_and(is_vowel_sign);
    let is_word = matches!(run[0], '\u{4E00}'..='\u{9FFF}') || has_vowel_sign;
    (run.len() < 4 && around.into_iter().flatten().any(is_stroke))
        || (!is_word && run.iter().all(|&c| c == run[0]))
}

/// How much likelier a word is in another language, roughly in bits.
fn evidence(vocabulary: &Vocabulary, word: &str, plain: &mut String) -> i32 {
    let cached = vocabulary.cached_rank(word);
    let is_sign = |byte: u8| byte.is_ascii() && !byte.is_ascii_alphabetic();
    if word.len() < 2 || (cached.is_none() && word.bytes().any(is_sign)) {
        return 0;
    }
    let rank = cached.or_else(|| {
        write_plain(word, 'i', plain);
        vocabulary.rank(plain)
    });
    // Neighbouring languages share their short words, and a vocabulary holds some at low ranks.
    match (rank, word.len()) {
        (Some(..300), 2) => -1,
        (Some(..300), 3) => -2,
        (Some(..1_000), 4..) => -3,
        (Some(..3_000), 4..) => -2,
        (Some(..1_500), _) => 0,
        (Some(..RARE), 5..) => -1,
        (Some(..RARE), _) => 2 * i32::from(!is_capitalized(word)),
        _ if is_capitalized(word) || is_noise(plain) => 0,
        (Some(_), 5..) => 1,
        _ => 3,
    }
}
