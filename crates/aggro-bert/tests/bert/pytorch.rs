//! Against the values that scripts/reference/bert.py wrote.

use aggro_bert::{Encoder, Source};
use aggro_learn::{Context, Examples};
use aggro_progress::Progress;
use serde::Deserialize;

use crate::{devices, documents, encoder, fixture, largest_gap, settings};

#[derive(Deserialize)]
struct Tiny {
    texts: Vec<String>,
    classes: Vec<usize>,
    ids: Vec<Vec<u32>>,
    states: Vec<Vec<f32>>,
    training: Recipe,
    probabilities: Vec<Vec<f32>>,
}

#[derive(Deserialize)]
struct Recipe {
    steps: usize,
    rate: f64,
    decay: f32,
    clip: f32,
}

fn tiny() -> Tiny {
    serde_json::from_slice(&std::fs::read(fixture("pytorch.json")).unwrap()).unwrap()
}

#[test]
fn ids_and_states_are_those_of_transformers() {
    let Tiny {
        texts, ids, states, ..
    } = tiny();
    let encoder = encoder();
    for ((text, ids), states) in texts.iter().zip(&ids).zip(&states) {
        assert_eq!(&encoder.token_ids(text), ids);
        assert!(
            largest_gap(&encoder.hidden_states(text).unwrap().concat(), states) < 2e-5,
            "{text}"
        );
    }
}

#[test]
fn fine_tuning_takes_pytorchs_steps_in_one_pass_or_in_several() {
    let Tiny {
        texts,
        classes,
        training,
        probabilities,
        ..
    } = tiny();
    let mut settings = settings();
    (settings.epochs, settings.learning_rate) = (training.steps, Some(training.rate));
    (settings.weight_decay, settings.clip_norm) = (training.decay, training.clip);
    (settings.warm_up, settings.dropout) = (0.5, 0.0);
    for (device, pass_tokens) in devices().flat_map(|device| [(device, 2048), (device, 12)]) {
        settings.pass_tokens = pass_tokens;
        let examples = Examples::new(documents(&texts), &classes[..], 2).unwrap();
        let model = settings
            .fit(&examples, None, device, &Context::default())
            .unwrap()
            .model;
        let gap = largest_gap(
            &crate::probabilities(&model, &documents(&texts)).concat(),
            &probabilities.concat(),
        );
        assert!(gap < 1e-4, "{device}, {pass_tokens}: {gap}");
    }
}

#[derive(Deserialize)]
struct Pretrained {
    encoder: String,
    texts: Vec<String>,
    ids: Vec<Vec<u32>>,
    stride: usize,
    states: Vec<Vec<f32>>,
}

/// `AGGRO_BERT_REFERENCE` may name a fuller file from the same script.
#[test]
#[ignore = "needs the hub feature, and downloads 1.2 GB"]
fn pretrained_encoders_agree_with_transformers() {
    let path =
        std::env::var_os("AGGRO_BERT_REFERENCE").map_or(fixture("pretrained.json"), Into::into);
    let cases: Vec<Pretrained> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let encoder = Encoder::load(&Source::parse(&case.encoder), &Progress::default()).unwrap();
        for (text, ids) in case.texts.iter().zip(&case.ids) {
            assert_eq!(&encoder.token_ids(text), ids, "{text}");
        }
        let sample = |text: &String| {
            encoder
                .hidden_states(text)
                .unwrap()
                .concat()
                .into_iter()
                .step_by(case.stride)
        };
        let states: Vec<_> = case.texts[..case.states.len()]
            .iter()
            .flat_map(sample)
            .collect();
        let gap = largest_gap(&states, &case.states.concat());
        println!(
            "{}: {} texts' ids equal; {} values within {gap:e}",
            case.encoder,
            case.ids.len(),
            states.len()
        );
        assert!(gap < 1e-3);
    }
}
