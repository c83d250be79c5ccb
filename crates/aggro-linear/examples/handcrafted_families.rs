//! Measures what each family of handcrafted features adds, on a PAN 2019 corpus.
//!
//! ```text
//! cargo run --release -p aggro-linear --example handcrafted_families -- \
//!     PAN_FOLDER TREEBANK SENTIWORDNET EMOTICONS
//! ```
//!
//! It trains on `truth-train.txt` and scores `truth-dev.txt`. Where the folder has no such split,
//! it holds out a stratified 30% with seed 0. Features are read once, and an SVM is fitted for
//! each row of the table.

use aggro_corpus::{Feeds, ReadOptions, encode_labels, pan, stratified_split};
use aggro_linear::{Family, HandcraftedSettings, Resources, strongest};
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
    let split = stratified_split(&encode_labels(feeds.labels()).1, 0.3, 0)?;
    Ok((feeds.subset(&split.train), feeds.subset(&split.test)))
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, treebank, polarity, emoticons] = &arguments[..] else {
        return Err(
            "usage: handcrafted_families PAN_FOLDER TREEBANK SENTIWORDNET EMOTICONS".into(),
        );
    };
    let progress = Progress::default();
    let tagger = TaggerSettings::default().fit(&[Treebank::read(treebank)?], &progress)?;
    let mut resources = Resources::default();
    resources.tagger = Some(Arc::new(tagger));
    resources.polarity = Some(Arc::new(PolarityLexicon::read(polarity)?));
    resources.emoticons = Some(Arc::new(EmoticonLexicon::read(emoticons)?));

    let (train, test) = split(Path::new(folder))?;
    let (labels, classes) = encode_labels(train.labels());
    let settings = HandcraftedSettings::default();
    let features = settings.extract(
        &train.documents(),
        &classes,
        labels.len(),
        &resources,
        &progress,
    )?;
    let score = |families: &[Family]| -> Result<String> {
        let model = features.fit(families, &progress)?;
        let guesses: Vec<&str> = (test.documents().into_par_iter())
            .map(|feed| labels[strongest(&model.probabilities(feed), 1)[0]].as_str())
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
    println!("All families, bot | three-way: {}\n", score(Family::ALL)?);
    println!(
        "| Family | Alone: bot | three-way | With those above: bot | three-way | Left out: bot | three-way |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (index, &family) in Family::ALL.iter().enumerate() {
        let (above, below) = (&Family::ALL[..index], &Family::ALL[index + 1..]);
        let alone = score(&[family])?;
        let added = score(&Family::ALL[..=index])?;
        println!(
            "| {family} | {alone} | {added} | {} |",
            score(&[above, below].concat())?
        );
    }
    Ok(())
}
