//! Gives one spelling to texts that read the same.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::emoji::is_tag_character;

use crate::chars::{Class, Form, JOINER, char_at, class, form};
use crate::rewrite::Rewrite;
use crate::runs::printable_length;
use crate::styled;

/// The base of the flags that are spelt with tag characters, such as Scotland's.
const BLACK_FLAG: char = '🏴';
/// The longest HTML character reference, `&CounterClockwiseContourIntegral;`.
const LONGEST_REFERENCE: usize = 33;

/// Decodes HTML character references, removes invisible characters and applies NFKC.
///
/// Enclosed letters and small capitals become plain ones, but flags and a lone `🅰️` stay emoji.
/// Case and accents stay, and so do the joiners and tags inside an emoji. References are decoded
/// because Twitter's API writes `&`, `<` and `>` that way; one needs its `;` to count.
///
/// ```
/// use aggro_text::normalize;
///
/// assert_eq!(normalize("Ｔú &amp; y\u{200B}o"), "Tú & yo");
/// assert_eq!(normalize("an\u{303}o"), "año");
/// ```
pub fn normalize(text: &str) -> Cow<'_, str> {
    let mut normalizer = Normalizer::default();
    let normal = normalizer.run(text);
    if normal == text {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(normal.to_owned())
    }
}

/// Whether the text holds a letter, a digit or an emoji: false if it is empty or only punctuation.
pub fn has_content(text: &str) -> bool {
    let mut before_references = text.bytes().take_while(|&byte| byte != b'&');
    before_references.any(|byte| byte.is_ascii_alphanumeric())
        || normalize(text)
            .chars()
            .any(|c| class(c).is_in(Class::ALPHANUMERIC | Class::Emoji as u8))
}

/// The buffers of [`normalize`], and the way back to the original's offsets.
#[derive(Clone, Debug, Default)]
pub(crate) struct Normalizer {
    unescaped: Rewrite,
    composed: Rewrite,
    segment: String,
}

impl Normalizer {
    pub(crate) fn run<'a>(&'a mut self, text: &'a str) -> &'a str {
        let text = unescape(text, &mut self.unescaped);
        compose(text, &mut self.composed, &mut self.segment)
    }

    /// Moves the items' spans from the last result of `run` to its input.
    pub(crate) fn restore<T>(&self, items: &mut [T], span: impl Fn(&mut T) -> &mut Range<usize>) {
        self.composed.restore(items.iter_mut().map(&span));
        self.unescaped.restore(items.iter_mut().map(&span));
    }
}

fn unescape<'a>(text: &'a str, out: &'a mut Rewrite) -> &'a str {
    out.clear();
    let bytes = text.as_bytes();
    for start in memchr::memchr_iter(b'&', bytes) {
        let name = bytes[start + 1..]
            .iter()
            .take(LONGEST_REFERENCE)
            .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'#');
        let last = start + 1 + name.count();
        if bytes.get(last) == Some(&b';') {
            let decoded = htmlize::unescape_attribute(&text[start..=last]);
            out.replace(text, start..last + 1, &decoded);
        }
    }
    out.finish(text).unwrap_or(text)
}

/// Normalises only the segments that need it: a character and those that attach to it.
fn compose<'a>(text: &'a str, out: &'a mut Rewrite, segment: &mut String) -> &'a str {
    out.clear();
    let (mut at, mut run_end, mut run_form) = (0, 0, Form::Stable);
    loop {
        at += printable_length(&text.as_bytes()[at..]);
        let Some(c) = text[at..].chars().next() else {
            return out.finish(text).unwrap_or(text);
        };
        let mut form_here = form(c);
        if form_here == Form::Enclosed {
            // A run is judged once, and then read a character at a time to keep each one's span.
            if at >= run_end {
                let (length, is_emoji) = styled::enclosed_run(&text[at..]);
                run_end = at + length;
                run_form = if is_emoji {
                    Form::Stable
                } else {
                    Form::Replaced
                };
            }
            form_here = run_form;
        }
        let start = match form_here {
            Form::Stable => {
                at += c.len_utf8();
                continue;
            }
            Form::Replaced | Form::Enclosed => at,
            Form::Attached | Form::Invisible => text.floor_char_boundary(at.saturating_sub(1)),
        };
        at += c.len_utf8();
        at += text[at..]
            .find(|c| !matches!(form(c), Form::Attached | Form::Invisible))
            .unwrap_or(text.len() - at);
        let is_replaced = form_here == Form::Replaced;
        compose_segment(&text[start..at], is_replaced, char_at(text, at), segment);
        out.replace(text, start..at, segment);
    }
}

fn compose_segment(source: &str, is_replaced: bool, next: char, out: &mut String) {
    let keeps_tags = source.starts_with(BLACK_FLAG);
    let visible = source
        .chars()
        .filter(|&c| form(c) != Form::Invisible || (keeps_tags && is_tag_character(c)))
        .map(|c| {
            if is_replaced {
                styled::plain_letter(c)
            } else {
                c
            }
        });
    out.clear();
    out.extend(visible.nfkc());

    let is_emoji = |c| class(c) == Class::Emoji && form(c) == Form::Stable;
    if out.ends_with(is_emoji) && is_emoji(next) && source.ends_with(JOINER) {
        out.push(JOINER);
    }
}
