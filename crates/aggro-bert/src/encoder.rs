//! A pretrained encoder: its tokeniser, embeddings and layers.

use std::fmt;
use std::sync::Arc;

use aggro_kernels::transformer::Workspace;
use aggro_pretrained::{Config, Files, Source, Tokenizer, Weights};
use aggro_progress::Progress;
use aggro_store::{Reader, Stored, Writer};
use xxhash_rust::xxh3::Xxh3;

use crate::Error;
use crate::checkpoint::{Array, Checkpoint};
use crate::layers::{Layer, LayerNorm, Loader, Names, Visitor, quantized, visit_layers};
use crate::words::Words;

/// A pretrained encoder. Clones share their weights.
#[derive(Clone)]
pub struct Encoder {
    name: String,
    pub(crate) config: Config,
    pub(crate) tokenizer: Arc<Tokenizer>,
    embeddings: Arc<Embeddings>,
    /// Within a model, only those that its networks share.
    pub(crate) layers: Vec<Arc<Layer>>,
}

/// The tables are most of a multilingual encoder and never change, so they stay off the device.
struct Embeddings {
    words: Words,
    positions: Vec<f32>,
    /// Only the first is used, since no input is a pair of texts.
    segments: Vec<f32>,
    norm: LayerNorm,
}

impl Encoder {
    /// Reads a BERT, RoBERTa or XLM-RoBERTa encoder.
    pub fn load(source: &Source, progress: &Progress) -> Result<Self, Error> {
        Self::read(&Files::open(source, progress)?)
    }

    /// Like [`load`](Self::load), from files that may be [pinned](Files::pinned) to their hashes.
    pub fn read(files: &Files) -> Result<Self, Error> {
        // In this order, what cannot be run is refused before any large download.
        let config = Config::read(files)?;
        let tokenizer = Tokenizer::read(files, &config)?;
        let checkpoint = &Weights::open(files, &config)?;
        let loader = Loader {
            checkpoint,
            config: &config,
            names: &Names::CURRENT,
        };
        Ok(Self::assemble(
            files.source().name(),
            tokenizer,
            &loader,
            config.num_hidden_layers,
        )?)
    }

    fn assemble<C: Checkpoint>(
        name: String,
        tokenizer: Tokenizer,
        loader: &Loader<'_, C>,
        layers: usize,
    ) -> Result<Self, C::Error> {
        let config = *loader.config;
        let table = |name, rows| loader.checkpoint.values(name, [rows, config.hidden_size]);
        let embeddings = Embeddings {
            words: Words::load(loader.checkpoint, [config.vocab_size, config.hidden_size])?,
            positions: table("positions", config.max_position_embeddings)?,
            segments: table("segments", config.type_vocab_size)?,
            norm: loader.norm("embedding_norm")?,
        };
        Ok(Self {
            name,
            config,
            tokenizer: tokenizer.into(),
            embeddings: embeddings.into(),
            layers: loader.layers("", layers, |name, shape| loader.linear(name, shape))?,
        })
    }

    /// Its name on the hub, or that of its folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many layers it has.
    pub fn layers(&self) -> usize {
        self.layers.len()
    }

    /// The numbers in a token's state.
    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    /// A text's token ids as it stands, between the start and end marks.
    pub fn token_ids(&self, text: &str) -> Result<Vec<u32>, Error> {
        Ok(self
            .tokenizer
            .marked(&self.tokenizer.tokens(text)?)
            .collect())
    }

    /// The last layer's state for each of [`token_ids`](Self::token_ids).
    pub fn hidden_states(&self, text: &str) -> Result<Vec<Vec<f32>>, Error> {
        let tokens = self.tokenizer.tokens(text)?;
        let most = self.config.most_tokens();
        if tokens.len() > most {
            return Err(Error::TooLong {
                tokens: tokens.len(),
                most,
            });
        }
        let (states, _) = self.forward(&[&tokens], &[]);
        Ok(states.chunks(self.width()).map(<[f32]>::to_vec).collect())
    }

    /// The same, with only its lowest `layers`.
    pub(crate) fn truncated(&self, layers: usize) -> Self {
        let mut lower = self.clone();
        lower.layers.truncate(layers);
        lower
    }

