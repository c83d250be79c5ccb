//! The operation on each backend that is compiled in, against the SIMD kernels called directly.

use std::sync::Arc;

use aggro_kernels::{Batch, Cell, Features, Layer, Readout, Scan};
use aggro_neural::{Device, Function, Random, matrix, values};
use burn::prelude::Tensor;
use rand::RngExt;

use super::FusedScan;

const TOLERANCE: f32 = 1e-4;
const VOCABULARY: usize = 61;
const FEATURE_WIDTH: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Inputs {
    Projected,
    /// With recurrent dropout.
    MaskedProjected,
    Features,
    /// With both kinds of dropout.
    MaskedFeatures,
}

pub(super) struct Case {
    pub scan: FusedScan,
    source: Vec<f32>,
    recurrent: Vec<f32>,
    output_gradient: Vec<f32>,
}

impl Case {
    pub fn new(layer: Layer, inputs: Inputs, lengths: &[usize]) -> Self {
        let mut random = Random::new(layer.hidden as u64);
        let mut batch = Batch::default();
        for &length in lengths {
            batch.push((0..length).map(|_| random.0.random_range(0..VOCABULARY as u32)));
        }
        let masked = matches!(inputs, Inputs::MaskedProjected | Inputs::MaskedFeatures);
        batch.state_masks = masked.then(|| random.mask(lengths.len() * layer.hidden, 0.3));
        let masks = masked.then(|| random.mask(lengths.len() * FEATURE_WIDTH, 0.2));
        let mut draw = |count: usize, limit: f32| -> Vec<f32> {
            (0..count)
                .map(|_| random.0.random_range(-limit..limit))
                .collect()
        };
        let mut source_rows = VOCABULARY;
        if matches!(inputs, Inputs::Features | Inputs::MaskedFeatures) {
            let table = Arc::new(draw(VOCABULARY * FEATURE_WIDTH, 1.0));
            batch.features = Some(Features {
                table,
                width: FEATURE_WIDTH,
                masks,
            });
            source_rows = FEATURE_WIDTH;
        }
        Self {
            source: draw(source_rows * layer.gate_width(), 1.0),
            recurrent: draw(
                layer.hidden * layer.gate_width(),
                (layer.hidden as f32).powf(-0.5),
            ),
            output_gradient: draw(lengths.len() * layer.output_width(), 1.0),
            scan: FusedScan::new(layer, batch),
        }
    }

    /// The source, the recurrent weights and the output's gradient.
    pub fn tensors(&self, device: &burn::tensor::Device) -> [Tensor<2>; 3] {
        let layer = self.scan.layer;
        [
            matrix(self.source.clone(), layer.gate_width(), device),
            matrix(self.recurrent.clone(), layer.gate_width(), device),
            matrix(self.output_gradient.clone(), layer.output_width(), device),
        ]
    }

    /// Takes the output, then the gradients of the source and of the recurrent weights.
    pub fn assert_agrees(&self, results: [Tensor<2>; 3], context: &str) {
        let FusedScan { layer, batch, .. } = &self.scan;
        let kernels = Scan::new(*layer, &self.recurrent);
        let gradients = kernels.backward(&self.source, batch, &self.output_gradient);
        let expected = [
            kernels.forward(&self.source, batch),
            gradients.source,
            gradients.recurrent,
        ];
        let names = ["output", "source gradient", "recurrent gradient"];
        for ((found, expected), name) in results.map(values).into_iter().zip(expected).zip(names) {
            assert_eq!(found.len(), expected.len());
            for (index, (found, expected)) in found.into_iter().zip(expected).enumerate() {
                assert!(
                    (found - expected).abs() <= TOLERANCE,
                    "{context}, {layer:?}: {name}[{index}] is {found}, not {expected}"
                );
            }
        }
    }

    fn check_on_every_device(&self) {
        for device in Device::ALL.iter().filter(|device| device.is_built()) {
            let [source, recurrent, output_gradient] =
                self.tensors(&device.open().unwrap().autodiff());
            // The recurrent weights arrive as a view that is not row-major.
            let (source, columns) = (
                source.require_grad(),
                column_major(recurrent).require_grad(),
            );
            let output = self
                .scan
                .apply([source.clone(), columns.clone().transpose()]);
            let gradients = (output.clone() * output_gradient).sum().backward();
            let [source_gradient, columns_gradient] =
                [source, columns].map(|input| input.grad(&gradients).unwrap());
            self.assert_agrees(
                [output, source_gradient, columns_gradient.transpose()],
                &device.to_string(),
            );
        }
    }
}

fn column_major(rows: Tensor<2>) -> Tensor<2> {
    let ([height, _], device) = (rows.dims(), rows.device());
    matrix(values(rows.transpose()), height, &device)
}

pub(super) fn layer(cell: Cell, hidden: usize, bidirectional: bool, readout: Readout) -> Layer {
    Layer {
        cell,
        hidden,
        bidirectional,
        readout,
    }
}

/// Both cells, one direction and two, and both readouts.
pub(super) fn layers(hidden: usize) -> Vec<Layer> {
    let mut layers = Vec::new();
    for cell in [Cell::Gru, Cell::Lstm] {
        for bidirectional in [false, true] {
            let readouts = [Readout::Last, Readout::MaxAndMean];
            layers.extend(readouts.map(|readout| layer(cell, hidden, bidirectional, readout)));
        }
    }
    layers
}

#[test]
fn every_layer_agrees_with_every_kind_of_input() {
    for layer in layers(19) {
        for inputs in [
            Inputs::Projected,
            Inputs::MaskedProjected,
            Inputs::Features,
            Inputs::MaskedFeatures,
        ] {
            Case::new(layer, inputs, &[5, 0, 1, 23, 2, 0]).check_on_every_device();
        }
    }
}

#[test]
fn odd_sizes_agree() {
    for hidden in [1, 257] {
        for cell in [Cell::Gru, Cell::Lstm] {
            let layer = layer(cell, hidden, true, Readout::MaxAndMean);
            Case::new(layer, Inputs::MaskedProjected, &[4, 1, 3]).check_on_every_device();
        }
    }
}

#[test]
fn the_largest_layers_that_the_settings_allow_agree() {
    for layer in [
        layer(Cell::Gru, 2048, true, Readout::MaxAndMean),
        layer(Cell::Lstm, 1024, false, Readout::Last),
    ] {
        Case::new(layer, Inputs::Projected, &[3]).check_on_every_device();
    }
}

#[test]
fn a_batch_of_empty_sequences_gives_zeros() {
    for inputs in [Inputs::Projected, Inputs::MaskedFeatures] {
        Case::new(
            layer(Cell::Gru, 19, true, Readout::MaxAndMean),
            inputs,
            &[0, 0],
        )
        .check_on_every_device();
    }
}

#[test]
fn a_sequence_of_more_steps_than_a_shader_may_loop_agrees() {
    let layer = layer(Cell::Gru, 2, false, Readout::Last);
    Case::new(layer, Inputs::Projected, &[70_000, 3]).check_on_every_device();
}

#[test]
fn more_sequences_than_a_launch_has_workgroups_agree() {
    let lengths: Vec<_> = (0..70_000)
        .map(|index| usize::from(index % 499 == 0) * 3)
        .collect();
    Case::new(
        layer(Cell::Lstm, 1, true, Readout::MaxAndMean),
        Inputs::MaskedFeatures,
        &lengths,
    )
    .check_on_every_device();
}
