//! The plain letters behind a spelling.

use unicode_normalization::char::decompose_canonical;

use crate::chars::{Class, class};
use crate::normalize;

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
    if word.is_ascii() {
        return out.extend(word.chars().map(|c| plain_ascii(c, one)));
    }
    // Normalising costs more than all the rest, and changes no Latin-1 letter.
    let is_latin = word
        .chars()
        .all(|c| c.is_ascii() || ('À'..='ÿ').contains(&c));
    let word = if is_latin {
        word.into()
    } else {
        normalize(word)
    };
    for c in word.chars() {
        match c {
            'ñ' | 'Ñ' => out.push('ñ'),
            '€' => out.push('e'),
            _ => decompose_canonical(c, |part| match part {
                '\u{300}'..='\u{36F}' => {}
                _ if part.is_ascii() => out.push(plain_ascii(part, one)),
                _ => out.push(latin_twin(part)),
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
    // Text generators spell whole words in these, and Unicode lists few of them.
    const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ";
    if let Some((_, letter)) = SMALL_CAPITALS
        .chars()
        .zip('a'..='z')
        .find(|pair| pair.0 == c)
    {
        return letter;
    }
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
pub(super) const SKETCHES: usize = 1 << 15;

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

/// `word` with each run of `shortest` or more equal characters cut to one.
pub(super) fn unstretched(word: &str, shortest: usize) -> String {
    let letters: Vec<char> = word.chars().collect();
    let runs = letters.chunk_by(|a, b| a == b);
    runs.flat_map(|run| &run[..if run.len() < shortest { run.len() } else { 1 }])
        .collect()
}

/// Whether `stretched` doubles each letter that `word` does, given that they are otherwise alike.
pub(super) fn stretches(stretched: &str, word: &str) -> bool {
    let [stretched, word] = [stretched, word].map(|text| text.chars().collect::<Vec<_>>());
    let mut runs = stretched.chunk_by(char::eq).zip(word.chunk_by(char::eq));
    runs.all(|(stretched, run)| stretched.len() >= run.len())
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
