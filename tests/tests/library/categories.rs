//! Categories, from the data to the verdict, the figures and the file.

use aggro_profile::{
    BertConfig, BestConfig, BiGruConfig, Detector, ErrorKind, Folds, Model, NgramConfig, Progress,
    Threshold, Tweets,
};

use crate::assert_refused;
use crate::models::{categorized, tiny_encoder};

#[test]
fn every_kind_of_detector_learns_them_and_keeps_them_in_its_file() {
    let tweets = categorized(400);
    let bert = BertConfig::new()
        .encoder(tiny_encoder())
        .epochs(25)
        .settings(|settings| settings.learning_rate = Some(4e-3));
    for detector in [
        NgramConfig::new().fit(&tweets),
        BiGruConfig::new().fit(&tweets),
        BestConfig::new().epochs(4).fit(&tweets),
        bert.fit(&tweets),
    ] {
        let detector =
            Detector::from_bytes(&detector.unwrap().as_model().to_bytes().unwrap()).unwrap();
        assert_eq!(detector.labels(), ["aggressive", "not-aggressive"]);
        assert_eq!(detector.categories(), ["insult", "threat", "profanity"]);
        let figures = detector.evaluate(&tweets).unwrap();
        for (name, category) in &figures.categories {
            assert!(
                category.scores.f1 > 0.9,
                "{detector:?} {name}: {category:?}"
            );
        }
        assert_eq!(
            (
                figures.categories["insult"].known,
                figures.categories["threat"].known
            ),
            (400, 320)
        );

        for verdict in detector.detect_batch(tweets.texts()) {
            assert!(
                verdict
                    .categories()
                    .take(2)
                    .all(|(_, share)| share <= verdict.probability())
            );
        }
        let flagged = |text| {
            detector
                .detect(text)
                .flagged_categories()
                .collect::<Vec<_>>()
                .join(",")
        };
        assert_eq!(
            flagged("hoy idiota te mato casa sol"),
            "insult,threat",
            "{detector:?}"
        );
        assert_eq!(flagged("hoy mierda casa sol"), "profanity", "{detector:?}");
        assert!(!detector.detect("hoy mierda casa sol").is_aggressive());
    }
}

#[test]
fn a_cell_of_several_names_is_several_categories() {
    let rows = (0..12).flat_map(|row| {
        [
            ("idiota", "insult"),
            ("te mato", "threat"),
            ("idiota te mato", "insult,threat"),
            ("gracias", "none"),
        ]
        .map(|(text, cell)| (format!("{text} n{row}"), cell))
    });
    let verdict = NgramConfig::new()
        .fit(&Tweets::new(rows))
        .unwrap()
        .detect("idiota te mato");
    assert!(verdict.is_aggressive());
    assert_eq!(
        verdict.flagged_categories().collect::<Vec<_>>(),
        ["insult", "threat"]
    );
    let json = serde_json::to_value(&verdict).unwrap();
    assert!(
        json["categories"]["threat"].as_f64().unwrap() > 0.5,
        "{json}"
    );
}

#[test]
fn cross_validation_and_the_report_show_them() {
    let tweets = categorized(400);
    let pooled = NgramConfig::new()
        .cross_validate(&tweets, Folds::default())
        .unwrap()
        .pooled;
    assert!(pooled.categories["threat"].auc.unwrap() > 0.95);
    let page = NgramConfig::new()
        .fit(&tweets)
        .unwrap()
        .as_model()
        .report(&tweets)
        .unwrap()
        .to_html();
    assert!(page.contains("By category") && page.contains("profanity"));
}

