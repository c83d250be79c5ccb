//! Scores that must not flatter, and detectors that must not be useless in silence.

use aggro_examples::starter_tweets;
use aggro_profile::{
    BestConfig, BiGruConfig, ErrorKind, Folds, Kind, NgramConfig, Threshold, Tweets,
};

use crate::{assert_refused, two_moods};

/// Labels that follow from nothing in the text.
fn arbitrary(row: usize) -> &'static str {
    ["1", "0", "0", "1", "0", "1", "0"][row % 7]
}

/// Each row, then two retweets of it.
fn retweeted(tweets: &Tweets) -> Tweets {
    let rows = tweets.texts().iter().zip(tweets.labels());
    Tweets::new(rows.flat_map(|(text, label)| {
        ["", "RT @ana: ", "RT @leo: "].map(|start| (format!("{start}{text}"), label))
    }))
}

#[test]
fn repeated_rows_with_arbitrary_labels_score_at_chance() {
    let tweets = starter_tweets(&["sport", "politics", "mixed"]).unwrap();
    let copies = tweets.texts().iter().enumerate().flat_map(|(row, text)| {
        [
            text.clone(),
            format!("RT @ana: {text}"),
            format!("{text} jajaja"),
        ]
        .map(|text| (text, arbitrary(row)))
    });
    let copies = Tweets::new(copies);
    for folds in [Folds::Stratified(5), Folds::ByLine(5)] {
        let auc = NgramConfig::new()
            .cross_validate(&copies, folds)
            .unwrap()
            .pooled
            .auc
            .unwrap();
        assert!((0.4..0.6).contains(&auc), "{folds:?}: {auc}");
    }
}

#[test]
fn a_users_groups_stay_on_one_side() {
    // Only its author's name tells a row's label.
    let tweets = starter_tweets(&["sport", "politics", "mixed"]).unwrap();
    let rows = tweets.texts().iter().enumerate();
    let signed = Tweets::new(
        rows.map(|(row, text)| (format!("{text} firma{}x", row / 10), arbitrary(row / 10))),
    );
    let auc = |tweets: &Tweets| {
        NgramConfig::new()
            .cross_validate(tweets, Folds::default())
            .unwrap()
            .pooled
            .auc
            .unwrap()
    };
    let grouped = signed
        .clone()
        .with_groups((0..signed.len()).map(|row| (row / 10).to_string()));
    let (leaky, honest) = (auc(&signed), auc(&grouped));
    assert!(leaky > 0.8 && honest < 0.6, "{leaky} {honest}");
}

#[test]
fn a_label_that_is_all_copies_cannot_be_cross_validated() {
    let copies = Tweets::new([("eres un idiota", "1"), ("muchas gracias", "0")].repeat(10));
    assert_refused(
        NgramConfig::new().cross_validate(&copies, Folds::default()),
        &["copies", "5 folds"],
    );
    assert!(
        NgramConfig::new()
            .fit(&copies)
            .unwrap()
            .detect("idiota")
            .is_aggressive()
    );
}

#[test]
fn a_wanted_precision_holds_on_new_tweets_however_many_retweets_there_are() {
    let tweets = starter_tweets(&[
        "sport",
        "politics",
        "mixed",
        "angry-replies",
        "match-day",
        "work-and-school",
    ])
    .unwrap();
    let (train, test): (Vec<_>, Vec<_>) = (0..tweets.len()).partition(|row| row % 5 < 3);
    let config = NgramConfig::new().threshold(Threshold::Precision(0.9));
    let detector = config.fit(&retweeted(&tweets.subset(&train))).unwrap();
    let found = detector
        .evaluate(&tweets.subset(&test))
        .unwrap()
        .aggressive
        .unwrap()
        .scores;
    assert!(found.precision > 0.85 && found.recall > 0.1, "{found:?}");
}

#[test]
fn ten_aggressive_rows_in_a_thousand_give_a_useful_detector_or_a_refusal() {
    let tweets = starter_tweets(&[
        "sport",
        "politics",
        "mixed",
        "daily-chatter",
        "match-day",
        "work-and-school",
        "everyday-identities",
    ])
    .unwrap();
    let with_label = |label: &'static str| {
        (tweets.texts().iter().zip(tweets.labels())).filter(move |row| row.1 == label)
    };
    let harmless = || {
        with_label("not-aggressive")
            .take(1_000)
            .map(|(text, _)| (text.clone(), "0"))
    };
    assert_eq!(harmless().count(), 1_000);

    let varied = with_label("aggressive")
        .step_by(20)
        .take(10)
        .map(|(text, _)| (text.clone(), "1"));
    let varied = Tweets::new(harmless().chain(varied));
    assert_refused(NgramConfig::new().fit(&varied), &["only 10 of the 1010"]);
    assert_refused(
        BiGruConfig::new().epochs(1).fit(&varied),
        &["only 10 of the 1010"],
    );

    let alike = (0..10).map(|row| (format!("zopenco{row} mequetrefe mentecato n{row}"), "1"));
    let detector = NgramConfig::new()
        .fit(&Tweets::new(harmless().chain(alike)))
        .unwrap();
    assert!(detector.detect("mequetrefe mentecato").is_aggressive());
    assert!(!detector.detect("buenos días").is_aggressive());
}

#[test]
fn labels_that_do_not_say_what_is_aggressive_are_refused() {
    let error = NgramConfig::new()
        .fit(&two_moods("remove", "keep"))
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::AggressiveLabels);
    assert_refused::<()>(Err(error), &[r#""keep", "remove""#, "none does"]);
}

#[test]
fn a_backend_in_the_build_does_not_change_what_best_trains() {
    let kind = |config: BestConfig| config.fit(&two_moods("1", "0")).unwrap().as_model().kind();
    assert_eq!(kind(BestConfig::new().from_scratch()), Kind::Ngram);
    assert_eq!(kind(BestConfig::new().networks(true)), Kind::Blend);
}

#[test]
fn the_seed_survives_a_change_of_settings() {
    let file = |config: NgramConfig| {
        config
            .fit(&starter_tweets(&["sport"]).unwrap())
            .unwrap()
            .as_model()
            .to_bytes()
            .unwrap()
    };
    let paper = |config: NgramConfig| {
        config.settings(|settings| *settings = aggro_profile::linear::NgramSettings::paper())
    };
    assert!(file(paper(NgramConfig::new().seed(7))) == file(paper(NgramConfig::new()).seed(7)));
    assert!(file(paper(NgramConfig::new().seed(7))) != file(paper(NgramConfig::new())));
}
