//! A fine-tuned model, and how it scores.

use std::fmt;
use std::sync::Arc;

use aggro_kernels::transformer::Activation;
use aggro_learn::{Outputs, Scores};
use aggro_neural::{Device, passes};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use rayon::prelude::*;

use crate::architecture::{Architecture, mean};
use crate::layers::{Loader, Names, quantized};
use crate::network::{Network, visit_networks};
#[cfg(feature = "burn")]
use crate::tensors::Scorer;
use crate::{Adapter, BertSettings, Encoder, Error};

/// Tokens scored together: enough to pay for fetching the weights, with states that fit the cache.
const PASS_TOKENS: usize = 1024;

/// The same in 8 bits, where the weights are smaller, and a pass has one thread.
const QUANTIZED_PASS_TOKENS: usize = 192;

/// A fine-tuned encoder with its tokeniser: one network for single tweets, or one for each chunk
/// of a feed. Clones share their weights.
#[derive(Clone)]
pub struct BertModel {
    settings: BertSettings,
    architecture: Architecture,
    /// The embeddings and the frozen layers, which the networks share.
    pub(crate) frozen: Encoder,
    pub(crate) networks: Arc<[Network]>,
    /// What the networks were merged from, if it was trained so.
    pub(crate) adapted: Option<(Encoder, Adapter)>,
    /// Scores in place of the processor.
    #[cfg(feature = "burn")]
    pub(crate) scorer: Option<Arc<Scorer>>,
}

impl BertModel {
    pub(crate) fn new(
        settings: BertSettings,
        architecture: Architecture,
        frozen: Encoder,
        networks: Arc<[Network]>,
    ) -> Self {
        Self {
            settings,
            architecture,
            frozen,
            networks,
            adapted: None,
            #[cfg(feature = "burn")]
            scorer: None,
        }
    }

    /// Chooses where it scores. A fitted or a loaded model starts on the processor.
    pub fn on(self, device: Device) -> Result<Self, Error> {
        device.check_for_scoring()?;
        Ok(Self {
            #[cfg(feature = "burn")]
            scorer: match device {
                Device::Gpu => {
                    Some(Scorer::new(&self.frozen, &self.networks, device.open()?).into())
                }
                _ => None,
            },
            ..self
        })
    }

    /// The same model with its words and matrices in 8 bits, on the processor. It scores several
    /// times as fast, and its probabilities move by a few thousandths.
    ///
    /// Its file is a quarter of the size and loads in place, unless it keeps an
    /// [adapter](Self::without_adapter). Training can go on from the rounded weights.
    pub fn quantized(&self) -> Self {
        let network = |network: &Network| Network {
            layers: quantized(&network.layers),
            classifier: network.classifier.clone(),
        };
        let (frozen, networks) = (self.frozen.quantized(), self.networks.iter().map(network));
        Self {
            adapted: self.adapted.clone(),
            ..Self::new(
                self.settings.clone(),
                self.architecture,
                frozen,
                networks.collect(),
            )
        }
    }

    /// Whether it scores in [8 bits](Self::quantized).
    pub fn is_quantized(&self) -> bool {
        let mut networks = self.networks.iter();
        networks.all(|network| self.frozen.is_quantized(&network.layers))
    }

    /// The same model with its adapter merged in for good. It no longer keeps the encoder's own
    /// weights, which the adapter needs in order to be saved alone or to train on.
    pub fn without_adapter(self) -> Self {
        Self {
            adapted: None,
            ..self
        }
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
        self.networks.len()
    }

    /// The layout of its scores.
    pub fn outputs(&self) -> Outputs {
        self.architecture.outputs
    }

    /// What it adds to its encoder, if it was trained with an
    /// [`adapter_rank`](BertSettings::adapter_rank).
    pub fn adapter(&self) -> Option<Adapter> {
        self.adapted.as_ref().map(|(_, adapter)| adapter.clone())
    }

