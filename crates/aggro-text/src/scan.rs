//! Finds where each token of a normalised text starts and ends.

use unicode_properties::emoji::{is_regional_indicator, is_tag_character};

use crate::chars::{BYTE_CLASSES, Class, JOINER, KEYCAP, char_at, class, is_skin_tone};
use crate::runs::lower_case_length;
use crate::{Kind, emoticon, link};

/// The most asterisks in a row that mask part of a word, as in `f**k`.
const LONGEST_MASK: usize = 6;

/// A token's place in the normalised text.
pub(crate) struct Piece {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) kind: Kind,
    /// For a word, a number or a hashtag, the union of its characters' classes.
    pub(crate) classes: u8,
}

impl Piece {
    fn new(start: usize, end: usize, kind: Kind) -> Self {
        Self {
            start,
            end,
            kind,
            classes: 0,
        }
    }
}

/// The first token at or after byte `start`.
#[inline]
pub(crate) fn next_piece(text: &str, mut start: usize) -> Option<Piece> {
    loop {
        let first = match *text.as_bytes().get(start)? {
            b' ' => {
                start += 1;
                continue;
            }
            byte if byte.is_ascii() => char::from(byte),
            _ => char_at(text, start),
        };
        match class(first) {
            Class::Lower | Class::Upper | Class::Digit => return Some(word(text, start)),
            Class::Symbol => return Some(symbol(text, start, first)),
            Class::Emoji => return Some(emoji(text, start, first)),
            Class::Space | Class::Mark => start += first.len_utf8(),
        }
    }
}

/// The length of a word of ASCII lower case that ends at a space, and is no face such as `xd`.
#[inline(always)]
pub(crate) fn plain_word_length(bytes: &[u8]) -> Option<usize> {
    let length = lower_case_length(bytes);
    (bytes.get(length) == Some(&b' ') && length > 0 && bytes[0] != b'x').then_some(length)
}

/// The end of the letters, digits and marks from `at`, whose classes are added to `classes`.
#[inline(always)]
pub(crate) fn run_end(text: &str, mut at: usize, classes: &mut u8) -> usize {
    while let Some(&byte) = text.as_bytes().get(at) {
        let ascii_class = BYTE_CLASSES[usize::from(byte)];
        if ascii_class.is_in(Class::WORD) {
            *classes |= ascii_class as u8;
            at += 1;
            continue;
        }
        if byte.is_ascii() {
            break;
        }
        let c = char_at(text, at);
        let class = class(c);
        if !class.is_in(Class::WORD) || c == KEYCAP {
            break;
        }
        *classes |= class as u8;
        at += c.len_utf8();
    }
    at
}

#[inline(always)]
fn word(text: &str, start: usize) -> Piece {
    let mut classes = 0;
    let end = run_end(text, start, &mut classes);
    let is_plain = text.as_bytes().get(end).is_none_or(|&next| next == b' ')
        && classes & Class::LETTERS != 0
        && !matches!(text.as_bytes()[start], b'x' | b'X' | b'U' | b'H');
    if is_plain {
        Piece {
            start,
            end,
            kind: Kind::Word,
            classes,
        }
    } else {
        word_in_context(text, start, end, classes)
    }
}

/// A run of letters and digits may begin a longer word, a URL, an emoticon or a keycap.
fn word_in_context(text: &str, start: usize, mut end: usize, mut classes: u8) -> Piece {
    let rest = &text[start..];
    if let Some(length) = link::url_at_word(rest, end - start) {
        return Piece::new(start, start + length, Kind::Url);
    }
    if link::is_url_placeholder(&text[start..end]) {
        return Piece::new(start, end, Kind::Url);
    }
    if let Some(length) = emoticon::at_word(text, start, end) {
        return Piece::new(start, start + length, Kind::Emoticon);
    }
    if end == start + 1 && classes == Class::Digit as u8 && text[end..].starts_with(KEYCAP) {
        return Piece::new(start, end + KEYCAP.len_utf8(), Kind::Emoji);
    }
    let is_retweet = text[start..end].eq_ignore_ascii_case("rt");
    while !is_retweet && let Some(length) = connector(&text[end..], classes) {
        classes |= Class::Symbol as u8;
        end = run_end(text, end + length, &mut classes);
    }
    let kind = if classes & Class::LETTERS == 0 {
        Kind::Number
    } else {
        Kind::Word
    };
    Piece {
        start,
        end: before_glued_url(text, start, end),
        kind,
        classes,
    }
}

