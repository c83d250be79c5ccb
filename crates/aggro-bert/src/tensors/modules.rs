//! The layers as burn modules, made from plain weights and turned back into them.

use std::array::from_fn;
use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use aggro_neural::{Function, Random, is_in_memory, matrix, values};
use aggro_pretrained::Config;
use burn::module::Param;
use burn::prelude::*;
use half::f16;
use rand::RngExt;

use super::fused::{FusedLayer, Masks, Packed};
use super::padded::Attention;
use crate::adapter::{LowRank, scale};
use crate::layers::{Layer, LayerNorm};
use crate::linear::Linear;
use crate::network::Network;
use crate::{Encoder, Pooling};

/// In training: the source of dropout, and its rate.
pub(super) type Noise<'a> = Option<(&'a mut Random, f32)>;

/// The embeddings and the frozen layers. Having no autodiff, they get no backward pass.
pub(super) struct Trunk {
    encoder: Encoder,
    layers: Vec<LayerModule>,
    device: Device,
}

impl Trunk {
    pub fn new(frozen: &Encoder, device: &Device) -> Self {
        let layer = |layer: &Arc<Layer>| LayerModule::frozen(layer, None, device);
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
        mut noise: Noise<'_>,
    ) -> (Tensor<2>, Vec<usize>) {
        let (states, lengths) = self.encoder.embed(sequences);
        let mut states = matrix(states, self.encoder.width(), &self.device);
        if let Some((random, rate)) = &mut noise {
            states = random.dropout(states, *rate);
        }
        for layer in self.layers.iter().chain(upper) {
            let noise = noise
                .as_mut()
                .map(|(random, rate)| (*rate, random.0.random()));
            states = layer.forward(states, &self.encoder.config, &lengths, noise);
        }
        (states, lengths)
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
    #[module(skip)]
    frozen: Option<Frozen>,
}

/// A layer's four matrices, when they do not train.
#[derive(Clone, Debug)]
enum Frozen {
    Packed(Arc<[Packed; 4]>),
    Tensors(Arc<[Tensor<2>; 4]>),
}

impl LayerModule {
    fn new(
        dense: [DenseModule; 4],
        norms: &[LayerNorm; 2],
        frozen: Option<Frozen>,
        device: &Device,
    ) -> Self {
        let norm =
            |norm: &LayerNorm| [&norm.weight, &norm.bias].map(|row| param(row, row.len(), device));
        Self {
            dense,
            norms: norms.each_ref().map(norm),
            frozen,
        }
    }

    /// Layers whose every weight can train.
    pub fn whole(layers: &[Arc<Layer>], device: &Device) -> Vec<Self> {
        let dense = |linear| DenseModule::whole(linear, device);
        let layers = layers.iter();
        layers
            .map(|layer| {
                Self::new(
                    layer.dense.each_ref().map(dense),
                    &layer.norms,
                    None,
                    device,
                )
            })
            .collect()
    }

    /// Layers whose matrices are frozen under `updates`.
    pub fn adapted(
        layers: &[Arc<Layer>],
        updates: &[Arc<Layer<LowRank>>],
        device: &Device,
    ) -> Vec<Self> {
        let pairs = layers.iter().zip(updates);
        pairs
            .map(|(layer, update)| Self::frozen(layer, Some(update), device))
            .collect()
    }

    fn frozen(layer: &Layer, update: Option<&Layer<LowRank>>, device: &Device) -> Self {
        let dense: [DenseModule; 4] = from_fn(|at| {
            let (linear, update) = (&layer.dense[at], update.map(|update| &update.dense[at]));
            let factors = update
                .into_iter()
                .flat_map(|update| [(&update.down, linear.inputs()), (&update.up, update.rank())]);
            let bias = update.map_or(&linear.bias, |update| &update.bias);
            DenseModule {
                weights: factors
                    .map(|(values, columns)| param(values, columns, device))
                    .collect(),
                bias: param(bias, bias.len(), device),
            }
        });
        let matrices = layer.dense.each_ref();
        let frozen = if is_in_memory(&dense[0].bias.val()) {
            Frozen::Packed(
                matrices
                    .map(|linear| Packed::new(linear, update.is_some()))
                    .into(),
            )
        } else {
            Frozen::Tensors(
                matrices
                    .map(|linear| matrix(linear.weight().into_owned(), linear.inputs(), device))
                    .into(),
            )
        };
        Self::new(
            dense,
            update.map_or(&layer.norms, |update| &update.norms),
            Some(frozen),
            device,
        )
    }

