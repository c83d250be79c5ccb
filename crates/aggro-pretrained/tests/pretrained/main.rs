//! The expected values come from scripts/reference/pretrained.py.

mod config;
#[cfg(feature = "hub")]
mod hub;
#[cfg(feature = "hub")]
mod mock;
#[cfg(feature = "hub")]
mod published;
mod tokenizer;
mod weights;

use std::fs;
use std::path::{Path, PathBuf};

use aggro_pretrained::{Config, Error, ErrorKind, Files, Source, Tokenizer, Weights};
use aggro_progress::Progress;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

const IMITATIONS: [&str; 5] = ["beto", "sharded", "robertuito", "bertin", "e5"];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
}

fn read_json<T: DeserializeOwned>(path: PathBuf) -> T {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn expected<T: DeserializeOwned>(imitation: &str, field: &str) -> T {
    let all: Value = read_json(fixture("imitations.json"));
    T::deserialize(&all[imitation][field]).unwrap()
}

fn copy_of(imitation: &str) -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(fixture(imitation)).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
    }
    copy
}

/// A copy with one JSON file changed.
fn edited(imitation: &str, file: &str, edit: impl FnOnce(&mut Value)) -> TempDir {
    let copy = copy_of(imitation);
    let mut value = read_json(copy.path().join(file));
    edit(&mut value);
    fs::write(copy.path().join(file), value.to_string()).unwrap();
    copy
}

fn open(folder: impl AsRef<Path>) -> Files {
    let source = Source::Folder(folder.as_ref().into());
    Files::open(&source, &Progress::default()).unwrap()
}

/// Reads every file, and gives the word table.
fn load(files: &Files) -> Result<Vec<f32>, Error> {
    let config = Config::read(files)?;
    Tokenizer::read(files, &config)?;
    let shape = [config.vocab_size, config.hidden_size];
    Weights::open(files, &config)?.tensor("embeddings.word_embeddings.weight", shape)
}

fn ids(tokenizer: &Tokenizer, text: &str) -> Vec<u32> {
    tokenizer.marked(&tokenizer.tokens(text).unwrap()).collect()
}

fn sha256(bytes: &[u8]) -> String {
    let hash = Sha256::digest(bytes);
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("an error");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn a_folder_or_a_file_that_cannot_be_read_is_named() {
    let files = Files::open(&Source::parse("./nowhere"), &Progress::default());
    assert_fails(files, ErrorKind::Io, "nowhere: there is no such folder");
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        let copy = copy_of("e5");
        fs::remove_file(copy.path().join(file)).unwrap();
        let words = format!("has no {file}");
        assert_fails(load(&open(&copy)), ErrorKind::Encoder, &words);
        fs::create_dir(copy.path().join(file)).unwrap();
        assert!(load(&open(&copy)).unwrap_err().to_string().contains(file));
    }
}

#[test]
fn a_folder_is_held_to_its_pins() {
    for file in ["config.json", "tokenizer_config.json", "model.safetensors"] {
        let copy = copy_of("e5");
        let path = copy.path().join(file);
        let mut bytes = fs::read(&path).unwrap();
        let hash = sha256(&bytes).to_uppercase();
        let files = open(&copy).pinned(&[(file, &hash)]);
        load(&files).unwrap();

        *bytes.last_mut().unwrap() = b' ';
        fs::write(&path, bytes).unwrap();
        assert_fails(load(&files), ErrorKind::Encoder, "its SHA-256 is");
        fs::remove_file(&path).unwrap();
        assert_fails(load(&files), ErrorKind::Encoder, &format!("has no {file}"));
    }
}

#[cfg(not(feature = "hub"))]
#[test]
fn the_hub_needs_its_feature() {
    let files = Files::open(&Source::parse("hf://a/b"), &Progress::default());
    assert_fails(files, ErrorKind::NotBuilt, "`hub` feature");
}
