//! A tweet without what is noise to an encoder.

use crate::{Kind, Tokenizer};

/// The text in lower case and on one line, with no links, and with `@` for each run of mentions.
///
/// ```
/// assert_eq!(aggro_text::fold("@ana @leo QUÉ DÍA!!!!! https://t.co/x"), "@ qué día!!!");
/// ```
pub fn fold(text: &str) -> String {
    let (mut folded, mut end) = (String::with_capacity(text.len()), 0);
    for token in Tokenizer::Tweet.tokenize(text).iter() {
        let written = match token.kind {
            Kind::Url => continue,
            Kind::Mention if folded.ends_with('@') => continue,
            Kind::Mention => "@",
            _ => token.text,
        };
        if token.span.start > end && !folded.is_empty() {
            folded.push(' ');
        }
        folded.push_str(written);
        end = token.span.end;
    }
    folded
}
