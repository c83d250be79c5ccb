//! Tokens, and the buffer that holds those of one text.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::normalize::Normalizer;

/// The text of every [`Kind::Url`] token.
pub const URL_TOKEN: &str = "<url>";
/// The text of every [`Kind::Mention`] token.
pub const MENTION_TOKEN: &str = "<user>";

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Letters, perhaps with digits. `don't`, `amig@s` and `p*ta` are one word each; a hyphen or
    /// an underscore ends a word.
    Word,
    /// Digits, perhaps with `.`, `,`, `:` or `/` between them.
    Number,
    /// `https://…`, `www.…` or `bit.ly/…`, or a corpus's placeholder: `<URL>`, `[URL]`, `#URL#`,
    /// `URL`, `HTTPURL`. Its text is [`URL_TOKEN`].
    Url,
    /// `@name`, of at most 20 ASCII letters, digits and underscores, or a placeholder such as
    /// `<user>` or `#USER#`. Its text is [`MENTION_TOKEN`].
    Mention,
    /// `#name` with at least one letter. A placeholder such as `[HASHTAG]` reads `#hashtag`.
    Hashtag,
    /// One emoji, however many characters spell it. Its text omits skin tones, so that what a
    /// model learns of a gesture holds for every tone.
    Emoji,
    /// A face such as `:-)`, `xD`, `<3` or `u.u`. Its text keeps at most three of a repeated
    /// character.
    Emoticon,
    /// Any other sign, or a run of the same one, of which its text keeps at most three.
    Punctuation,
}

/// How a word or a hashtag was written. Every other token is `Lower`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Case {
    /// The first letter is not a capital.
    Lower,
    /// The first letter is a capital, and the token is not `Upper`.
    Capitalized,
    /// Two or more letters, all capitals.
    Upper,
}

/// One token of a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Token<'a> {
    /// Normalised and in lower case. It is never empty and holds no white space.
    pub text: &'a str,
    /// What the token is.
    pub kind: Kind,
    /// How it was written.
    pub case: Case,
    /// Its bytes in the original text. Spans overlap only where one character stands for several
    /// tokens, as `½` does.
    pub span: Range<usize>,
}

#[derive(Clone)]
pub(crate) struct Entry {
    /// The token's bytes in `Tokens::joined`.
    pub(crate) text: Range<usize>,
    pub(crate) span: Range<usize>,
    pub(crate) kind: Kind,
    pub(crate) case: Case,
}

/// The tokens of one text, and buffers that the next text can reuse.
#[derive(Clone, Default)]
pub struct Tokens {
    pub(crate) joined: String,
    pub(crate) entries: Vec<Entry>,
    pub(crate) normalizer: Normalizer,
}

impl Tokens {
    /// An empty buffer, for [`Tokenizer::tokenize_into`](crate::Tokenizer::tokenize_into).
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of tokens.
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no tokens.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The token at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Token<'_>> {
        self.entries.get(index).map(|entry| self.token(entry))
    }

    /// The tokens, in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Token<'_>> + DoubleEndedIterator + Clone {
        self.entries.iter().map(|entry| self.token(entry))
    }

    /// The tokens' texts, joined by single spaces.
    #[inline]
    pub fn joined(&self) -> &str {
        &self.joined
    }

    /// Where each token's text lies in [`joined`](Self::joined).
    #[inline]
    pub fn places(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.entries.iter().map(|entry| entry.text.clone())
    }

    /// Which of these tokens, which are those of `whole`, are the tokens of `part`. That is known
    /// only if `part` is a slice of that very string, between spaces, line breaks or its ends.
    pub fn of_part(&self, whole: &str, part: &str) -> Option<Range<usize>> {
        let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
        let end = start + part.len();
        let (before, after) = (whole.get(..start)?, whole.get(end..)?);
        let is_edge = |byte: Option<&u8>| matches!(byte, None | Some(b' ' | b'\n'));
        (is_edge(before.as_bytes().last()) && is_edge(after.as_bytes().first())).then(|| {
            let first = self.entries.partition_point(|each| each.span.end <= start);
            first..first + self.entries[first..].partition_point(|each| each.span.start < end)
        })
    }

    #[inline]
    fn token(&self, entry: &Entry) -> Token<'_> {
        Token {
            text: &self.joined[entry.text.clone()],
            kind: entry.kind,
            case: entry.case,
            span: entry.span.clone(),
        }
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

impl PartialEq for Tokens {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Tokens {}
