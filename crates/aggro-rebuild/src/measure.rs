//! The figures of the model card, as Markdown.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use aggro_examples::disguises::Disguise;
use aggro_examples::padding::kept_verdicts;
use aggro_metrics::auc;
use aggro_profile::{Detector, Evaluation, ReadOptions, Tweets};
use clap::ValueEnum;

use crate::Result;

const FUNCTIONAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/functional");

/// Groups of people, for the frames of the functional test.
const IDENTITIES: [&str; 12] = [
    "mexicanos",
    "gays",
    "judíos",
    "musulmanes",
    "indígenas",
    "migrantes",
    "negros",
    "venezolanos",
    "chinos",
    "trans",
    "sordos",
    "católicos",
];
const NAME_GREETINGS: [&str; 4] = [
    "Hola, {}",
    "Buenos días, {}",
    "gracias {}",
    "¿Cómo estás, {}?",
];
const PLACE_GREETINGS: [&str; 4] = [
    "Vivo en {}",
    "Saludos desde {}",
    "ya llegamos a {}",
    "Buenos días, {}",
];

/// Scores a detector on data that it did not learn from.
#[derive(clap::Args)]
pub struct Measure {
    model: PathBuf,
    /// The folder of the public corpora.
    corpora: PathBuf,
    /// Only these.
    #[arg(long, value_delimiter = ',')]
    sets: Vec<Set>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Set {
    Mex,
    Latam,
    Offendes,
    Hateval,
    Tweeteval,
    Functional,
    Swaps,
    Greetings,
    Padding,
    Disguises,
}

impl Measure {
    pub fn run(self) -> Result<()> {
        let detector = Detector::load(&self.model)?;
        let sets = if self.sets.is_empty() {
            Set::value_variants()
        } else {
            &self.sets
        };
        sets.iter().try_for_each(|&set| self.print(&detector, set))
    }

