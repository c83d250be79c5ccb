//! Reads files as people save them.

mod annotations;
mod lines;
mod pan;
mod real;
mod stream;
mod tables;

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use aggro_corpus::{Result, Tweets};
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
