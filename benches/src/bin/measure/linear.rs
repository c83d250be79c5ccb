//! The n-gram SVM.

use aggro_profile::NgramConfig;

use crate::{Outcome, Work, report, seconds};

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
    Ok(())
}

pub fn authors(work: &Work) -> Outcome {
    let (feeds, mut profiler) = (work.feeds()?, None);
    let time = seconds(1, || profiler = Some(NgramConfig::new().fit(&feeds)));
    report("ngram-train-authors", time, "s");
    let (profiler, some) = (
        profiler.ok_or("it was not trained")??,
        &feeds.feeds()[..400],
    );
    let time = seconds(3, || profiler.profile_batch(some));
    report(
        "ngram-predict-authors",
        some.len() as f64 / time,
        "authors/s",
    );
    Ok(())
}
