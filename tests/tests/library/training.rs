//! The builders: what they take, what they refuse, and cancelling them.

use std::ops::ControlFlow;

use crate::models::{fixture, tiny_encoder};
use aggro_examples::{generated_feeds, starter_file, starter_tweets};
use aggro_profile::embeddings::TrainSettings;
use aggro_profile::linear::Family;
use aggro_profile::{
    BertConfig, BestConfig, BiGruConfig, Detector, Error, HandcraftedConfig, HierarchicalConfig,
    Kind, MAX_TWEET_BYTES, NgramConfig, Profiler, Progress, Result, Tweets,
};

use crate::{assert_refused, notices_of, two_moods};

#[test]
fn the_bigru_learns_with_given_vectors_and_a_profiler() -> Result<()> {
    let tweets = starter_tweets(&["mixed", "sport", "politics", "slang-and-short"])?;
    let mut learning = TrainSettings::subword_skip_gram(32);
    learning.deterministic = true;
    let vectors = learning.fit_documents(&tweets.documents(), &Progress::default())?;
    let interest = NgramConfig::new().fit(&generated_feeds(10, 1)?)?;

    let detector = BiGruConfig::new()
        .vectors(vectors)
        .profiler(interest)
        .seed(7)
        .fit(&tweets)?;

    let unseen = Tweets::read(starter_file("work-and-school"))?;
    let auc = detector.evaluate(&unseen)?.auc.unwrap();
    assert!(auc > 0.75, "{auc}");
    let details = detector.as_model().summary().details;
    let features = details["profile_features"].as_array().unwrap();
    assert!(features.contains(&"sport".into()), "{features:?}");
    Ok(())
}

#[test]
fn the_bigru_refuses_feeds_and_other_profilers_with_the_cure() {
    let feeds = generated_feeds(3, 1).unwrap();
    assert_refused(
        BiGruConfig::new().fit(&feeds),
        &["single tweets", "hierarchical"],
    );
    let config =
        BiGruConfig::new().profiler(Profiler::load(fixture("hierarchical.aggro")).unwrap());
    assert_refused(config.fit(&two_moods("1", "0")), &["the kind `ngram`"]);
}

#[test]
fn the_papers_settings_reach_the_model() {
    let tweets = two_moods("1", "0");
    let settings = |detector: Result<Detector>| {
        detector.unwrap().as_model().summary().details["settings"].take()
    };
    assert_eq!(
        settings(NgramConfig::paper().fit(&tweets))["tokenizer"],
        "words"
    );
    assert_eq!(
        settings(BiGruConfig::paper().epochs(1).fit(&tweets))["training_tokens"],
        86
    );
    assert_eq!(
        settings(HierarchicalConfig::paper().epochs(1).fit(&tweets))["max_tokens"],
        2500
    );
}

#[test]
fn handcrafted_training_tells_what_it_left_out() {
    let notices = notices_of(|progress| {
        let config = HandcraftedConfig::new()
            .without(Family::WordNgrams)
            .progress(progress);
        let summary = config
            .fit(&two_moods("1", "0"))
            .unwrap()
            .as_model()
            .summary();
        let families = summary.details["settings"]["families"].to_string();
        assert!(families.contains("character-ngrams") && !families.contains("word-ngrams"));
    });
    assert!(notices.contains("lemma-ngrams"), "{notices}");
}

#[test]
fn best_on_tweets_blends_its_members_and_does_as_well_as_the_svm() -> Result<()> {
    let tweets = starter_tweets(&["mixed", "sport", "politics"])?;
    let unseen = starter_tweets(&["work-and-school", "street-and-home"])?;
    let best = BestConfig::new().epochs(6).fit(&tweets)?;
    let summary = best.as_model().summary();
    assert_eq!(summary.kind, Kind::Blend);
    assert_eq!(summary.details["members"][1]["kind"], "bigru");
    let auc = |detector: Detector| detector.evaluate(&unseen).unwrap().auc.unwrap();
    assert!(auc(best) > auc(NgramConfig::new().fit(&tweets)?) - 0.01);
    assert_refused(
        BestConfig::new().epochs(1).fit(&generated_feeds(3, 1)?),
        &["feeds"],
    );
    Ok(())
}

#[test]
fn text_past_the_limit_is_refused_by_its_id() {
    let long = "a ".repeat(MAX_TWEET_BYTES / 2 + 1);
    let tweets = Tweets::new([("hola", "not-aggressive"), (&long, "aggressive")]);
    assert_refused(NgramConfig::new().fit(&tweets), &[r#"tweet "2""#, "limit"]);
    assert_refused(
        Detector::spanish().evaluate(&tweets),
        &[r#"tweet "2""#, "limit"],
    );
}

#[test]
fn every_kind_can_be_cancelled() {
    let stop = || Progress::new(|_| ControlFlow::Break(()));
    let (tweets, feeds) = (two_moods("1", "0"), generated_feeds(5, 1).unwrap());
    for error in [
        NgramConfig::new().progress(stop()).fit(&tweets).err(),
        BiGruConfig::new().progress(stop()).fit(&tweets).err(),
        HandcraftedConfig::new().progress(stop()).fit(&feeds).err(),
        HierarchicalConfig::new().progress(stop()).fit(&feeds).err(),
        BestConfig::new().progress(stop()).fit(&feeds).err(),
        BestConfig::new().progress(stop()).fit(&tweets).err(),
        BertConfig::new()
            .encoder(tiny_encoder())
            .progress(stop())
            .fit(&tweets)
            .err(),
    ] {
        assert!(matches!(error, Some(Error::Cancelled(_))), "{error:?}");
    }
}
