//! The embedded Spanish detector.

use std::fs;

use aggro_examples::starter_file;
use aggro_profile::text::Tokenizer;
use aggro_profile::{Detector, Tweets};

const HARMLESS: [&str; 2] = [
    "mi vecina es lesbiana y cocina riquísimo",
    "puta madre, olvidé las llaves otra vez",
];
const HOSTILE: &str = "cállate, nadie te preguntó";

#[test]
fn it_tells_an_attack_from_an_identity_and_from_swearing_at_nobody() {
    let detector = Detector::spanish();
    assert_eq!(detector.labels(), ["aggressive", "not-aggressive"]);
    let verdict = detector.detect(HOSTILE);
    assert!(verdict.is_aggressive() && verdict.probability() > 0.5);
    for verdict in detector.detect_batch(&HARMLESS) {
        assert!(!verdict.is_aggressive() && verdict.probability() < 0.5);
    }
}

#[test]
fn the_sentences_that_test_it_are_not_training_rows() {
    let words = |text: &str| Tokenizer::Words.tokenize(text).joined().to_owned();
    let held_out = Tweets::read(starter_file("held-out/identity")).unwrap();
    let tests = held_out
        .texts()
        .iter()
        .map(String::as_str)
        .chain(HARMLESS)
        .chain([HOSTILE]);
    let tests: Vec<String> = tests.map(words).collect();

    let mut rows = 0;
    for entry in fs::read_dir(starter_file("mixed").parent().unwrap()).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "tsv") {
            for text in Tweets::read(&path).unwrap().texts() {
                assert!(!tests.contains(&words(text)), "{text}");
                rows += 1;
            }
        }
    }
    assert!(rows > 4000);
}

#[test]
fn it_seldom_flags_a_harmless_mention_of_an_identity() {
    let sentences = Tweets::read(starter_file("held-out/identity")).unwrap();
    assert!(Detector::spanish().evaluate(&sentences).unwrap().accuracy >= 0.95);
}

#[test]
fn it_is_under_three_megabytes() {
    assert!(aggro_store::to_bytes(&Detector::spanish()).unwrap().len() < 3_000_000);
}

#[test]
fn its_evidence_names_the_insult() {
    let evidence = Detector::spanish().explain("ese señor es un idiota", 3);
    assert_eq!(evidence.len(), 3);
    assert!(
        evidence
            .iter()
            .any(|each| each.feature.contains("idiota") && each.weight > 0.0)
    );
}
