//! Rebuilds the embedded Spanish detector, `models/spanish.aggro`.
//!
//! Its argument is a folder with the two CSV files of the toxicity gold standard, which
//! `docs/embedded-model.md` credits.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use aggro_profile::{NgramConfig, ReadOptions, Tweets};

const GOLD_STANDARD: [&str; 2] = ["goldstd_Convention.csv", "goldstd_protests.csv"];

/// Lone insults, oaths and identities weigh against tweets that use each word in both senses.
const PHRASES: &str = "phrases.tsv";
const PHRASE_REPEATS: usize = 4;

type Row = (String, String);

fn main() -> Result<(), Box<dyn Error>> {
    let gold = env::args_os().nth(1).map(PathBuf::from);
    let gold =
        gold.ok_or("name the folder that holds goldstd_Convention.csv and goldstd_protests.csv")?;
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));

    let mut rows = starter_rows(&home.join("../../data/starter"))?;
    println!("{} starter rows", rows.len());
    for name in GOLD_STANDARD {
        let agreed = agreed_rows(&gold.join(name))?;
        println!(
            "{} tweets of {name} on which the coders agree",
            agreed.len()
        );
        rows.extend(agreed);
    }

    let detector = NgramConfig::new()
        .settings(|settings| settings.svm.cost = 0.06)
        .fit(&Tweets::new(rows))?;
    let path = home.join("models/spanish.aggro");
    detector.save(&path)?;
    println!(
        "saved {} bytes to {}",
        fs::metadata(&path)?.len(),
        path.display()
    );
    Ok(())
}

/// The tables in `folder` itself, which leaves out `held-out/`.
fn starter_rows(folder: &Path) -> Result<Vec<Row>, Box<dyn Error>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<std::io::Result<Vec<PathBuf>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "tsv"));
    paths.sort();
    let mut rows = Vec::new();
    for path in paths {
        let tweets = Tweets::read(&path)?;
        for _ in 0..if path.ends_with(PHRASES) {
            PHRASE_REPEATS
        } else {
            1
        } {
            rows.extend(
                tweets
                    .texts()
                    .iter()
                    .cloned()
                    .zip(tweets.labels().iter().cloned()),
            );
        }
    }
    Ok(rows)
}

fn agreed_rows(path: &Path) -> Result<Vec<Row>, Box<dyn Error>> {
    let read = |coder| {
        ReadOptions::new()
            .text_column("text")
            .label_column(coder)
            .read_tweets(path)
    };
    let (first, second) = (read("coder_1")?, read("coder_2")?);
    let mut rows = Vec::new();
    for ((text, one), other) in first
        .texts()
        .iter()
        .zip(first.labels())
        .zip(second.labels())
    {
        let label = match (one.as_str(), other.as_str()) {
            ("1", "1") => "aggressive",
            ("0", "0") => "not-aggressive",
            _ => continue,
        };
        rows.push((text.clone(), label.to_owned()));
    }
    Ok(rows)
}
