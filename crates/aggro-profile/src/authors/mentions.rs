//! Whom a message mentions.

use std::collections::HashSet;

use aggro_corpus::{Account, Message};
use aggro_text::{Kind, Tokenizer};

use super::accounts::handle_key;

/// What corpora write in place of every name.
const MASKS: [&str; 4] = ["user", "usuario", "username", "mention"];
/// That of a domain name, which Bluesky's handles are.
const LONGEST_HANDLE: usize = 253;

/// Each account once, in order: from the platform's list, or else from the text.
pub(super) fn mentions(message: &Message) -> Vec<Account> {
    let mut accounts = match &message.mentions[..] {
        [] => in_text(message),
        // Bluesky lists ids alone.
        [listed]
            if listed.name.is_none()
                && let [named] = &in_text(message)[..] =>
        {
            Vec::from_iter(Account::new(listed.label(), named.label()))
        }
        listed => listed.to_vec(),
    };
    let mut seen = HashSet::new();
    accounts.retain(|each| seen.insert(each.id.clone().ok_or_else(|| handle_key(each.label()))));
    accounts
}

fn in_text(message: &Message) -> Vec<Account> {
    let text = &message.text;
    let allows_dots = (message.author.as_ref()).is_some_and(|author| {
        let is_bluesky = author.id.as_ref().is_some_and(|id| id.starts_with("did:"));
        is_bluesky || (author.name.as_ref()).is_some_and(|name| name.contains('.'))
    });
    let (mut accounts, mut end) = (Vec::new(), 0);
    for token in Tokenizer::Tweet.tokenize(text).iter() {
        let (before, rest) = text.split_at(token.span.start);
        let name = match token.kind {
            _ if before.len() < end => None,
            Kind::Mention if !before.ends_with(char::is_alphanumeric) => {
                rest.strip_prefix(['@', '＠'])
            }
            // Reddit's way.
            Kind::Word => rest.strip_prefix("u/"),
            _ => None,
        };
        if let Some(name) = name {
            let handle = leading_handle(name, allows_dots);
            end = text.len() - name.len() + handle.len();
            if !MASKS.iter().any(|mask| mask.eq_ignore_ascii_case(handle)) {
                accounts.extend(Account::new("", handle));
            }
        }
    }
    accounts
}

/// `ana`, `ana-b`, `ana.bsky.social` or `ana@example.org`. A lone dot likelier ends a sentence,
/// except where handles have dots.
fn leading_handle(text: &str, allows_dots: bool) -> &str {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.@".contains(byte);
    let length = text
        .bytes()
        .take(LONGEST_HANDLE)
        .take_while(is_part)
        .count();
    let mut handle = &text[..length];
    if let Some((first, host)) = handle.split_once('@')
        && !host.trim_end_matches('.').contains('.')
    {
        handle = first;
    }
    for stop in ["..", "--"] {
        handle = handle.split(stop).next().unwrap_or(handle);
    }
    handle = handle.trim_end_matches(['-', '.']);
    match handle.split_once('.') {
        Some((first, rest)) if !(allows_dots || rest.contains('.') || handle.contains('@')) => {
            first
        }
        _ => handle,
    }
}

/// The mention that opens a reply to a bare numeric id. X and Mastodon put the handle of whoever
/// is answered there.
pub(super) fn opening_mention<'a>(
    message: &Message,
    mentions: &'a [Account],
) -> Option<&'a Account> {
    let (answered, first) = (message.reply_to.as_ref()?, mentions.first()?);
    let is_number = |id: &String| id.bytes().all(|byte| byte.is_ascii_digit());
    let is_bare = answered.name.is_none() && answered.id.as_ref().is_some_and(is_number);
    let opens = message.text.strip_prefix('@')?.starts_with(first.label());
    (is_bare && opens && first.id.is_none()).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn handles_end_where_their_platforms_end_them() {
        for (author, text, expected) in [
            ("eva", "@Ana @luis_2, @ANA!", "Ana luis_2"),
            ("eva", "@ana.eres tonta @luis...@eva", "ana luis eva"),
            (
                "eva",
                "@ana.bsky.social. @user-x1",
                "ana.bsky.social user-x1",
            ),
            ("eva.bsky.social", "@example.org miente", "example.org"),
            ("eva", "@ana@example.org y @luis", "ana@example.org luis"),
            ("eva", "/u/Ana-B y tu/yo", "Ana-B"),
            ("eva", "ana@example.org https://example.org/@ana", ""),
            ("eva", "@USUARIO @user <user> amig@s @imbécil @", ""),
        ] {
            let mut message = Message::new(text);
            message.author = Account::new("", author);
            let found = mentions(&message);
            let found: Vec<_> = found.iter().map(Account::label).collect();
            assert_eq!(found.join(" "), expected, "{text}");
        }
    }
}
