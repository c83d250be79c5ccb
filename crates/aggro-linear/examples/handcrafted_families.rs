//! Measures what each family of handcrafted features adds, on a PAN 2019 corpus.
//!
//! ```text
//! cargo run --release -p aggro-linear --example handcrafted_families -- \
//!     PAN_FOLDER TREEBANK [SENTIWORDNET [EMOTICONS]]
//! ```
//!
//! It trains on `truth-train.txt` and scores `truth-dev.txt`. Where the folder has no such split,
//! it holds out a third, keeping related feeds together. Features are read once, and an SVM is
//! fitted for each cell of the table. The lexicons may be left out.

use aggro_corpus::{Feeds, ReadOptions, encode_labels, pan};
use aggro_learn::{Context, Examples, Folds, argmax};
use aggro_linear::{Family, HandcraftedSettings, Resources};
use aggro_linguistics::{EmoticonLexicon, PolarityLexicon, TaggerSettings, Treebank};
use aggro_progress::Progress;
use rayon::prelude::*;
use std::{error::Error, path::Path, sync::Arc};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn split(folder: &Path) -> Result<(Feeds, Feeds)> {
    let read = |truth| {
        ReadOptions::new()
            .labels(folder.join(truth))
            .read_feeds(folder)
    };
    if folder.join("truth-dev.txt").exists() {
        return Ok((read("truth-train.txt")?, read("truth-dev.txt")?));
    }
    let feeds = read("truth.txt")?;
    let (labels, classes) = encode_labels(feeds.labels());
    let examples = Examples::new(feeds.documents(), classes, labels.len())?;
    let split = Folds::new(examples.targets(), 3, 0)?.split(0);
    Ok((feeds.subset(&split.train), feeds.subset(&split.test)))
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, treebank, lexicons @ ..] = &arguments[..] else {
        return Err(
            "usage: handcrafted_families PAN_FOLDER TREEBANK [SENTIWORDNET [EMOTICONS]]".into(),
        );
    };
    let progress = Progress::default();
    let tagger = TaggerSettings::default().fit(&[Treebank::read(treebank)?], &progress)?;
    let mut resources = Resources::default();
    resources.tagger = Some(Arc::new(tagger));
    resources.polarity = lexicons
        .first()
        .map(PolarityLexicon::read)
        .transpose()?
        .map(Arc::new);
    resources.emoticons = lexicons
        .get(1)
        .map(EmoticonLexicon::read)
        .transpose()?
        .map(Arc::new);

    let (train, test) = split(Path::new(folder))?;
    let (labels, classes) = encode_labels(train.labels());
    let settings = HandcraftedSettings::default();
    let examples = Examples::new(train.documents(), classes, labels.len())?;
    let context = Context::default().with_progress(progress);
    let features = settings.extract(&examples, &resources, &context)?;
    let score = |families: &[Family]| -> Result<String> {
        let model = features.fit(families, &context)?.model;
        let guesses: Vec<&str> = (test.documents().into_par_iter())
            .map(|feed| labels[argmax(&model.probabilities(feed))].as_str())
            .collect();
        let accuracy = |agree: fn(&str, &str) -> bool| {
            let pairs = guesses.iter().zip(test.labels());
            pairs.filter(|(guess, truth)| agree(guess, truth)).count() as f64 / test.len() as f64
        };
        let bot = accuracy(|guess, truth| pan::author_type(guess) == pan::author_type(truth));
        Ok(format!(
            "{bot:.4} | {:.4}",
            accuracy(|guess, truth| guess == truth)
        ))
    };

    println!("{} authors train, {} are scored", train.len(), test.len());
    let all = features.families();
    println!("All families, bot | three-way: {}\n", score(&all)?);
    println!("| Family | Alone: bot | three-way | Left out: bot | three-way |");
    println!("|---|---|---|---|---|");
    for &family in &all {
        let others: Vec<Family> = all.iter().copied().filter(|&f| f != family).collect();
        println!(
            "| `{family}` | {} | {} |",
            score(&[family])?,
            score(&others)?
        );
    }
    Ok(())
}
