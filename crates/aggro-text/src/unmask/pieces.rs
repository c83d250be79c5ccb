//! Finds the parts of a text that may be words in disguise.

use std::ops::Range;

use super::letters::is_letter_sign;
use crate::chars::{Class, Form, class, form};

/// Shows each run of letters, digits and signs that may stand for letters. Links, mentions,
/// hashtags and placeholders are left out.
pub(super) fn for_each_piece(text: &str, mut visit: impl FnMut(Range<usize>)) {
    for chunk in text.split_ascii_whitespace() {
        let start = chunk.as_ptr().addr() - text.as_ptr().addr();
        if chunk.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            visit(start..start + chunk.len());
        } else if !chunk.contains("://") && !chunk.starts_with("www.") {
            for piece in chunk.split(|c| !is_in_word(c)).filter_map(trimmed) {
                let start = piece.as_ptr().addr() - text.as_ptr().addr();
                visit(start..start + piece.len());
            }
        }
    }
}

fn is_in_word(c: char) -> bool {
    class(c).is_in(Class::WORD) || is_letter_sign(c) || c == '<' || c == '&'
        // Circled letters and the like, and what cannot be seen.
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
    let is_markup = piece.starts_with(['@', '#']) || piece.contains(['<', '&']);
    (!piece.is_empty() && !is_markup).then_some(piece)
}
