//! What fine-tuning changes: the upper layers, and the classifier on top.

use aggro_kernels::transformer::Activation;
use aggro_neural::{Random, matrix};
use burn::prelude::*;

use crate::checkpoint::Checkpoint;
use crate::layers::{Block, Dense, Loader};
use crate::{Encoder, Pooling};

#[derive(Module, Debug)]
pub(crate) struct Head {
    blocks: Vec<Block>,
    output: Dense,
}

impl Head {
    pub fn new(blocks: Vec<Block>, encoder: &Encoder, class_count: usize) -> Self {
        Self {
            blocks,
            output: Dense::zeros(encoder.width(), class_count, &encoder.device),
        }
    }

    pub fn load<C: Checkpoint>(
        loader: &Loader<'_, C>,
        name: &str,
        layers: usize,
        class_count: usize,
    ) -> Result<Self, C::Error> {
        Ok(Self {
            blocks: loader.blocks(&format!("{name}.blocks"), layers)?,
            output: loader.dense(
                &format!("{name}.output"),
                loader.config.hidden_size,
                class_count,
            )?,
        })
    }

    /// See [`Dense::settle`].
    pub fn settled(mut self, settled: bool) -> Self {
        self.blocks
            .iter_mut()
            .for_each(|block| block.settle(settled));
        self.output.settle(settled);
        self
    }

    /// A row of logits for each sequence, which goes through the `frozen` layers first.
    pub fn logits(
        &self,
        frozen: &Encoder,
        pooling: Pooling,
        sequences: &[&[u32]],
        noise: Option<(&mut Random, f32)>,
    ) -> Tensor<2> {
        let (states, mut pass) = frozen.forward(sequences, noise);
        let states = self
            .blocks
            .iter()
            .fold(states, |states, block| block.forward(states, &mut pass));

        let ([tokens, _], mut first) = (states.dims(), 0);
        let mut shares = vec![0.0; sequences.len() * tokens];
        for (shares, &length) in shares.chunks_mut(tokens).zip(&pass.lengths) {
            let pooled = match pooling {
                Pooling::Mean => length,
                Pooling::First => 1,
            };
            shares[first..][..pooled].fill((pooled as f32).recip());
            first += length;
        }
        let pooled = matrix(shares, tokens, &frozen.device).matmul(states);
        self.output
            .forward(pass.dropout(pooled), Activation::Identity)
    }
}
