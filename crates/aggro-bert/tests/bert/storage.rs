//! Model files.

use aggro_bert::BertModel;
use aggro_progress::Progress;
use aggro_store::{Reader, Stored, Writer, from_bytes, to_bytes};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::training::{feed, fit_feeds};
use crate::{encoder, fit, probabilities, settings};

#[test]
fn a_saved_model_scores_the_same_and_keeps_no_path() {
    let feed = feed(&[0, 1, 1, 0]);
    let documents = [Document::Tweet("eres un idiota"), Document::Feed(&feed)];
    for model in [fit(&settings()), fit_feeds(5, 1, &Progress::default())] {
        let bytes = to_bytes(&model).unwrap();
        let restored: BertModel = from_bytes(&bytes).unwrap();
        assert_eq!(
            probabilities(&restored, &documents),
            probabilities(&model, &documents)
        );
        assert_eq!(restored.encoder_name(), "tiny");
        assert!(!String::from_utf8_lossy(&bytes).contains("fixtures"));
        assert!(to_bytes(&restored).unwrap() == bytes);
    }
}

#[test]
fn frozen_weights_are_stored_once() {
    let copies = |frozen_layers, name: &str| {
        let bytes = to_bytes(&fit_feeds(5, frozen_layers, &Progress::default())).unwrap();
        let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap();
        tensors
            .names()
            .iter()
            .filter(|stored| stored.ends_with(name))
            .count()
    };
    assert_eq!(
        [0, 1, 2].map(|frozen| copies(frozen, "intermediate.weight")),
        [10, 6, 2]
    );
    assert_eq!(copies(0, "words"), 1);
}

/// A model file with a right checksum, whose parts are as given.
struct Forged {
    architecture: Value,
}

impl Stored for Forged {
    fn store(&self, out: &mut Writer) {
        out.value("settings", &settings());
        out.value("architecture", &self.architecture);
        out.part("frozen", &encoder());
        out.array("0.classifier.weight", &[0f32; 48]);
        out.array("0.classifier.bias", &[0f32; 2]);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        Ok(Self {
            architecture: from.value("architecture")?,
        })
    }
}

#[test]
fn parts_that_disagree_are_refused() {
    let opens = |segments: Value, classes: usize| {
        let outputs = json!({"classes": classes, "categories": 0});
        let architecture = json!({"outputs": outputs, "pooling": "Mean", "segments": segments});
        from_bytes::<BertModel>(&to_bytes(&Forged { architecture }).unwrap()).is_ok()
    };
    let chunks =
        |tokens: usize, count: usize| json!({"Chunks": {"tokens": tokens, "count": count}});
    assert!(opens(chunks(32, 1), 2));
    assert!(!opens(chunks(32, 1), 3));
    for (tokens, count) in [(33, 1), (0, 1), (32, 0), (32, 2), (32, usize::MAX)] {
        assert!(!opens(chunks(tokens, count), 2));
    }
    assert!(!opens(json!({"Windows": {"tokens": 8}}), usize::MAX));
}
