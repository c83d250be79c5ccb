//! Encoder folders as people have them, and as they go wrong.

use std::path::Path;

use aggro_bert::{Device, Encoder, Error, Source};
use aggro_learn::{Context, Examples};
use aggro_progress::Progress;
use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::{Value, json};

use crate::{documents, fixture, largest_gap, settings};

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

fn load(folder: &Path) -> Result<Encoder, Error> {
    Encoder::load(&Source::Folder(folder.into()), &Progress::default())
}

/// Loads the tiny encoder with one file changed, or removed.
fn changed(file: &str, change: impl FnOnce(Vec<u8>) -> Option<Vec<u8>>) -> Result<Encoder, Error> {
    let (folder, read) = (tempfile::tempdir().unwrap(), |name| {
        std::fs::read(fixture("tiny").join(name)).unwrap()
    });
    for name in FILES.into_iter().filter(|&name| name != file) {
        std::fs::write(folder.path().join(name), read(name)).unwrap();
    }
    if let Some(bytes) = change(read(file)) {
        std::fs::write(folder.path().join(file), bytes).unwrap();
    }
    load(folder.path())
}

fn with_field(file: &str, field: &str, value: Value) -> Result<Encoder, Error> {
    changed(file, |bytes| {
        let mut fields: Value = serde_json::from_slice(&bytes).unwrap();
        fields[field] = value;
        serde_json::to_vec(&fields).ok()
    })
}

fn with_tensors(
    rename: fn(&str) -> String,
    dtype: Dtype,
    encode: fn(f32) -> Vec<u8>,
) -> Result<Encoder, Error> {
    changed(FILES[2], |bytes| {
        let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors();
        let recode = |view: &TensorView<'_>| {
            view.data()
                .as_chunks()
                .0
                .iter()
                .flat_map(|&bytes| encode(f32::from_le_bytes(bytes)))
                .collect()
        };
        let data: Vec<Vec<u8>> = tensors.iter().map(|(_, view)| recode(view)).collect();
        let views = tensors.iter().zip(&data).map(|((name, view), data)| {
            (
                rename(name),
                TensorView::new(dtype, view.shape().to_vec(), data).unwrap(),
            )
        });
        safetensors::serialize(views, None).ok()
    })
}

fn gap_from_the_original(encoder: Result<Encoder, Error>) -> f32 {
    let [changed, original] = [encoder, load(&fixture("tiny"))].map(|encoder| {
        encoder
            .unwrap()
            .hidden_states("hoy hace sol")
            .unwrap()
            .concat()
    });
    largest_gap(&changed, &original)
}

