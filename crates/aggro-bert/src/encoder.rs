//! A pretrained encoder: its tokeniser, embeddings and layers.

use std::fmt;
use std::sync::Arc;

use aggro_neural::{Device, Random, matrix, restore_device, store_weights, values};
use aggro_progress::Progress;
use aggro_store::{Reader, Stored, Writer};
use burn::module::Module;
use burn::tensor::Tensor;

use crate::checkpoint::{Checkpoint, Pretrained};
use crate::config::Config;
use crate::layers::{Block, Loader, Norm, Pass};
use crate::tokenizer::Tokenizer;
use crate::{Error, Source};

/// A pretrained BERT encoder. Clones share their weights.
#[derive(Clone)]
pub struct Encoder {
    name: String,
    pub(crate) config: Config,
    pub(crate) tokenizer: Arc<Tokenizer>,
    embeddings: Arc<Embeddings>,
    trunk: Trunk,
    pub(crate) device: burn::tensor::Device,
}

/// The tables are most of a multilingual encoder and never change, so they stay off the device.
struct Embeddings {
    words: Vec<f32>,
    positions: Vec<f32>,
    /// Only the first is used, since no input is a pair of texts.
    segments: Vec<f32>,
}

#[derive(Module, Debug)]
struct Trunk {
    embedding_norm: Norm,
    blocks: Vec<Block>,
}

impl Encoder {
    /// Reads it onto a device. The configuration comes first, so an architecture that cannot be
    /// run is refused before any large download.
    pub fn load(source: &Source, device: Device, progress: &Progress) -> Result<Self, Error> {
        let device = device.open()?;
        let (path, bytes) = source.read("config.json", progress)?;
        let config = Config::parse(&path, &bytes)?;
        let (path, bytes) = source.read("tokenizer.json", progress)?;
        let tokenizer =
            Tokenizer::parse(bytes, config.vocab_size).map_err(|why| Error::damaged(path, why))?;
        let (path, bytes) = source.read("model.safetensors", progress)?;
        let checkpoint = &Pretrained::parse(&path, &bytes)?;
        checkpoint.check_depth(config.num_hidden_layers)?;
        let loader = Loader {
            checkpoint,
            config: &config,
            device: &device,
        };
        Self::assemble(source.name(), tokenizer, &loader, config.num_hidden_layers)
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
            words: table("words", config.vocab_size)?,
            positions: table("positions", config.max_position_embeddings)?,
            segments: table("segments", config.type_vocab_size)?,
        };
        let trunk = Trunk {
            embedding_norm: loader.norm("embedding_norm")?,
            blocks: loader.blocks("blocks", layers)?,
        };
        Ok(Self {
            name,
            config,
            tokenizer: tokenizer.into(),
            embeddings: embeddings.into(),
            trunk,
            device: loader.device.clone(),
        })
    }

    /// Moves it to another device.
    pub fn on(self, device: Device) -> Result<Self, Error> {
        let device = device.open()?;
        Ok(Self {
            trunk: self.trunk.to_device(&device),
            device,
            ..self
        })
    }

    /// Its name on the hub, or that of its folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many layers it has.
    pub fn layers(&self) -> usize {
        self.trunk.blocks.len()
    }

    /// The numbers in a token's state.
    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    /// A text's token ids as it stands, between the start and end marks.
    pub fn token_ids(&self, text: &str) -> Vec<u32> {
        self.tokenizer
            .marked(&self.tokenizer.tokens(text))
            .collect()
    }

    /// The last layer's state for each of [`token_ids`](Self::token_ids).
    pub fn hidden_states(&self, text: &str) -> Result<Vec<Vec<f32>>, Error> {
        let tokens = self.tokenizer.tokens(text);
        let most = self.config.most_tokens();
        if tokens.len() > most {
            return Err(Error::TooLong {
                tokens: tokens.len(),
                most,
            });
        }
        let (states, _) = self.forward(&[&tokens], None);
        Ok(values(states)
            .chunks(self.width())
            .map(<[f32]>::to_vec)
            .collect())
    }

    /// Takes away all layers but the first `kept`.
    pub(crate) fn split_off(&mut self, kept: usize) -> Vec<Block> {
        self.trunk.blocks.split_off(kept)
    }

    /// Puts the marks around each sequence, and gives a state for each token.
    pub(crate) fn forward<'a>(
        &'a self,
        sequences: &[&[u32]],
        noise: Option<(&'a mut Random, f32)>,
    ) -> (Tensor<2>, Pass<'a>) {
        let (width, tables) = (self.width(), &self.embeddings);
        let lengths: Vec<_> = sequences.iter().map(|tokens| tokens.len() + 2).collect();
        let size = lengths.iter().sum::<usize>() * width;
        let (mut words, mut places) = (Vec::with_capacity(size), Vec::with_capacity(size));
        for tokens in sequences {
            for (id, position) in self
                .tokenizer
                .marked(tokens)
                .zip(tables.positions.chunks(width))
            {
                words.extend_from_slice(&tables.words[id as usize * width..][..width]);
                places.extend(
                    position
                        .iter()
                        .zip(&tables.segments)
                        .map(|(position, segment)| position + segment),
                );
            }
        }
        let [words, places] = [words, places].map(|rows| matrix(rows, width, &self.device));

        let mut pass = Pass {
            config: &self.config,
            lengths,
            noise,
        };
        let states = pass.dropout(
            self.trunk
                .embedding_norm
                .of_sum(words, places, &self.config),
        );
        let states = self
            .trunk
            .blocks
            .iter()
            .fold(states, |states, block| block.forward(states, &mut pass));
        (states, pass)
    }
}

impl Stored for Encoder {
    fn store(&self, out: &mut Writer) {
        out.value("name", &self.name);
        out.value("config", &self.config);
        out.value("layers", &self.layers());
        out.array("tokenizer", &self.tokenizer.json);
        out.array("words", &self.embeddings.words);
        out.array("positions", &self.embeddings.positions);
        out.array("segments", &self.embeddings.segments);
        store_weights(&self.trunk, out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let config: Config = from.value("config")?;
        config.check().map_err(|why| from.invalid(why))?;
        let tokenizer = Tokenizer::parse(from.array("tokenizer")?, config.vocab_size);
        let tokenizer =
            tokenizer.map_err(|why| from.invalid(format_args!("the tokeniser: {why}")))?;
        let loader = Loader {
            checkpoint: from,
            config: &config,
            device: &restore_device(from)?,
        };
        Self::assemble(
            from.value("name")?,
            tokenizer,
            &loader,
            from.value("layers")?,
        )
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
