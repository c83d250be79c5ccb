//! Gradients against PyTorch's, and the fused layer against the plain one.

use std::path::{Path, PathBuf};

use std::sync::Arc;

use aggro_learn::{Context, Examples};
use aggro_neural::{matrix, values};
use aggro_pretrained::{Files, Weights};
use aggro_progress::Progress;
use aggro_text::Document;
use burn::module::{Module, ModuleVisitor, Param};
use burn::tensor::{Gradients, Tensor};

use super::Scorer;
use super::modules::{LayerModule, Trunk};
use crate::adapter::{LowRank, scale};
use crate::checkpoint::Array;
use crate::layers::{Layer, Loader, Names, visit_layers};
use crate::linear::Linear;
use crate::{BertSettings, Device, Encoder, Pooling, Source};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
}

fn floats(array: Array<'_>) -> &[f32] {
    match array {
        Array::Floats(values) => values,
        Array::Bytes(..) => panic!("PyTorch's values are floats"),
    }
}

#[track_caller]
fn assert_close(actual: &[f32], expected: &[f32], what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    for (actual, expected) in actual.iter().zip(expected) {
        assert!(
            (actual - expected).abs() < 1e-4 * (1.0 + expected.abs()),
            "{what}: {actual} is not {expected}"
        );
    }
}

fn relative_error(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    let errors = found
        .iter()
        .zip(expected)
        .map(|(found, expected)| (found - expected).powi(2));
    (errors.sum::<f32>() / expected.iter().map(|value| value * value).sum::<f32>()).sqrt()
}

/// A loss that weighs every value differently.
fn probe(output: Tensor<2>) -> Gradients {
    let [rows, columns] = output.dims();
    let weights = (0..rows * columns)
        .map(|index| (index as f32).sin())
        .collect();
    (matrix(weights, columns, &output.device()) * output)
        .sum()
        .backward()
}

fn devices() -> impl Iterator<Item = burn::tensor::Device> {
    let built = Device::ALL.iter().filter(|device| device.is_built());
    built.map(|device| device.open().unwrap())
}

fn tiny() -> Encoder {
    Encoder::load(&Source::Folder(fixture("tiny")), &Progress::default()).unwrap()
}

/// Each weight's gradient, in the order of the fields.
struct Collect(Gradients, Vec<Vec<f32>>);

impl ModuleVisitor for Collect {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        self.1.push(values(param.grad(&self.0).unwrap()));
    }
}

/// Those of the [`probe`] on the texts that PyTorch was given.
fn gradients(
    encoder: &Encoder,
    layers: Vec<LayerModule>,
    device: &burn::tensor::Device,
) -> Vec<Vec<f32>> {
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(fixture("pytorch.json")).unwrap()).unwrap();
    let ids: Vec<Vec<u32>> = serde_json::from_value(expected["ids"].clone()).unwrap();
    let sequences: Vec<_> = ids.iter().map(|ids| &ids[1..ids.len() - 1]).collect();
    let (layers, trunk) = (layers.train(), Trunk::new(&encoder.truncated(0), device));
    let mut collect = Collect(probe(trunk.states(&layers, &sequences, None).0), Vec::new());
    layers.visit(&mut collect);
    collect.1
}

/// PyTorch's gradients, in the places of the weights.
fn pytorchs_gradients(encoder: &Encoder) -> Vec<Arc<Layer>> {
    let files = Files::open(&Source::Folder(fixture("gradients")), &Progress::default()).unwrap();
    let checkpoint = &Weights::open(&files, &encoder.config).unwrap();
    let loader = Loader {
        checkpoint,
        config: &encoder.config,
        names: &Names::CURRENT,
    };
    loader
        .layers("", 2, |name, shape| loader.linear(name, shape))
        .unwrap()
}

#[test]
fn gradients_are_pytorchs_on_every_device() {
    let encoder = tiny();
    for device in devices() {
        let found = gradients(
            &encoder,
            LayerModule::whole(&encoder.layers, &device),
            &device,
        );
        assert_eq!(found.len(), 24);
        let mut found = found.into_iter();
        visit_layers(&pytorchs_gradients(&encoder), "", &mut |name, expected| {
            assert_close(&found.next().unwrap(), floats(expected), name);
        });
    }
}

/// The frozen matrices are made so that their updates bring them back to the encoder's. The chain
/// rule then gives each factor's gradient from that of the whole matrix.
#[test]
fn an_adapters_gradients_follow_from_pytorchs_on_every_device() {
    const RANK: usize = 3;
    let encoder = tiny();
    for device in devices() {
        let waves = |rows: usize, columns| {
            let waves = (0..rows * columns).map(|index| (index as f32 * 1.7).sin() * 0.1);
            matrix(waves.collect(), columns, &device)
        };
        let factors =
            |linear: &Linear| (waves(RANK, linear.inputs()), waves(linear.bias.len(), RANK));
        let tensor =
            |linear: &Linear| matrix(linear.weight().into_owned(), linear.inputs(), &device);
        let frozen = map(&encoder.layers, |linear| {
            let (down, up) = factors(linear);
            Linear::new(
                values(tensor(linear) - up.matmul(down) * scale(RANK)),
                linear.bias.clone(),
            )
        });
        let updates = map(&encoder.layers, |linear| {
            let (down, up) = factors(linear);
            LowRank {
                down: values(down),
                up: values(up),
                bias: linear.bias.clone(),
            }
        });
        let expected = map(&pytorchs_gradients(&encoder), |linear| {
            let ((down, up), whole) = (factors(linear), tensor(linear) * scale(RANK));
            LowRank {
                down: values(up.transpose().matmul(whole.clone())),
                up: values(whole.matmul(down.transpose())),
                bias: linear.bias.clone(),
            }
        });

        let found = gradients(
            &encoder,
            LayerModule::adapted(&frozen, &updates, &device),
            &device,
        );
        assert_eq!(found.len(), 32);
        let mut found = found.into_iter();
        visit_layers(&expected, "", &mut |name, expected| {
            let error = relative_error(&found.next().unwrap(), floats(expected));
            // The frozen products are in 16 bits.
            assert!(error < 1e-3, "{name}: {error}");
        });
    }
}

