//! Trained layers, packed for the SIMD kernels. None of them starts rayon for one short text.

use aggro_kernels::transformer::{Activation, IntegerDense, Weights};
use aggro_kernels::{Batch, Features, InstructionSet, Layer, Scorer};
use aggro_neural::Device;

use crate::parameters::{Layout, Parameters};

#[derive(Debug)]
pub(crate) struct Dense {
    weight: Weights,
    bias: Vec<f32>,
}

impl Dense {
    pub fn layout(name: &str, inputs: usize, outputs: usize) -> Layout {
        vec![
            (format!("{name}.weight"), inputs * outputs),
            (format!("{name}.bias"), outputs),
        ]
    }

    pub fn new(parameters: &Parameters, name: &str) -> Self {
        let (weight, bias) = (parameters.get(name, "weight"), parameters.get(name, "bias"));
        Self {
            weight: Weights::serial(InstructionSet::best(), weight, bias.len()),
            bias: bias.to_vec(),
        }
    }

    pub fn forward(&self, rows: &[f32]) -> Vec<f32> {
        self.weight
            .multiply(rows, Some(&self.bias), Activation::Identity)
    }
}

/// A GRU or LSTM layer. Its last input is a constant 1, whose weights are the bias.
#[derive(Debug)]
pub(crate) struct Recurrent {
    pub layer: Layer,
    input: IntegerDense,
    scorer: Scorer,
    #[cfg(feature = "wgpu")]
    on_gpu: crate::scan::Uploaded,
}

impl Recurrent {
    pub fn layout(name: &str, layer: Layer, inputs: usize) -> Layout {
        vec![
            (format!("{name}.input"), inputs * layer.gate_width()),
            (
                format!("{name}.recurrent"),
                layer.hidden * layer.gate_width(),
            ),
        ]
    }

    pub fn new(parameters: &Parameters, name: &str, layer: Layer) -> Self {
        let (input, recurrent) = (
            parameters.get(name, "input"),
            parameters.get(name, "recurrent"),
        );
        let scorer = Scorer::new(layer, recurrent);
        Self {
            layer,
            input: IntegerDense::serial(
                InstructionSet::best(),
                &scorer.arrange(input),
                scorer.row_width(),
            ),
            scorer,
            #[cfg(feature = "wgpu")]
            on_gpu: crate::scan::Uploaded::new(layer, input, recurrent),
        }
    }

    /// Values in a [projected](Self::project) row.
    pub fn projected_width(&self) -> usize {
        self.scorer.row_width()
    }

    /// The gate inputs of each row of inputs.
    pub fn project(&self, rows: &[f32]) -> Vec<f32> {
        self.input.multiply(rows, None, Activation::Identity)
    }

    /// Reads tokens that name rows from [`project`](Self::project), on the processor.
    pub fn read_projected(&self, projected: &[&[f32]], batch: &Batch) -> Vec<f32> {
        self.scorer.read(projected, batch)
    }

    /// Reads tokens that name rows of `features`.
    pub fn read(&self, features: &Features, batch: &Batch, device: Device) -> Vec<f32> {
        match device {
            #[cfg(feature = "wgpu")]
            Device::Gpu => self.on_gpu.read(features, batch),
            _ => {
                let projected = self.project(&features.table);
                let rows: Vec<_> = projected.chunks(self.projected_width()).collect();
                self.read_projected(&rows, batch)
            }
        }
    }
}

/// The rows that a batch names, once each, and the batch renumbered to match.
pub(crate) fn distinct_rows(features: &Features, batch: &mut Batch) -> Vec<f32> {
    let width = features.width;
    let (mut numbers, mut rows) = (vec![None; features.table.len() / width], Vec::new());
    for token in batch.tokens_mut() {
        *token = *numbers[*token as usize].get_or_insert_with(|| {
            rows.extend_from_slice(&features.table[*token as usize * width..][..width]);
            (rows.len() / width - 1) as u32
        });
    }
    rows
}

/// Rows of `width` values as inputs with no dropout.
pub(crate) fn features(rows: Vec<f32>, width: usize) -> Features {
    Features {
        table: rows.into(),
        width,
        masks: None,
    }
}