    /// `noise` is dropout's rate and seed.
    pub fn forward(
        &self,
        states: Tensor<2>,
        config: &Config,
        lengths: &[usize],
        noise: Option<(f32, u64)>,
    ) -> Tensor<2> {
        let packed = match &self.frozen {
            Some(Frozen::Packed(packed)) => Some(packed.clone()),
            Some(Frozen::Tensors(matrices)) => {
                return self.plain(states, Some(matrices), config, lengths, noise);
            }
            None if is_in_memory(&states) => None,
            None => return self.plain(states, None, config, lengths, noise),
        };
        let fused = FusedLayer::new(*config, lengths.to_vec(), noise, packed);
        let dense = self
            .dense
            .iter()
            .flat_map(|dense| dense.weights.iter().chain([&dense.bias]));
        let parameters = dense.chain(self.norms.as_flattened()).map(Param::val);
        let inputs: Vec<_> = [states].into_iter().chain(parameters).collect();
        let input = |at: usize| inputs[at].clone();
        match self.dense[0].weights.len() {
            0 => fused.apply(from_fn::<_, 9, _>(input)),
            1 => fused.apply(from_fn::<_, 13, _>(input)),
            _ => fused.apply(from_fn::<_, 17, _>(input)),
        }
    }

    /// The same in plain tensor operations, which is how a GPU runs it.
    pub fn plain(
        &self,
        states: Tensor<2>,
        frozen: Option<&[Tensor<2>; 4]>,
        config: &Config,
        lengths: &[usize],
        noise: Option<(f32, u64)>,
    ) -> Tensor<2> {
        let Masks {
            attention,
            changes: mut masks,
        } = Masks::draw(noise, 0, states.shape().num_elements());
        let dense =
            |at: usize, inputs| self.dense[at].forward(inputs, frozen.map(|frozen| &frozen[at]));
        let mut add_norm = |at: usize, mut change: Tensor<2>, states: Tensor<2>| {
            if let Some(mask) = masks[at].take() {
                change = change * matrix(mask, config.hidden_size, &states.device());
            }
            let (sum, [weight, bias]) = (change + states, &self.norms[at]);
            let centered = sum.clone() - sum.mean_dim(1);
            let deviation = (centered.clone().square().mean_dim(1) + config.layer_norm_eps).sqrt();
            centered / deviation * weight.val() + bias.val()
        };
        let attention = Attention {
            heads: config.num_attention_heads,
            lengths,
            dropout: attention,
        };
        let context = attention.forward(dense(0, states.clone()));
        let states = add_norm(0, dense(1, context), states);

        let sums = dense(2, states.clone());
        // On a GPU, burn's own `gelu` walks back through the tanh approximation, 1e-3 away.
        let hidden = ((sums.clone() * FRAC_1_SQRT_2).erf() + 1.0) * sums * 0.5;
        add_norm(1, dense(3, hidden), states)
    }
}

#[derive(Module, Debug)]
pub(super) struct DenseModule {
    /// What trains: the whole matrix, or else nothing or the two factors of an update.
    weights: Vec<Param<Tensor<2>>>,
    bias: Param<Tensor<2>>,
}

impl DenseModule {
    pub fn whole(linear: &Linear, device: &Device) -> Self {
        Self {
            weights: vec![param(&linear.weight(), linear.inputs(), device)],
            bias: param(&linear.bias, linear.bias.len(), device),
        }
    }

    fn to_linear(&self, values: &Values<'_>) -> Linear {
        Linear::new(values(&self.weights[0]), values(&self.bias))
    }

    pub fn forward(&self, inputs: Tensor<2>, frozen: Option<&Tensor<2>>) -> Tensor<2> {
        let weight = frozen.cloned().unwrap_or_else(|| self.weights[0].val());
        let sums = inputs.clone().matmul(weight.transpose()) + self.bias.val();
        let [down, up] = &self.weights[..] else {
            return sums;
        };
        let [rank, _] = down.dims();
        sums + (inputs.matmul(down.val().transpose()) * scale(rank)).matmul(up.val().transpose())
    }
}
