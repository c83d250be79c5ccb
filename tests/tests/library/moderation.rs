//! Calibration, thresholds, spans, disguises and the report.

use std::sync::LazyLock;

use aggro_examples::disguises::Disguise;
use aggro_examples::{generated_feeds, starter_tweets};
use aggro_profile::{BiGruConfig, Detector, NgramConfig, Threshold, Tweets};

use crate::{assert_refused, two_moods};

/// Every fourth tweet is held out.
static SPLIT: LazyLock<[Tweets; 2]> = LazyLock::new(|| {
    let topics = [
        "mixed",
        "angry-replies",
        "match-day",
        "campaign-season",
        "rants-and-venting",
        "daily-chatter",
        "politics",
        "sport",
    ];
    let tweets = starter_tweets(&topics).unwrap();
    let (test, train): (Vec<_>, Vec<_>) = (0..tweets.len()).partition(|row| row % 4 == 0);
    [tweets.subset(&train), tweets.subset(&test)]
});

static DETECTORS: LazyLock<[Detector; 2]> = LazyLock::new(|| {
    let bigru = BiGruConfig::new().settings(|settings| settings.hidden = 32);
    [
        NgramConfig::new().fit(&SPLIT[0]).unwrap(),
        bigru.fit(&SPLIT[0]).unwrap(),
    ]
});

#[test]
fn probabilities_are_calibrated_and_the_threshold_decides_the_label() {
    for detector in &*DETECTORS {
        assert!(
            detector.evaluate(&SPLIT[1]).unwrap().calibration_error < 0.06,
            "{detector:?}"
        );
        assert!((0.3..0.5).contains(&detector.threshold()));
        let strict = detector.clone().with_threshold(0.8).unwrap();
        let loaded: Detector =
            aggro_store::from_bytes(&aggro_store::to_bytes(&strict).unwrap()).unwrap();
        for (detector, threshold) in [(detector, detector.threshold()), (&loaded, 0.8)] {
            for verdict in detector.detect_batch(SPLIT[1].texts()) {
                assert_eq!(verdict.is_aggressive(), verdict.probability() >= threshold);
                assert_eq!(verdict.is_aggressive(), verdict.label() == "aggressive");
            }
        }
    }
}

#[test]
fn a_stated_precision_holds_on_new_tweets() {
    let detector = NgramConfig::new()
        .threshold(Threshold::Precision(0.95))
        .fit(&SPLIT[0])
        .unwrap();
    let scores = detector
        .evaluate(&SPLIT[1])
        .unwrap()
        .aggressive
        .unwrap()
        .scores;
    assert!(scores.precision > 0.9 && scores.recall > 0.2, "{scores:?}");
}

#[test]
fn recalibrating_follows_the_share_of_aggression() {
    let (detector, tweets) = (&DETECTORS[0], &SPLIT[1]);
    let is_kept = |&row: &usize| tweets.labels()[row] != "aggressive" || row % 4 == 0;
    let calmer = tweets.subset(&(0..tweets.len()).filter(is_kept).collect::<Vec<_>>());
    let excess = |detector: &Detector| {
        let expected: f32 = detector
            .detect_batch(calmer.texts())
            .iter()
            .map(|verdict| verdict.probability())
            .sum();
        expected
            / calmer
                .labels()
                .iter()
                .filter(|label| *label == "aggressive")
                .count() as f32
    };
    let recalibrated = detector
        .clone()
        .recalibrated(&calmer, Threshold::BestF1)
        .unwrap();
    assert!(excess(detector) > 1.3 && (excess(&recalibrated) - 1.0).abs() < 0.15);
    assert_refused(
        recalibrated.recalibrated(&two_moods("1", "0"), Threshold::BestF1),
        &["other labels"],
    );
}

#[test]
fn thresholds_that_make_no_sense_are_refused() {
    let config = |threshold| NgramConfig::new().threshold(threshold);
    assert_refused(
        config(Threshold::Precision(1.0)).fit(&SPLIT[0]),
        &["the most is 0.9"],
    );
    assert_refused(
        config(Threshold::Fixed(0.7)).fit(&two_moods("a", "b")),
        &["name those that do"],
    );
    for threshold in [0.0, 1.5, f32::NAN] {
        assert_refused(
            config(Threshold::Fixed(threshold)).fit(&SPLIT[0]),
            &["above 0"],
        );
        assert_refused(Detector::spanish().with_threshold(threshold), &["above 0"]);
    }
}

#[test]
fn the_heaviest_span_is_the_insult_as_it_was_written() {
    for detector in &*DETECTORS {
        for insult in [
            "pendejo",
            "ｐｅｎｄｅｊｏ",
            "p3nd3j0",
            "p e n d e j o",
            "pend*jo",
        ] {
            let text = format!("mañana &amp; el año {insult} de ayer");
            let spans = detector.spans(&text);
            let heaviest = spans
                .iter()
                .max_by(|a, b| a.weight.total_cmp(&b.weight))
                .unwrap();
            assert_eq!(
                (&text[heaviest.bytes.clone()], &*heaviest.text),
                (insult, insult)
            );
        }
    }
}

#[test]
fn disguises_cost_little_unless_unmasking_is_off() {
    let loss = |detector: &Detector, disguise: Disguise| {
        let f1 = |tweets: &Tweets| {
            detector
                .evaluate(tweets)
                .unwrap()
                .aggressive
                .unwrap()
                .scores
                .f1
        };
        f1(&SPLIT[1]) - f1(&disguise.apply(&SPLIT[1]))
    };
    for detector in &*DETECTORS {
        for disguise in Disguise::ALL {
            assert!(loss(detector, disguise) < 0.04, "{disguise:?} {detector:?}");
        }
    }
    let naive = NgramConfig::new().unmask(false).fit(&SPLIT[0]).unwrap();
    assert!(loss(&naive, Disguise::Spaced) > 0.1);
}

#[test]
fn a_report_lists_the_worst_mistakes_first_and_keeps_text_as_text() {
    let attack = "</td><script>alert('x')</script><img src=x> idiota\u{1b}";
    let label = "<b>\"a\"";
    let detector = NgramConfig::new()
        .aggressive(label)
        .fit(&two_moods(label, "b"))
        .unwrap();
    let tweets = Tweets::new([
        (attack, "b"),
        ("gracias", "b"),
        ("eres un idiota", "b"),
        ("idiota", label),
    ]);
    let report = detector.as_model().report(&tweets).unwrap();
    assert_eq!(report.evaluation, detector.evaluate(&tweets).unwrap());
    assert!(
        report
            .mistakes
            .iter()
            .map(|mistake| &mistake.id)
            .eq(["3", "1"])
    );

    let page = report.to_html();
    assert!(page.contains("&lt;") && page.contains("<mark><bdi>idiota</bdi></mark>"));
    for unsafe_text in ["<script", "<img", label, "\u{1b}", "://"] {
        assert!(!page.contains(unsafe_text), "{unsafe_text}");
    }
}

#[test]
fn a_profilers_report_has_a_curve_for_each_label() {
    let profiler = NgramConfig::new()
        .fit(&generated_feeds(5, 1).unwrap())
        .unwrap();
    let report = profiler
        .as_model()
        .report(&generated_feeds(5, 2).unwrap())
        .unwrap();
    assert!(
        report
            .curves
            .iter()
            .map(|curve| &curve.0)
            .eq(["bot", "politics", "sport"])
    );
    assert_eq!(
        report
            .reliability
            .iter()
            .map(|bin| bin.count)
            .sum::<usize>(),
        15
    );
}
