//! The hierarchical network's layers.

use aggro_kernels::{Batch, Cell, Features, Layer, Readout};
use aggro_neural::{Random, matrix};
use burn::nn::Linear;
use burn::prelude::*;

use super::HierarchicalSettings;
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
        settings: &HierarchicalSettings,
        inputs: usize,
        classes: usize,
        random: &mut Random,
        device: &Device,
    ) -> Self {
        let readout = if settings.pooling {
            Readout::MaxAndMean
        } else {
            Readout::Last
        };
        let layer = |cell| Layer {
            cell,
            hidden: settings.hidden,
            bidirectional: false,
            readout,
        };
        let summary = layer(Cell::Gru).output_width();
        let gru = |_| Recurrence::new(layer(Cell::Gru), inputs, random, device);
        Self {
            grus: (0..settings.chunk_networks).map(gru).collect(),
            lstm: Recurrence::new(layer(Cell::Lstm), summary + 1, random, device),
            output: random.linear(summary, classes, device),
        }
    }

    pub fn settle(&mut self) {
        self.grus
            .iter_mut()
            .chain([&mut self.lstm])
            .for_each(Recurrence::settle);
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
        } = Chunks::new(settings, feeds);
        let device = self.output.weight.device();
        let mut summaries = Vec::new();
        for (gru, mut chunks) in self
            .grus
            .iter()
            .zip(by_gru)
            .filter(|(_, chunks)| !chunks.is_empty())
        {
            let Some(noise) = &mut noise else {
                summaries.push(if settings.device == crate::Device::Gpu {
                    // The scan splits features to fit the adapter, which it cannot do to projections.
                    chunks.features = Some(features.clone());
                    gru.read_features(chunks)
                } else {
                    gru.read_distinct(features, chunks)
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
        self.output
            .forward(self.lstm.read_projected(self.lstm.project(rows), by_feed))
    }
}

struct Chunks {
    /// The chunks that each GRU reads.
    by_gru: Vec<Batch>,
    /// Each feed's chunks, numbered through the first GRU's, then the second's, and so on.
    by_feed: Batch,
}

impl Chunks {
    fn new(settings: &HierarchicalSettings, feeds: &[&[u32]]) -> Self {
        let mut by_gru = vec![Batch::default(); settings.chunk_networks];
        let mut places = Vec::new();
        for feed in feeds {
            let count = feed.len().div_ceil(settings.chunk_tokens).max(1);
            let size = if settings.pooling {
                feed.len().div_ceil(count).max(1)
            } else {
                settings.chunk_tokens
            };
            let place = |(gru, chunk): (usize, &[u32])| {
                by_gru[gru].push(chunk.iter().copied());
                (gru, by_gru[gru].len() - 1)
            };
            places.push(
                (0..settings.chunk_networks)
                    .cycle()
                    .zip(feed.chunks(size))
                    .map(place)
                    .collect::<Vec<_>>(),
            );
        }
        let number = |(gru, index): (usize, usize)| {
            (by_gru[..gru].iter().map(Batch::len).sum::<usize>() + index) as u32
        };
        let mut by_feed = Batch::default();
        for places in places {
            by_feed.push(places.into_iter().map(number));
        }
        Self { by_gru, by_feed }
    }
}
