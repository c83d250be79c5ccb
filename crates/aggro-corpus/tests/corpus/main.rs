//! Reads files as people save them.

mod annotations;
mod formats;
mod json;
mod lines;
mod messages;
mod pan;
mod platforms;
mod real;
mod stream;
mod tables;

use std::fmt::Debug;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use aggro_corpus::{Account, Message, ReadOptions, Result, Tweets};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// A temporary folder of files.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::write(&path, contents).unwrap();
        path
    }
}

fn pairs(tweets: &Tweets) -> Vec<(&str, &str)> {
    let labelled = tweets.texts().iter().zip(tweets.labels());
    labelled
        .map(|(text, label)| (text.as_str(), label.as_str()))
        .collect()
}

/// A pipe whose writer sends a byte at a time.
struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

/// The messages of a source called `name`, and the notices, a line each.
fn read_messages(
    options: &ReadOptions,
    name: &str,
    contents: impl AsRef<[u8]>,
) -> Result<(Vec<Message>, String)> {
    let mut source = options.messages_from(Cursor::new(contents.as_ref().to_vec()), name)?;
    let messages = source.by_ref().collect::<Result<_>>()?;
    Ok((messages, source.notices().join("\n")))
}

fn messages(name: &str, contents: impl AsRef<[u8]>) -> Result<Vec<Message>> {
    Ok(read_messages(&ReadOptions::new(), name, contents)?.0)
}

/// Each message as `id|text`.
fn brief(messages: &[Message]) -> Vec<String> {
    messages
        .iter()
        .map(|each| format!("{}|{}", each.id, each.text))
        .collect()
}

/// Each message as `id|author|time|whom it answers|what it answers|text`, with `R` before a repost.
fn described(messages: &[Message]) -> Vec<String> {
    let account = |account: &Option<Account>| {
        let parts = account
            .iter()
            .flat_map(|account| [account.name.clone(), account.id.clone()]);
        parts.flatten().collect::<Vec<_>>().join("/")
    };
    let describe = |message: &Message| {
        let parts = [
            format!(
                "{}{}",
                if message.is_repost { "R " } else { "" },
                message.id
            ),
            account(&message.author),
            message
                .time
                .map(|time| time.to_string())
                .unwrap_or_default(),
            account(&message.reply_to),
            message.reply_to_id.clone().unwrap_or_default(),
            message.text.clone(),
        ];
        parts.join("|")
    };
    messages.iter().map(describe).collect()
}

#[track_caller]
fn assert_error(result: Result<impl Debug>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
