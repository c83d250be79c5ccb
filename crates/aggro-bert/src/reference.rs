//! Gradients against PyTorch's, and the fused operations against the plain ones.

use std::path::{Path, PathBuf};

use aggro_neural::{matrix, values, visit_weights};
use aggro_progress::Progress;
use burn::module::{Module, ModuleVisitor, Param};
use burn::tensor::{Gradients, Tensor};

use crate::checkpoint::{Checkpoint, Pretrained};
use crate::{Device, Encoder, Source};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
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

/// Each weight's gradient with its shape, in the order of the fields.
struct Collect(Gradients, Vec<(Vec<f32>, [usize; 2])>);

impl ModuleVisitor for Collect {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        let gradient = param.grad(&self.0).unwrap();
        let shape = gradient.shape().dims();
        self.1.push((values(gradient), shape));
    }
}

#[test]
fn gradients_are_pytorchs_on_every_device() {
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(fixture("pytorch.json")).unwrap()).unwrap();
    let ids: Vec<Vec<u32>> = serde_json::from_value(expected["ids"].clone()).unwrap();
    let sequences: Vec<_> = ids.iter().map(|ids| &ids[1..ids.len() - 1]).collect();
    let path = fixture("gradients.safetensors");
    let bytes = std::fs::read(&path).unwrap();
    let expected = Pretrained::parse(&path, &bytes).unwrap();

    for device in Device::ALL
        .iter()
        .copied()
        .filter(|device| device.is_built())
    {
        let mut encoder = Encoder::load(
            &Source::Folder(fixture("tiny")),
            device,
            &Progress::default(),
        )
        .unwrap();
        let blocks = encoder.split_off(0).train();
        let (states, mut pass) = encoder.forward(&sequences, None);
        let states = blocks
            .iter()
            .fold(states, |states, block| block.forward(states, &mut pass));
        let mut collect = Collect(probe(states), Vec::new());
        blocks.visit(&mut collect);

        assert_eq!(collect.1.len(), 24);
        let mut gradients = collect.1.into_iter();
        visit_weights(&blocks, |name, _| {
            let (gradient, shape) = gradients.next().unwrap();
            assert_close(
                &gradient,
                &expected.values(&format!("blocks.{name}"), shape).unwrap(),
                name,
            );
        });
    }
}

#[cfg(feature = "cpu")]
#[test]
fn plain_operations_agree_with_the_fused_ones() {
    use aggro_kernels::transformer::{Activation, Dropout};
    use aggro_neural::Random;

    use crate::operations::{AddNorm, Attention, Dense, Operation, run};

    fn compare<const INPUTS: usize>(
        shapes: [[usize; 2]; INPUTS],
        forms: [&dyn Fn([Tensor<2>; INPUTS]) -> Tensor<2>; 2],
    ) {
        let (device, mut random) = (Device::Cpu.open().unwrap().autodiff(), Random::new(0));
        let inputs = shapes.map(|[rows, columns]| {
            (random.weights(rows, columns, &device).val() * 4.0)
                .detach()
                .require_grad()
        });
        let [plain, fused] = forms.map(|form| {
            let output = form(inputs.clone());
            let gradients = probe(output.clone());
            let gradients = inputs
                .iter()
                .flat_map(|input| values(input.grad(&gradients).unwrap()));
            values(output)
                .into_iter()
                .chain(gradients)
                .collect::<Vec<_>>()
        });
        assert_close(&plain, &fused, &format!("{shapes:?}"));
    }

    for activation in [Activation::Identity, Activation::Gelu] {
        let dense = Dense {
            activation,
            packed: None,
        };
        compare(
            [[9, 20], [35, 20], [1, 35]],
            [&|inputs| dense.plain(inputs), &|inputs| {
                run(dense.clone(), inputs)
            }],
        );
    }
    let norm = AddNorm { epsilon: 1e-3 };
    compare(
        [[9, 20], [9, 20], [1, 20], [1, 20]],
        [&|inputs| norm.plain(inputs), &|inputs| {
            run(norm.clone(), inputs)
        }],
    );
    for dropout in [None, Some(Dropout { rate: 0.3, seed: 4 })] {
        let attention = Attention {
            heads: 3,
            lengths: vec![5, 1, 19],
            dropout,
        };
        compare(
            [[25, 36]],
            [&|inputs| attention.plain(inputs), &|inputs| {
                run(attention.clone(), inputs)
            }],
        );
    }
}
