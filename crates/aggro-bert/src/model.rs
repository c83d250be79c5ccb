//! A fine-tuned model, and how it scores.

use std::fmt;

use aggro_neural::{Device, passes, probabilities, restore_class_count, store_weights};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use burn::module::Module;
use rayon::prelude::*;

use crate::head::Head;
use crate::layers::Loader;
use crate::reading::Reading;
use crate::{BertSettings, Encoder, Error, MAX_CHUNKS};

/// Tokens scored together: enough to pay for fetching the weights, with states that fit the cache.
const PASS_TOKENS: usize = 1024;

/// A fine-tuned encoder with its tokeniser: one network for single tweets, or one for each chunk
/// of a feed.
#[derive(Clone)]
pub struct BertModel {
    pub(crate) settings: BertSettings,
    pub(crate) class_count: usize,
    pub(crate) reading: Reading,
    /// The embeddings and the frozen layers, which the networks share.
    pub(crate) frozen: Encoder,
    pub(crate) heads: Vec<Head>,
}

impl BertModel {
    /// Moves it to another device.
    pub fn on(mut self, device: Device) -> Result<Self, Error> {
        self.frozen = self.frozen.on(device)?;
        self.heads = self.heads.to_device(&self.frozen.device);
        self.settings.device = device;
        Ok(self)
    }

    /// How it was trained.
    pub fn settings(&self) -> &BertSettings {
        &self.settings
    }

    /// The hub name of the encoder that it started from, or the name of that encoder's folder.
    pub fn encoder_name(&self) -> &str {
        self.frozen.name()
    }

    /// How many networks it has: one for single tweets, and one for each chunk of a feed.
    pub fn network_count(&self) -> usize {
        self.heads.len()
    }

    /// How many classes it tells apart.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// Each class's probability for each document, on rayon's current pool.
    ///
    /// For a feed this is the class's share of the chunks' votes, with their mean probability as
    /// one more vote to break a tie. A single text that is longer than the window is read in
    /// overlapping windows, and gets the answer that is furthest from the training classes' shares.
    pub fn probabilities(&self, documents: &[Document<'_>]) -> Vec<Vec<f32>> {
        let cut = |&document| self.reading.sequences(&self.frozen.tokenizer, document);
        let sequences: Vec<_> = documents.par_iter().map(cut).collect();
        let tokens = |(document, place): (usize, usize)| sequences[document][place].as_slice();

        let mut queues = vec![Vec::new(); self.heads.len()];
        for (document, of_document) in sequences.iter().enumerate() {
            for place in 0..of_document.len() {
                queues[self.reading.network_of(place)].push((document, place));
            }
        }
        let mut opinions: Vec<_> = sequences
            .iter()
            .map(|of_document| vec![Vec::new(); of_document.len()])
            .collect();
        for (head, mut queue) in self.heads.iter().zip(queues) {
            // A GPU pads neighbouring sequences to the longest of them.
            queue.sort_by_key(|&at| tokens(at).len());
            let score = |pass: &[(usize, usize)]| {
                let pass: Vec<_> = pass.iter().map(|&at| tokens(at)).collect();
                probabilities(head.logits(&self.frozen, self.settings.pooling, &pass, None))
            };
            let passes = passes(&queue, PASS_TOKENS, |at| tokens(at).len() + 2);
            let answers: Vec<_> = passes.into_par_iter().flat_map_iter(score).collect();
            for ((document, place), answer) in queue.into_iter().zip(answers) {
                opinions[document][place] = answer;
            }
        }
        opinions
            .iter()
            .map(|opinions| self.reading.conclude(opinions))
            .collect()
    }
}

impl Stored for BertModel {
    fn store(&self, out: &mut Writer) {
        out.value("settings", &self.settings);
        out.value("classes", &self.class_count);
        out.value("reading", &self.reading);
        out.part("frozen", &self.frozen);
        store_weights(&self.heads, out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let settings: BertSettings = from.value("settings")?;
        settings.check().map_err(|error| from.invalid(error))?;
        let class_count = restore_class_count(from)?;
        let (reading, frozen): (Reading, Encoder) = (from.value("reading")?, from.part("frozen")?);
        let fits = match &reading {
            Reading::Windows { usual, .. } => {
                usual.len() == class_count && usual.iter().all(|&share| share > 0.0)
            }
            Reading::Chunks { count, .. } => (1..=MAX_CHUNKS).contains(count),
        };
        let fits = fits && (1..=frozen.config.most_tokens()).contains(&reading.tokens());
        let layers = frozen
            .config
            .num_hidden_layers
            .checked_sub(frozen.layers())
            .filter(|_| fits);
        let layers = layers.ok_or_else(|| from.invalid("the networks do not fit the encoder"))?;

        let loader = Loader {
            checkpoint: from,
            config: &frozen.config,
            device: &frozen.device,
        };
        let head = |place: usize| Head::load(&loader, &place.to_string(), layers, class_count);
        let heads = (0..reading.networks())
            .map(head)
            .collect::<Result<_, _>>()?;
        Ok(Self {
            settings,
            class_count,
            reading,
            frozen,
            heads,
        })
    }
}

impl fmt::Debug for BertModel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("BertModel");
        out.field("settings", &self.settings)
            .field("reading", &self.reading);
        out.field("encoder", &self.frozen).finish_non_exhaustive()
    }
}
