//! The hierarchical network's layers as a burn module.

use aggro_kernels::{Cell, Features};
use aggro_neural::{Random, is_in_memory, matrix};
use burn::nn::Linear;
use burn::prelude::*;

use crate::hierarchical::architecture::Architecture;
use crate::hierarchical::chunks::Chunks;
use crate::hierarchical::settings::HierarchicalSettings;
use crate::layers::distinct_rows;
use crate::recurrence::{Recurrence, input_masks};

#[derive(Module, Debug)]
pub(crate) struct Hierarchy {
    grus: Vec<Recurrence>,
    lstm: Recurrence,
    output: Linear,
}

impl Hierarchy {
    /// `inputs` counts the constant.
    pub fn new(
        architecture: Architecture,
        inputs: usize,
        outputs: usize,
        random: &mut Random,
        device: &Device,
    ) -> Self {
        let (layer, summary) = (|cell| architecture.layer(cell), architecture.summary());
        let gru = |_| Recurrence::new(layer(Cell::Gru), inputs, random, device);
        Self {
            grus: (0..architecture.chunk_networks).map(gru).collect(),
            lstm: Recurrence::new(layer(Cell::Lstm), summary + 1, random, device),
            output: random.linear(summary, outputs, device),
        }
    }

    /// A row of logits for each feed of rows of `features`. `noise` turns dropout on.
    pub fn logits(
        &self,
        settings: &HierarchicalSettings,
        features: &Features,
        feeds: &[&[u32]],
        mut noise: Option<&mut Random>,
    ) -> Tensor<2> {
        let Chunks {
            by_gru,
            mut by_feed,
        } = Chunks::new(settings.architecture(), feeds);
        let device = self.output.weight.device();
        let mut summaries = Vec::new();
        for (gru, mut chunks) in self
            .grus
            .iter()
            .zip(by_gru)
            .filter(|(_, chunks)| !chunks.is_empty())
        {
            let Some(noise) = &mut noise else {
                summaries.push(if is_in_memory(&gru.input.val()) {
                    let rows = distinct_rows(features, &mut chunks);
                    gru.read_rows(matrix(rows, features.width, &device), chunks)
                } else {
                    // The scan splits features to fit the adapter, which it cannot do to projections.
                    chunks.features = Some(features.clone());
                    gru.read_features(chunks)
                });
                continue;
            };
            let masks = input_masks(noise, chunks.len(), features.width, settings.input_dropout);
            chunks.features = Some(Features {
                masks: Some(masks),
                ..features.clone()
            });
            chunks.state_masks =
                Some(noise.mask(chunks.len() * settings.hidden, settings.state_dropout));
            summaries.push(gru.read_features(chunks));
        }
        let width = self.lstm.layer.output_width();
        if summaries.is_empty() {
            return self
                .output
                .forward(Tensor::zeros([feeds.len(), width], &device));
        }

        let summaries = Tensor::cat(summaries, 0);
        let count = summaries.dims()[0];
        let mut rows = Tensor::cat(vec![summaries, Tensor::ones([count, 1], &device)], 1);
        if let Some(noise) = noise {
            let mut masks = vec![0.0; count * (width + 1)];
            for feed in 0..by_feed.len() {
                let mask = input_masks(noise, 1, width + 1, settings.input_dropout);
                for &chunk in by_feed.sequence(feed) {
                    masks[chunk as usize * mask.len()..][..mask.len()].copy_from_slice(&mask);
                }
            }
            rows = rows * matrix(masks, width + 1, &device);
            by_feed.state_masks =
                Some(noise.mask(feeds.len() * settings.hidden, settings.state_dropout));
        }
        self.output.forward(self.lstm.read_rows(rows, by_feed))
    }
}