#[test]
fn each_has_a_threshold_of_its_own() {
    let detector = NgramConfig::new().fit(&categorized(200)).unwrap();
    assert_refused(
        detector.clone().with_category_threshold("spam", 0.5),
        &[r#""spam""#, r#""threat""#],
    );
    let deaf = detector.with_category_threshold("Threat", 1.0).unwrap();
    assert_eq!(deaf.category_threshold("threat"), Some(1.0));
    assert_eq!(
        deaf.detect("idiota te mato")
            .flagged_categories()
            .collect::<Vec<_>>(),
        ["insult"]
    );
}

#[test]
fn a_bigru_drops_its_last_ones_and_answers_as_before_on_the_rest() {
    let whole = BiGruConfig::new().epochs(2).fit(&categorized(200)).unwrap();
    let cut = whole.clone().keeping_categories(2).unwrap();
    let cut = Detector::from_bytes(&cut.as_model().to_bytes().unwrap()).unwrap();
    assert_eq!(cut.categories(), ["insult", "threat"]);
    let [before, after] = [whole, cut].map(|each| each.detect("hoy idiota te mato mierda"));
    assert!((before.probability() - after.probability()).abs() < 1e-6);
    for (name, probability) in after.categories() {
        assert!((before.category(name).unwrap() - probability).abs() < 1e-6);
    }
    let ngram = NgramConfig::new().fit(&categorized(200)).unwrap();
    assert_refused(ngram.keeping_categories(2), &["only a BiGRU"]);
}

#[test]
fn recalibrating_leaves_one_that_no_row_tells_as_it_was() {
    let tweets = categorized(200);
    let detector = NgramConfig::new().fit(&tweets).unwrap();
    let noisy = || (0..200).map(|row| f32::from(row % 3 == 0));
    let partial = Tweets::new(tweets.texts().iter().zip(noisy().map(|each| match each {
        1.0 => "aggressive",
        _ => "not-aggressive",
    })))
    .with_category("insult", noisy())
    .with_category("threat", [None::<f32>; 200])
    .with_category("profanity", noisy());
    let recalibrated = (detector.clone())
        .recalibrated(&partial, Threshold::BestF1)
        .unwrap();
    let [before, after] = [&detector, &recalibrated].map(|each| each.detect("hoy idiota te mato"));
    assert_ne!(before.category("insult"), after.category("insult"));
    assert_eq!(before.category("threat"), after.category("threat"));
    assert_eq!(
        detector.category_threshold("threat"),
        recalibrated.category_threshold("threat")
    );
}

#[test]
fn one_that_may_be_aggression_is_never_taken_as_harmless() {
    let tweets =
        categorized(200).with_category("body-shaming", (0..200).map(|row| f32::from(row % 9 == 0)));
    let error = NgramConfig::new().fit(&tweets).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::AggressiveLabels);
    assert_refused::<()>(Err(error), &[r#""body-shaming""#]);
    assert!(
        NgramConfig::new()
            .aggressive("insult")
            .aggressive("body-shaming")
            .fit(&tweets)
            .is_ok()
    );

    assert_refused(
        NgramConfig::new().fit(&categorized(200).with_category("hate", [0.0; 200])),
        &[r#"0 examples have the category "hate""#],
    );
    assert_refused(
        NgramConfig::new().fit(&categorized(200).with_category("hate", [0.0; 3])),
        &["200 examples but 3"],
    );
}

#[test]
fn an_adapter_and_its_encoder_give_the_model_back() {
    let folder = tempfile::tempdir().unwrap();
    let (path, tweets) = (folder.path().join("adapter"), categorized(100));
    let config = BertConfig::new()
        .encoder(tiny_encoder())
        .adapter_rank(2)
        .fold_text(true);
    let detector = config
        .clone()
        .metadata(|metadata| metadata.name = Some("tiny".into()))
        .fit(&tweets)
        .unwrap();
    detector.as_model().save_adapter(&path).unwrap();
    assert_refused(Model::load(&path), &["adapter"]);

    let model = Model::from_adapter(
        &std::fs::read(&path).unwrap(),
        &tiny_encoder(),
        &Progress::default(),
    )
    .unwrap();
    assert_eq!(model.metadata().name.as_deref(), Some("tiny"));
    let rebuilt = Detector::try_from(model).unwrap();
    assert_eq!(
        rebuilt.detect("HOY IDIOTA https://t.co/x"),
        detector.detect("hoy idiota")
    );

    let further = config.start_from(rebuilt.clone()).fit(&tweets).unwrap();
    assert_ne!(further.detect("hoy idiota"), detector.detect("hoy idiota"));
    assert_refused(
        NgramConfig::new().start_from(rebuilt).fit(&tweets),
        &["from nothing"],
    );
}
