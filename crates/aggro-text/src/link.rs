//! Finds URLs, and the placeholders that corpora write for URLs, mentions and hashtags.

use crate::Kind;
use crate::chars::{Class, class, is_alphanumeric_at, starts_with_folded};

/// A host needs one of these endings, and a path, to be a URL without `http://` or `www.`.
const BARE_HOST_ENDINGS: [&str; 10] = [
    ".com/", ".org/", ".net/", ".co/", ".ly/", ".be/", ".gl/", ".me/", ".tv/", ".mx/",
];
/// Bounds the look-ahead from each word, which keeps `a.a.a.a…` linear.
const LONGEST_BARE_HOST: usize = 40;

const PLACEHOLDERS: [(&str, Kind); 6] = [
    ("url", Kind::Url),
    ("link", Kind::Url),
    ("user", Kind::Mention),
    ("usuario", Kind::Mention),
    ("mention", Kind::Mention),
    ("hashtag", Kind::Hashtag),
];

/// The length and kind of a leading `<url>`, `[USER]`, `#HASHTAG#` or the like.
pub(crate) fn placeholder(text: &str) -> Option<(usize, Kind)> {
    let close = match text.as_bytes().first()? {
        b'<' => b'>',
        b'[' => b']',
        b'#' => b'#',
        _ => return None,
    };
    PLACEHOLDERS.iter().find_map(|&(name, kind)| {
        let closes = text.as_bytes().get(name.len() + 1) == Some(&close);
        (closes && starts_with_folded(&text[1..], name)).then_some((name.len() + 2, kind))
    })
}

/// Whether a whole word is what some corpora write in place of a URL.
#[inline]
pub(crate) fn is_url_placeholder(word: &str) -> bool {
    matches!(word, "URL" | "HTTPURL")
}

/// Whether the text starts with `@user` or `@usuario`, which corpora leave glued to a word.
pub(crate) fn starts_with_mention_placeholder(text: &str) -> bool {
    starts_with_folded(text, "@user") || starts_with_folded(text, "@usuario")
}

/// Where `http://` or `https://` starts, if its letters end the word `text[..word_end]`.
#[inline]
pub(crate) fn scheme_start(text: &str, word_end: usize) -> Option<usize> {
    let (word, rest) = text.as_bytes().split_at(word_end);
    if !rest.starts_with(b"://") {
        return None;
    }
    ["http", "https"].iter().find_map(|scheme| {
        let start = word_end.checked_sub(scheme.len())?;
        (word[start..].eq_ignore_ascii_case(scheme.as_bytes())).then_some(start)
    })
}

/// Whether the word `text[..word_end]` begins a host name: `www.example`, or `bit.ly/`.
#[inline]
pub(crate) fn starts_with_host(text: &str, word_end: usize) -> bool {
    let bytes = text.as_bytes();
    if bytes.get(word_end) != Some(&b'.') || !is_alphanumeric_at(text, word_end + 1) {
        return false;
    }
    let host = bytes
        .iter()
        .take(LONGEST_BARE_HOST)
        .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-'));
    let through_slash = text.get(..=host.count()).unwrap_or_default();
    starts_with_folded(text, "www.")
        || BARE_HOST_ENDINGS
            .iter()
            .any(|ending| through_slash.ends_with(ending))
}

/// The length of the URL that starts the text, less the sentence's punctuation after it.
pub(crate) fn url_length(text: &str) -> usize {
    let ends_url = |c: char| match c {
        '<' | '>' | '"' => true,
        '!'..='~' => false,
        _ => !class(c).is_in(Class::WORD),
    };
    let url = &text[..text.find(ends_url).unwrap_or(text.len())];
    url.trim_end_matches(['.', ',', ';', ':', '!', '?', '(', ')', ']', '}', '\''])
        .len()
}
