//! The layers as burn modules, made from plain weights and turned back into them.

use std::array::from_fn;
use std::sync::Arc;

use aggro_kernels::transformer::{Activation, Dropout};
use aggro_neural::{Random, is_in_memory, matrix, values};
use burn::module::Param;
use burn::prelude::*;
use half::f16;
use rand::RngExt;

use super::operations::{AddNorm, Attention, Dense, Packed, run};
use crate::adapter::LowRank;
use crate::config::Config;
use crate::layers::{Layer, LayerNorm, Linear};
use crate::network::Network;
use crate::{Encoder, Pooling};

/// In training: the source of dropout, and its rate.
pub(super) type Noise<'a> = Option<(&'a mut Random, f32)>;

/// One pass through the layers, of sequences laid end to end.
struct Pass<'a> {
    config: &'a Config,
    /// The tokens in each sequence, marks included.
    lengths: Vec<usize>,
    noise: Noise<'a>,
}

impl Pass<'_> {
    fn dropout(&mut self, states: Tensor<2>) -> Tensor<2> {
        match &mut self.noise {
            Some((random, rate)) => random.dropout(states, *rate),
            None => states,
        }
    }

    /// Dropout for an operation to apply by itself.
    fn draw(&mut self) -> Option<Dropout> {
        let (random, rate) = self.noise.as_mut()?;
        Some(Dropout {
            rate: *rate,
            seed: random.0.random(),
        })
    }
}

/// The embeddings and the frozen layers. Having no autodiff, they get no backward pass.
pub(super) struct Trunk {
    encoder: Encoder,
    layers: Vec<LayerModule>,
    device: Device,
}

impl Trunk {
    pub fn new(frozen: &Encoder, device: &Device) -> Self {
        let layer = |layer: &Arc<Layer>| {
            LayerModule::new(
                &layer.norms,
                |at| DenseModule::frozen(&layer.dense[at], device),
                device,
            )
        };
        Self {
            encoder: frozen.clone(),
            layers: frozen.layers.iter().map(layer).collect(),
            device: device.clone(),
        }
    }

    /// Each token's state after the `upper` layers, and each sequence's length.
    pub fn states(
        &self,
        upper: &[LayerModule],
        sequences: &[&[u32]],
        noise: Noise<'_>,
    ) -> (Tensor<2>, Vec<usize>) {
        let (states, lengths) = self.encoder.embed(sequences);
        let noise = noise.map(|(random, rate)| (&mut *random, rate));
        let mut pass = Pass {
            config: &self.encoder.config,
            lengths,
            noise,
        };
        let mut states = pass.dropout(matrix(states, self.encoder.width(), &self.device));
        for layer in self.layers.iter().chain(upper) {
            states = layer.forward(states, &mut pass);
        }
        (states, pass.lengths)
    }

    /// A row for each sequence.
    pub fn pooled(
        &self,
        upper: &[LayerModule],
        pooling: Pooling,
        sequences: &[&[u32]],
        noise: Noise<'_>,
    ) -> Tensor<2> {
        let (states, lengths) = self.states(upper, sequences, noise);
        let [tokens, _] = states.dims();
        let mut shares = vec![0.0; sequences.len() * tokens];
        for (shares, pooled) in shares.chunks_mut(tokens).zip(pooling.tokens(&lengths)) {
            let share = (pooled.len() as f32).recip();
            shares[pooled].fill(share);
        }
        matrix(shares, tokens, &self.device).matmul(states)
    }
}

#[derive(Module, Debug)]
pub(super) struct NetworkModule {
    pub layers: Vec<LayerModule>,
    pub classifier: DenseModule,
}

impl NetworkModule {
    /// Once whole layers have trained.
    pub fn to_network(&self) -> Network {
        self.to_plain(
            |param| values(param.val()),
            |dense, values| dense.to_linear(values),
        )
    }

    /// Once adapters have trained. The values are rounded as a file will round them.
    pub fn to_adapter(&self) -> Network<LowRank> {
        let round = |value: f32| f16::from_f32(value).clamp(f16::MIN, f16::MAX).to_f32();
        self.to_plain(
            |param| values(param.val()).into_iter().map(round).collect(),
            |dense, values| LowRank {
                down: values(&dense.weights[0]),
                up: values(&dense.weights[1]),
                bias: values(&dense.bias),
            },
        )
    }

