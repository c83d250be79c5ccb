//! A small model of each kind, for the tests and for the compatibility fixtures.

use std::path::{Path, PathBuf};

use aggro_examples::{generated_feeds, starter_tweets};
use aggro_profile::bert::Source;
use aggro_profile::linguistics::{EmoticonLexicon, PolarityLexicon, TaggerSettings, Treebank};
use aggro_profile::recurrent::Unit;
use aggro_profile::{
    BertConfig, BestConfig, BiGruConfig, Corpus, Detector, Feed, Feeds, HandcraftedConfig,
    HierarchicalConfig, Model, NgramConfig, Progress, Record, Result, Role, Tweets, Vectors,
};

/// The names that [`small_model`] takes.
pub const KINDS: [&str; 14] = [
    "ngram",
    "bigru",
    "characters",
    "blend",
    "bert",
    "ngram-categories",
    "subwords-categories",
    "adapter-categories",
    "adapted",
    "cascade",
    "handcrafted",
    "hierarchical",
    "best",
    "timed",
];

/// Trains in a moment, with every optional resource that the kind can hold.
///
/// The first ten of [`KINDS`] are detectors, and the others are profilers.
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
        "characters" => BiGruConfig::characters()
            .settings(|settings| (settings.hidden, settings.networks) = (8, 2))
            .epochs(2)
            .seed(seed)
            .fit(&tweets),
        "bert" => BertConfig::new()
            .encoder(tiny_encoder())
            .seed(seed)
            .fit(&tweets),
        // Two tweets of each label make two networks, which keeps the file small.
        "blend" => BestConfig::new()
            .encoder(tiny_encoder())
            .vectors(Vectors::from_rows(
                vec!["idiota".into()],
                2,
                vec![1.0, -1.0],
            )?)
            .epochs(2)
            .seed(seed)
            .fit(&Corpus::from(Tweets::new([
                ("cállate, pinche inútil", "1"),
                ("eres un idiota", "1"),
                ("qué golazo", "0"),
                ("vamos por la copa", "0"),
            ]))),
        "ngram-categories" => ngram
            .metadata(|metadata| metadata.languages = vec!["es-MX".into()])
            .fit(&Corpus::from(categorized(80))),
        "subwords-categories" => BiGruConfig::new()
            .settings(|settings| {
                (settings.unit, settings.quantize) = (Unit::Subword, true);
                (settings.hidden, settings.vector_dimensions) = (8, 4);
            })
            .epochs(3)
            .seed(seed)
            .fit(&Corpus::from(categorized(80))),
        "adapter-categories" => BertConfig::new()
            .encoder(tiny_encoder())
            .adapter_rank(2)
            .fold_text(true)
            .seed(seed)
            .fit(&Corpus::from(categorized(80))),
        // Its last row is a correction.
        "adapted" => {
            let mut tweets = categorized(80);
            tweets.append(
                Tweets::unlabelled(include_str!("fixtures/probes.txt").lines().take(1))
                    .with_category("insult", [0.0]),
            )?;
            BestConfig::new()
                .start_from(small_model("bigru", seed)?)
                .seed(seed)
                .fit(&Corpus::from(tweets))
        }
        // Its encoder is in 8 bits.
        "cascade" => {
            let config = BertConfig::new().encoder(tiny_encoder()).seed(seed);
            let encoder = config.fit(&categorized(80))?;
            let first = Detector::try_from(small_model("ngram-categories", seed)?)?;
            Ok(first.cascaded_with(&encoder, 0.4, 6.0)?.as_model().clone())
        }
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
        "timed" => BestConfig::new()
            .seed(seed)
            .fit(&Corpus::from(timed_feeds(4, 1)?)),
        _ => unreachable!("{kind} is not among {KINDS:?}"),
    }
}

/// Short feeds that only their posting times tell apart. A `bot` posts every two hours or so,
/// and a `human` in sittings, in the evening.
pub fn timed_feeds(each: usize, seed: u64) -> Result<Feeds> {
    let generated = generated_feeds(2 * each, seed)?;
    let alike = generated.feeds().iter().skip(1).step_by(3).zip(0..);
    Ok(Feeds::new(alike.map(|(feed, author): (&Feed, i64)| {
        let (label, minute): (_, fn(i64, i64) -> i64) = match author % 2 {
            0 => ("bot", |post, author| post * (110 + author)),
            _ => ("human", |post, author| {
                post / 4 * 1_440 + 1_100 + post * post + author
            }),
        };
        let times = (0..12).map(|post| 1_700_006_400 + 60 * minute(post, author));
        (
            Feed::new(&feed.id, &feed.tweets[..4]).with_times(times),
            label,
        )
    })))
}

/// Tweets in which one phrase tells each category. In every fifth, `threat` is unknown.
pub fn categorized(count: usize) -> Tweets {
    const WORDS: [&str; 11] = [
        "hoy", "casa", "sol", "agua", "libro", "calle", "luz", "pan", "mar", "flor", "tren",
    ];
    let has = |row: usize, every: usize| row.is_multiple_of(every);
    let text = |row: usize| {
        let phrase = |every, phrase| if has(row, every) { phrase } else { "" };
        let [a, b, c] = [1, 11, 121].map(|step| WORDS[row / step % 11]);
        format!(
            "{a}{}{}{} {b} {c}",
            phrase(3, " idiota"),
            phrase(4, " te mato"),
            phrase(7, " mierda")
        )
    };
    let shares = |every| (0..count).map(move |row| f32::from(has(row, every)));
    Tweets::unlabelled((0..count).map(text))
        .with_category("insult", shares(3))
        .with_category(
            "threat",
            shares(4)
                .enumerate()
                .map(|(row, share)| (!has(row, 5)).then_some(share)),
        )
        .with_category("profanity", shares(7))
}

/// An encoder of a few thousand random weights.
pub fn tiny_encoder() -> Source {
    Source::Folder(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/aggro-bert/tests/fixtures/tiny"),
    )
}

/// Fixed records of the shape that `model` judges.
pub fn probes(model: &Model) -> Vec<Record> {
    let texts: Vec<&str> = include_str!("fixtures/probes.txt").lines().collect();
    let record = |(place, text): (usize, &str)| match model.role() {
        Role::Detector => Record::Tweet {
            id: place.to_string(),
            text: text.to_owned(),
        },
        Role::Profiler { .. } => Record::Feed(
            Feed::new(place.to_string(), texts[..=place].iter().copied())
                .with_times((0..3 * place as i64).map(|post| 5_000 * post)),
        ),
    };
    texts.iter().copied().enumerate().map(record).collect()
}

/// A file in `tests/fixtures`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(name)
}