/// The length of the punctuation that starts `text`, if it continues a word made of `classes`.
fn connector(text: &str, classes: u8) -> Option<usize> {
    let first = char_at(text, 0);
    let (length, then) = match (first, classes & Class::LETTERS != 0) {
        ('.' | ',' | ':' | '/', false) => (1, Class::Digit as u8),
        ('\'' | '’', true) => (first.len_utf8(), Class::LETTERS),
        ('*', true) => {
            let mask = text
                .bytes()
                .take(LONGEST_MASK)
                .take_while(|&byte| byte == b'*');
            (mask.count(), Class::LETTERS)
        }
        ('@', true) if !link::starts_with_mention_placeholder(text) => return Some(1),
        _ => return None,
    };
    let continues = class(char_at(text, length)).is_in(then) && !text[length..].starts_with("http");
    continues.then_some(length)
}

/// Shortens a word that runs into a URL, as in `lookhttps://example.com`.
fn before_glued_url(text: &str, start: usize, end: usize) -> usize {
    match link::glued_url_start(&text[start..], end - start) {
        Some(length) if length > 0 => start + length,
        _ => end,
    }
}

fn symbol(text: &str, start: usize, first: char) -> Piece {
    let rest = &text[start..];
    let mut end = start + first.len_utf8();
    if let Some((length, kind)) = link::placeholder(rest) {
        return Piece::new(start, start + length, kind);
    }
    if let Some(length) = emoticon::at_symbol(text, start) {
        return Piece::new(start, start + length, Kind::Emoticon);
    }
    match first {
        '#' | '*' if text[end..].starts_with(KEYCAP) => {
            return Piece::new(start, end + KEYCAP.len_utf8(), Kind::Emoji);
        }
        '@' if let Some(length) = link::mention_length(rest) => {
            return Piece::new(start, start + length, Kind::Mention);
        }
        '#' if let Some(piece) = hashtag(text, start) => return piece,
        // The next of these may open a token, so they form no runs.
        '@' | '#' | '<' | '[' | ':' => {}
        _ => end = text.len() - rest.trim_start_matches(first).len(),
    }
    Piece::new(start, end, Kind::Punctuation)
}

fn hashtag(text: &str, start: usize) -> Option<Piece> {
    let mut classes = 0;
    let mut end = run_end(text, start + 1, &mut classes);
    while text[end..].starts_with('_') {
        end = run_end(text, end + 1, &mut classes);
    }
    let end = before_glued_url(text, start, end);
    (classes & Class::LETTERS != 0 && end > start + 1).then_some(Piece {
        start,
        end,
        kind: Kind::Hashtag,
        classes,
    })
}

/// Normalisation has kept joiners and tags only where they belong to an emoji.
fn emoji(text: &str, start: usize, first: char) -> Piece {
    let mut end = start + first.len_utf8();
    let second = char_at(text, end);
    if is_regional_indicator(first) && is_regional_indicator(second) {
        end += second.len_utf8();
    }
    let mut previous = first;
    for c in text[end..].chars() {
        if !(previous == JOINER || c == JOINER || is_skin_tone(c) || is_tag_character(c)) {
            break;
        }
        end += c.len_utf8();
        previous = c;
    }
    Piece::new(start, end, Kind::Emoji)
}
