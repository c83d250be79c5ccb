//! Finds faces drawn with punctuation and letters.

use crate::chars::{char_at, is_alphanumeric_at, starts_with_folded};

/// Faces that follow no grammar. Letters match in either case.
const DRAWN: [&str; 33] = [
    "</3", "\\o/", "^_^", "^.^", "^-^", "^^", "-_-", "-.-", "._.", ".-.", "*_*", "*-*", "*.*",
    "*o*", ">_<", ">.<", ";_;", ";-;", "@_@", "¬_¬", "¬¬", "u.u", "u_u", "n.n", "n_n", "o.o",
    "o_o", "t.t", "t_t", "x_x", "x-d", "8-)", "8-(",
];
/// Faces that are ordinary punctuation unless they have a space on each side.
const REVERSED: [&str; 8] = ["(:", "):", "(-:", ")-:", "(;", "(=", "D:", "c:"];

/// How each of those starts, which spares most punctuation a look at them all.
const OPENINGS: [u16; DRAWN.len() + REVERSED.len()] = {
    let (mut openings, mut at) = ([0; DRAWN.len() + REVERSED.len()], 0);
    while at < openings.len() {
        let face = if at < DRAWN.len() {
            DRAWN[at]
        } else {
            REVERSED[at - DRAWN.len()]
        };
        openings[at] = opening([face.as_bytes()[0], face.as_bytes()[1]]);
        at += 1;
    }
    openings
};

/// Blind to case.
const fn opening(bytes: [u8; 2]) -> u16 {
    u16::from_le_bytes(bytes) | 0x2020
}

/// The length of the emoticon that starts at `start`, where a symbol stands.
#[inline]
pub(crate) fn at_symbol(text: &str, start: usize) -> Option<usize> {
    let rest = &text[start..];
    // Most symbols stand before a space, and no face is one character long.
    if rest.as_bytes().get(1).is_none_or(|&next| next == b' ') {
        return None;
    }
    sideways(rest)
        .or_else(|| heart(rest))
        .or_else(|| listed(text, start))
}

/// The length of the emoticon that starts with the word `text[start..end]`.
#[inline]
pub(crate) fn at_word(text: &str, start: usize, end: usize) -> Option<usize> {
    match &text.as_bytes()[start..] {
        [b'x' | b'X', ..] if is_laugh(&text[start..end]) => Some(end - start),
        [_, b'.' | b'_' | b'-' | b':', ..] => listed(text, start),
        _ => None,
    }
}

/// `xD`, with either letter repeated.
fn is_laugh(word: &str) -> bool {
    let mouth = word.trim_start_matches(['x', 'X']);
    !mouth.is_empty() && mouth.trim_start_matches(['d', 'D']).is_empty()
}

/// Eyes and a mouth, with optional brows, tear and nose: `:)`, `>:-(`, `:'DDD`.
fn sideways(text: &str) -> Option<usize> {
    let face = text.strip_prefix('>').unwrap_or(text);
    let rest = face
        .strip_prefix([':', ';', '='])
        .filter(|rest| !rest.is_empty())?;
    let rest = rest.strip_prefix(['\'', '’']).unwrap_or(rest);
    let rest = match rest.as_bytes() {
        [b'-' | b'^', ..] | [b'o', b')', ..] => &rest[1..],
        _ => rest,
    };
    let mouth = char_at(rest, 0);
    let is_mouth = match mouth {
        ')' | '(' | ']' | '[' | '}' | '{' | '/' | '\\' | '|' | '*' | '$' | '@' => true,
        'D' | 'P' | 'p' | 'S' | 'O' => true,
        // After `=` or `;` these are more often a formula or a list.
        's' | 'o' | 'v' | 'V' | 'c' | 'C' | 'x' | 'X' | '3' => face.starts_with(':'),
        _ => false,
    };
    if !is_mouth {
        return None;
    }
    let after = rest.trim_start_matches(mouth);
    let opens_something = is_alphanumeric_at(after, 0) || after.starts_with('_');
    (mouth == ')' || !opens_something).then_some(text.len() - after.len())
}

fn heart(text: &str) -> Option<usize> {
    let after = text.strip_prefix("<3")?.trim_start_matches('3');
    (!after.starts_with(|c: char| c.is_ascii_digit())).then_some(text.len() - after.len())
}

fn listed(text: &str, start: usize) -> Option<usize> {
    let (before, rest) = text.split_at(start);
    if !OPENINGS.contains(&opening(*rest.as_bytes().first_chunk()?)) {
        return None;
    }
    let drawn = DRAWN
        .iter()
        .find(|face| starts_with_folded(rest, face) && !is_alphanumeric_at(rest, face.len()));
    let reversed = || {
        REVERSED.iter().find(|&&face| {
            rest.starts_with(face)
                && char_at(rest, face.len()).is_whitespace()
                && before.chars().next_back().is_none_or(char::is_whitespace)
        })
    };
    drawn.or_else(reversed).map(|face| face.len())
}
