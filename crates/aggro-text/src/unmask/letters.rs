//! The plain letters behind a spelling.

use crate::chars::{Class, class, without_accents};
use crate::normalize;
use crate::styled::plain_letter;

/// Stands for any one letter.
pub(super) const MASK: char = '*';

/// Whether a sign may stand for a letter inside a word.
pub(super) fn is_letter_sign(c: char) -> bool {
    matches!(c, '*' | '#' | '@' | '$' | '!' | '€')
}

/// Writes `word` in lower case without accents, and with a letter for each digit, sign or foreign
/// letter that looks like one. `one` is the letter for `1`. `ñ` is a letter of its own.
pub(super) fn write_plain(word: &str, one: char, out: &mut String) {
    out.clear();
    if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        out.push_str(word);
        return out.make_ascii_lowercase();
    }
    if word.is_ascii() {
        return out.extend(word.chars().map(|c| plain_ascii(c, one)));
    }
    // Normalising costs more than all the rest, and changes no Latin-1 letter.
    let is_latin = word.bytes().all(|byte| byte < 0xC0 || byte == 0xC3);
    let word = if is_latin {
        word.into()
    } else {
        normalize(word)
    };
    for c in word.chars() {
        match c {
            _ if c.is_ascii() => out.push(plain_ascii(c, one)),
            'ñ' | 'Ñ' => out.push('ñ'),
            '€' => out.push('e'),
            _ => without_accents(c, |part| match plain_letter(part) {
                part if part.is_ascii() => out.push(plain_ascii(part, one)),
                part => out.push(latin_twin(part)),
            }),
        }
    }
}

fn plain_ascii(c: char, one: char) -> char {
    match c {
        '0' => 'o',
        '1' => one,
        '!' => 'i',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '7' => 't',
        '8' => 'b',
        '6' | '9' => 'g',
        '#' => MASK,
        _ => c.to_ascii_lowercase(),
    }
}

/// The ASCII letter that Unicode lists as confusable with `c` in either case, or `c` in lower case.
fn latin_twin(c: char) -> char {
    let twin = |c: char| {
        let mut buffer = [0; 4];
        let first = unicode_security::skeleton(c.encode_utf8(&mut buffer)).next();
        first.filter(char::is_ascii_alphabetic)
    };
    let lower = c.to_lowercase().next().unwrap_or(c);
    // A capital I is listed as an l, so its lower case is asked first.
    let cases = [
        if c.is_uppercase() && twin(c) == Some('l') {
            lower
        } else {
            c
        },
        lower,
    ];
    let twin = cases.into_iter().chain(c.to_uppercase()).find_map(twin);
    twin.map_or(lower, |twin| twin.to_ascii_lowercase())
}

/// How many values a [`sketch`] has.
pub(super) const SKETCHES: usize = 1 << 18;

/// A hash of a word's length and of a few bytes, whatever their case. It has no loop to mispredict.
#[inline]
pub(super) fn sketch(word: &str) -> usize {
    let bytes = word.as_bytes();
    let byte = |at: usize| bytes.get(at).map_or(0, |byte| byte | 0x20);
    let [last, middle] = [bytes.len().wrapping_sub(1), bytes.len() / 2];
    let sample = [
        byte(0),
        byte(1),
        byte(2.min(last)),
        byte(middle),
        byte(last.wrapping_sub(1)),
        byte(last),
        last as u8,
        0,
    ];
    (u64::from_le_bytes(sample).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SKETCHES.ilog2()))
        as usize
}

/// A hash of a word of up to 16 bytes, whatever its case. It has no loop either.
#[inline]
pub(super) fn fingerprint(word: &str) -> Option<u64> {
    let bytes = word.as_bytes();
    let (head, tail) = match bytes.len() {
        8..=16 => (
            u64::from_le_bytes(*bytes.first_chunk()?),
            u64::from_le_bytes(*bytes.last_chunk()?),
        ),
        4..8 => (
            u32::from_le_bytes(*bytes.first_chunk()?).into(),
            u32::from_le_bytes(*bytes.last_chunk()?).into(),
        ),
        length @ 1..4 => (
            u64::from(bytes[0]) << 8 | u64::from(bytes[length / 2]),
            bytes[length - 1].into(),
        ),
        _ => return None,
    };
    const LOWER: u64 = u64::from_le_bytes([0x20; 8]);
    let mix = |value: u64| {
        let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    Some(mix(
        mix(head | LOWER).wrapping_add(bytes.len() as u64) ^ (tail | LOWER)
    ))
}

/// Whether an ASCII letter may come three times in a row. Without an early exit it vectorises.
pub(super) fn has_triple_letter(text: &str) -> bool {
    let from = |skipped: usize| text.as_bytes().get(skipped..).unwrap_or_default();
    let triples = from(0).iter().zip(from(1)).zip(from(2));
    triples.fold(false, |found, ((a, b), c)| {
        found | ((((a ^ b) | (a ^ c)) & !0x20 == 0) & (*a >= b'A'))
    })
}

/// Whether a character comes three times in a row.
pub(super) fn is_stretched(word: &str) -> bool {
    let mut before = [' '; 2];
    word.chars().any(|c| {
        let is_third = before == [c, c];
        before = [before[1], c];
        is_third
    })
}

/// `word` with each run of three or more equal characters cut to one.
pub(super) fn unstretched(word: &str) -> String {
    let mut short = String::with_capacity(word.len());
    for (c, length) in runs(word) {
        short.extend(std::iter::repeat_n(c, if length < 3 { length } else { 1 }));
    }
    short
}

/// Each run of equal characters, with its length.
fn runs(word: &str) -> impl Iterator<Item = (char, usize)> {
    let mut letters = word.chars().peekable();
    std::iter::from_fn(move || {
        let c = letters.next()?;
        Some((c, 1 + std::iter::from_fn(|| letters.next_if_eq(&c)).count()))
    })
}

/// The characters of `word`, with each run of equal ones cut to one.
pub(super) fn undoubled(word: &str) -> impl Iterator<Item = char> {
    runs(word).map(|run| run.0)
}

/// Whether a word is written as a name is: a capital, and then lower case.
pub(super) fn is_capitalized(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_uppercase) && letters.next().is_some_and(char::is_lowercase)
}

/// Whether `stretched` doubles each letter that `word` does, given that they are otherwise alike.
pub(super) fn stretches(stretched: &str, word: &str) -> bool {
    runs(stretched)
        .zip(runs(word))
        .all(|(stretched, run)| stretched.1 >= run.1)
}

/// Whether no language spells a word so: a digit between letters, or ASCII letters beside Greek or
/// Cyrillic ones.
pub(super) fn is_mixed(word: &str) -> bool {
    let is_letter = |c: char| class(c).is_in(Class::LETTERS);
    let inner = word.trim_matches(|c| !is_letter(c));
    let is_twin_script = |c| ('\u{370}'..='\u{52F}').contains(&c);
    inner.contains(['0', '1', '3', '4', '5', '7'])
        || (word.contains(is_twin_script) && word.contains(|c: char| c.is_ascii_alphabetic()))
}

/// Whether plain letters are laughter, a cry or an abbreviation, which no vocabulary holds all of.
pub(super) fn is_noise(plain: &str) -> bool {
    let set = |letters: &str| {
        letters
            .bytes()
            .fold(0u32, |set, byte| set | 1 << (byte % 32))
    };
    let letters = set(plain);
    let distinct = letters.count_ones() as usize;
    letters & set("aeiouy") == 0 || (distinct <= 4 && plain.len() > 2 * distinct)
}
