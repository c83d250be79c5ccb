//! The embedded detector.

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
fn it_names_the_kind_of_attack_in_verdicts_and_in_spans() {
    let detector = Detector::spanish();
    for (text, category) in [
        ("hay que matar a los gays", "hate"),
        ("I will kill you", "threat"),
        ("suicídate ya", "urging-self-harm"),
        ("si no sales conmigo subo el video", "sexual-harassment"),
        (
            "su número es 55 0000 0000, márquenle toda la noche",
            "doxxing",
        ),
        ("mira https://t.co/abc123,idiota", "insult"),
        ("vetealaverga", "insult"),
    ] {
        assert!(
            detector
                .detect(text)
                .flagged_categories()
                .any(|each| each == category),
            "{text}"
        );
        assert!(
            detector
                .spans(text)
                .iter()
                .any(|span| span.category.as_deref() == Some(category)),
            "{text}"
        );
    }
    for text in [
        "Vivo en Culiacán",
        "lote 70N70",
        "eres un genio",
        "perdón, fui un tonto",
        "vendo estufa vieja",
        "wena weón, cómo estai",
        "Hola, Maricela",
        "no eres una inútil, vales mucho",
    ] {
        assert!(!detector.detect(text).is_aggressive(), "{text}");
    }
}

#[test]
fn text_that_it_cannot_read_is_marked_and_not_surely_harmless() {
    let detector = Detector::spanish();
    for text in [
        "сегодня хорошая погода",
        "今天天气很好",
        "ich habe heute leider überhaupt keine Zeit dafür",
    ] {
        let verdict = detector.detect(text);
        assert!(
            verdict.is_foreign() && verdict.probability() > detector.threshold() / 2.0,
            "{text}"
        );
        assert_eq!(serde_json::to_value(verdict).unwrap()["foreign"], true);
    }
    assert!(!detector.detect("see you mañana, compa 😂").is_foreign());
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
fn it_is_under_ten_megabytes() {
    assert!(aggro_store::to_bytes(&Detector::spanish()).unwrap().len() < 10_000_000);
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
