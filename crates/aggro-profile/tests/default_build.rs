//! What must hold with no burn in the build: `cargo test -p aggro-profile --test default_build`.

use std::fs;
use std::path::Path;

use aggro_profile::{Answer, BestConfig, Detector, Kind, Tweets};

fn tweets() -> Tweets {
    Tweets::new([
        ("eres un idiota", "1"),
        ("cállate ya", "1"),
        ("mil gracias", "0"),
        ("buen día", "0"),
    ])
}

#[test]
fn networks_answer_as_in_the_build_that_trained_them() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures");
    let read = |name: &str| fs::read_to_string(fixtures.join(name)).unwrap();
    for name in [
        "bigru",
        "characters",
        "subwords-categories",
        "adapter-categories",
        "adapted",
    ] {
        let detector = Detector::load(fixtures.join(format!("{name}.aggro"))).unwrap();
        let answers: Vec<Answer> = serde_json::from_str(&read(&format!("{name}.json"))).unwrap();
        let verdicts = detector.detect_batch(&read("probes.txt").lines().collect::<Vec<_>>());
        assert_eq!(verdicts.len(), answers.len());
        for (verdict, answer) in verdicts.iter().zip(answers) {
            assert!(
                (verdict.probability() - answer.probabilities["aggressive"]).abs() < 1e-4,
                "{name}"
            );
            for (category, probability) in verdict.categories() {
                assert!(
                    (probability - answer.categories[category]).abs() < 1e-4,
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn best_trains_what_it_trains_in_any_build() {
    assert_eq!(
        BestConfig::new()
            .from_scratch()
            .fit(&tweets())
            .unwrap()
            .as_model()
            .kind(),
        Kind::Ngram
    );
}

#[cfg(feature = "starter")]
#[test]
fn adapting_needs_no_backend() {
    let tweets = Tweets::new([("eres un idiota", "0"), ("cállate ya", "1")]);
    let detector = BestConfig::new().fit(&tweets).unwrap();
    assert_eq!(detector.as_model().kind(), Kind::Adapted);
    assert!(!detector.detect("eres un idiota").is_aggressive());
}

#[cfg(not(any(feature = "cpu", feature = "ndarray", feature = "wgpu")))]
#[test]
fn training_a_network_names_the_feature_that_it_needs() {
    for error in [
        aggro_profile::BiGruConfig::new().fit(&tweets()),
        BestConfig::new().networks(true).fit(&tweets()),
    ] {
        let error = error.unwrap_err();
        assert_eq!(error.kind(), aggro_profile::ErrorKind::Unavailable);
        assert!(error.to_string().contains("`cpu`"), "{error}");
    }
}