fn map<D>(layers: &[Arc<Layer>], dense: impl Fn(&Linear) -> D) -> Vec<Arc<Layer<D>>> {
    let layer = |layer: &Arc<Layer>| Layer {
        dense: layer.dense.each_ref().map(&dense),
        norms: layer.norms.clone(),
    };
    layers.iter().map(layer).map(Arc::new).collect()
}

#[test]
fn burn_scores_as_the_processor_does_on_every_device() {
    let long = "hoy hace sol ".repeat(20);
    let documents = ["hoy hace sol", "eres un idiota", "", &long].map(Document::Tweet);
    let examples = Examples::new(documents, [0, 1, 0, 0], 2).unwrap();
    for (pooling, adapter_rank) in [(Pooling::Mean, Some(2)), (Pooling::First, None)] {
        let settings = BertSettings {
            pooling,
            adapter_rank,
            frozen_layers: 1,
            epochs: 20,
            ..BertSettings::default()
        };
        let model = settings
            .fit(&examples, &tiny(), Device::default(), &Context::default())
            .unwrap()
            .model;
        for device in devices() {
            let mut moved = model.clone();
            moved.scorer = Some(Scorer::new(&model.frozen, &model.networks, device).into());
            assert_close(
                moved.scores(&documents).as_ref(),
                model.scores(&documents).as_ref(),
                "scores",
            );
            assert_close(
                moved.embed(&documents).as_ref(),
                model.embed(&documents).as_ref(),
                "states",
            );
        }
    }
}

/// A layer wide enough to train in 16 bits.
#[cfg(feature = "cpu")]
fn wide_layer(mut config: aggro_pretrained::Config) -> (Arc<Layer>, aggro_pretrained::Config) {
    use rand::RngExt;

    (
        config.hidden_size,
        config.intermediate_size,
        config.num_attention_heads,
    ) = (128, 200, 4);
    let mut random = aggro_neural::Random::new(1);
    let mut draw = |count| Vec::from_iter((0..count).map(|_| random.0.random_range(-0.3..0.3)));
    let shapes = [[384, 128], [128, 128], [200, 128], [128, 200]];
    let dense = shapes.map(|[outputs, inputs]| Linear::new(draw(outputs * inputs), draw(outputs)));
    let norms = [(); 2].map(|()| crate::layers::LayerNorm {
        weight: vec![1.0; 128],
        bias: draw(128),
    });
    (Arc::new(Layer { dense, norms }), config)
}

/// Without dropout the batch is long enough for several shards, each of which would draw its own.
#[cfg(feature = "cpu")]
#[test]
fn the_plain_layer_agrees_with_the_fused_one() {
    let (encoder, device) = (tiny(), Device::Cpu.open().unwrap());
    let (layers, config) = (&encoder.layers[..1], &encoder.config);
    let waves = |count: usize| {
        (0..count)
            .map(|index| (index as f32 * 1.7).sin() * 0.1)
            .collect::<Vec<_>>()
    };
    let updates = map(layers, |linear| LowRank {
        down: waves(3 * linear.inputs()),
        up: waves(3 * linear.bias.len()),
        bias: linear.bias.clone(),
    });
    let matrices = layers[0].dense.each_ref();
    let matrices =
        matrices.map(|linear| matrix(linear.weight().into_owned(), linear.inputs(), &device));
    // Frozen and wide products are in 16 bits, and the terms of a gradient mostly cancel.
    let (wide, wide_config) = wide_layer(*config);
    let forms = [
        (LayerModule::whole(layers, &device), None, config, 1e-5),
        (
            LayerModule::whole(&[wide], &device),
            None,
            &wide_config,
            5e-3,
        ),
        (
            LayerModule::adapted(layers, &updates, &device),
            Some(&matrices),
            config,
            5e-3,
        ),
    ];
    for (layers, frozen, config, tolerance) in forms {
        let layer = &layers.train()[0];
        for (lengths, noise) in [
            (vec![19], Some((0.3, 4))),
            ([5, 1, 19, 300].repeat(3), None),
        ] {
            let [plain, fused] = [true, false].map(|is_plain| {
                let states = waves(lengths.iter().sum::<usize>() * config.hidden_size);
                let states =
                    matrix(states, config.hidden_size, &device.clone().autodiff()).require_grad();
                let output = if is_plain {
                    layer.plain(states.clone(), frozen, config, &lengths, noise)
                } else {
                    layer.forward(states.clone(), config, &lengths, noise)
                };
                let gradients = probe(output.clone());
                let found = vec![values(output), values(states.grad(&gradients).unwrap())];
                let mut collect = Collect(gradients, found);
                layer.visit(&mut collect);
                collect.1
            });
            assert!(plain.len() >= 14 && plain.len() == fused.len());
            for (at, (plain, fused)) in plain.iter().zip(&fused).enumerate() {
                let error = relative_error(fused, plain);
                assert!(error < tolerance, "{at} of {lengths:?}: {error}");
            }
        }
    }
}
