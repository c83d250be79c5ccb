//! Measures adapting on mex-a3t-2020, by its five folds: the figures of docs/accuracy.md.
//!
//! `cargo run --release -p aggro-profile --example adapting -- MODEL CORPORA [SET…]`
//!
//! The sets are a number of rows, `queue`, `all`, `picked` and `offendes`. A last word `fine-tune`
//! needs `--features cpu`.

use std::path::Path;

use aggro_learn::{Examples, Split, Targets};
use aggro_profile::{BestConfig, Detector, ReadOptions, Result, Tweets};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const FOLDS: usize = 5;
const DRAWS: u64 = 3;
const SETS: [&str; 7] = ["50", "200", "1000", "queue", "all", "picked", "offendes"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [model, corpora, sets @ ..] = &arguments[..] else {
        return Err("give a detector's file and the folder of the corpora".into());
    };
    let (start, corpora) = (Detector::load(model)?, Path::new(corpora));
    let mut sets: Vec<&str> = sets.iter().map(String::as_str).collect();
    let fine_tunes = sets.pop_if(|last| *last == "fine-tune").is_some();
    let config = BestConfig::new()
        .start_from(start.clone())
        .fine_tune(fine_tunes);
    let mex = ReadOptions::new()
        .labels(corpora.join("mex-a3t-2020/mex20_train_labels.txt"))
        .read_tweets(corpora.join("mex-a3t-2020/mex20_train.txt"))?;
    let mex = Trial::new((&start, &config), &mex, &["1"], FOLDS)?;
    for &set in if sets.is_empty() { &SETS } else { &sets[..] } {
        match set {
            "all" => mex.run(set, 1, |rows| Ok(rows.to_vec()))?,
            "queue" => mex.run("500 flagged", DRAWS, |rows| {
                let flagged = rows.iter().filter(|&&row| mex.flags[row]);
                Ok(flagged.take(500).copied().collect())
            })?,
            "picked" | "offendes" => {
                let comments = ReadOptions::new()
                    .text_column("comment")
                    .read_tweets(corpora.join("offendes/training_set.tsv"))?;
                let offendes = Trial::new((&start, &config), &comments, &["OFP", "OFG"], 1)?;
                if set == "offendes" {
                    offendes.run(set, 1, |rows| Ok(rows.to_vec()))?;
                } else {
                    mex.compare_picking("mex-a3t-2020")?;
                    offendes.compare_picking("offendes")?;
                }
            }
            _ => {
                let count = set.parse()?;
                mex.run(&format!("{count} rows"), DRAWS, |rows| {
                    Ok(rows[..count].to_vec())
                })?;
            }
        }
    }
    Ok(())
}

/// A corpus, with the starting model's verdicts on it.
struct Trial<'a> {
    start: &'a Detector,
    config: &'a BestConfig,
    tweets: Tweets,
    truth: Vec<bool>,
    flags: Vec<bool>,
    splits: Vec<Split>,
    threats: Vec<String>,
}

