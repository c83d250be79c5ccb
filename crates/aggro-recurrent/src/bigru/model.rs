//! A trained BiGRU.

use aggro_kernels::Batch;
use aggro_neural::{
    Device, Error, Random, combine_each, matrix, passes, probabilities, restore_class_count,
    restore_device, restore_weights, store_weights,
};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Tokens;
use burn::module::Module;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::BiGruSettings;
use super::lexicon::Lexicon;
use super::network::{BiGru, Sizes};
use super::profiles::ProfileChannel;
use super::projections::{Projections, Word};

/// Texts scored together: enough to share words and lengths, few enough to stay in the cache.
const BATCH_SIZE: usize = 108;
/// Long texts come fewer at a time, which bounds memory.
const BATCH_BYTES: usize = 64 << 10;

/// A trained BiGRU, with its tokeniser, word vectors and profilers.
#[derive(Clone, Debug)]
pub struct BiGruModel {
    settings: BiGruSettings,
    class_count: usize,
    lexicon: Lexicon,
    profiles: ProfileChannel,
    networks: Vec<BiGru>,
    /// One for each network.
    projections: Vec<Projections>,
}

impl BiGruModel {
    pub(super) fn new(
        settings: BiGruSettings,
        class_count: usize,
        lexicon: Lexicon,
        profiles: ProfileChannel,
        mut networks: Vec<BiGru>,
    ) -> Self {
        networks.iter_mut().for_each(|network| network.gru.settle());
        let projections = (networks.iter().enumerate())
            .map(|(place, network)| Projections::new(&lexicon, &network.gru, place, networks.len()))
            .collect();
        Self {
            settings,
            class_count,
            lexicon,
            profiles,
            networks,
            projections,
        }
    }

    /// Moves it to another device.
    pub fn on(mut self, device: Device) -> Result<Self, Error> {
        self.networks = self.networks.to_device(&device.open()?);
        self.settings.device = device;
        Ok(self)
    }

    /// How it was trained.
    pub fn settings(&self) -> &BiGruSettings {
        &self.settings
    }

    /// How many classes it tells apart.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// How many words have a vector of their own.
    pub fn vocabulary_size(&self) -> usize {
        self.lexicon.len() - 1
    }

    /// The one-hots that χ² kept, best first: a profiler's place among those given, and its class.
    pub fn profile_features(&self) -> Vec<(usize, usize)> {
        self.profiles.features.clone()
    }

    /// Each class's probability for each text, on rayon's current pool.
    pub fn probabilities(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        texts
            .par_chunks(BATCH_SIZE)
            .flat_map_iter(|texts| passes(texts, BATCH_BYTES, str::len))
            .flat_map_iter(|texts| self.score(texts))
            .collect()
    }

    fn score(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        let tokens: Vec<Tokens> = texts
            .iter()
            .map(|text| self.settings.tokenizer.tokenize(text))
            .collect();
        // Starting with one word keeps the tensor from being empty.
        let mut words = vec![Word::Numbered(Lexicon::UNKNOWN)];
        let mut rows_of_words = FxHashMap::default();
        let mut batch = Batch::default();
        for tokens in &tokens {
            batch.push(self.settings.unit.of(tokens).map(|word| {
                *rows_of_words.entry(word).or_insert_with(|| {
                    words.push(
                        self.lexicon
                            .number(word)
                            .map_or(Word::Unseen(word), Word::Numbered),
                    );
                    words.len() as u32 - 1
                })
            }));
        }
        let profiles: Vec<f32> = texts
            .iter()
            .flat_map(|text| self.profiles.one_hots(text))
            .collect();
        let opinion = |(network, projections): (&BiGru, &Projections)| {
            let (gru, mut batch) = (&network.gru, batch.clone());
            let source = if self.settings.device == Device::Gpu {
                // The scan projects the vectors on the device, in pieces that fit its buffers.
                batch.features = Some(projections.inputs(&words, &self.lexicon));
                gru.input.val()
            } else {
                let projected = projections.of(&words, &self.lexicon, gru);
                matrix(projected, gru.layer.gate_width(), &gru.input.device())
            };
            probabilities(network.logits(source, batch, profiles.clone(), |dense| dense))
        };
        let opinions: Vec<_> = self
            .networks
            .iter()
            .zip(&self.projections)
            .map(opinion)
            .collect();
        combine_each(&opinions, false)
    }
}

impl Stored for BiGruModel {
    fn store(&self, out: &mut Writer) {
        out.value("settings", &self.settings);
        out.value("classes", &self.class_count);
        out.part("lexicon", &self.lexicon);
        out.part("profiles", &self.profiles);
        store_weights(&self.networks, out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let settings: BiGruSettings = from.value("settings")?;
        settings.check().map_err(|error| from.invalid(error))?;
        let classes = restore_class_count(from)?;
        let (lexicon, profiles): (Lexicon, ProfileChannel) =
            (from.part("lexicon")?, from.part("profiles")?);
        if lexicon.trained.dimensions() != lexicon.others.dimensions() * settings.networks {
            return Err(from.invalid("its word vectors differ in size"));
        }
        let sizes = Sizes {
            vector: lexicon.others.dimensions(),
            hidden: settings.hidden,
            profile_features: profiles.features.len(),
            classes,
        };
        let blank = BiGru::new(sizes, &mut Random::new(0), &restore_device(from)?);
        let networks = restore_weights(vec![blank; settings.networks], from)?;
        Ok(Self::new(settings, classes, lexicon, profiles, networks))
    }
}
