//! Evaluation and cross-validation.

use aggro_examples::{generated_feeds, starter_tweets};
use aggro_profile::{CrossValidation, Detector, Folds, NgramConfig, Tweets};

use crate::{assert_refused, two_moods};

#[test]
fn the_figures_are_those_of_the_answers() {
    let detector = NgramConfig::new().fit(&two_moods("1", "0")).unwrap();
    let scored = [
        ("idiota", "1"),
        ("idiota", "1"),
        ("gracias", "1"),
        ("gracias", "0"),
    ];
    let figures = detector.evaluate(&Tweets::new(scored)).unwrap();

    assert_eq!(figures.confusion, [[1, 0], [1, 2]]);
    assert_eq!(figures.accuracy, 0.75);
    assert_eq!(figures.classes["1"].f1, 0.8);
    assert!((figures.macro_f1 - (0.8 + 2.0 / 3.0) / 2.0).abs() < 1e-12);
    assert!((figures.auc.unwrap() - 2.5 / 3.0).abs() < 1e-12);
    assert_eq!(figures.aggressive.unwrap().scores, figures.classes["1"]);
    assert!(figures.accuracy_interval.low < 0.75 && figures.accuracy_interval.high > 0.75);
    assert_eq!(figures.pan, None);
}

#[test]
fn foreign_labels_are_refused_unless_their_meaning_is_given() {
    let (detector, tweets) = (Detector::spanish(), two_moods("OFP", "NO"));
    assert_refused(
        detector.evaluate(&tweets),
        &[r#""NO", "OFP""#, "not-aggressive"],
    );
    let figures = detector
        .as_model()
        .evaluate_aggression(&tweets, ["OFP"])
        .unwrap();
    assert_eq!(figures.confusion, [[6, 0], [0, 6]]);
    assert_refused(
        detector.as_model().evaluate_aggression(&tweets, ["ofp"]),
        &[r#""ofp""#],
    );
}

#[test]
fn a_detector_refuses_feeds() {
    let feeds = generated_feeds(2, 1).unwrap();
    assert_refused(
        Detector::spanish().as_model().evaluate(&feeds),
        &["single tweets"],
    );
}

#[test]
fn cross_validation_equals_training_without_each_fold() {
    let tweets = starter_tweets(&["sport"]).unwrap();
    let config = NgramConfig::new().seed(3);
    let outcome = config.cross_validate(&tweets, Folds::ByLine(3)).unwrap();

    let mut right = 0;
    assert_eq!(outcome.folds.len(), 3);
    for (place, fold) in outcome.folds.iter().enumerate() {
        let (test, train): (Vec<_>, Vec<_>) = (0..tweets.len()).partition(|row| row % 3 == place);
        let detector = config.fit(&tweets.subset(&train)).unwrap();
        let figures = detector.evaluate(&tweets.subset(&test)).unwrap();
        assert_eq!(
            (fold.accuracy, fold.macro_f1),
            (figures.accuracy, figures.macro_f1)
        );
        right += figures.confusion[0][0] + figures.confusion[1][1];
    }
    assert_eq!(outcome.pooled.accuracy, right as f64 / tweets.len() as f64);

    let json = serde_json::to_string(&outcome).unwrap();
    assert_eq!(
        serde_json::from_str::<CrossValidation>(&json).unwrap(),
        outcome
    );
}

#[test]
fn labels_that_the_text_does_not_predict_score_at_chance() {
    let tweets = starter_tweets(&["sport", "politics", "mixed"]).unwrap();
    let arbitrary = tweets
        .texts()
        .iter()
        .zip(["a", "b", "b", "a", "b", "a", "a"].into_iter().cycle());
    let outcome = NgramConfig::new().cross_validate(&Tweets::new(arbitrary), Folds::default());
    let auc = outcome.unwrap().pooled.auc.unwrap();
    assert!((0.4..0.6).contains(&auc), "{auc}");
}