#[track_caller]
fn assert_refused(encoder: Result<Encoder, Error>, words: &[&str]) {
    let message = encoder.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn older_names_and_half_precision_load() {
    let older = |name: &str| {
        format!("bert.{name}")
            .replace("Norm.weight", "Norm.gamma")
            .replace("Norm.bias", "Norm.beta")
    };
    assert_eq!(
        gap_from_the_original(with_tensors(older, Dtype::F32, |value| value
            .to_le_bytes()
            .into())),
        0.0
    );
    assert!(
        gap_from_the_original(with_tensors(str::to_owned, Dtype::F16, |value| {
            f16::from_f32(value).to_le_bytes().into()
        })) < 0.01
    );
    assert!(
        gap_from_the_original(with_tensors(str::to_owned, Dtype::BF16, |value| {
            bf16::from_f32(value).to_le_bytes().into()
        })) < 0.1
    );
}

#[test]
fn a_byte_order_mark_and_a_tokenisers_own_cut_change_nothing() {
    for file in &FILES[..2] {
        assert_eq!(
            gap_from_the_original(changed(file, |bytes| Some(
                ["\u{feff}".as_bytes(), &bytes].concat()
            ))),
            0.0
        );
    }
    let cut =
        json!({"direction": "Right", "max_length": 3, "strategy": "LongestFirst", "stride": 0});
    assert_eq!(
        gap_from_the_original(with_field(FILES[1], "truncation", cut)),
        0.0
    );
}

#[test]
fn other_architectures_are_refused_by_name() {
    for (field, value) in [
        ("model_type", "deberta-v2"),
        ("hidden_act", "relu"),
        ("position_embedding_type", "relative_key"),
    ] {
        assert_refused(with_field(FILES[0], field, json!(value)), &[field, value]);
    }
    assert_refused(
        with_field(FILES[0], "is_decoder", json!(true)),
        &["is_decoder"],
    );
}

#[test]
fn missing_and_cut_files_are_named() {
    for file in FILES {
        assert_refused(changed(file, |_| None), &[file, "an encoder needs"]);
        for fifths in 0..5 {
            assert_refused(
                changed(file, |bytes| {
                    Some(bytes[..bytes.len() * fifths / 5].to_vec())
                }),
                &[file],
            );
        }
    }
    assert!(matches!(
        load(Path::new("no/such")),
        Err(Error::Pretrained(aggro_pretrained::Error::NoFolder(_)))
    ));
}

#[test]
fn files_that_disagree_are_refused() {
    let sizes = [
        ("hidden_size", 48, "shape"),
        ("intermediate_size", 1 << 24, "shape"),
        (
            "num_hidden_layers",
            1 << 24,
            "encoder.layer.2.attention.self.query.weight is missing",
        ),
        ("num_hidden_layers", 1, "more layers"),
        ("vocab_size", 10, "tokenizer.json"),
        ("num_attention_heads", 5, "divide"),
        ("num_attention_heads", 0, "num_attention_heads is 0"),
        (
            "max_position_embeddings",
            u64::MAX,
            "max_position_embeddings",
        ),
    ];
    for (field, size, words) in sizes {
        assert_refused(with_field(FILES[0], field, json!(size)), &[words]);
    }
    assert_refused(
        with_field(FILES[1], "post_processor", Value::Null),
        &["start and an end mark"],
    );
    assert_refused(
        with_tensors(str::to_owned, Dtype::F32, |_| f32::NAN.to_le_bytes().into()),
        &["not a number"],
    );
    assert_refused(
        with_tensors(str::to_owned, Dtype::I8, |_| vec![0]),
        &["holds I8"],
    );
}

#[test]
fn states_of_too_long_a_text_are_refused() {
    let encoder = load(&fixture("tiny")).unwrap();
    assert_eq!(encoder.hidden_states(&"sol ".repeat(32)).unwrap().len(), 34);
    assert!(matches!(
        encoder.hidden_states(&"sol ".repeat(33)),
        Err(Error::TooLong {
            tokens: 33,
            most: 32
        })
    ));
}

#[test]
fn a_word_that_the_tokeniser_fails_on_hides_no_other() {
    // This backtracks past the regex engine's limit.
    let rule = json!({"type": "Replace", "pattern": {"Regex": r"(x+x+)+\1y"}, "content": ""});
    let encoder = with_field(FILES[1], "normalizer", rule).unwrap();
    let text = format!("eres {} un idiota", "x".repeat(200));
    assert!(encoder.token_ids(&text).is_err());

    let examples = Examples::new(documents(&["sol", "idiota"]), [0, 1], 2).unwrap();
    let fitted = settings().fit(&examples, &encoder, Device::default(), &Context::default());
    let scores = fitted
        .unwrap()
        .model
        .scores(&documents(&[&text, "eres un idiota", ""]));
    assert!(scores[0] == scores[1] && scores[0] != scores[2]);
}

#[cfg(not(feature = "hub"))]
#[test]
fn the_default_for_feeds_needs_the_hub_feature() {
    let feed = ["sol".to_owned()];
    let feeds = [aggro_text::Document::Feed(&feed); 2];
    let error = crate::fit_on(&Default::default(), &feeds, &[0, 1], &Default::default());
    assert!(
        matches!(error, Err(Error::Pretrained(aggro_pretrained::Error::HubNotBuilt(name))) if name == aggro_bert::FEED_ENCODER)
    );
}
