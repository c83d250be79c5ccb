//! Finds URLs and mentions, which end where twitter-text ends them, and the placeholders that
//! corpora write for URLs, mentions and hashtags.

use crate::Kind;
use crate::chars::{Class, char_at, class, is_alphanumeric_at, starts_with_folded};

/// A host needs one of these endings, and a path, to be a URL without `http://` or `www.`.
const BARE_HOST_ENDINGS: [&str; 10] = [
    ".com/", ".org/", ".net/", ".co/", ".ly/", ".be/", ".gl/", ".me/", ".tv/", ".mx/",
];
/// Bounds the look-ahead from each word, which keeps `a.a.a.a…` linear.
const LONGEST_BARE_HOST: usize = 40;
/// Tweets that were copied from the page have these glued to their last word.
const PICTURE_HOSTS: [&str; 2] = ["pic.twitter.com/", "pic.x.com/"];
const LONGEST_HANDLE: usize = 20;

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

/// The length of the `@name` that starts the text. An accent in the name makes it a word.
pub(crate) fn mention_length(text: &str) -> Option<usize> {
    let name = text.bytes().skip(1).take(LONGEST_HANDLE);
    let end = 1 + name
        .take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        .count();
    let end = glued_url_start(text, end).unwrap_or(end);
    let is_named = text[1..end].bytes().any(|byte| byte != b'_');
    (is_named && !is_accented(char_at(text, end))).then_some(end)
}

fn is_accented(c: char) -> bool {
    matches!(c, 'À'..='\u{24F}' | '\u{300}'..='\u{36F}' | '\u{1E00}'..='\u{1EFF}')
        && !matches!(c, '×' | '÷')
}

/// Where a URL starts whose first letters end the word `text[..word_end]`, as in `lookhttp://`.
#[inline]
pub(crate) fn glued_url_start(text: &str, word_end: usize) -> Option<usize> {
    let (openings, letters): (&[&str], &[usize]) = match text.as_bytes().get(word_end)? {
        b':' => (&["http://", "https://"], &[4, 5]),
        b'.' => (&PICTURE_HOSTS, &[3, 3]),
        _ => return None,
    };
    openings
        .iter()
        .zip(letters)
        .find_map(|(opening, &letters)| {
            let start = word_end.checked_sub(letters)?;
            starts_with_folded(text.get(start..)?, opening).then_some(start)
        })
}

/// The length of the URL, if any, that begins with the word `text[..word_end]`.
#[inline]
pub(crate) fn url_at_word(text: &str, word_end: usize) -> Option<usize> {
    (glued_url_start(text, word_end) == Some(0) || starts_with_host(text, word_end))
        .then(|| url_length(text, word_end))
}

/// Whether the word `text[..word_end]` begins a host name: `www.example`, or `bit.ly/`.
#[inline]
fn starts_with_host(text: &str, word_end: usize) -> bool {
    let bytes = text.as_bytes();
    if bytes.get(word_end) != Some(&b'.') || !is_alphanumeric_at(text, word_end + 1) {
        return false;
    }
    let host = bytes
        .iter()
        .take(LONGEST_BARE_HOST)
        .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-'));
    let through_slash = text.get(..=host.count()).unwrap_or_default();
    let ends_with = |ending: &&str| through_slash.ends_with(ending);
    starts_with_folded(text, "www.")
        || (BARE_HOST_ENDINGS.iter().any(ends_with) && !PICTURE_HOSTS.iter().any(ends_with))
}

/// A host, a port, a path and a query, each with its own characters.
fn url_length(text: &str, word_end: usize) -> usize {
    let host = match text[word_end..].starts_with("://") {
        true => word_end + 3,
        false => 0,
    };
    let run = |from: usize, holds: &mut dyn FnMut(char) -> bool| {
        text[from..]
            .find(|c| !holds(c))
            .map_or(text.len(), |length| from + length)
    };
    let trimmed = |from: usize, end: usize, endings: &str| {
        let is_stop = |c: char| c.is_ascii_punctuation() && !endings.contains(c);
        from + text[from..end].trim_end_matches(is_stop).len()
    };

    let mut previous = ' ';
    let mut end = run(host, &mut |c| {
        let is_ellipsis = std::mem::replace(&mut previous, c) == '.' && c == '.';
        !is_ellipsis && (class(c).is_in(Class::WORD) || matches!(c, '.' | '-' | '_'))
    });
    end = trimmed(host, end, "");
    if text[end..].starts_with(':') {
        end = trimmed(end, run(end + 1, &mut |c| c.is_ascii_digit()), "");
    }
    if text[end..].starts_with('/') {
        let mut shorteners = ["t.co/"].iter().chain(&PICTURE_HOSTS);
        if shorteners.any(|name| starts_with_folded(&text[host..], name)) {
            let slug = end + 1;
            end = run(slug, &mut |c| c.is_ascii_alphanumeric());
            end = glued_url_start(&text[slug..], end - slug).map_or(end, |length| slug + length);
        } else {
            end = trimmed(end, end + path_length(&text[end..]), "+-=_#/)");
        }
    }
    if text[end..].starts_with('?') {
        let in_query = &mut |c: char| c.is_ascii_graphic() && !"\"<>\\^`{}".contains(c);
        end = trimmed(end, run(end, in_query), "-_&=#/");
    }
    end
}

/// Brackets belong to a path only in pairs, as in `/Primer_(film)`.
fn path_length(text: &str) -> usize {
    let (mut depth, mut balanced) = (0, 0);
    for (at, c) in text.char_indices() {
        match c {
            '(' if depth < 2 => depth += 1,
            ')' if depth > 0 => depth -= 1,
            '(' | ')' | '?' | '"' | '<' | '>' | '\\' | '^' | '`' | '{' | '}' => break,
            '!'..='~' | '\u{400}'..='\u{4FF}' => {}
            _ if is_accented(c) => {}
            _ => break,
        }
        if depth == 0 {
            balanced = at + c.len_utf8();
        }
    }
    balanced
}
