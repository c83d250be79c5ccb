//! Profilers: their answers, and when they give none.

use crate::feeds::unmasked_feeds;
use crate::models::{fixture, tiny_encoder};
use aggro_examples::generated_feeds;
use aggro_profile::{
    Abstention, BertConfig, BestConfig, Feed, Feeds, HandcraftedConfig, HierarchicalConfig,
    NgramConfig, Profiler, Threshold,
};

#[test]
fn every_kind_learns_to_tell_new_authors_apart() {
    let (known, new) = (
        generated_feeds(60, 1).unwrap(),
        generated_feeds(15, 2).unwrap(),
    );
    let hierarchical = HierarchicalConfig::new().settings(|settings| settings.folds = 1);
    for profiler in [
        NgramConfig::new().fit(&known),
        NgramConfig::paper().fit(&known),
        HandcraftedConfig::new().fit(&known),
        hierarchical.fit(&known),
        BestConfig::new().fit(&known),
    ] {
        let profiler = profiler.unwrap();
        let figures = profiler.evaluate(&new).unwrap();
        assert!(figures.accuracy > 0.85, "{profiler:?}: {figures:?}");
        assert_eq!(profiler.profile(&new.feeds()[0]).label(), Some("bot"));
    }
}

#[test]
fn no_text_is_never_a_guess_and_little_text_is_one_only_on_request() {
    let silent = [Feed::new("a", [""; 0]), Feed::new("b", ["", "..."])];
    let brief = Feed::new("c", ["hola"]);
    for kind in ["handcrafted", "hierarchical", "best"] {
        let profiler = Profiler::load(fixture(&format!("{kind}.aggro"))).unwrap();
        assert_eq!(profiler.profile(&brief).label(), None);

        let eager = profiler.with_min_tokens(0);
        assert!(eager.profile(&brief).label().is_some());
        for profile in eager.profile_batch(&silent) {
            assert_eq!(profile.label(), None);
            assert_eq!(profile.probability_of("bot"), Some(1.0 / 3.0));
        }
        assert!(eager.explain(&silent[1], 5).is_empty());
    }
}

#[test]
fn evaluation_counts_abstentions_as_wrong() {
    let feeds = generated_feeds(10, 1).unwrap();
    let profiler = NgramConfig::new().fit(&feeds).unwrap();
    let scored = Feeds::new([
        (feeds.feeds()[0].clone(), "bot"),
        (Feed::new("brief", ["OFERTA"]), "bot"),
    ]);
    let figures = profiler.evaluate(&scored).unwrap();
    assert_eq!(
        (figures.examples, figures.abstained, figures.accuracy),
        (2, 1, 0.5)
    );
    assert_eq!(figures.auc, None);
}

#[test]
fn every_kind_abstains_on_an_unfamiliar_feed_and_says_why() {
    let (known, new) = (unmasked_feeds(20, 1), unmasked_feeds(1, 2));
    let usual = &new.feeds()[1].tweets;
    let unpunctuated = |tweet: &String| tweet.replace(|c: char| !c.is_alphanumeric(), " ");
    let english = "I do not know why it was so hard for us to get the bus on time, but we did.";
    let russian = "Сегодня вечером снова пойдём гулять около старого парка.";
    let cases = [
        (
            vec!["Hola, muy buenos días a todos por aquí".to_owned()],
            Abstention::TooLittleText,
        ),
        (vec![english.to_owned(); 5], Abstention::OtherLanguage),
        (vec![russian.to_owned(); 5], Abstention::OtherLanguage),
        (vec![usual.join(" "); 2], Abstention::LongMessages),
        (
            usual
                .iter()
                .map(|tweet| format!("{tweet} <URL> <URL>"))
                .collect(),
            Abstention::Masked,
        ),
        (
            usual.iter().map(unpunctuated).collect(),
            Abstention::NoPunctuation,
        ),
    ];
    for profiler in [
        NgramConfig::new().fit(&known),
        HandcraftedConfig::new().fit(&known),
        BestConfig::new().fit(&known),
    ] {
        let bytes = profiler.unwrap().as_model().to_bytes().unwrap();
        let profiler = Profiler::from_bytes(&bytes).unwrap();
        assert_eq!(profiler.profile(&new.feeds()[1]).abstention(), None);
        let eager = profiler.clone().answering_unfamiliar().with_min_tokens(0);
        for (tweets, reason) in &cases {
            let feed = Feed::new("a", tweets);
            let profile = profiler.profile(&feed);
            assert_eq!(
                (profile.label(), profile.abstention()),
                (None, Some(*reason))
            );
            assert!(eager.profile(&feed).label().is_some());
        }
    }
}

