//! The embedded detector and the two papers' networks. Training is timed whole, with its tokenising and its setting up.

use std::collections::BTreeSet;

use aggro_neural::Random;
use aggro_profile::text::{Document, Tokenizer};
use aggro_profile::{BiGruConfig, Detector, HierarchicalConfig, Vectors};
use rand::RngExt;

use crate::{Outcome, Work, command, report, seconds};

const SINGLE_TWEETS: usize = 500;
const AUTHORS: usize = 320;
const SCORED_AUTHORS: usize = 144;
const PROFILED_AUTHORS: usize = 720;
const NETWORKS: usize = 5;
const FEED_TOKENS: usize = 2500;

pub fn embedded(work: &Work) -> Outcome {
    let (tweets, detector) = (work.tweets()?, Detector::spanish());
    let time = seconds(5, || detector.detect_batch(tweets.texts()));
    report("embedded-predict", tweets.len() as f64 / time, "tweets/s");
    command::tweets(work, "embedded", None, &tweets)
}

pub fn bigru(work: &Work) -> Outcome {
    let (tweets, epochs) = (work.tweets()?, 2);
    let config = BiGruConfig::paper()
        .unmask(true)
        .vectors(vector_for_each_word(
            &tweets.documents(),
            Tokenizer::Words,
            work.dim.unwrap_or(300),
        )?)
        .epochs(epochs)
        .settings(|settings| {
            settings.hidden = work.hidden.unwrap_or(settings.hidden);
            settings.validation_share = 0.0;
        });
    let mut detector = None;
    let time = seconds(3, || detector = Some(config.fit(&tweets)));
    report(
        "bigru-train",
        (epochs * tweets.len()) as f64 / time,
        "tweets/s",
    );

    let detector = detector.ok_or("it was not trained")??;
    let time = seconds(5, || detector.detect_batch(tweets.texts()));
    report("bigru-predict", tweets.len() as f64 / time, "tweets/s");
    let single = &tweets.texts()[..SINGLE_TWEETS];
    let time = seconds(5, || {
        single
            .iter()
            .map(|text| detector.detect(text))
            .collect::<Vec<_>>()
    });
    report("bigru-latency", time / SINGLE_TWEETS as f64 * 1e6, "µs");
    command::tweets(work, "bigru", Some(&detector), &tweets)
}

/// The five networks, on authors who fill all five chunks. The figures are for each network.
pub fn hierarchical(work: &Work) -> Outcome {
    let feeds = work.feeds()?;
    let is_full = |&author: &usize| {
        let tweets = feeds.feeds()[author].tweets.iter();
        tweets
            .map(|tweet| Tokenizer::Tweet.tokenize(tweet).len() + 1)
            .sum::<usize>()
            > FEED_TOKENS
    };
    let full: Vec<_> = (0..feeds.len()).filter(is_full).collect();
    let profiled = feeds.subset(&full[..full.len().min(PROFILED_AUTHORS)]);
    let feeds = feeds.subset(
        &(0..AUTHORS)
            .map(|place| full[place * full.len() / AUTHORS])
            .collect::<Vec<_>>(),
    );
    let config = HierarchicalConfig::paper()
        .vectors(vector_for_each_word(
            &feeds.documents(),
            Tokenizer::Tweet,
            work.dim.unwrap_or(32),
        )?)
        .epochs(1)
        .settings(|settings| settings.hidden = work.hidden.unwrap_or(settings.hidden));
    let mut profiler = None;
    let time = seconds(1, || profiler = Some(config.fit(&feeds)));
    // Each holds out a fifth. Scoring that takes time and does not count as work.
    report(
        "hierarchical-train",
        ((NETWORKS - 1) * feeds.len()) as f64 / time,
        "authors/s",
    );

    let (profiler, some) = (
        profiler.ok_or("it was not trained")??,
        &feeds.feeds()[..SCORED_AUTHORS],
    );
    let time = seconds(5, || profiler.profile_batch(some));
    report(
        "hierarchical-predict",
        (NETWORKS * some.len()) as f64 / time,
        "authors/s",
    );
    command::feeds(work, &profiler, &profiled, NETWORKS)
}

/// Random, as the peers' are. Unknown words would share a row, and so save work.
fn vector_for_each_word(
    documents: &[Document<'_>],
    tokenizer: Tokenizer,
    dimensions: usize,
) -> Outcome<Vectors> {
    let mut words = BTreeSet::new();
    for tweet in documents.iter().flat_map(|document| document.tweets()) {
        words.extend(
            tokenizer
                .tokenize(tweet)
                .iter()
                .map(|token| token.text.to_owned()),
        );
    }
    let mut random = Random::new(0);
    let values = (0..words.len() * dimensions)
        .map(|_| random.0.random_range(-1.0..1.0))
        .collect();
    Ok(Vectors::from_rows(
        words.into_iter().collect(),
        dimensions,
        values,
    )?)
}
