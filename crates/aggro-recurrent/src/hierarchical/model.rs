//! Trained hierarchical networks, and how they agree on an answer.

use aggro_neural::{
    Device, Error, Random, combine_each, passes, probabilities, restore_class_count,
    restore_device, restore_weights, store_weights,
};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use burn::module::Module;
use rayon::prelude::*;

use super::HierarchicalSettings;
use super::inputs::Encoder;
use super::network::Hierarchy;

/// Feeds scored together.
const BATCH_SIZE: usize = 36;
/// Long feeds come fewer at a time, which bounds memory.
const BATCH_BYTES: usize = 2 << 20;

/// The networks of all the folds, with their word vectors and polarity lexicon.
#[derive(Clone, Debug)]
pub struct HierarchicalModel {
    settings: HierarchicalSettings,
    class_count: usize,
    encoder: Encoder,
    networks: Vec<Hierarchy>,
}

impl HierarchicalModel {
    pub(super) fn new(
        settings: HierarchicalSettings,
        class_count: usize,
        encoder: Encoder,
        mut networks: Vec<Hierarchy>,
    ) -> Self {
        networks.iter_mut().for_each(Hierarchy::settle);
        Self {
            settings,
            class_count,
            encoder,
            networks,
        }
    }

    /// Moves it to another device.
    pub fn on(mut self, device: Device) -> Result<Self, Error> {
        self.networks = self.networks.to_device(&device.open()?);
        self.settings.device = device;
        Ok(self)
    }

    /// How it was trained.
    pub fn settings(&self) -> &HierarchicalSettings {
        &self.settings
    }

    /// How many classes it tells apart.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// Each class's probability for each feed, on rayon's current pool.
    ///
    /// Under a vote this is the class's share of the votes, with the networks' mean probability as
    /// one more vote, which is enough to break a tie and no more.
    pub fn probabilities(&self, documents: &[Document<'_>]) -> Vec<Vec<f32>> {
        documents
            .par_chunks(BATCH_SIZE)
            .flat_map_iter(|documents| passes(documents, BATCH_BYTES, Document::bytes))
            .flat_map_iter(|documents| self.score(documents))
            .collect()
    }

    fn score(&self, documents: &[Document<'_>]) -> Vec<Vec<f32>> {
        let encoded = self.encoder.encode(&self.settings, documents);
        let feeds: Vec<&[u32]> = encoded.feeds.iter().map(Vec::as_slice).collect();
        let opinion = |network: &Hierarchy| {
            probabilities(network.logits(&self.settings, &encoded.features, &feeds, None))
        };
        let opinions: Vec<_> = self.networks.iter().map(opinion).collect();
        combine_each(&opinions, self.settings.vote)
    }
}

impl Stored for HierarchicalModel {
    fn store(&self, out: &mut Writer) {
        out.value("settings", &self.settings);
        out.value("classes", &self.class_count);
        out.part("vectors", &self.encoder.vectors);
        out.part("polarity", &self.encoder.polarity);
        store_weights(&self.networks, out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let settings: HierarchicalSettings = from.value("settings")?;
        settings.check().map_err(|error| from.invalid(error))?;
        let classes = restore_class_count(from)?;
        let encoder = Encoder {
            vectors: from.part("vectors")?,
            polarity: from.part("polarity")?,
        };
        let blank = Hierarchy::new(
            &settings,
            encoder.width(&settings),
            classes,
            &mut Random::new(0),
            &restore_device(from)?,
        );
        let networks = restore_weights(vec![blank; settings.folds], from)?;
        Ok(Self::new(settings, classes, encoder, networks))
    }
}