impl<'a> Trial<'a> {
    /// It scores the first `folds` of the five.
    fn new(
        (start, config): (&'a Detector, &'a BestConfig),
        corpus: &Tweets,
        aggressive: &[&str],
        folds: usize,
    ) -> Result<Self> {
        let labels = corpus.labels().iter();
        let truth: Vec<bool> = labels
            .map(|label| aggressive.contains(&label.as_str()))
            .collect();
        let classes = Vec::from_iter(truth.iter().map(|&is| usize::from(is)));
        let examples = Examples::of(corpus.documents(), Targets::new(&classes[..], 2)?)?;
        let functional = ReadOptions::new()
            .label_column("kind")
            .read_tweets(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/../../data/functional/test.tsv"
            ))?;
        let kinds = functional.texts().iter().zip(functional.labels());
        let threats = kinds.filter(|(_, kind)| kind.starts_with("threat"));
        Ok(Self {
            start,
            config,
            tweets: Tweets::new(
                corpus
                    .texts()
                    .iter()
                    .zip(classes.iter().map(usize::to_string)),
            ),
            flags: flags(start, corpus.texts()),
            truth,
            splits: Vec::from_iter(
                (0..folds).map(|fold| Split::by_line(examples.targets(), fold, FOLDS)),
            ),
            threats: threats.map(|(text, _)| text.clone()).collect(),
        })
    }

    fn run(
        &self,
        name: &str,
        draws: u64,
        choose: impl Fn(&[usize]) -> Result<Vec<usize>>,
    ) -> Result<()> {
        self.run_weighed(name, draws, 1.0, choose)
    }

    /// Adapts to the rows that `choose` takes from each fold's shuffled training side. A scored
    /// aggressive row counts `weight` times.
    fn run_weighed(
        &self,
        name: &str,
        draws: u64,
        weight: f64,
        choose: impl Fn(&[usize]) -> Result<Vec<usize>>,
    ) -> Result<()> {
        let tested: Vec<usize> = self
            .splits
            .iter()
            .flat_map(|split| split.test.clone())
            .collect();
        let f1 = |flags: &[bool]| {
            let count = |cell| {
                (tested.iter().zip(flags))
                    .filter(|pair| (self.truth[*pair.0], *pair.1) == cell)
                    .count() as f64
            };
            let found = 2.0 * weight * count((true, true));
            found / (found + weight * count((true, false)) + count((false, true)))
        };
        let (mut figures, mut least_caught) = (Vec::new(), 1.0f64);
        for draw in 0..draws {
            let mut answers = Vec::new();
            for (fold, split) in (0..).zip(&self.splits) {
                let (mut rows, seed) = (split.train.clone(), draw * FOLDS as u64 + fold);
                rows.sort_by_key(|&row| xxh3_64_with_seed(&(row as u64).to_le_bytes(), seed));
                let detector = self.config.fit(&self.tweets.subset(&choose(&rows)?))?;
                answers.extend(flags(&detector, self.tweets.subset(&split.test).texts()));
                least_caught = least_caught.min(self.caught(&detector));
            }
            figures.push(f1(&answers));
        }
        let before = f1(&Vec::from_iter(tested.iter().map(|&row| self.flags[row])));
        println!(
            "{name}: F1 {figures:.4?} from {before:.4}; threats caught at least {least_caught:.3} from {:.3}",
            self.caught(self.start)
        );
        Ok(())
    }

    /// From a pool with enough aggressive rows left out that 5% are, and scored at that share.
    fn compare_picking(&self, name: &str) -> Result<()> {
        let aggressive = self.truth.iter().filter(|&&is| is).count() as f64;
        let kept = (self.truth.len() as f64 - aggressive) / 19.0 / aggressive;
        let pool = |rows: &[usize]| {
            let first = (rows.len() as f64 * kept) as usize;
            let mut pool = Vec::from_iter(
                (0..rows.len()).filter(|&place| place < first || !self.truth[rows[place]]),
            );
            pool.sort_by_key(|&place| xxh3_64_with_seed(&(place as u64).to_le_bytes(), 0));
            Vec::from_iter(pool.into_iter().map(|place| rows[place]))
        };
        self.run_weighed(&format!("{name}, 300 at random"), DRAWS, kept, |rows| {
            Ok(pool(rows)[..300].to_vec())
        })?;
        self.run_weighed(&format!("{name}, 300 picked"), DRAWS, kept, |rows| {
            let pool = pool(rows);
            let picked = self.start.pick(self.tweets.subset(&pool).texts(), 300)?;
            Ok(picked.into_iter().map(|place| pool[place]).collect())
        })
    }

    fn caught(&self, detector: &Detector) -> f64 {
        let caught = flags(detector, &self.threats).into_iter().filter(|&is| is);
        caught.count() as f64 / self.threats.len() as f64
    }
}

fn flags(detector: &Detector, texts: &[String]) -> Vec<bool> {
    let verdicts = detector.detect_batch(texts);
    verdicts
        .iter()
        .map(|verdict| verdict.is_aggressive())
        .collect()
}
