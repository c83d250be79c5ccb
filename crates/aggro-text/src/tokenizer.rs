//! Chooses which tokens to keep, and writes the text of each.

use serde::{Deserialize, Serialize};

use crate::chars::{Class, class, is_skin_tone};
use crate::scan::{Piece, next_piece, plain_word_length};
use crate::tokens::Entry;
use crate::{Case, Kind, MENTION_TOKEN, Tokens, URL_TOKEN};

/// `!!!!` and `!!!!!` mean what `!!!` means, and would each be too rare to learn.
const LONGEST_REPEAT: usize = 3;

/// How to split a text into tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tokenizer {
    /// Keeps every [`Kind`] of token.
    #[default]
    Tweet,
    /// The BiGRU paper's mode: drops punctuation, emoji and emoticons (`xD` stays, as a word),
    /// and the `#` from a hashtag's text.
    Words,
}

impl Tokenizer {
    /// The tokens of `text`.
    pub fn tokenize(self, text: &str) -> Tokens {
        let mut tokens = Tokens::new();
        self.tokenize_into(text, &mut tokens);
        tokens
    }

    /// Replaces the contents of `tokens` with the tokens of `text`, reusing its buffers.
    pub fn tokenize_into(self, text: &str, tokens: &mut Tokens) {
        let Tokens {
            joined,
            entries,
            normalizer,
        } = tokens;
        joined.clear();
        entries.clear();
        let text = normalizer.run(text);
        joined.reserve(text.len());

        let mut at = 0;
        while let Some(mut piece) = next_piece(text, copy_plain_words(text, at, joined, entries)) {
            at = piece.end;
            let written = &text[piece.start..piece.end];
            if self == Self::Words && !keep_as_word(written, &mut piece) {
                continue;
            }
            let start = joined.len();
            let case = self.write(written, &piece, joined);
            entries.push(Entry {
                text: start..joined.len(),
                span: piece.start..piece.end,
                kind: piece.kind,
                case,
            });
            joined.push(' ');
        }
        joined.pop();
        normalizer.restore(entries, |entry| &mut entry.span);
    }

    #[inline(always)]
    fn write(self, written: &str, piece: &Piece, out: &mut String) -> Case {
        match piece.kind {
            Kind::Word | Kind::Number => return write_word(written, piece.classes, out),
            Kind::Hashtag => {
                if self == Self::Tweet {
                    out.push('#');
                }
                let is_placeholder = piece.classes == 0;
                if !is_placeholder {
                    return write_word(&written[1..], piece.classes, out);
                }
                out.push_str("hashtag");
            }
            Kind::Url => out.push_str(URL_TOKEN),
            Kind::Mention => out.push_str(MENTION_TOKEN),
            Kind::Emoji => {
                // A tone that stands alone is the emoji itself.
                let kept = written
                    .char_indices()
                    .filter(|&(at, c)| at == 0 || !is_skin_tone(c));
                out.extend(kept.map(|(_, c)| c));
            }
            Kind::Emoticon | Kind::Punctuation => write_signs(written, out),
        }
        Case::Lower
    }
}

/// Takes the lower-case words from byte `at` on, which most tokens are, and gives their end.
#[inline(always)]
fn copy_plain_words(text: &str, at: usize, joined: &mut String, entries: &mut Vec<Entry>) -> usize {
    let first = at + usize::from(text.as_bytes().get(at) == Some(&b' '));
    let mut start = first;
    while let Some(length) = plain_word_length(&text.as_bytes()[start..]) {
        let place = joined.len() + start - first;
        entries.push(Entry {
            text: place..place + length,
            span: start..start + length,
            kind: Kind::Word,
            case: Case::Lower,
        });
        start += length + 1;
    }
    joined.push_str(&text[first..start]);
    start
}

/// Whether [`Tokenizer::Words`] keeps a piece. An emoticon made of letters becomes a word.
fn keep_as_word(written: &str, piece: &mut Piece) -> bool {
    if piece.kind == Kind::Emoticon && written.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        piece.kind = Kind::Word;
        piece.classes = written
            .chars()
            .fold(0, |classes, c| classes | class(c) as u8);
    }
    !matches!(piece.kind, Kind::Emoji | Kind::Emoticon | Kind::Punctuation)
}

#[inline(always)]
fn write_word(word: &str, classes: u8, out: &mut String) -> Case {
    if classes & !(Class::Lower as u8 | Class::Digit as u8) == 0 {
        out.push_str(word);
        Case::Lower
    } else {
        write_folded(word, out);
        case_of(word, classes)
    }
}

fn write_folded(word: &str, out: &mut String) {
    if word.is_ascii() {
        let start = out.len();
        out.push_str(word);
        out[start..].make_ascii_lowercase();
        return;
    }
    for c in word.chars() {
        match c {
            _ if c.is_ascii() => out.push(c.to_ascii_lowercase()),
            // Accents have been composed. What is left decorates: strike-through, underline.
            '\u{300}'..='\u{36F}' => {}
            // The second half of `İ` in lower case is such a mark too.
            _ if class(c) == Class::Upper => out.extend(c.to_lowercase().next()),
            _ => out.push(straighten(c)),
        }
    }
}

fn case_of(word: &str, classes: u8) -> Case {
    let mut letters = word
        .chars()
        .map(class)
        .filter(|class| class.is_in(Class::LETTERS));
    match letters.next() {
        Some(Class::Upper) if !Class::Lower.is_in(classes) && letters.next().is_some() => {
            Case::Upper
        }
        Some(Class::Upper) => Case::Capitalized,
        _ => Case::Lower,
    }
}

fn write_signs(signs: &str, out: &mut String) {
    let (mut previous, mut repeats) = (' ', 0);
    for c in signs.chars().map(|c| straighten(c).to_ascii_lowercase()) {
        repeats = if c == previous { repeats + 1 } else { 1 };
        previous = c;
        if repeats <= LONGEST_REPEAT {
            out.push(c);
        }
    }
}

/// Phones curl quotation marks and keyboards do not; the writer meant the same.
fn straighten(c: char) -> char {
    match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ => c,
    }
}