    fn to_plain<D>(
        &self,
        values: impl Fn(&Param<Tensor<2>>) -> Vec<f32>,
        dense: impl Fn(&DenseModule, &Values<'_>) -> D,
    ) -> Network<D> {
        let norm = |[weight, bias]: &[_; 2]| LayerNorm {
            weight: values(weight),
            bias: values(bias),
        };
        let layer = |layer: &LayerModule| {
            Arc::new(Layer {
                dense: layer.dense.each_ref().map(|module| dense(module, &values)),
                norms: layer.norms.each_ref().map(norm),
            })
        };
        Network {
            layers: self.layers.iter().map(layer).collect(),
            classifier: self.classifier.to_linear(&values).into(),
        }
    }
}

type Values<'a> = dyn Fn(&Param<Tensor<2>>) -> Vec<f32> + 'a;

fn param(values: &[f32], columns: usize, device: &Device) -> Param<Tensor<2>> {
    Param::from_tensor(matrix(values.to_vec(), columns, device))
}

/// The twin of [`Layer`].
#[derive(Module, Debug)]
pub(super) struct LayerModule {
    dense: [DenseModule; 4],
    /// Each one's weight and bias.
    norms: [[Param<Tensor<2>>; 2]; 2],
}

impl LayerModule {
    fn new(
        norms: &[LayerNorm; 2],
        dense: impl FnMut(usize) -> DenseModule,
        device: &Device,
    ) -> Self {
        let norm =
            |norm: &LayerNorm| [&norm.weight, &norm.bias].map(|row| param(row, row.len(), device));
        Self {
            dense: from_fn(dense),
            norms: norms.each_ref().map(norm),
        }
    }

    /// Layers whose every weight can train.
    pub fn whole(layers: &[Arc<Layer>], device: &Device) -> Vec<Self> {
        let layer = |layer: &Arc<Layer>| {
            Self::new(
                &layer.norms,
                |at| DenseModule::whole(&layer.dense[at], device),
                device,
            )
        };
        layers.iter().map(layer).collect()
    }

    /// Layers whose matrices are frozen under `updates`.
    pub fn adapted(
        layers: &[Arc<Layer>],
        updates: &[Arc<Layer<LowRank>>],
        device: &Device,
    ) -> Vec<Self> {
        let layer = |(layer, update): (&Arc<Layer>, &Arc<Layer<LowRank>>)| {
            let dense =
                |at: usize| DenseModule::adapted(&layer.dense[at], &update.dense[at], device);
            Self::new(&update.norms, dense, device)
        };
        layers.iter().zip(updates).map(layer).collect()
    }

    fn forward(&self, states: Tensor<2>, pass: &mut Pass<'_>) -> Tensor<2> {
        let [query_key_value, attention_output, intermediate, output] = &self.dense;
        let attention = Attention {
            heads: pass.config.num_attention_heads,
            lengths: pass.lengths.clone(),
            dropout: pass.draw(),
        };
        let mut add_norm = |[weight, bias]: &[Param<Tensor<2>>; 2], change, states| {
            let norm = AddNorm {
                epsilon: pass.config.layer_norm_eps,
            };
            run(
                norm,
                [pass.dropout(change), states, weight.val(), bias.val()],
            )
        };
        let context = run(
            attention,
            [query_key_value.forward(states.clone(), Activation::Identity)],
        );
        let change = attention_output.forward(context, Activation::Identity);
        let states = add_norm(&self.norms[0], change, states);

        let hidden = intermediate.forward(states.clone(), Activation::Gelu);
        add_norm(
            &self.norms[1],
            output.forward(hidden, Activation::Identity),
            states,
        )
    }
}

#[derive(Module, Debug)]
pub(super) struct DenseModule {
    /// What trains: the whole matrix, or else nothing or the two factors of an update.
    weights: Vec<Param<Tensor<2>>>,
    bias: Param<Tensor<2>>,
    #[module(skip)]
    frozen: Option<Frozen>,
}

#[derive(Clone, Debug)]
struct Frozen {
    weight: Tensor<2>,
    /// On the processor.
    packed: Option<Arc<Packed>>,
}

impl DenseModule {
    pub fn whole(linear: &Linear, device: &Device) -> Self {
        Self {
            weights: vec![param(&linear.weight, linear.inputs(), device)],
            bias: param(&linear.bias, linear.bias.len(), device),
            frozen: None,
        }
    }

    fn frozen(linear: &Linear, device: &Device) -> Self {
        let weight = matrix(linear.weight.clone(), linear.inputs(), device);
        let packed =
            is_in_memory(&weight).then(|| Packed::new(&linear.weight, linear.inputs()).into());
        Self {
            weights: Vec::new(),
            bias: param(&linear.bias, linear.bias.len(), device),
            frozen: Some(Frozen { weight, packed }),
        }
    }

    fn adapted(linear: &Linear, update: &LowRank, device: &Device) -> Self {
        Self {
            weights: vec![
                param(&update.down, linear.inputs(), device),
                param(&update.up, update.rank(), device),
            ],
            bias: param(&update.bias, update.bias.len(), device),
            ..Self::frozen(linear, device)
        }
    }

    fn to_linear(&self, values: &Values<'_>) -> Linear {
        Linear::new(values(&self.weights[0]), values(&self.bias))
    }

    pub fn forward(&self, inputs: Tensor<2>, activation: Activation) -> Tensor<2> {
        let (weight, packed) = match self.frozen.clone() {
            Some(Frozen { weight, packed }) => (weight, packed),
            None => (self.weights[0].val(), None),
        };
        let (dense, bias) = (Dense { activation, packed }, self.bias.val());
        match &self.weights[..] {
            [down, up] => run(dense, [inputs, weight, bias, down.val(), up.val()]),
            _ => run(dense, [inputs, weight, bias]),
        }
    }
}
