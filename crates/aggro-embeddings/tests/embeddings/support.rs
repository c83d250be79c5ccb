use std::io::Write;
use std::path::{Path, PathBuf};

use aggro_embeddings::{Error, ReadOptions, Vectors};
use aggro_progress::Progress;
use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::test_runner::{Config, RngSeed};
use serde::Deserialize;

/// What `scripts/reference/word_vectors.py` says of a file.
#[derive(Deserialize)]
pub struct Reference {
    pub unreadable: usize,
    pub rows: Vec<(String, Vec<f32>)>,
    pub unseen: Vec<(String, Vec<f32>)>,
}

impl Reference {
    pub fn assert_matches(&self, vectors: &Vectors, name: &str) {
        assert!(
            vectors.words().eq(self.rows.iter().map(|(word, _)| word)),
            "{name}"
        );
        assert_eq!(vectors.skipped().unreadable, self.unreadable, "{name}");
        assert_eq!(vectors.has_subwords(), !self.unseen.is_empty(), "{name}");
        for (word, expected) in self.rows.iter().chain(&self.unseen) {
            let found = vectors.vector(word).unwrap();
            if vectors.has_subwords() {
                assert_close(&found, expected, &format!("{name}: {word}"));
            } else {
                assert_eq!(&found, expected, "{name}: {word}");
            }
        }
    }
}

/// Equal but for the order in which subwords were added up.
pub fn assert_close(found: &[f32], expected: &[f32], what: &str) {
    let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-6 * b.abs().max(1.0);
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_close),
        "{what}: {found:?} for {expected:?}"
    );
}

pub fn assert_same_rows(found: &Vectors, expected: &Vectors) {
    assert!(found.words().eq(expected.words()));
    for (index, word) in found.words().enumerate() {
        assert_close(found.row(index), expected.row(index), word);
    }
}

pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
}

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(fixture_path(name)).unwrap()
}

/// Runs `read` on a file named `input` that holds these bytes.
pub fn with_file<T>(bytes: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input");
    std::fs::write(&path, bytes).unwrap();
    read(&path)
}

pub fn read(bytes: impl AsRef<[u8]>) -> Result<Vectors, Error> {
    read_with(&ReadOptions::default(), bytes)
}

pub fn read_with(options: &ReadOptions, bytes: impl AsRef<[u8]>) -> Result<Vectors, Error> {
    with_file(bytes, |path| options.read(path, &Progress::default()))
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn vectors<const N: usize>(rows: &[(&str, [f32; N])]) -> Vectors {
    let words = rows.iter().map(|(word, _)| word.to_string()).collect();
    Vectors::from_rows(words, N, rows.iter().flat_map(|(_, row)| *row).collect()).unwrap()
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