    /// Each document's scores, on rayon's current pool.
    ///
    /// For a feed a class's probability is its share of the chunks' votes, with their mean
    /// probability as one more vote to break a tie. A single text that is longer than the window
    /// is read in overlapping windows, whose probabilities are averaged.
    pub fn scores(&self, documents: &[Document<'_>]) -> Scores {
        let logits = self.of_each_sequence(documents, |network, pooled| {
            network.classifier.forward(&pooled, Activation::Identity)
        });
        let rows = logits.iter().map(|logits| self.architecture.scores(logits));
        Scores::from_rows(self.outputs().width(), rows)
    }

    /// The same rows, each followed by the document's [pooled state](Self::embed).
    pub fn scores_and_states(&self, documents: &[Document<'_>]) -> Scores {
        let (outputs, width) = (self.outputs().width(), self.frozen.width());
        let joined = self.of_each_sequence(documents, |network, pooled| {
            let logits = network.classifier.forward(&pooled, Activation::Identity);
            let pairs = logits.chunks(outputs).zip(pooled.chunks(width));
            pairs.flat_map(|pair| [pair.0, pair.1].concat()).collect()
        });
        let row = |sequences: &Vec<f32>| {
            let rows = sequences.chunks(outputs + width);
            let logits: Vec<f32> = rows.flat_map(|row| &row[..outputs]).copied().collect();
            let state = &mean(sequences, outputs + width)[outputs..];
            [&self.architecture.scores(&logits), state].concat()
        };
        Scores::from_rows(outputs + width, joined.iter().map(row))
    }

    /// Each document's pooled state, which is what the classifier reads. Those of several windows
    /// or chunks are averaged.
    pub fn embed(&self, documents: &[Document<'_>]) -> Scores {
        let (states, width) = (
            self.of_each_sequence(documents, |_, pooled| pooled),
            self.frozen.width(),
        );
        Scores::from_rows(width, states.iter().map(|states| mean(states, width)))
    }

    /// For each document, the rows that `finish` makes of its sequences' pooled states.
    fn of_each_sequence(
        &self,
        documents: &[Document<'_>],
        finish: impl Fn(&Network, Vec<f32>) -> Vec<f32> + Sync,
    ) -> Vec<Vec<f32>> {
        let segments = self.architecture.segments;
        let cut = |&document| segments.sequences(&self.frozen.tokenizer, document);
        let sequences: Vec<_> = documents.par_iter().map(cut).collect();
        let mut queues = vec![Vec::new(); self.networks.len()];
        for (document, sequences) in sequences.iter().enumerate() {
            for (place, tokens) in sequences.iter().enumerate() {
                queues[segments.network_of(place)].push((document, tokens.as_slice()));
            }
        }
        // A GPU pads neighbouring sequences to the longest of them.
        (queues.iter_mut()).for_each(|queue| queue.sort_by_key(|(_, tokens)| tokens.len()));
        let (most, mut work) = (self.pass_tokens(), Vec::new());
        for (network, queue) in queues.iter().enumerate() {
            let passes = passes(queue, most, |(_, tokens)| tokens.len() + 2);
            work.extend(passes.into_iter().map(|pass| (network, pass)));
        }
        let run = |&(network, pass): &(usize, &[(usize, &[u32])])| {
            let pass: Vec<_> = pass.iter().map(|&(_, tokens)| tokens).collect();
            finish(&self.networks[network], self.pooled(network, &pass))
        };
        let results: Vec<_> = work.par_iter().map(run).collect();
        let mut rows = vec![Vec::new(); documents.len()];
        for ((_, pass), result) in work.iter().zip(results) {
            for (&(document, _), row) in pass.iter().zip(result.chunks(result.len() / pass.len())) {
                rows[document].extend_from_slice(row);
            }
        }
        rows
    }

    fn pass_tokens(&self) -> usize {
        #[cfg(feature = "burn")]
        if self.scorer.is_some() {
            return PASS_TOKENS;
        }
        if self.is_quantized() {
            QUANTIZED_PASS_TOKENS
        } else {
            PASS_TOKENS
        }
    }

    fn pooled(&self, network: usize, sequences: &[&[u32]]) -> Vec<f32> {
        let (pooling, width) = (self.architecture.pooling, self.frozen.width());
        #[cfg(feature = "burn")]
        if let Some(scorer) = &self.scorer {
            return scorer.pooled(network, pooling, sequences);
        }
        let (states, lengths) = self
            .frozen
            .forward(sequences, &self.networks[network].layers);
        let pooled = |tokens: std::ops::Range<usize>| {
            mean(&states[tokens.start * width..tokens.end * width], width)
        };
        pooling.tokens(&lengths).flat_map(pooled).collect()
    }
}

impl Adapter {
    /// The model that it was taken from, given the very encoder that it was trained on.
    pub fn apply(&self, encoder: &Encoder) -> Result<BertModel, Error> {
        let is_its_own = encoder.config == self.encoder_config
            && encoder.layers() == encoder.config.num_hidden_layers
            && encoder.checksum() == self.encoder_checksum;
        if !is_its_own {
            return Err(Error::OtherEncoder {
                given: encoder.name().into(),
                wanted: self.encoder_name.clone(),
            });
        }
        let frozen = encoder.truncated(encoder.layers() - self.layers());
        let networks = self.merged_into(&encoder.layers[frozen.layers()..]);
        Ok(BertModel {
            adapted: Some((encoder.clone(), self.clone())),
            ..BertModel::new(self.settings.clone(), self.architecture, frozen, networks)
        })
    }
}

impl Stored for BertModel {
    fn store(&self, out: &mut Writer) {
        if let Some((encoder, adapter)) = &self.adapted {
            out.value("is_adapted", &true);
            if self.is_quantized() {
                out.value("is_quantized", &true);
            }
            out.part("frozen", encoder);
            return out.part("adapter", adapter);
        }
        out.value("settings", &self.settings);
        out.value("architecture", &self.architecture);
        out.part("frozen", &self.frozen);
        visit_networks(&self.networks, &mut |name, array| array.store(name, out));
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let frozen: Encoder = from.part("frozen")?;
        if from.optional("is_adapted")? == Some(true) {
            let model = from.part::<Adapter>("adapter")?.apply(&frozen);
            let model =
                model.map_err(|_| from.invalid("the adapter is not that of the encoder"))?;
            return Ok(match from.optional("is_quantized")? {
                Some(true) => model.quantized(),
                _ => model,
            });
        }
        let settings: BertSettings = from.value("settings")?;
        let (architecture, names) = match from.optional("architecture")? {
            Some(architecture) => (architecture, &Names::CURRENT),
            None => {
                let architecture = Architecture {
                    outputs: Outputs {
                        classes: from.value("classes")?,
                        categories: 0,
                    },
                    pooling: settings.pooling,
                    segments: from.value("reading")?,
                };
                (architecture, &Names::FIRST)
            }
        };
        let config = &frozen.config;
        let layers = config.num_hidden_layers.checked_sub(frozen.layers());
        let layers = layers.filter(|_| architecture.fits(config));
        let layers = layers.ok_or_else(|| from.invalid("the networks do not fit the encoder"))?;
        let loader = Loader {
            checkpoint: from,
            config,
            names,
        };
        let (count, outputs) = (
            architecture.segments.networks(),
            architecture.outputs.width(),
        );
        let networks = loader.networks(count, layers, outputs, |name, shape| {
            loader.linear(name, shape)
        })?;
        Ok(Self::new(settings, architecture, frozen, networks))
    }
}

impl fmt::Debug for BertModel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("BertModel")
            .field("settings", &self.settings)
            .field("architecture", &self.architecture)
            .field("encoder", &self.frozen)
            .finish_non_exhaustive()
    }
}
