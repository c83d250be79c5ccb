//! Which labels mean aggression, and labels that cannot be learnt.

use aggro_examples::generated_feeds;
use aggro_profile::{Detector, Folds, HierarchicalConfig, NgramConfig, Tweets};

use crate::{assert_refused, two_moods};

#[test]
fn the_aggressive_label_is_found_wherever_it_sorts() {
    for (hostile, kind) in [("1", "0"), ("AGRESIVO", "no agresivo"), ("Yes", "no")] {
        let detector = NgramConfig::new().fit(&two_moods(hostile, kind)).unwrap();
        let verdict = detector.detect("idiota");
        assert!(verdict.is_aggressive());
        assert_eq!(verdict.label(), hostile);
        assert_eq!(verdict.probability_of(hostile), Some(verdict.probability()));
        assert_eq!(detector.detect("").label(), kind);
    }
}

#[test]
fn labels_that_were_said_to_mean_no_aggression_can_be_named_later() {
    let detector = NgramConfig::new()
        .no_aggression()
        .fit(&two_moods("1", "2"))
        .unwrap();
    assert!(detector.aggressive_labels().is_empty());
    assert_eq!(detector.detect("idiota").label(), "1");
    assert!(!detector.detect("idiota").is_aggressive());

    let named = detector.with_aggressive_labels(["1"]).unwrap();
    let loaded = Detector::from_bytes(&named.as_model().to_bytes().unwrap()).unwrap();
    assert!(loaded.detect("idiota").is_aggressive());
    assert!(!loaded.detect("...").is_aggressive());
}

#[test]
fn a_named_label_overrides_the_guess() {
    let detector = NgramConfig::new()
        .aggressive("0")
        .fit(&two_moods("0", "1"))
        .unwrap();
    assert!(detector.detect("idiota").is_aggressive());
}

#[test]
fn several_aggressive_labels_add_up() {
    let rows = [
        ("eres un idiota", "A"),
        ("te voy a pegar", "B"),
        ("muchas gracias", "C"),
    ];
    let config = NgramConfig::new().aggressive("A").aggressive("B");
    let verdict = config
        .fit(&Tweets::new(rows.repeat(4)))
        .unwrap()
        .detect("te voy a pegar");
    assert!(verdict.is_aggressive());
    assert!((verdict.probability() + verdict.probability_of("C").unwrap() - 1.0).abs() < 1e-6);
}

#[test]
fn aggressive_labels_that_make_no_sense_are_refused() {
    let tweets = two_moods("a", "b");
    let named = |label| NgramConfig::new().aggressive(label);
    assert_refused(named("c").fit(&tweets), &[r#""c""#, r#""a", "b""#]);
    assert_refused(named("a").aggressive("b").fit(&tweets), &["every label"]);
    assert_refused(
        named("bot").fit(&generated_feeds(3, 1).unwrap()),
        &["feeds"],
    );
}

#[test]
fn one_label_or_a_rare_one_is_named() {
    let config = NgramConfig::new().no_aggression();
    assert_refused(config.fit(&Tweets::default()), &["no examples"]);
    assert_refused(config.fit(&two_moods("calm", "calm")), &[r#""calm""#]);
    let lone = Tweets::new([("a", "common"), ("b", "common"), ("c", "rare")]);
    assert_refused(config.fit(&lone), &[r#""rare" has 1 "#]);

    let tweets = two_moods("rare", "usual");
    for folds in [Folds::Stratified(7), Folds::ByLine(7)] {
        assert_refused(
            config.cross_validate(&tweets, folds),
            &[r#""rare" has 6 "#, "7 folds"],
        );
    }
    // The labels alternate, so each of two folds by line holds a single one.
    assert_refused(
        config.cross_validate(&tweets, Folds::ByLine(2)),
        &[r#""rare" has 0 "#],
    );
    let three_each = generated_feeds(3, 1).unwrap();
    assert_refused(
        HierarchicalConfig::new().fit(&three_each),
        &[r#""bot" has 3 of the 5"#],
    );
}
