//! What every build can do, with burn or without.

use aggro_bert::{Adapter, BertModel, Device, Encoder, Source};
use aggro_progress::Progress;
use aggro_text::Document;
use serde::Deserialize;

const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tiny");

/// The file stands for those that users have saved, so it is never made again.
fn model() -> BertModel {
    let encoder = Encoder::load(&Source::Folder(TINY.into()), &Progress::default()).unwrap();
    let adapter: Adapter =
        aggro_store::from_bytes(include_bytes!("fixtures/adapter.aggro")).unwrap();
    adapter.apply(&encoder).unwrap()
}

#[test]
fn a_saved_adapter_scores_as_it_does_when_merged_in_pytorch() {
    #[derive(Deserialize)]
    struct Expected {
        texts: Vec<String>,
        logits: Vec<f32>,
    }
    let Expected { texts, logits } =
        serde_json::from_str(include_str!("fixtures/adapter.json")).unwrap();
    let documents: Vec<_> = texts.iter().map(|text| Document::Tweet(text)).collect();
    let scores = model().on(Device::Cpu).unwrap().scores(&documents);
    assert_eq!((scores.width(), scores.as_ref().len()), (3, logits.len()));
    for (found, expected) in scores.as_ref().iter().zip(logits) {
        assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
    }
}

#[test]
fn a_device_that_is_not_built_names_its_feature() {
    let tweets = ["sol", "idiota"].map(Document::Tweet);
    let (examples, model) = (
        aggro_learn::Examples::new(tweets, [0, 1], 2).unwrap(),
        model(),
    );
    for (device, feature) in [(Device::Cpu, "`cpu`"), (Device::Gpu, "`wgpu`")] {
        if !device.is_built() {
            let error = model
                .settings()
                .fit(&examples, &model, device, &Default::default())
                .unwrap_err();
            assert!(error.to_string().contains(feature), "{error}");
            assert_eq!(model.clone().on(device).is_ok(), device == Device::Cpu);
        }
    }
}

#[test]
fn eight_bits_stay_near_floats_whatever_the_batch_and_survive_a_file() {
    let texts = [
        "eres un idiota",
        "",
        "hoy hace sol",
        &"gracias por venir ".repeat(30),
    ];
    let (documents, exact) = (texts.map(Document::Tweet), model());
    let (quantized, expected) = (exact.quantized(), exact.scores(&documents));
    let scores = quantized.scores(&documents);
    assert!(quantized.is_quantized() && !exact.is_quantized() && scores != expected);
    for (found, expected) in scores.as_ref().iter().zip(expected.as_ref()) {
        assert!((found - expected).abs() < 0.05, "{found} is not {expected}");
    }
    for (document, row) in documents.iter().zip(scores.rows()) {
        assert_eq!(&quantized.scores(&[*document])[0], row);
    }
    assert_eq!(quantized.quantized().scores(&documents), scores);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.aggro");
    let sizes = [quantized.clone(), quantized.without_adapter()].map(|model| {
        aggro_store::save(&path, &model).unwrap();
        let loaded: BertModel = aggro_store::load(&path).unwrap();
        assert_eq!(loaded.scores(&documents), scores);
        assert_eq!(loaded.adapter().is_some(), model.adapter().is_some());
        std::fs::metadata(&path).unwrap().len()
    });
    assert!(sizes[1] < sizes[0]);
}
