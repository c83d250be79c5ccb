//! Finds the parts of a text that may be words in disguise.

use std::ops::Range;

use super::LONGEST_WORD;
use super::letters::{is_capitalized, is_letter_sign};
use crate::chars::{BYTE_CLASSES, Class, Form, char_at, class, form};
use crate::runs::letters_length;
use crate::{link, styled};

/// The most syllables that are read together.
const MOST_SYLLABLES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// ASCII letters, and nothing after them that may continue a word.
    Plain,
    /// Letters, digits and signs that may stand for letters.
    Word,
    /// A word with the `@` or `!` before it. Unless it is a mention, the word alone comes next.
    Signed,
    /// With its `#`.
    Hashtag,
}

/// The pieces of a text, in order. Links and placeholders are left out.
pub(super) struct Pieces<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Pieces<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// Only the words, without mentions and hashtags.
    pub(super) fn words(text: &'a str) -> impl Iterator<Item = &'a str> {
        let words = Self::new(text).filter(|piece| matches!(piece.1, Shape::Plain | Shape::Word));
        words.map(|(piece, _)| &text[piece])
    }

    /// Goes on from byte `at`, unless that has been passed.
    pub(super) fn skip_to(&mut self, at: usize) {
        self.at = self.at.max(at);
    }

    /// Moves past whatever starts here, and gives it if it is a piece.
    fn step(&mut self) -> Option<(Range<usize>, Shape)> {
        let (text, start) = (self.text, self.at);
        let (before, rest) = text.split_at(start);
        let first = char_at(rest, 0);
        self.at += first.len_utf8();
        if !first.is_ascii() && !may_open_word(first) {
            return None;
        }
        if let Some((length, _)) = link::placeholder(rest) {
            self.at = start + length;
            return None;
        }
        match first {
            '#' if before.ends_with('&') => self.at = word_end(text, start, is_letter_sign),
            '#' => {
                self.at = word_end(text, self.at, |c| c == '_');
                return (self.at > start + 1).then_some((start..self.at, Shape::Hashtag));
            }
            '@' | '!' if !rest[1..].starts_with(['@', '!', '#', '*']) => {
                // The bound keeps `@a@a@a…` linear.
                let near = &text[..text.floor_char_boundary(self.at + 2 * LONGEST_WORD)];
                let word = &text[self.at..word_end(near, self.at, is_letter_sign)];
                let end = self.at + word.trim_end_matches('!').len();
                if first == '@' {
                    self.at = start + link::mention_length(rest).unwrap_or(1);
                }
                return (end > start + 1 && end >= self.at).then_some((start..end, Shape::Signed));
            }
            '@' | '!' | '*' => {}
            _ if first.is_ascii() && !first.is_ascii_alphanumeric() && !is_letter_sign(first) => {}
            _ => return self.word(start),
        }
        None
    }

    fn word(&mut self, start: usize) -> Option<(Range<usize>, Shape)> {
        let (text, mut classes) = (self.text, 0);
        let (before, rest) = text.split_at(start);
        let letters = crate::scan::run_end(rest, 0, &mut classes);
        if letters > 0
            && let Some(length) = link::url_at_word(rest, letters)
        {
            self.at = start + length;
            return None;
        }
        let end = match rest.as_bytes().get(letters) {
            None | Some(b' ' | b',') => start + letters,
            _ => word_end(text, start, is_letter_sign),
        };
        if end == start {
            if form(char_at(rest, 0)) == Form::Enclosed {
                self.at = start + styled::enclosed_run(rest).0;
            }
            return None;
        }
        self.at = end;
        let around = (before.as_bytes().last(), text.as_bytes().get(end));
        if matches!(around, (Some(b'<'), Some(b'>')) | (Some(b'&'), Some(b';'))) {
            return None;
        }
        // Signs are punctuation where they close an exclamation or an emphasis.
        let mut word = text[start..end].trim_end_matches('!');
        if before.ends_with('*') {
            word = word.trim_end_matches('*');
        }
        Some((start..start + word.len(), Shape::Word))
    }
}

impl Iterator for Pieces<'_> {
    type Item = (Range<usize>, Shape);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() {
            let start = self.at;
            let end = start + letters_length(&bytes[start..]);
            // Most pieces are a plain word, perhaps with a stop after it.
            self.at = match bytes[end..] {
                [] | [b' ' | b'\n', ..] => end + 1,
                [b',' | b'.' | b'?' | b'!' | b':']
                | [b',' | b'.' | b'?' | b'!' | b':', b' ', ..] => end + 2,
                // An emoji.
                [0xF0, 0x9F, 0x8C..=0xAB, ..] => end + 4,
                // A word with an accent.
                [0xC3, ..] if let Some(end) = latin_word_end(bytes, end) => {
                    self.at = end;
                    return Some((start..end, Shape::Word));
                }
                _ => match self.step() {
                    None => continue,
                    piece => return piece,
                },
            };
            if end > start {
                return Some((start..end, Shape::Plain));
            }
        }
        None
    }
}

