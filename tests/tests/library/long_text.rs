//! Harmless text around a tweet must not change its verdict.

use aggro_examples::padding::{kept_verdicts, padded};
use aggro_examples::starter_tweets;
use aggro_profile::{BiGruConfig, Detector, HandcraftedConfig, NgramConfig};

use crate::models::categorized;

#[test]
fn padding_neither_buries_an_attack_nor_makes_one() {
    let train = starter_tweets(&[
        "daily-chatter",
        "mixed",
        "work-and-school",
        "street-and-home",
        "insults-in-passing",
        "travel-food-and-hobbies",
        "everyday-identities",
        "commutes-and-services",
    ])
    .unwrap();
    let test = starter_tweets(&["friends-and-replies"]).unwrap();
    for detector in [
        NgramConfig::new().fit(&train).unwrap(),
        HandcraftedConfig::new().fit(&train).unwrap(),
        BiGruConfig::new().fit(&train).unwrap(),
        Detector::spanish(),
    ] {
        for length in [80, 120, 2_400] {
            let [caught, passed] = kept_verdicts(&detector, test.texts(), length);
            assert!(
                caught >= 0.9 && passed >= 0.95,
                "{detector:?}, {length}: {caught} {passed}"
            );
        }
    }
}

#[test]
fn a_long_text_has_the_categories_of_all_its_parts_and_spans_in_the_worst() {
    let detector = NgramConfig::new().fit(&categorized(400)).unwrap();
    let text = padded("Hoy idiota casa.", 600, 1) + &padded("Hoy te mato casa.", 600, 1);
    assert_eq!(
        detector
            .detect(&text)
            .flagged_categories()
            .collect::<Vec<_>>(),
        ["insult", "threat"]
    );
    let text = padded("Hoy idiota casa.", 600, 1);
    assert!(
        detector
            .spans(&text)
            .iter()
            .any(|span| span.text == "idiota")
    );
    assert!(detector.explain(&text, 1)[0].weight > 0.0);
}

#[test]
fn one_explanation_holds_the_evidence_and_the_spans() {
    let (detector, text) = (
        aggro_profile::Detector::spanish(),
        "Hoy hace un día muy bonito en el parque. Eres un 1d10t4",
    );
    let record = aggro_profile::Record::Tweet {
        id: "1".into(),
        text: text.into(),
    };
    let explanation = detector.as_model().explanation(&record, 3).unwrap();
    assert_eq!(explanation.evidence, detector.explain(text, 3));
    assert_eq!(explanation.spans, detector.spans(text));
    assert!(explanation.spans.iter().any(|span| span.text == "1d10t4"));
}