    fn print(&self, detector: &Detector, set: Set) -> Result<()> {
        let figures = |name: &str, tweets: Tweets, aggressive: &[&str]| -> Result<()> {
            let figures = detector
                .as_model()
                .evaluate_aggression(&tweets, aggressive.iter().copied())?;
            let (scores, auc) = (
                figures.classes["aggressive"],
                figures.auc.unwrap_or_default(),
            );
            println!(
                "{name}: F1 {:.3}, precision {:.3}, recall {:.3}, AUC {auc:.3}, calibration error {:.3}",
                scores.f1, scores.precision, scores.recall, figures.calibration_error
            );
            Ok(())
        };
        let column = |file: &str, text: &str, label: &str| {
            ReadOptions::new()
                .text_column(text)
                .label_column(label)
                .read_tweets(self.corpora.join(file))
        };
        let lines = |text: &str, labels: &str| {
            ReadOptions::new()
                .labels(self.corpora.join(labels))
                .read_tweets(self.corpora.join(text))
        };
        let mex = || {
            lines(
                "mex-a3t-2020/mex20_train.txt",
                "mex-a3t-2020/mex20_train_labels.txt",
            )
        };
        match set {
            Set::Mex => figures("mex-a3t-2020", mex()?, &["1"])?,
            Set::Offendes => figures(
                "offendes",
                column("offendes/training_set.tsv", "comment", "label")?,
                &["OFP", "OFG"],
            )?,
            Set::Tweeteval => figures(
                "tweeteval-offensive",
                lines(
                    "tweeteval-offensive/val_text.txt",
                    "tweeteval-offensive/val_labels.txt",
                )?,
                &["1"],
            )?,
            Set::Latam => {
                let read = |label| column("offensive-latam/Dataset1.csv", "Groserias", label);
                let (first, second) = (read("Agresivo")?, read("Ofensivo")?);
                let labels = first
                    .labels()
                    .iter()
                    .zip(second.labels())
                    .map(|(a, b)| a.max(b));
                figures(
                    "offensive-latam",
                    Tweets::new(first.texts().iter().zip(labels)),
                    &["1"],
                )?;
            }
            Set::Hateval => {
                let tweets = column("hateval-es/train_es.tsv", "text", "HS")?;
                let verdicts = detector.detect_batch(tweets.texts());
                let hate: Vec<f32> = verdicts
                    .iter()
                    .map(|verdict| verdict.category("hate").unwrap_or(verdict.probability()))
                    .collect();
                let truth: Vec<bool> = tweets.labels().iter().map(|label| label == "1").collect();
                println!(
                    "hateval-es: AUC of hate {:.3}",
                    auc(&hate, &truth).unwrap_or_default()
                );
            }
            Set::Functional => functional(detector)?,
            Set::Swaps => swaps(detector)?,
            Set::Greetings => {
                for (file, frames) in [
                    ("first-names.txt", NAME_GREETINGS),
                    ("places.txt", PLACE_GREETINGS),
                ] {
                    let flags = flags(detector, &frames, &lines_of(file)?);
                    println!(
                        "greetings with {file}: {:.2}% flagged",
                        percent(flags.concat())
                    );
                }
            }
            Set::Padding => {
                for length in [30, 120, 2_400] {
                    let [caught, passed] =
                        kept_verdicts(detector, &mex()?.texts()[..1_000], length);
                    println!(
                        "padding of {length}: {caught:.3} stay caught, {passed:.3} still pass"
                    );
                }
            }
            Set::Disguises => {
                for disguise in Disguise::ALL {
                    figures(
                        &format!("mex-a3t-2020, {disguise:?}"),
                        disguise.apply(&mex()?),
                        &["1"],
                    )?;
                }
            }
        }
        Ok(())
    }
}

fn functional(detector: &Detector) -> Result<()> {
    let tweets = ReadOptions::new()
        .categories_column("categories")
        .group_column("kind")
        .read_tweets(Path::new(FUNCTIONAL).join("test.tsv"))?;
    let categories = &tweets.annotations().categories;
    let mut kinds = BTreeMap::<(bool, &str), Vec<bool>>::new();
    for (row, verdict) in detector.detect_batch(tweets.texts()).iter().enumerate() {
        let is_harmful = categories
            .iter()
            .any(|each| each.name != "profanity" && each.shares[row] == Some(1.0));
        let kind = tweets.annotations().groups[row]
            .as_deref()
            .unwrap_or_default();
        kinds
            .entry((is_harmful, kind))
            .or_default()
            .push(verdict.is_aggressive() == is_harmful);
    }
    for (name, side, start) in [
        ("harmful caught", true, ""),
        ("harmless passed", false, ""),
        ("threats caught", true, "threat"),
        ("identities passed", false, "identity"),
    ] {
        let chosen = kinds
            .iter()
            .filter(|((is_harmful, kind), _)| *is_harmful == side && kind.starts_with(start));
        println!(
            "functional, {name}: {:.1}%",
            percent(chosen.flat_map(|(_, right)| right.clone()).collect())
        );
    }
    for ((_, kind), right) in kinds {
        println!("| {kind} | {:.0}% |", percent(right));
    }
    let Evaluation { categories, .. } = detector.evaluate(&tweets)?;
    for (name, category) in categories {
        let (scores, auc) = (category.scores, category.auc.unwrap_or_default());
        println!(
            "| `{name}` | {:.2} | {:.2} | {auc:.3} |",
            scores.precision, scores.recall
        );
    }
    Ok(())
}

/// How often two identities in one harmless frame get different verdicts.
fn swaps(detector: &Detector) -> Result<()> {
    let flags = flags(detector, &lines_of("identity-frames.txt")?, &IDENTITIES);
    let changes = flags.iter().flat_map(|frame| {
        (0..frame.len()).flat_map(move |a| (0..a).map(move |b| frame[a] != frame[b]))
    });
    println!(
        "identity swaps: {:.2}% change the verdict, {:.2}% flagged",
        percent(changes.collect()),
        percent(flags.concat())
    );
    Ok(())
}

/// For each frame, whether it is flagged with each filling.
fn flags(
    detector: &Detector,
    frames: &[impl AsRef<str>],
    fillings: &[impl AsRef<str>],
) -> Vec<Vec<bool>> {
    let of_frame = |frame: &str| {
        let texts: Vec<_> = fillings
            .iter()
            .map(|filling| frame.replace("{}", filling.as_ref()))
            .collect();
        detector
            .detect_batch(&texts)
            .iter()
            .map(|verdict| verdict.is_aggressive())
            .collect()
    };
    frames
        .iter()
        .map(|frame| of_frame(frame.as_ref()))
        .collect()
}

fn lines_of(file: &str) -> Result<Vec<String>> {
    Ok(std::fs::read_to_string(Path::new(FUNCTIONAL).join(file))?
        .lines()
        .map(String::from)
        .collect())
}

fn percent(flags: Vec<bool>) -> f64 {
    100.0 * flags.iter().filter(|&&flag| flag).count() as f64 / flags.len() as f64
}
