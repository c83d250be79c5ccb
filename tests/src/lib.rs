//! A small model of each kind, for the tests and for the compatibility fixtures.

use std::path::{Path, PathBuf};

use aggro_examples::{generated_feeds, starter_tweets};
use aggro_profile::linguistics::{EmoticonLexicon, PolarityLexicon, TaggerSettings, Treebank};
use aggro_profile::{
    BestConfig, BiGruConfig, Corpus, Feed, HandcraftedConfig, HierarchicalConfig, Model,
    NgramConfig, Progress, Record, Result, Role,
};

/// The names that [`small_model`] takes.
pub const KINDS: [&str; 5] = ["ngram", "bigru", "handcrafted", "hierarchical", "best"];

/// Trains in a moment, with every optional resource that the kind can hold.
///
/// `ngram` and `bigru` are detectors, and the others are profilers.
pub fn small_model(kind: &str, seed: u64) -> Result<Model> {
    let first: Vec<usize> = (0..80).collect();
    let tweets = Corpus::from(starter_tweets(&["mixed"])?.subset(&first));
    let feeds = Corpus::from(generated_feeds(4, 1)?);
    let resources =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/aggro-linguistics/tests/fixtures");
    let polarity = PolarityLexicon::read(resources.join("polarity.txt"))?;
    let ngram = NgramConfig::new().seed(seed).settings(|settings| {
        settings
            .groups
            .iter_mut()
            .for_each(|group| group.keep = 100);
    });
    match kind {
        "ngram" => ngram.fit(&tweets),
        "bigru" => BiGruConfig::new()
            .settings(|settings| (settings.hidden, settings.vector_dimensions) = (8, 4))
            .profiler(ngram.fit(&feeds)?)
            .epochs(3)
            .seed(seed)
            .fit(&tweets),
        "handcrafted" => {
            let treebank = Treebank::read(resources.join("english.conllu"))?;
            HandcraftedConfig::new()
                .settings(|settings| settings.vector_dimensions = 4)
                .tagger(TaggerSettings::default().fit(&[treebank], &Progress::default())?)
                .emoticons(EmoticonLexicon::read(resources.join("emoticons.txt"))?)
                .polarity(polarity)
                .seed(seed)
                .fit(&feeds)
        }
        "hierarchical" => HierarchicalConfig::new()
            .settings(|settings| {
                (settings.hidden, settings.vector_dimensions, settings.folds) = (8, 4, 2)
            })
            .polarity(polarity)
            .epochs(3)
            .seed(seed)
            .fit(&feeds),
        "best" => BestConfig::new().seed(seed).fit(&feeds),
        _ => unreachable!("{kind} is not among {KINDS:?}"),
    }
}

/// Fixed records of the shape that `model` judges.
pub fn probes(model: &Model) -> Vec<Record> {
    let texts = [
        "Cállate, PINCHE inútil 🖕 @alguien",
        "qué golazo el de ayer, vamos por la copa :D #futbol",
        "OFERTA: tenis a $499 https://example.com/7 #ofertas",
        "the good dog runs home, doesn't it?",
    ];
    let record = |(place, text): (usize, &str)| match model.role() {
        Role::Detector => Record::Tweet {
            id: place.to_string(),
            text: text.to_owned(),
        },
        Role::Profiler { .. } => Record::Feed(Feed::new(
            place.to_string(),
            texts[..=place].iter().copied(),
        )),
    };
    texts.into_iter().enumerate().map(record).collect()
}

/// A file in `tests/fixtures`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(name)
}

/// Compiles and runs the Rust in the README and the training guide.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/training.md")]
struct Guides;
