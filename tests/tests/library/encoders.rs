//! Encoders in 8 bits, and the early exit.

use aggro_profile::{BertConfig, Corpus, Detector, Model, Progress, Verdict};

use crate::assert_refused;
use crate::models::{categorized, small_model, tiny_encoder};

fn detector(kind: &str) -> Detector {
    small_model(kind, 1).unwrap().try_into().unwrap()
}

fn answers(detector: &Detector) -> Vec<Vec<f32>> {
    let row = |verdict: &Verdict| {
        let categories = ["insult", "threat", "profanity"].map(|name| verdict.category(name));
        let all = [Some(verdict.probability())].into_iter().chain(categories);
        all.flatten().collect()
    };
    let verdicts = detector.detect_batch(categorized(60).texts());
    verdicts.iter().map(row).collect()
}

fn is_near(left: &[f32], right: &[f32], tolerance: f32) -> bool {
    left.iter()
        .zip(right)
        .all(|(a, b)| (a - b).abs() < tolerance)
}

#[test]
fn an_encoder_scores_in_eight_bits_unless_it_is_to_be_exact() {
    let folder = tempfile::tempdir().unwrap();
    let (tweets, path) = (
        Corpus::from(categorized(80)),
        folder.path().join("adapter.aggro"),
    );
    let [rounded, exact] = [(false, 8), (true, 32)].map(|(is_exact, bits)| {
        let config = BertConfig::new().encoder(tiny_encoder()).adapter_rank(2);
        let model = config.exact(is_exact).fit(&tweets).unwrap();
        model.save_adapter(&path).unwrap();
        let adapter = std::fs::read(&path).unwrap();
        let joined = Model::from_adapter(&adapter, &tiny_encoder(), &Progress::default());
        let [model, joined] = [model, joined.unwrap()].map(|model| {
            assert_eq!(model.summary().details["bits"], bits);
            answers(&model.try_into().unwrap())
        });
        assert_eq!(model, joined);
        model.concat()
    });
    assert!(rounded != exact && is_near(&rounded, &exact, 0.03));
}

#[test]
fn training_goes_on_from_eight_bits() {
    let (tweets, config) = (Corpus::from(categorized(80)), BertConfig::new());
    let start = config.clone().encoder(tiny_encoder()).fit(&tweets).unwrap();
    assert_eq!(start.summary().details["bits"], 8);
    for rank in [None, Some(2)] {
        let config = config
            .clone()
            .start_from(start.clone())
            .exact(rank.is_some());
        let config =
            config.settings(|settings| (settings.adapter_rank, settings.frozen_layers) = (rank, 1));
        let model = config.fit(&tweets).unwrap();
        let loaded = Detector::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(answers(&loaded), answers(&model.try_into().unwrap()));
        assert_ne!(
            answers(&loaded),
            answers(&start.clone().try_into().unwrap())
        );
    }
}

#[test]
fn a_cascade_gives_the_first_detectors_answer_or_the_blends() {
    let [first, second] = ["ngram-categories", "adapter-categories"].map(detector);
    let blend = first.clone().blended_with(&second, 0.4).unwrap();
    let cascade = first.clone().cascaded_with(&second, 0.4, 0.0).unwrap();
    let (alone, blended) = (answers(&first), answers(&blend));
    let asked = |margin: u8| {
        let cascade = cascade.clone().with_exit_margin(margin.into()).unwrap();
        let cascade = Detector::from_bytes(&cascade.as_model().to_bytes().unwrap()).unwrap();
        let (rows, tweets, mut asked) = (answers(&cascade), categorized(60), 0);
        for (at, (row, text)) in rows.iter().zip(tweets.texts()).enumerate() {
            assert_eq!(cascade.detect(text).probability(), row[0]);
            assert!(*row == blended[at] || is_near(row, &alone[at], 1e-5));
            asked += usize::from(*row == blended[at]);
        }
        asked
    };
    let counts = [0, 1, 2, 3, 4, 5, 6, 8, 100].map(asked);
    assert!(
        counts.is_sorted() && (counts[0], counts[8]) == (0, 60),
        "{counts:?}"
    );
    assert!(
        counts.iter().any(|count| (1..60).contains(count)),
        "{counts:?}"
    );

    assert_refused(blend.with_exit_margin(1.0), &["no early exit"]);
    assert_refused(cascade.with_exit_margin(f32::NAN), &["margin"]);
}
