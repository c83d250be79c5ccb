//! BERT's layers as burn modules. Their field names are part of the model format.

use aggro_kernels::transformer::{Activation, Dropout};
use aggro_neural::{Random, matrix};
use burn::module::Param;
use burn::prelude::*;
use rand::RngExt;

use crate::checkpoint::Checkpoint;
use crate::config::Config;
use crate::operations::{self, AddNorm, Attention, Packed, run};

/// One pass through the layers, of sequences laid end to end.
pub(crate) struct Pass<'a> {
    pub config: &'a Config,
    /// The tokens in each sequence, marks included.
    pub lengths: Vec<usize>,
    /// In training: the source of dropout, and its rate.
    pub noise: Option<(&'a mut Random, f32)>,
}

impl Pass<'_> {
    pub fn dropout(&mut self, states: Tensor<2>) -> Tensor<2> {
        match &mut self.noise {
            Some((random, rate)) => random.dropout(states, *rate),
            None => states,
        }
    }

    fn attend(&mut self, projected: Tensor<2>) -> Tensor<2> {
        let dropout = self.noise.as_mut().map(|(random, rate)| Dropout {
            rate: *rate,
            seed: random.0.random(),
        });
        run(
            Attention {
                heads: self.config.num_attention_heads,
                lengths: self.lengths.clone(),
                dropout,
            },
            [projected],
        )
    }
}

/// Builds modules from a checkpoint.
pub(crate) struct Loader<'a, C> {
    pub checkpoint: &'a C,
    pub config: &'a Config,
    pub device: &'a Device,
}

impl<C: Checkpoint> Loader<'_, C> {
    fn param(&self, name: String, shape: [usize; 2]) -> Result<Param<Tensor<2>>, C::Error> {
        let values = self.checkpoint.values(&name, shape)?;
        Ok(Param::from_tensor(matrix(values, shape[1], self.device)))
    }

    pub fn dense(&self, name: &str, inputs: usize, outputs: usize) -> Result<Dense, C::Error> {
        Ok(Dense {
            weight: self.param(format!("{name}.weight"), [outputs, inputs])?,
            bias: self.param(format!("{name}.bias"), [1, outputs])?,
            packed: Some(Packed::default()),
        })
    }

    pub fn norm(&self, name: &str) -> Result<Norm, C::Error> {
        let row = |part| self.param(format!("{name}.{part}"), [1, self.config.hidden_size]);
        Ok(Norm {
            weight: row("weight")?,
            bias: row("bias")?,
        })
    }

    pub fn blocks(&self, name: &str, count: usize) -> Result<Vec<Block>, C::Error> {
        let (width, wide) = (self.config.hidden_size, self.config.intermediate_size);
        let block = |index| {
            let name = |part| format!("{name}.{index}.{part}");
            Ok(Block {
                project: self.dense(&name("project"), width, 3 * width)?,
                mix: self.dense(&name("mix"), width, width)?,
                attention_norm: self.norm(&name("attention_norm"))?,
                widen: self.dense(&name("widen"), width, wide)?,
                narrow: self.dense(&name("narrow"), wide, width)?,
                output_norm: self.norm(&name("output_norm"))?,
            })
        };
        (0..count).map(block).collect()
    }
}

#[derive(Module, Debug)]
pub(crate) struct Dense {
    /// A row for each output.
    weight: Param<Tensor<2>>,
    bias: Param<Tensor<2>>,
    /// Absent while the weights change.
    #[module(skip)]
    packed: Option<Packed>,
}

impl Dense {
    /// An untrained layer, which gives all outputs the same value.
    pub fn zeros(inputs: usize, outputs: usize, device: &Device) -> Self {
        let zeros = |shape: [usize; 2]| Param::from_tensor(Tensor::zeros(shape, device));
        Self {
            weight: zeros([outputs, inputs]),
            bias: zeros([1, outputs]),
            packed: None,
        }
    }

    pub fn forward(&self, inputs: Tensor<2>, activation: Activation) -> Tensor<2> {
        let dense = operations::Dense {
            activation,
            packed: self.packed.clone(),
        };
        run(dense, [inputs, self.weight.val(), self.bias.val()])
    }

    /// Says whether the weights will stay as they are, and so may be packed once.
    pub fn settle(&mut self, settled: bool) {
        self.packed = settled.then(Packed::default);
    }
}

#[derive(Module, Debug)]
pub(crate) struct Norm {
    weight: Param<Tensor<2>>,
    bias: Param<Tensor<2>>,
}

impl Norm {
    pub fn of_sum(&self, first: Tensor<2>, second: Tensor<2>, config: &Config) -> Tensor<2> {
        run(
            AddNorm {
                epsilon: config.layer_norm_eps,
            },
            [first, second, self.weight.val(), self.bias.val()],
        )
    }
}

/// One layer of the encoder: self-attention, then a feed-forward network.
#[derive(Module, Debug)]
pub(crate) struct Block {
    /// Gives the queries, keys and values.
    project: Dense,
    mix: Dense,
    attention_norm: Norm,
    widen: Dense,
    narrow: Dense,
    output_norm: Norm,
}

impl Block {
    pub fn forward(&self, states: Tensor<2>, pass: &mut Pass<'_>) -> Tensor<2> {
        let read = pass.attend(self.project.forward(states.clone(), Activation::Identity));
        let change = pass.dropout(self.mix.forward(read, Activation::Identity));
        let states = self.attention_norm.of_sum(change, states, pass.config);

        let wide = self.widen.forward(states.clone(), Activation::Gelu);
        let change = pass.dropout(self.narrow.forward(wide, Activation::Identity));
        self.output_norm.of_sum(change, states, pass.config)
    }

    /// See [`Dense::settle`].
    pub fn settle(&mut self, settled: bool) {
        for dense in [
            &mut self.project,
            &mut self.mix,
            &mut self.widen,
            &mut self.narrow,
        ] {
            dense.settle(settled);
        }
    }
}
