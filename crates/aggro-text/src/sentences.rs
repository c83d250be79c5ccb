//! Cuts a text into parts that can be judged alone.

use std::ops::Range;

use crate::runs::letters_length;

/// A part has at least this many words, unless it is a line of its own or the whole of a sentence.
const FEWEST_WORDS: usize = 2;
/// A sentence of more words than two windows is read in windows that overlap by half.
const WINDOW_WORDS: usize = 20;

/// The sentences of `text`, in order. One that runs on and on comes as overlapping windows.
///
/// People leave out full stops, so a capital in mid-sentence opens a new one too, unless it looks
/// like a name.
///
/// ```
/// let parts: Vec<_> = aggro_text::sentences("Vi a Ana ayer. qué risa Hoy no vino").collect();
/// assert_eq!(parts, ["Vi a Ana ayer.", "qué risa", "Hoy no vino"]);
/// ```
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let (words, bytes) = (words(text), text.as_bytes());
    let word = |place: usize| words.get(place).map_or("", |word| &text[word.clone()]);
    let (mut parts, mut first) = (Vec::new(), 0);
    for next in 1..=words.len() {
        let is_cut = words.get(next).is_none_or(|after| {
            let (end, start) = (words[next - 1].end, after.start);
            let is_plain = bytes[end - 1].is_ascii_alphabetic()
                & (bytes[end..start] == *b" ")
                & bytes[start].is_ascii_lowercase();
            !is_plain
                && (bytes[end..start].contains(&b'\n')
                    || ends_sentence(word(next - 1))
                    || (next - first >= FEWEST_WORDS
                        && opens_sentence(word(next - 1), word(next), word(next + 1))))
        });
        if is_cut {
            parts.extend(
                windows(first..next)
                    .map(|run| &text[words[run.start].start..words[run.end - 1].end]),
            );
            first = next;
        }
    }
    parts.into_iter().filter(|part| crate::has_content(part))
}

/// What lies between white space, [`unglued`].
fn words(text: &str) -> Vec<Range<usize>> {
    /// The bytes that are, or may open, white space or a stop.
    const IS_SPECIAL: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < table.len() {
            table[byte] = matches!(byte as u8, 0..=b'!' | b'.' | b'?' | 0xC2 | 0xE1..=0xE3);
            byte += 1;
        }
        table
    };
    let (mut words, mut at) = (Vec::with_capacity(text.len() / 4 + 1), 0);
    while let Some(rest @ [_, ..]) = text.as_bytes().get(at..) {
        let letters = letters_length(rest);
        let plain = rest[letters..]
            .iter()
            .position(|&byte| IS_SPECIAL[usize::from(byte)]);
        let plain = plain.map_or(rest.len(), |more| letters + more);
        if let (1.., [] | [b' ', ..]) = (plain, &rest[plain..]) {
            words.push(at..at + plain);
            at += plain + 1;
        } else if let Some(word) = text[at..].split_whitespace().next() {
            at = word.as_ptr().addr() - text.as_ptr().addr();
            for piece in unglued(word) {
                words.push(at..at + piece.len());
                at += piece.len();
            }
            at += usize::from(text.as_bytes().get(at) == Some(&b' '));
        } else {
            break;
        }
    }
    words
}

/// Cuts `dijo.Luego` in two, but no link, address or number.
fn unglued(mut word: &str) -> impl Iterator<Item = &str> {
    let is_link = word.bytes().any(|byte| matches!(byte, b'/' | b'@'));
    std::iter::from_fn(move || {
        let opens = |&cut: &usize| {
            let mut next = word[cut..].trim_start_matches(['¿', '¡']).chars();
            !is_link
                && next.next().is_some_and(char::is_uppercase)
                && next.next().is_none_or(char::is_lowercase)
        };
        let is_stop = |&cut: &usize| matches!(word.as_bytes()[cut - 1], b'.' | b'!' | b'?');
        let mut cuts = (1..word.len()).filter(is_stop);
        let (first, rest) = word.split_at(cuts.find(opens).unwrap_or(word.len()));
        word = rest;
        (!first.is_empty()).then_some(first)
    })
}

/// Not an initial, a spaced letter, or a title such as `Sr.`.
fn ends_sentence(word: &str) -> bool {
    let word = word.trim_end_matches(['"', '”', '»', ')']);
    match word.strip_suffix('.') {
        Some(stem) => {
            stem.chars().count() > 1
                && !["Sr", "Sra", "Dr", "Dra", "Mr", "Mrs", "Ms"].contains(&stem)
        }
        None => word.ends_with(['!', '?', '…', '。']),
    }
}

/// A name mostly follows a short word, such as `a` or `con`, or is followed by another.
fn opens_sentence(before: &str, word: &str, after: &str) -> bool {
    let mut letters = word.trim_start_matches(['¿', '¡']).chars();
    let is_capitalized =
        letters.next().is_some_and(char::is_uppercase) && letters.all(char::is_lowercase);
    let follows_short_word =
        || before.chars().count() <= 3 && before.chars().all(char::is_alphabetic);
    is_capitalized
        && !before.ends_with('.')
        && !follows_short_word()
        && after.starts_with(char::is_lowercase)
}

fn windows(words: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let size = if words.len() > 2 * WINDOW_WORDS {
        WINDOW_WORDS
    } else {
        words.len()
    };
    let last = words.end - size;
    let starts = (words.start..last).step_by(WINDOW_WORDS / 2).chain([last]);
    starts.map(move |start| start..start + size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_titles_and_spaced_letters_do_not_end_a_sentence() {
        for text in [
            "no creo que Juan sea así",
            "ayer vino Ana Ruiz",
            "la Dra. Paz es i. d. o. l. o",
        ] {
            assert_eq!(sentences(text).collect::<Vec<_>>(), [text]);
        }
        assert_eq!(
            sentences("uno\ndos ¡tres! … ").collect::<Vec<_>>(),
            ["uno", "dos ¡tres!"]
        );
        assert_eq!(
            sentences("ya voy.Luego x.com/a.Bc").collect::<Vec<_>>(),
            ["ya voy.", "Luego x.com/a.Bc"]
        );
        assert_eq!(sentences(" \n").count(), 0);
    }

    #[test]
    fn words_end_at_every_white_space_and_at_no_other_character() {
        for c in ('\0'..='\u{3100}').filter(|c| !".!?".contains(*c)) {
            let text = format!("{c}ab{c}c {c} d{c}");
            let found = words(&text).into_iter().map(|word| &text[word]);
            assert!(found.eq(text.split_whitespace()), "{c:?}");
        }
    }

    #[test]
    fn any_ten_words_of_an_endless_sentence_are_in_one_window() {
        for count in 1..130 {
            let words: Vec<String> = (0..count).map(|place| format!("w{place}x")).collect();
            let text = words.join(" ");
            let parts: Vec<_> = sentences(&text).collect();
            assert!(
                parts
                    .iter()
                    .all(|part| part.split(' ').count() <= 2 * WINDOW_WORDS)
            );
            for run in words.windows(count.min(10)) {
                assert!(parts.iter().any(|part| part.contains(&run.join(" "))));
            }
        }
    }
}