/// The bots are plain to see, and nothing tells the other two labels apart.
fn noisy_feeds(each: usize, seed: u64) -> Feeds {
    let feeds = generated_feeds(each, seed).unwrap();
    let relabel = |(number, feed): (usize, &Feed)| {
        let label = if number % 3 == 0 {
            "bot"
        } else {
            ["odd", "even"][number / 3 % 2]
        };
        (feed.clone(), label)
    };
    Feeds::new(feeds.feeds().iter().enumerate().map(relabel))
}

#[test]
fn a_wanted_precision_keeps_only_the_labels_that_reach_it() {
    let (known, new) = (noisy_feeds(60, 1), noisy_feeds(20, 2));
    let goal = Threshold::Precision(0.9);
    for profiler in [
        BestConfig::new().threshold(goal).fit(&known),
        NgramConfig::new().threshold(goal).fit(&known),
    ] {
        let bytes = profiler.unwrap().as_model().to_bytes().unwrap();
        let profiles = Profiler::from_bytes(&bytes)
            .unwrap()
            .profile_batch(new.feeds());
        for (profile, truth) in profiles.iter().zip(new.labels()) {
            match truth.as_str() {
                "bot" => assert_eq!(profile.label(), Some("bot")),
                _ => assert_eq!(profile.abstention(), Some(Abstention::BelowThreshold)),
            }
        }
    }
}

#[test]
fn the_networks_are_calibrated_on_feeds_that_they_did_not_learn_from() {
    // The labels are arbitrary, so a calibrated model is sure of none, whatever its networks vote.
    let arbitrary = |each, seed| {
        let feeds = generated_feeds(each, seed).unwrap();
        let shorten = |feed: &Feed| Feed::new(&feed.id, &feed.tweets[..3]);
        let labels = ["odd", "even"].into_iter().cycle();
        Feeds::new(feeds.feeds().iter().map(shorten).zip(labels))
    };
    let (known, new) = (arbitrary(120, 1), arbitrary(60, 2));
    let bert = BertConfig::new()
        .encoder(tiny_encoder())
        .epochs(1)
        .settings(|settings| {
            (settings.chunk_tokens, settings.held_out_share) = (8, 0.3);
        });
    let hierarchical = HierarchicalConfig::new().epochs(2).settings(|settings| {
        (settings.hidden, settings.vector_dimensions, settings.folds) = (8, 4, 2);
    });
    for profiler in [bert.fit(&known), hierarchical.fit(&known)] {
        let figures = profiler.unwrap().with_min_tokens(0).evaluate(&new).unwrap();
        assert!(figures.calibration_error < 0.12, "{figures:?}");
    }
}

#[test]
fn a_threshold_holds_for_all_labels_or_for_one() {
    let profiler = NgramConfig::new()
        .fit(&generated_feeds(10, 1).unwrap())
        .unwrap();
    let new = generated_feeds(1, 2).unwrap();
    let answered = |profiler: aggro_profile::Result<Profiler>| -> Vec<bool> {
        let profiles = profiler.unwrap().profile_batch(new.feeds());
        profiles.iter().map(|each| each.label().is_some()).collect()
    };
    assert_eq!(answered(profiler.clone().with_threshold(0.3)), [true; 3]);
    assert_eq!(answered(profiler.clone().with_threshold(1.0)), [false; 3]);
    assert_eq!(
        answered(profiler.clone().with_label_threshold("bot", 1.0)),
        [false, true, true]
    );
    assert!(profiler.clone().with_label_threshold("robot", 0.5).is_err());
    assert!(profiler.with_threshold(f32::NAN).is_err());
}
