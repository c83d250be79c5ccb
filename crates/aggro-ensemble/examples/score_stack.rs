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

use aggro_corpus::{Feed, Feeds, ReadOptions, encode_labels, pan};
use aggro_ensemble::{Export, Selection, StackSettings, Treatment};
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

/// How the models see each test feed: in which export, and how many tweets from its start.
const VIEWS: [(&str, Export, usize); 10] = {
    use {Selection::*, Treatment::*};
    const fn export(selection: Selection, mentions: Treatment, links: Treatment) -> Export {
        Export {
            selection,
            mentions,
            links,
            lowers_case: false,
        }
    }
    [
        ("1 tweet", Export::WHOLE, 1),
        ("10 tweets", Export::WHOLE, 10),
        ("whole", Export::WHOLE, 100),
        ("`RT` and mentions removed", export(All, Removed, Kept), 100),
        ("links removed too", Export::BARE, 100),
        ("no retweets", export(Own, Kept, Kept), 100),
        (
            "no retweets or replies, masked",
            export(Posts, Masked, Masked),
            100,
        ),
        ("only retweets", export(Retweets, Kept, Kept), 100),
        ("only tweets with links", export(Links, Kept, Kept), 100),
        (
            "lower case",
            Export {
                lowers_case: true,
                ..Export::WHOLE
            },
            100,
        ),
    ]
};

/// Each scored feed's probabilities and true class.
type Answers = Vec<(Vec<f32>, usize)>;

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
    // Exports matter where they are taken for a sign of a bot.
    let views = &VIEWS[..if labels.iter().any(|label| label == "bot") {
        VIEWS.len()
    } else {
        3
    }];
    let mut answers = vec![<[Answers; MODELS.len()]>::default(); views.len()];
    for (train, test) in splits {
        let examples = Examples::new(train.documents(), classes_of(train)?, labels.len())?;
        let stack = StackSettings::default().fit(&examples, &Context::default())?;
        let ngram = NgramSettings::default()
            .fit(&examples, &Context::default())?
            .model;
        let truth = classes_of(test)?;
        for (&(_, export, tweets), [by_stack, by_ngram]) in views.iter().zip(&mut answers) {
            let answer = |(feed, &class): (&Feed, &usize)| {
                let feed = export.apply(feed.tweets.iter().take(tweets));
                let document = Document::Feed(&feed);
                let both = [stack.probabilities(document), ngram.probabilities(document)];
                (!feed.is_empty()).then(|| both.map(|answer| (answer, class)))
            };
            let feeds = test.feeds().par_iter().zip(&truth);
            for [stack, ngram] in feeds.filter_map(answer).collect::<Vec<_>>() {
                by_stack.push(stack);
                by_ngram.push(ngram);
            }
        }
    }

    println!(
        "| Feeds | Model | Authors | Accuracy | Macro F1 | Calibration error | Bot or human \
         | Humans called bots |\n|---|---|---|---|---|---|---|---|"
    );
    for ((view, ..), answers) in views.iter().zip(answers) {
        for (model, answers) in MODELS.iter().zip(answers) {
            let (answers, truth): (Vec<_>, Vec<_>) = answers.into_iter().unzip();
            let figures = figures(&answers, &truth, &labels)?;
            println!("| {view} | {model} | {} | {figures} |", truth.len());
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
        let pairs = (guesses.iter().zip(truth)).map(|(&a, &b)| (kinds[a], kinds[b]));
        let right = pairs.clone().filter(|(guess, truth)| guess == truth);
        let humans = pairs.filter(|&(_, truth)| truth != Some("bot"));
        let wronged = humans.clone().filter(|&(guess, _)| guess == Some("bot"));
        figures.push(right.count() as f64 / truth.len() as f64);
        figures.push(wronged.count() as f64 / humans.count() as f64);
    }
    let mut figures: Vec<String> = figures
        .iter()
        .map(|figure| format!("{figure:.4}"))
        .collect();
    figures.resize(5, "-".into());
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
