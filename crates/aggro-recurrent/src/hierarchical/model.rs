//! Trained hierarchical networks, and how they agree on an answer.

use std::sync::Arc;

use aggro_embeddings::Vectors;
use aggro_learn::{Context, Examples, Fitted, Outputs, Scores};
use aggro_linguistics::PolarityLexicon;
use aggro_neural::{Device, Error, combine_each, restore_outputs, store_outputs};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;

use super::architecture::Architecture;
use super::inputs::Encoder;
use super::network::{ChunkedFeeds, Network};
use super::settings::HierarchicalSettings;
use crate::parameters::Parameters;
use crate::scoring::{check_device, in_batches, restore_architecture};

/// Feeds scored together. Long ones come fewer at a time, which bounds memory.
const BATCH: ((usize, usize), usize) = ((36, 144), 2 << 20);

/// The networks of all the folds, with their word vectors and polarity lexicon. Clones share those.
#[derive(Clone, Debug)]
pub struct HierarchicalModel {
    architecture: Architecture,
    settings: HierarchicalSettings,
    outputs: Outputs,
    encoder: Arc<Encoder>,
    networks: Vec<Arc<Network>>,
    device: Device,
}

impl HierarchicalSettings {
    /// Trains on `device`. The model scores on the processor until it is moved.
    ///
    /// With no `vectors` it learns some from the feeds. With no `polarity` lexicon, every word is
    /// unknown to it. In a build with no backend this is the error that names the feature to add.
    pub fn fit(
        &self,
        examples: &Examples<'_>,
        vectors: Option<&Vectors>,
        polarity: Option<&PolarityLexicon>,
        device: Device,
        context: &Context,
    ) -> Result<Fitted<HierarchicalModel>, Error> {
        self.check()?;
        check_device(device)?;
        #[cfg(feature = "burn")]
        return self.train(examples, vectors, polarity, device, context);
        #[cfg(not(feature = "burn"))]
        {
            let _ = (examples, vectors, polarity, context);
            Err(device.not_built())
        }
    }
}

impl HierarchicalModel {
    pub(super) fn new(
        architecture: Architecture,
        settings: HierarchicalSettings,
        outputs: Outputs,
        encoder: Encoder,
        networks: Vec<Parameters>,
    ) -> Self {
        let network = |parameters| Arc::new(Network::new(architecture, parameters));
        Self {
            architecture,
            settings,
            outputs,
            encoder: Arc::new(encoder),
            networks: networks.into_iter().map(network).collect(),
            device: Device::Cpu,
        }
    }

    /// The model of one of its networks.
    pub(super) fn alone(&self, network: usize) -> Self {
        let mut alone = self.clone();
        alone.architecture.networks = 1;
        alone.networks = vec![self.networks[network].clone()];
        alone
    }

    /// Moves its scoring to another device.
    pub fn on(self, device: Device) -> Result<Self, Error> {
        check_device(device)?;
        Ok(Self { device, ..self })
    }

    /// How it was trained.
    pub fn settings(&self) -> &HierarchicalSettings {
        &self.settings
    }

    /// What a row of its scores holds.
    pub fn outputs(&self) -> Outputs {
        self.outputs
    }

    /// A row for each feed. Many run on rayon's current pool.
    ///
    /// Under a vote a class's probability is its share of the votes, with the networks' mean
    /// probability as one more vote, which is enough to break a tie and no more.
    pub fn scores(&self, documents: &[Document<'_>]) -> Scores {
        in_batches(documents, BATCH, self.outputs.width(), |documents| {
            self.score(documents)
        })
    }

    fn score(&self, documents: &[Document<'_>]) -> Scores {
        let encoded = self.encoder.encode(self.architecture, documents);
        let feeds: Vec<&[u32]> = encoded.feeds.iter().map(Vec::as_slice).collect();
        let feeds = ChunkedFeeds::new(self.architecture, &encoded.features, &feeds);
        let logits = |network: &Arc<Network>| {
            let logits = network.logits(&feeds, self.device);
            Scores::new(self.outputs.width(), logits)
        };
        let logits: Vec<_> = self.networks.iter().map(logits).collect();
        combine_each(&logits, self.outputs, self.architecture.vote)
    }
}

impl Stored for HierarchicalModel {
    fn store(&self, out: &mut Writer) {
        out.value("architecture", &self.architecture);
        out.value("settings", &self.settings);
        store_outputs(self.outputs, out);
        out.part("vectors", &self.encoder.vectors);
        out.part("polarity", &self.encoder.polarity);
        for (place, network) in self.networks.iter().enumerate() {
            network.parameters.store(place, out);
        }
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let architecture: Architecture = restore_architecture(from)?;
        architecture.check().map_err(|error| from.invalid(error))?;
        let (settings, outputs) = (from.value("settings")?, restore_outputs(from)?);
        let encoder = Encoder {
            vectors: from.part("vectors")?,
            polarity: from.part("polarity")?,
        };
        let layout = Network::layout(architecture, encoder.width(architecture), outputs.width());
        let network = |place| Parameters::restore(from, place, layout.clone());
        let networks = (0..architecture.networks)
            .map(network)
            .collect::<Result<_, _>>()?;
        Ok(Self::new(
            architecture,
            settings,
            outputs,
            encoder,
            networks,
        ))
    }
}
