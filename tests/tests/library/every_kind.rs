//! What holds for every kind of model.

use std::sync::LazyLock;

use crate::models::{KINDS, probes, small_model};
use aggro_examples::starter_tweets;
use aggro_profile::{
    BiGruConfig, Detector, HandcraftedConfig, HierarchicalConfig, Model, Profiler,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rayon::ThreadPoolBuilder;

/// A detector of each kind that can be one.
static DETECTORS: LazyLock<[Detector; 7]> = LazyLock::new(|| {
    let tweets = starter_tweets(&["mixed"]).unwrap();
    let hierarchical = HierarchicalConfig::new().settings(|settings| settings.folds = 2);
    [
        Detector::spanish(),
        small_model("bert", 0).unwrap().try_into().unwrap(),
        small_model("blend", 0).unwrap().try_into().unwrap(),
        small_model("adapted", 0).unwrap().try_into().unwrap(),
        BiGruConfig::new().epochs(2).fit(&tweets).unwrap(),
        HandcraftedConfig::new().fit(&tweets).unwrap(),
        hierarchical.epochs(2).fit(&tweets).unwrap(),
    ]
});

#[test]
fn models_can_be_shared_between_threads() {
    fn shareable<T: Send + Sync + Clone>() {}
    shareable::<(Model, Detector, Profiler)>();
    for detector in &*DETECTORS {
        let detect = || detector.detect("eres un inútil");
        let elsewhere = std::thread::scope(|scope| scope.spawn(detect).join().unwrap());
        assert_eq!(elsewhere, detect());
    }
}

#[test]
fn a_loaded_model_answers_and_saves_as_the_original() {
    let folder = tempfile::tempdir().unwrap();
    for kind in KINDS {
        let path = folder.path().join(kind);
        let model = small_model(kind, 1).unwrap();
        model.save(&path).unwrap();
        let loaded = Model::load(&path).unwrap();
        let records = probes(&model);
        assert_eq!(
            loaded.predict(&records).unwrap(),
            model.predict(&records).unwrap(),
            "{kind}"
        );
        assert_eq!(loaded.summary(), model.summary(), "{kind}");
        assert!(
            aggro_store::to_bytes(&loaded).unwrap() == std::fs::read(&path).unwrap(),
            "{kind}"
        );

        let evidence = loaded.explain(&records[2], 3).unwrap();
        assert!((1..=3).contains(&evidence.len()), "{kind}");
        assert!(
            evidence.is_sorted_by(|a, b| a.weight.abs() >= b.weight.abs()),
            "{kind}"
        );
    }
}

#[test]
fn the_seed_alone_decides_the_model_on_any_number_of_threads() {
    for kind in KINDS {
        let model = |threads, seed| {
            let pool = ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| small_model(kind, seed)).unwrap()
        };
        let first = model(1, 7);
        assert!(
            first.to_bytes().unwrap() == model(2, 7).to_bytes().unwrap(),
            "{kind}"
        );
        let answers = |model: &Model| {
            format!(
                "{:?}",
                serde_json::to_value(model.predict(&probes(model)).unwrap())
            )
        };
        assert_ne!(answers(&first), answers(&model(2, 8)), "{kind}");
    }
}

#[test]
fn a_tweet_scores_the_same_alone_and_beside_longer_ones() {
    let long = "qué día tan largo y qué lata de tráfico ".repeat(40);
    for detector in &*DETECTORS {
        let alone = detector.detect("eres un inútil").probability();
        let batch = detector.detect_batch(&[&long, "eres un inútil", &long[..150]]);
        assert!(
            (batch[1].probability() - alone).abs() < 1e-5,
            "{detector:?}"
        );
    }
}

#[test]
fn an_empty_tweet_keeps_its_place_and_is_not_aggressive() {
    for detector in &*DETECTORS {
        let verdicts = detector.detect_batch(&["", "eres un idiota", "¡¿...?!", " \u{200b} "]);
        assert_eq!(verdicts.len(), 4);
        assert!(verdicts[1].probability() > 0.0);
        for place in [0, 2, 3] {
            assert!(!verdicts[place].is_aggressive());
            assert_eq!(verdicts[place].probability(), 0.0);
        }
        assert!(detector.detect_batch(&[""; 0]).is_empty());
    }
}

#[test]
fn disguised_letters_score_as_plain_ones_and_real_differences_count() {
    for detector in &*DETECTORS {
        let score = |text| detector.detect(text).probability();
        assert_eq!(score("ｉｄｉｏｔａ"), score("idiota"), "{detector:?}");
        assert_eq!(score("idi\u{200b}ota"), score("idiota"), "{detector:?}");
        assert_eq!(score("an\u{303}o"), score("año"), "{detector:?}");
    }
    let score = |text| Detector::spanish().detect(text).probability();
    assert_ne!(score("ano"), score("año"));
    assert!(score("toma🖕") > score("toma🌹"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gets_probabilities_and_evidence(text in "(.|[ a-z@#&;!]|ﷺ|½|\u{301}){0,24}") {
        for detector in &*DETECTORS {
            let total: f32 = detector.detect(&text).probabilities().map(|(_, share)| share).sum();
            prop_assert!((total - 1.0).abs() < 1e-4);
            prop_assert!(detector.explain(&text, 5).iter().all(|each| each.weight.is_finite()));
        }
    }
}
