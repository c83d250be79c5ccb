//! Finds the parts of a text that may be words in disguise.

use std::ops::Range;

use super::letters::is_letter_sign;
use crate::chars::{Class, Form, class, form};

/// Shows each run of letters, digits and signs that may stand for letters. Links, mentions,
/// hashtags and placeholders are left out. It also says if the piece is sure to be ASCII letters.
pub(super) fn for_each_piece(text: &str, mut visit: impl FnMut(Range<usize>, bool)) {
    let (bytes, mut start) = (text.as_bytes(), 0);
    let run = |from: usize, holds: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| holds(byte)).count()
    };
    while start < bytes.len() {
        let letters = run(start, u8::is_ascii_alphabetic);
        let end = run(letters, |byte| !byte.is_ascii_whitespace());
        let chunk = &text[start..end];
        // Most chunks are a plain word, perhaps with a stop after it.
        if matches!(bytes[letters..end], [] | [b',' | b'.' | b'?' | b'!' | b':']) {
            if letters > start {
                visit(start..letters, true);
            }
        } else {
            for piece in before_link(chunk)
                .split(|c| !is_in_word(c))
                .filter_map(trimmed)
            {
                let start = piece.as_ptr().addr() - text.as_ptr().addr();
                let around = (bytes[..start].last(), bytes.get(start + piece.len()));
                if !matches!(around, (Some(b'<'), Some(b'>')) | (Some(b'&'), Some(b';'))) {
                    visit(start..start + piece.len(), false);
                }
            }
        }
        start = end + 1;
    }
}

fn before_link(chunk: &str) -> &str {
    let link = chunk
        .as_bytes()
        .windows(4)
        .position(|four| matches!(four, b"http" | b"www."));
    &chunk[..link.unwrap_or(chunk.len())]
}

#[inline]
fn is_in_word(c: char) -> bool {
    class(c).is_in(Class::WORD) || is_letter_sign(c)         // Circled letters and the like, and what cannot be seen.
        || (!c.is_ascii() && form(c) != Form::Stable && (c.is_alphabetic() || form(c) == Form::Invisible))
}

/// Without the signs that are punctuation where they stand.
fn trimmed(piece: &str) -> Option<&str> {
    let is_emphasised = piece.starts_with('*');
    let piece = piece.trim_start_matches(['*', '!']).trim_end_matches('!');
    let piece = if is_emphasised {
        piece.trim_end_matches('*')
    } else {
        piece
    };
    let is_name = piece.starts_with(['@', '#']);
    (!piece.is_empty() && !is_name).then_some(piece)
}
