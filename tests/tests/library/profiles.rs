//! Profilers: their answers, and when they give none.

use crate::models::fixture;
use aggro_examples::generated_feeds;
use aggro_profile::{
    BestConfig, Feed, Feeds, HandcraftedConfig, HierarchicalConfig, NgramConfig, Profiler,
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
