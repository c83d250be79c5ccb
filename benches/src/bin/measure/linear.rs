//! The n-gram SVM.

use aggro_profile::NgramConfig;

use crate::{Outcome, Work, command, report, seconds};

/// scikit-learn would take minutes over them all.
const EVERY_AUTHOR: usize = 8;

pub fn tweets(work: &Work) -> Outcome {
    let (tweets, config) = (work.tweets()?, NgramConfig::new());
    let detector = config.fit(&tweets)?;
    report(
        "ngram-train-tweets",
        seconds(5, || config.fit(&tweets)),
        "s",
    );
    let time = seconds(15, || detector.detect_batch(tweets.texts()));
    report("ngram-predict", tweets.len() as f64 / time, "tweets/s");
    command::tweets(work, "ngram", Some(&detector), &tweets)
}

pub fn authors(work: &Work) -> Outcome {
    let (all, mut profiler) = (work.feeds()?, None);
    let feeds = all.subset(&(0..all.len()).step_by(EVERY_AUTHOR).collect::<Vec<_>>());
    let time = seconds(1, || profiler = Some(NgramConfig::new().fit(&feeds)));
    report("ngram-train-authors", time, "s");
    let (profiler, some) = (
        profiler.ok_or("it was not trained")??,
        &feeds.feeds()[..200],
    );
    let time = seconds(3, || profiler.profile_batch(some));
    report(
        "ngram-predict-authors",
        some.len() as f64 / time,
        "authors/s",
    );
    Ok(())
}
