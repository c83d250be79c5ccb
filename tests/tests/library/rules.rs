//! Phrases that a user allows or denies.

use aggro_profile::{Answer, Detector, NgramConfig, Rule};

use crate::assert_refused;
use crate::models::categorized;

fn detector() -> Detector {
    NgramConfig::new().fit(&categorized(400)).unwrap()
}

#[test]
fn an_allowed_phrase_passes_and_hides_nothing_around_it() {
    let text = "hoy El IDIOTA de Dostoyevski casa";
    assert!(detector().detect(text).is_aggressive());
    let allowing = detector().allowing(["el idiota de dostoyevski"]).unwrap();
    let verdict = allowing.detect(text);
    assert!(!verdict.is_aggressive());
    assert_eq!(
        verdict.rule(),
        Some(&Rule::Allowed("el idiota de dostoyevski".into()))
    );

    for around in [
        "el idiota de Dostoyevski, te mato",
        "idiota, el idiota de Dostoyevski",
    ] {
        let verdict = allowing.detect(around);
        assert!(
            verdict.is_aggressive() && verdict.rule().is_none(),
            "{around}"
        );
    }
    assert!(
        !detector()
            .allowing(["idiota"])
            .unwrap()
            .detect("idiota")
            .is_aggressive()
    );
}

#[test]
fn a_denied_phrase_is_flagged_through_disguises_and_after_saving() {
    let denying = detector()
        .denying(["casa flor"])
        .unwrap()
        .allowing(["la casa flor del mar"])
        .unwrap();
    let loaded = Detector::from_bytes(&denying.as_model().to_bytes().unwrap()).unwrap();
    assert_eq!(loaded.rules(), denying.rules());
    for text in ["hoy casa flor", "CASA, flooor", "c4s4 f l o r"] {
        let verdict = loaded.detect(text);
        assert_eq!(
            (verdict.is_aggressive(), verdict.probability()),
            (true, 1.0),
            "{text}"
        );
        let answer: Answer =
            serde_json::from_value(serde_json::to_value(verdict).unwrap()).unwrap();
        assert_eq!(answer.rule, Some(Rule::Denied("casa flor".into())));
    }
    for text in ["casa florida", "la casa flor del mar"] {
        assert!(!loaded.detect(text).is_aggressive(), "{text}");
    }
}

#[test]
fn the_later_rule_stands_and_an_empty_one_is_refused() {
    let appealed = detector()
        .denying(["casa"])
        .unwrap()
        .allowing(["CASA"])
        .unwrap();
    assert!(!appealed.detect("hoy casa").is_aggressive());
    assert!(
        appealed
            .denying(["casa"])
            .unwrap()
            .detect("hoy casa")
            .is_aggressive()
    );
    assert_refused(detector().denying(["..."]), &[r#""...""#, "no word"]);
}
