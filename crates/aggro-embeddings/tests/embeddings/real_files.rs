//! Comparisons that run gensim and fastText, with the interpreter in `PYTHON` (default `python3`).

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use aggro_embeddings::{TrainSettings, Vectors};
use aggro_progress::Progress;
use aggro_text::Document;

use crate::support::Reference;

fn reference(file: &Path, options: &[&str]) -> Reference {
    let script =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scripts/reference/word_vectors.py");
    let python = env::var_os("PYTHON").unwrap_or("python3".into());
    let output = Command::new(python)
        .arg(script)
        .arg("values")
        .arg(file)
        .args(options)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs AGGRO_DATA, and Python with gensim and fasttext"]
fn files_from_the_real_tools_give_the_reference_values() {
    let folder = PathBuf::from(env::var_os("AGGRO_DATA").unwrap()).join("vector-formats");
    let entries = |folder: PathBuf| {
        folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let is_licence = |path: &PathBuf| path.extension().is_none_or(|extension| extension == "md");
    let files: Vec<_> = entries(folder)
        .flat_map(entries)
        .filter(|path| !is_licence(path))
        .collect();
    assert_eq!(files.len(), 19);
    for file in files {
        reference(&file, &[])
            .assert_matches(&Vectors::read(&file).unwrap(), &file.to_string_lossy());
    }
}

#[test]
#[ignore = "needs Python with gensim and fasttext"]
fn gensim_and_fasttext_open_what_is_saved() {
    let tweets = [
        "La niña come piña 🌮",
        "el gato de @ana duerme",
        "la gata come #tacos",
    ]
    .map(Document::Tweet);
    let with_subwords = TrainSettings::subword_skip_gram(20)
        .fit_documents(&tweets, &Progress::default())
        .unwrap();
    let plain = with_subwords.clone().without_subwords();
    let folder = tempfile::tempdir().unwrap();
    for (vectors, name, options) in [
        (&plain, "plain.vec", &[][..]),
        (&plain, "plain.vec.gz", &[]),
        (&plain, "plain.bin", &[]),
        (&with_subwords, "subwords.bin", &[]),
        (&with_subwords, "subwords.bin", &["--fasttext"]),
    ] {
        let path = folder.path().join(name);
        vectors.save(&path).unwrap();
        reference(&path, options).assert_matches(vectors, name);
    }
}