    /// The same, with its words and its layers' matrices in 8 bits.
    pub(crate) fn quantized(&self) -> Self {
        let tables = &*self.embeddings;
        let embeddings = Embeddings {
            words: tables.words.quantized(self.width()),
            positions: tables.positions.clone(),
            segments: tables.segments.clone(),
            norm: tables.norm.clone(),
        };
        Self {
            embeddings: embeddings.into(),
            layers: quantized(&self.layers),
            ..self.clone()
        }
    }

    /// Whether its words, its layers and the `upper` ones are all in 8 bits.
    pub(crate) fn is_quantized(&self, upper: &[Arc<Layer>]) -> bool {
        let mut layers = self.layers.iter().chain(upper);
        matches!(self.embeddings.words, Words::Bytes(..))
            && layers.all(|layer| layer.as_quantized(&self.config).is_some())
    }

    /// Puts the marks around each sequence. Gives the first layer's inputs, and the lengths.
    pub(crate) fn embed(&self, sequences: &[&[u32]]) -> (Vec<f32>, Vec<usize>) {
        let (width, tables) = (self.width(), &self.embeddings);
        let positions = &tables.positions[self.config.position_offset * width..];
        let lengths: Vec<_> = sequences.iter().map(|tokens| tokens.len() + 2).collect();
        let size = lengths.iter().sum::<usize>() * width;
        let (mut words, mut places) = (Vec::with_capacity(size), Vec::with_capacity(size));
        for tokens in sequences {
            for (id, position) in self.tokenizer.marked(tokens).zip(positions.chunks(width)) {
                tables.words.append_row(id as usize, width, &mut words);
                let terms = position.iter().zip(&tables.segments);
                places.extend(terms.map(|(position, segment)| position + segment));
            }
        }
        (tables.norm.of_sum([&words, &places], &self.config), lengths)
    }

    /// Like [`embed`](Self::embed), then through its own layers and the `upper` ones.
    pub(crate) fn forward(
        &self,
        sequences: &[&[u32]],
        upper: &[Arc<Layer>],
    ) -> (Vec<f32>, Vec<usize>) {
        let (mut states, lengths) = self.embed(sequences);
        let mut workspace = Workspace::default();
        for layer in self.layers.iter().chain(upper) {
            layer.forward(&mut states, &lengths, &self.config, &mut workspace);
        }
        (states, lengths)
    }

    /// Tells it from an encoder with other weights. Files keep it, so it must never change.
    pub(crate) fn checksum(&self) -> u64 {
        let mut hasher = Xxh3::new();
        self.visit(&mut |_, array| {
            let (bytes, values) = match array {
                Array::Floats(values) => (&[][..], values),
                Array::Bytes(bytes, scales) => (bytes, scales),
            };
            for bytes in bytes.chunks(1 << 14) {
                hasher.update(&Vec::from_iter(
                    bytes.iter().map(|byte| byte.cast_unsigned()),
                ));
            }
            for values in values.chunks(1 << 12) {
                let bytes: Vec<_> = values.iter().map(|value| value.to_le_bytes()).collect();
                hasher.update(bytes.as_flattened());
            }
        });
        hasher.digest()
    }

    fn visit(&self, visitor: Visitor<'_>) {
        self.embeddings.words.visit(visitor);
        visitor("positions", Array::Floats(&self.embeddings.positions));
        visitor("segments", Array::Floats(&self.embeddings.segments));
        self.embeddings.norm.visit("embedding_norm", visitor);
        visit_layers(&self.layers, "", visitor);
    }
}

impl Stored for Encoder {
    fn store(&self, out: &mut Writer) {
        out.value("name", &self.name);
        out.value("config", &self.config);
        out.value("layer_count", &self.layers());
        out.array("tokenizer", self.tokenizer.json());
        self.visit(&mut |name, array| array.store(name, out));
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let config: Config = from.value("config")?;
        config.check().map_err(|why| from.invalid(why))?;
        let tokenizer = Tokenizer::parse(from.array("tokenizer")?, config.vocab_size);
        let tokenizer =
            tokenizer.map_err(|why| from.invalid(format_args!("the tokeniser: {why}")))?;
        let (layers, names) = match from.optional("layer_count")? {
            Some(layers) => (layers, &Names::CURRENT),
            None => (from.value("layers")?, &Names::FIRST),
        };
        let loader = Loader {
            checkpoint: from,
            config: &config,
            names,
        };
        Self::assemble(from.value("name")?, tokenizer, &loader, layers)
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Encoder")
            .field("name", &self.name)
            .field("config", &self.config)
            .finish_non_exhaustive()
    }
}
