//! BERT's layers on plain weights, which is how the processor scores in every build.

use std::sync::Arc;

use aggro_kernels::InstructionSet;
use aggro_kernels::transformer::{Activation, AddNorm, Attention, QuantizedLayer, Workspace};
use aggro_pretrained::Config;
use rayon::prelude::*;

use crate::checkpoint::{Array, Checkpoint};
use crate::linear::Linear;

/// Is shown each array with its name.
pub(crate) type Visitor<'a> = &'a mut dyn FnMut(&str, Array<'_>);

/// What stands at each of a layer's four matrices.
pub(crate) trait Dense {
    fn visit(&self, name: &str, visitor: Visitor<'_>);
}

/// What a file calls the parts of a network.
pub(crate) struct Names {
    pub layers: &'static str,
    pub dense: [&'static str; 4],
    pub norms: [&'static str; 2],
    pub classifier: &'static str,
}

impl Names {
    pub const CURRENT: Self = Self {
        layers: "layers",
        dense: [
            "query_key_value",
            "attention_output",
            "intermediate",
            "output",
        ],
        norms: ["attention_norm", "output_norm"],
        classifier: "classifier",
    };

    /// Those in the files of release 0.1.
    pub const FIRST: Self = Self {
        layers: "blocks",
        dense: ["project", "mix", "widen", "narrow"],
        classifier: "output",
        ..Self::CURRENT
    };
}

/// Builds layers from a checkpoint.
pub(crate) struct Loader<'a, C> {
    pub checkpoint: &'a C,
    pub config: &'a Config,
    pub names: &'a Names,
}

impl<C: Checkpoint> Loader<'_, C> {
    pub fn array(&self, name: &str, part: &str, shape: [usize; 2]) -> Result<Vec<f32>, C::Error> {
        self.checkpoint.values(&format!("{name}.{part}"), shape)
    }

    pub fn norm(&self, name: &str) -> Result<LayerNorm, C::Error> {
        let row = |part| self.array(name, part, [1, self.config.hidden_size]);
        Ok(LayerNorm {
            weight: row("weight")?,
            bias: row("bias")?,
        })
    }

    /// `dense` is given a name, and the numbers of outputs and of inputs.
    pub fn layers<D>(
        &self,
        prefix: &str,
        count: usize,
        dense: impl Fn(&str, [usize; 2]) -> Result<D, C::Error>,
    ) -> Result<Vec<Arc<Layer<D>>>, C::Error> {
        let (width, wide) = (self.config.hidden_size, self.config.intermediate_size);
        let shapes = [
            [3 * width, width],
            [width, width],
            [wide, width],
            [width, wide],
        ];
        let layer = |index| {
            let name = |part| format!("{prefix}{}.{index}.{part}", self.names.layers);
            let dense = |at: usize| dense(&name(self.names.dense[at]), shapes[at]);
            let norm = |at: usize| self.norm(&name(self.names.norms[at]));
            Ok(Arc::new(Layer {
                dense: [dense(0)?, dense(1)?, dense(2)?, dense(3)?],
                norms: [norm(0)?, norm(1)?],
            }))
        };
        (0..count).map(layer).collect()
    }
}

/// Shows what [`Loader::layers`] reads.
pub(crate) fn visit_layers<D: Dense>(layers: &[Arc<Layer<D>>], prefix: &str, visitor: Visitor<'_>) {
    let names = Names::CURRENT;
    for (index, layer) in layers.iter().enumerate() {
        let name = |part| format!("{prefix}{}.{index}.{part}", names.layers);
        for (dense, part) in layer.dense.iter().zip(names.dense) {
            dense.visit(&name(part), visitor);
        }
        for (norm, part) in layer.norms.iter().zip(names.norms) {
            norm.visit(&name(part), visitor);
        }
    }
}

#[derive(Clone)]
pub(crate) struct LayerNorm {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
}

impl LayerNorm {
    pub fn of_sum(&self, terms: [&[f32]; 2], config: &Config) -> Vec<f32> {
        let norm = AddNorm {
            set: InstructionSet::best(),
            terms,
            scale: &self.weight,
            epsilon: config.layer_norm_eps,
        };
        norm.forward(&self.bias)
    }

    pub fn visit(&self, name: &str, visitor: Visitor<'_>) {
        visitor(&format!("{name}.weight"), Array::Floats(&self.weight));
        visitor(&format!("{name}.bias"), Array::Floats(&self.bias));
    }
}

/// One layer of the encoder: self-attention, then a feed-forward network.
pub(crate) struct Layer<D = Linear> {
    /// In the order of [`Names::dense`].
    pub dense: [D; 4],
    /// After the attention, and after the feed-forward network.
    pub norms: [LayerNorm; 2],
}

/// The same layers with their matrices in 8 bits.
pub(crate) fn quantized(layers: &[Arc<Layer>]) -> Vec<Arc<Layer>> {
    let layer = |layer: &Arc<Layer>| {
        Arc::new(Layer {
            dense: layer.dense.each_ref().map(Linear::quantized),
            norms: layer.norms.clone(),
        })
    };
    layers.par_iter().map(layer).collect()
}

impl Layer {
    /// Replaces the states of sequences of these `lengths`, laid end to end.
    pub fn forward(
        &self,
        states: &mut Vec<f32>,
        lengths: &[usize],
        config: &Config,
        workspace: &mut Workspace,
    ) {
        match self.as_quantized(config) {
            Some(layer) => layer.forward(states, lengths, workspace),
            None => *states = self.in_floats(states, lengths, config),
        }
    }

    pub fn as_quantized(&self, config: &Config) -> Option<QuantizedLayer<'_>> {
        let [a, b, c, d] = self.dense.each_ref().map(Linear::as_quantized);
        Some(QuantizedLayer {
            set: InstructionSet::best(),
            dense: [a?, b?, c?, d?],
            norms: (self.norms.each_ref()).map(|norm| [&norm.weight[..], &norm.bias]),
            heads: config.num_attention_heads,
            epsilon: config.layer_norm_eps,
        })
    }

    fn in_floats(&self, states: &[f32], lengths: &[usize], config: &Config) -> Vec<f32> {
        let [query_key_value, attention_output, intermediate, output] = &self.dense;
        let attention = Attention {
            set: InstructionSet::best(),
            width: config.hidden_size,
            heads: config.num_attention_heads,
            lengths,
            dropout: None,
        };
        let context = attention.forward(&query_key_value.forward(states, Activation::Identity));
        let change = attention_output.forward(&context, Activation::Identity);
        let states = self.norms[0].of_sum([&change, states], config);

        let hidden = intermediate.forward(&states, Activation::Gelu);
        let change = output.forward(&hidden, Activation::Identity);
        self.norms[1].of_sum([&change, &states], config)
    }
}
