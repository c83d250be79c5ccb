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
