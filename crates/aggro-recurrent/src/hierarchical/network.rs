//! One trained network, on the SIMD kernels.

use aggro_kernels::{Batch, Cell, Features};
use aggro_neural::Device;

use super::architecture::Architecture;
use super::chunks::Chunks;
use crate::layers::{Dense, Recurrent, distinct_rows, features};
use crate::parameters::{Layout, Parameters};

#[derive(Debug)]
pub(crate) struct Network {
    pub parameters: Parameters,
    architecture: Architecture,
    grus: Vec<Recurrent>,
    lstm: Recurrent,
    output: Dense,
}

impl Network {
    /// `inputs` counts the constant.
    pub fn layout(architecture: Architecture, inputs: usize, outputs: usize) -> Layout {
        let (summary, lstm) = (architecture.summary(), architecture.layer(Cell::Lstm));
        let gru = |name: String| Recurrent::layout(&name, architecture.layer(Cell::Gru), inputs);
        (gru_names(architecture).flat_map(gru))
            .chain(Recurrent::layout("lstm", lstm, summary + 1))
            .chain(Dense::layout("output", summary, outputs))
            .collect()
    }

    pub fn new(architecture: Architecture, parameters: Parameters) -> Self {
        let gru = |name: String| Recurrent::new(&parameters, &name, architecture.layer(Cell::Gru));
        Self {
            grus: gru_names(architecture).map(gru).collect(),
            lstm: Recurrent::new(&parameters, "lstm", architecture.layer(Cell::Lstm)),
            output: Dense::new(&parameters, "output"),
            architecture,
            parameters,
        }
    }

    /// A row of logits for each feed.
    pub fn logits(&self, feeds: &ChunkedFeeds, device: Device) -> Vec<f32> {
        let (width, mut rows) = (self.architecture.summary(), Vec::new());
        for (gru, (tokens, chunks)) in self.grus.iter().zip(&feeds.by_gru) {
            for summary in gru.read(tokens, chunks, device).chunks(width) {
                rows.extend_from_slice(summary);
                rows.push(1.0);
            }
        }
        let feeds = self
            .lstm
            .read(&features(rows, width + 1), &feeds.by_feed, device);
        self.output.forward(&feeds)
    }
}

/// Feeds as every network of a model reads them.
pub(crate) struct ChunkedFeeds {
    /// Each GRU's chunks, with only the rows that those name.
    by_gru: Vec<(Features, Batch)>,
    by_feed: Batch,
}

impl ChunkedFeeds {
    /// From feeds of rows of `tokens`.
    pub fn new(architecture: Architecture, tokens: &Features, feeds: &[&[u32]]) -> Self {
        let Chunks { by_gru, by_feed } = Chunks::new(architecture, feeds);
        let with_rows = |mut chunks: Batch| {
            let rows = distinct_rows(tokens, &mut chunks);
            (features(rows, tokens.width), chunks)
        };
        Self {
            by_gru: by_gru.into_iter().map(with_rows).collect(),
            by_feed,
        }
    }
}

fn gru_names(architecture: Architecture) -> impl Iterator<Item = String> {
    (0..architecture.chunk_networks).map(|place| format!("grus.{place}"))
}
