//! A trained BiGRU.

use std::sync::OnceLock;

use aggro_kernels::Batch;
use aggro_neural::{
    Device, Error, Random, matrix, probabilities, restore_class_count, restore_device,
    restore_weights, store_weights, values,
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

/// Texts scored together: enough to share words and lengths, few enough to stay in the cache.
const BATCH_SIZE: usize = 108;

/// The most memory for the projections of frequent words.
const PROJECTION_BYTES: usize = 64 << 20;

/// Words projected together at the first use of any of them.
const BLOCK_WORDS: usize = 32;

/// A trained BiGRU, with its tokeniser, word vectors and profilers.
#[derive(Clone, Debug)]
pub struct BiGruModel {
    settings: BiGruSettings,
    class_count: usize,
    lexicon: Lexicon,
    profiles: ProfileChannel,
    network: BiGru,
    /// Most of the arithmetic depends on the word alone, so frequent words pay it once.
    projections: Vec<OnceLock<Vec<f32>>>,
}

/// Where a word's gate inputs come from.
#[derive(Clone, Copy)]
enum Word<'a> {
    Frequent(usize),
    Rare(usize),
    Unseen(&'a str),
}

impl BiGruModel {
    pub(super) fn new(
        settings: BiGruSettings,
        class_count: usize,
        lexicon: Lexicon,
        profiles: ProfileChannel,
        mut network: BiGru,
    ) -> Self {
        network.gru.settle();
        let room = PROJECTION_BYTES / (size_of::<f32>() * network.gru.layer.gate_width());
        let projections = vec![OnceLock::new(); lexicon.len().min(room).div_ceil(BLOCK_WORDS)];
        Self {
            settings,
            class_count,
            lexicon,
            profiles,
            network,
            projections,
        }
    }

    /// Moves it to another device.
    pub fn on(mut self, device: Device) -> Result<Self, Error> {
        self.network = self.network.to_device(&device.open()?);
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
            .flat_map_iter(|texts| self.score(texts))
            .collect()
    }

    fn score(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        let tokens: Vec<Tokens> = texts
            .iter()
            .map(|text| self.settings.tokenizer.tokenize(text))
            .collect();
        // Starting with one word keeps the tensor from being empty.
        let mut words = vec![Word::Frequent(Lexicon::UNKNOWN)];
        let mut rows_of_words = FxHashMap::default();
        let mut batch = Batch::default();
        for tokens in &tokens {
            batch.push(tokens.iter().map(|token| {
                *rows_of_words.entry(token.text).or_insert_with(|| {
                    words.push(self.word(token.text));
                    words.len() as u32 - 1
                })
            }));
        }
        let gru = &self.network.gru;
        let projected = matrix(
            self.gate_inputs(&words),
            gru.layer.gate_width(),
            &gru.input.device(),
        );
        let profiles = texts
            .iter()
            .flat_map(|text| self.profiles.one_hots(text))
            .collect();
        probabilities(
            self.network
                .logits(projected, batch, profiles, |dense| dense),
        )
    }

    fn word<'a>(&self, text: &'a str) -> Word<'a> {
        match self.lexicon.number(text) {
            Some(number) if number / BLOCK_WORDS < self.projections.len() => Word::Frequent(number),
            Some(number) => Word::Rare(number),
            None => Word::Unseen(text),
        }
    }

    fn gate_inputs(&self, words: &[Word<'_>]) -> Vec<f32> {
        let width = self.network.gru.layer.gate_width();
        let mut rows = Vec::new();
        for word in words {
            match *word {
                Word::Frequent(_) => {}
                Word::Rare(number) => self.lexicon.push_number(number, &mut rows),
                Word::Unseen(text) => self.lexicon.push_unseen(text, &mut rows),
            }
        }
        let fresh = self.project(rows);
        let mut fresh = fresh.chunks(width);
        let mut inputs = Vec::with_capacity(words.len() * width);
        for word in words {
            inputs.extend_from_slice(match *word {
                Word::Frequent(number) => {
                    &self.block(number / BLOCK_WORDS)[number % BLOCK_WORDS * width..][..width]
                }
                _ => fresh.next().expect("each other word was projected"),
            });
        }
        inputs
    }

    fn block(&self, block: usize) -> &[f32] {
        if let Some(projected) = self.projections[block].get() {
            return projected;
        }
        // Not inside `get_or_init`: a product that yields to rayon could come back for this block.
        let mut rows = Vec::new();
        for number in (block * BLOCK_WORDS..self.lexicon.len()).take(BLOCK_WORDS) {
            self.lexicon.push_number(number, &mut rows);
        }
        let projected = self.project(rows);
        self.projections[block].get_or_init(|| projected)
    }

    fn project(&self, rows: Vec<f32>) -> Vec<f32> {
        if rows.is_empty() {
            return rows;
        }
        let gru = &self.network.gru;
        values(gru.project(matrix(rows, self.lexicon.width(), &gru.input.device())))
    }
}

impl Stored for BiGruModel {
    fn store(&self, out: &mut Writer) {
        out.value("settings", &self.settings);
        out.value("classes", &self.class_count);
        out.part("lexicon", &self.lexicon);
        out.part("profiles", &self.profiles);
        store_weights(&self.network, out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let settings: BiGruSettings = from.value("settings")?;
        settings.check().map_err(|error| from.invalid(error))?;
        let classes = restore_class_count(from)?;
        let (lexicon, profiles): (Lexicon, ProfileChannel) =
            (from.part("lexicon")?, from.part("profiles")?);
        let sizes = Sizes {
            vector: lexicon.trained.dimensions(),
            hidden: settings.hidden,
            profile_features: profiles.features.len(),
            classes,
        };
        let network = restore_weights(
            BiGru::new(sizes, &mut Random::new(0), &restore_device(from)?),
            from,
        )?;
        Ok(Self::new(settings, classes, lexicon, profiles, network))
    }
}
