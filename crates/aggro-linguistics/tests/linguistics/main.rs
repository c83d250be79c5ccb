//! Tests of the readers and the tagger, through the public API.

mod lexicons;
mod tagger;
mod treebanks;

use std::io::Write;

use proptest::test_runner::{Config, RngSeed};
use tempfile::NamedTempFile;

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

/// The same text as editors and Windows save it.
fn resaved(text: &str) -> Vec<Vec<u8>> {
    let utf16 = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    vec![
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', " \n").into(),
        format!("\n\n{text}\n\n").into(),
        text.trim_end().into(),
        utf16,
    ]
}

fn seeded() -> Config {
    Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, aggro_linguistics::Error>, wanted: &str) {
    let message = result.unwrap_err().to_string();
    assert!(
        message.contains(wanted),
        "{message:?} should contain {wanted:?}"
    );
}
