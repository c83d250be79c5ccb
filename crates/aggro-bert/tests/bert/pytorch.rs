//! Against the values that scripts/reference/bert.py wrote.

use aggro_bert::{Adapter, Device, Encoder, Source};
use aggro_learn::{Context, Examples};
use aggro_progress::Progress;
use aggro_store::{from_bytes, to_bytes};
use serde::Deserialize;

use crate::{answers, devices, documents, fixture, largest_gap, settings};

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

/// A random encoder of each family, with what transformers computes for it.
fn families() -> [(Encoder, Tiny); 3] {
    let files = [
        ("tiny", "pytorch.json"),
        ("roberta", "roberta.json"),
        ("xlm-roberta", "xlm-roberta.json"),
    ];
    files.map(|(folder, file)| {
        let encoder = Encoder::load(&Source::Folder(fixture(folder)), &Progress::default());
        let expected = serde_json::from_slice(&std::fs::read(fixture(file)).unwrap());
        (encoder.unwrap(), expected.unwrap())
    })
}

#[test]
fn ids_and_states_are_those_of_transformers_also_from_a_model_file() {
    for (
        encoder,
        Tiny {
            texts, ids, states, ..
        },
    ) in families()
    {
        for encoder in [from_bytes(&to_bytes(&encoder).unwrap()).unwrap(), encoder] {
            for ((text, ids), states) in texts.iter().zip(&ids).zip(&states) {
                assert_eq!(&encoder.token_ids(text).unwrap(), ids);
                let gap = largest_gap(&encoder.hidden_states(text).unwrap().concat(), states);
                assert!(gap < 2e-5, "{}: {text}", encoder.name());
            }
        }
    }
}

#[test]
fn the_longest_sequence_ends_at_the_last_position() {
    let [_, _, (encoder, _)] = families();
    let states = |tokens| encoder.hidden_states(["sol"].repeat(tokens).join(" ").as_str());
    assert_eq!(states(46).unwrap().len(), 48);
    assert!(states(47).is_err());
}

#[test]
fn fine_tuning_takes_pytorchs_steps_in_one_pass_or_in_several() {
    for (
        encoder,
        Tiny {
            texts,
            classes,
            training,
            probabilities,
            ..
        },
    ) in families()
    {
        let examples = Examples::new(documents(&texts), classes, 2).unwrap();
        let mut settings = settings();
        (settings.epochs, settings.learning_rate) = (training.steps, Some(training.rate));
        (settings.weight_decay, settings.clip_norm) = (training.decay, training.clip);
        (settings.warm_up, settings.dropout) = (0.5, 0.0);
        for (device, pass_tokens) in devices().flat_map(|device| [(device, 2048), (device, 12)]) {
            settings.pass_tokens = pass_tokens;
            let fitted = settings.fit(&examples, &encoder, device, &Context::default());
            let found = crate::probabilities(&fitted.unwrap().model, examples.documents());
            let gap = largest_gap(&found.concat(), &probabilities.concat());
            assert!(
                gap < 1e-4,
                "{}, {device}, {pass_tokens}: {gap}",
                encoder.name()
            );
        }
    }
}

#[test]
fn an_adapter_learns_on_each_family() {
    for (encoder, Tiny { texts, classes, .. }) in families() {
        let examples = Examples::new(documents(&texts), &classes[..], 2).unwrap();
        let mut settings = settings();
        (settings.epochs, settings.adapter_rank) = (60, Some(4));
        let fitted = settings.fit(&examples, &encoder, Device::default(), &Context::default());
        let bytes = to_bytes(&fitted.unwrap().model.adapter().unwrap()).unwrap();
        let model = from_bytes::<Adapter>(&bytes)
            .unwrap()
            .apply(&encoder)
            .unwrap();
        assert_eq!(answers(&model, examples.documents()), classes);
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
#[ignore = "needs the hub feature, and downloads 2.8 GB"]
fn pretrained_encoders_agree_with_transformers() {
    let path =
        std::env::var_os("AGGRO_BERT_REFERENCE").map_or(fixture("pretrained.json"), Into::into);
    let cases: Vec<Pretrained> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let encoder = Encoder::load(&Source::parse(&case.encoder), &Progress::default()).unwrap();
        for (text, ids) in case.texts.iter().zip(&case.ids) {
            assert_eq!(&encoder.token_ids(text).unwrap(), ids, "{text}");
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