fn may_open_word(c: char) -> bool {
    match form(c) {
        Form::Stable => class(c).is_in(Class::WORD) || is_letter_sign(c),
        form => form != Form::Invisible,
    }
}

/// The end of the Latin-1 letters from `at`, if a space or a comma comes next.
#[inline]
fn latin_word_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += match bytes[at..] {
            [] | [b' ' | b',', ..] => return Some(at),
            [0xC3, second, ..] if second != 0x97 && second != 0xB7 => 2,
            [byte, ..] if byte.is_ascii_alphabetic() => letters_length(&bytes[at..]),
            _ => return None,
        };
    }
}

/// The end of the letters and digits from `start`, among which these signs may stand.
fn word_end(text: &str, start: usize, is_sign: impl Fn(char) -> bool) -> usize {
    let mut end = start;
    while let Some(c) = text[end..].chars().next() {
        let mut length = c.len_utf8();
        let is_in_word = is_sign(c)
            || match c.is_ascii() {
                true => BYTE_CLASSES[c as usize].is_in(Class::WORD),
                false => match form(c) {
                    Form::Stable => class(c).is_in(Class::WORD),
                    Form::Invisible => true,
                    Form::Enclosed => {
                        let is_emoji;
                        (length, is_emoji) = styled::enclosed_run(&text[end..]);
                        // One emoji may stand for its letter, which the vocabulary will tell.
                        !is_emoji || is_one_letter(&text[end..end + length])
                    }
                    _ => class(c).is_in(Class::WORD) || is_letter(c),
                },
            };
        if !is_in_word {
            break;
        }
        end += length;
    }
    link::glued_url_start(&text[start..], end - start).map_or(end, |length| start + length)
}

/// Whether `c` is a letter in any style.
pub(super) fn is_letter(c: char) -> bool {
    c.is_alphabetic() || styled::plain_letter(c) != c
}

/// Whether no more than one character can be seen.
pub(super) fn is_one_letter(word: &str) -> bool {
    let mut visible = word
        .chars()
        .filter(|&c| c.is_ascii() || form(c) != Form::Invisible);
    visible.nth(1).is_none()
}

/// The parts of `pen-de-jo` or `pen.de.jo`, if `first` is the first of them.
pub(super) fn syllables(text: &str, first: Range<usize>) -> Option<Vec<Range<usize>>> {
    let separator = char_at(text, first.end);
    if !matches!(separator, '-' | '.' | '_' | '·' | '–' | '‐') {
        return None;
    }
    let before = text[..first.start].strip_suffix(separator);
    if before.is_some_and(|before| before.ends_with(char::is_alphanumeric)) {
        return None;
    }
    let next = |last: &Range<usize>| {
        let start = last.end + separator.len_utf8();
        let rest = text[last.end..].strip_prefix(separator)?;
        let length = word_end(rest, 0, |c| c == '@' || c == '$');
        (length > 0 && link::url_at_word(rest, length).is_none()).then_some(start..start + length)
    };
    next(&first)?;
    let parts = std::iter::successors(Some(first), next);
    let parts: Vec<_> = parts.take(MOST_SYLLABLES + 1).collect();
    (parts.len() <= MOST_SYLLABLES).then_some(parts)
}

/// The words that the writer marked in a hashtag's name: by capitals, underscores and numbers.
pub(super) fn marked_words(text: &str, name: Range<usize>) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut last = '_';
    for (at, c) in text[name.clone()].char_indices() {
        let (start, end) = (name.start + at, name.start + at + c.len_utf8());
        let rest = &text[end..name.end];
        let opens = match last {
            '_' => true,
            // One digit, or digits inside a word, may stand for letters.
            _ if c.is_ascii_digit() && !last.is_ascii_digit() => {
                let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
                after.len() < rest.len()
                    && (after.is_empty() || after.starts_with('_') || is_capitalized(after))
            }
            _ => c.is_uppercase() && (last.is_lowercase() || rest.starts_with(char::is_lowercase)),
        };
        match words.last_mut() {
            _ if c == '_' => {}
            Some(word) if !opens => word.end = end,
            _ => words.push(start..end),
        }
        last = c;
    }
    words
}
