//! Measures the stack on a corpus of feeds, beside the n-gram profiler.
//!
//! ```text
//! cargo run --release -p aggro-ensemble --example score_stack -- pan FOLDER [TRAIT]
//! cargo run --release -p aggro-ensemble --example score_stack -- \
//!     table TRAIN TEST AUTHOR_COLUMN LABEL_COLUMN
//! cargo run --release -p aggro-ensemble --example score_stack -- time FOLDER
//! ```
//!
//! `pan` trains on `truth-train.txt` and scores `truth-dev.txt`. Where the folder has no such
//! split, it cross-validates in three folds that keep related feeds together. `time` trains on
//! the whole folder and reports the cost.

use aggro_corpus::{Feeds, ReadOptions, encode_labels, pan};
use aggro_ensemble::StackSettings;
use aggro_learn::{Context, Examples, Folds, Split, argmax};
use aggro_linear::NgramSettings;
use aggro_metrics::{Confusion, calibration_error};
use aggro_text::Document;
use rayon::prelude::*;
use std::{error::Error, path::Path, time::Instant};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: score_stack pan FOLDER [TRAIT] \
    | table TRAIN TEST AUTHOR_COLUMN LABEL_COLUMN | time FOLDER";
const FOLDS: usize = 3;
const MODELS: [&str; 2] = ["stack", "ngram"];

/// How many tweets of each test feed the models see, from its start.
const TWEETS: [usize; 3] = [1, 10, 100];

/// Pairs of training and test feeds.
fn pan_splits(folder: &Path, options: ReadOptions) -> Result<Vec<(Feeds, Feeds)>> {
    let read = |truth| {
        options
            .clone()
            .labels(folder.join(truth))
            .read_feeds(folder)
    };
    if folder.join("truth-dev.txt").exists() {
        return Ok(vec![(read("truth-train.txt")?, read("truth-dev.txt")?)]);
    }
    let feeds = read("truth.txt")?;
    let (labels, classes) = encode_labels(feeds.labels());
    let examples = Examples::new(feeds.documents(), classes, labels.len())?;
    let folds = Folds::new(examples.targets(), FOLDS, 0)?;
    let split = |fold| {
        let Split { train, test } = folds.split(fold);
        (feeds.subset(&train), feeds.subset(&test))
    };
    Ok((0..FOLDS).map(split).collect())
}

fn score(splits: &[(Feeds, Feeds)]) -> Result<()> {
    let labels = encode_labels(splits[0].0.labels()).0;
    let classes_of = |feeds: &Feeds| -> Result<Vec<usize>> {
        let class = |label| labels.iter().position(|known| known == label);
        let classes: Option<_> = feeds.labels().iter().map(class).collect();
        Ok(classes.ok_or("a test label is not among the training labels")?)
    };
    let mut truth = Vec::new();
    let mut answers: [[Vec<Vec<f32>>; TWEETS.len()]; MODELS.len()] = Default::default();
    for (train, test) in splits {
        let examples = Examples::new(train.documents(), classes_of(train)?, labels.len())?;
        let stack = StackSettings::default().fit(&examples, &Context::default())?;
        let ngram = NgramSettings::default()
            .fit(&examples, &Context::default())?
            .model;
        truth.extend(classes_of(test)?);
        for (index, tweets) in TWEETS.into_iter().enumerate() {
            let feeds = (test.feeds().par_iter())
                .map(|feed| Document::Feed(&feed.tweets[..tweets.min(feed.tweets.len())]));
            answers[0][index].par_extend(feeds.clone().map(|feed| stack.probabilities(feed)));
            answers[1][index].par_extend(feeds.map(|feed| ngram.probabilities(feed)));
        }
    }

    println!(
        "{} authors are scored, among {}\n",
        truth.len(),
        labels.join(", ")
    );
    println!("| Model | Tweets | Accuracy | Macro F1 | Calibration error | Bot or human |");
    println!("|---|---|---|---|---|---|");
    for (model, answers) in MODELS.iter().zip(&answers) {
        for (tweets, answers) in TWEETS.iter().zip(answers) {
            println!(
                "| {model} | {tweets} | {} |",
                figures(answers, &truth, &labels)?
            );
        }
    }
    Ok(())
}

fn figures(answers: &[Vec<f32>], truth: &[usize], labels: &[String]) -> Result<String> {
    let guesses: Vec<usize> = answers.iter().map(|answer| argmax(answer)).collect();
    let confusion = Confusion::new(labels.len(), truth, &guesses)?;
    let mut figures = vec![
        confusion.accuracy(),
        confusion.macro_f1(),
        calibration_error(answers, truth, 10)?,
    ];
    let kinds: Vec<_> = labels.iter().map(|label| pan::author_type(label)).collect();
    if kinds.contains(&Some("bot")) {
        let right = guesses
            .iter()
            .zip(truth)
            .filter(|&(&a, &b)| kinds[a] == kinds[b]);
        figures.push(right.count() as f64 / truth.len() as f64);
    }
    let mut figures: Vec<String> = figures
        .iter()
        .map(|figure| format!("{figure:.4}"))
        .collect();
    figures.resize(4, "-".into());
    Ok(figures.join(" | "))
}

fn time(feeds: &Feeds) -> Result<()> {
    let (documents, (labels, classes)) = (feeds.documents(), encode_labels(feeds.labels()));
    let start = Instant::now();
    let model = StackSettings::default().fit(
        &Examples::new(documents.clone(), classes, labels.len())?,
        &Context::default(),
    )?;
    println!(
        "trained on {} authors in {:.1?}",
        feeds.len(),
        start.elapsed()
    );
    println!(
        "{} bytes in a model file",
        aggro_store::to_bytes(&model)?.len()
    );

    let start = Instant::now();
    documents
        .iter()
        .for_each(|&feed| drop(std::hint::black_box(model.probabilities(feed))));
    let rate = feeds.len() as f64 / start.elapsed().as_secs_f64();
    println!("{rate:.0} feeds/s scored on one thread");
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let options = ReadOptions::new();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["pan", folder] => score(&pan_splits(folder.as_ref(), options)?),
        ["pan", folder, column] => score(&pan_splits(
            folder.as_ref(),
            options.trait_column(column.parse()?),
        )?),
        ["table", train, test, author, label] => {
            let options = options.author_column(author).label_column(label);
            score(&[(options.read_feeds(train)?, options.read_feeds(test)?)])
        }
        ["time", folder] => time(&Feeds::read(folder)?),
        _ => Err(USAGE.into()),
    }
}
