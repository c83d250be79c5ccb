//! A whole layer on the SIMD kernels, forward and backward, as one node of autodiff's graph.
//!
//! A batch is cut into shards of whole sequences, which go through the layer side by side. So all
//! the work between the products is parallel too, and stays in the cache. The cut depends on the
//! lengths alone, and so the result is the same on any number of threads.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use aggro_kernels::InstructionSet;
use aggro_kernels::transformer::{
    Activation, AddNorm, Attention, Dropout, IntegerDense, Weights, column_sums, gelu,
    gelu_backward, integer_weight_gradient, weight_gradient,
};
use aggro_neural::{Input, Kernel, Random};
use aggro_pretrained::Config;
use rand::RngExt;
use rayon::prelude::*;

use crate::adapter::scale;
use crate::linear::Linear;

/// About the most tokens in a shard.
const SHARD_TOKENS: usize = 256;

/// From this width, rounding a matrix that trains to 16 bits at every step pays for itself.
const ROUNDED_WIDTH: usize = 128;

/// A frozen matrix in 16-bit integers, whose rounding is far below the noise of training.
#[derive(Debug)]
pub(super) struct Packed {
    forward: IntegerDense,
    /// Under an adapter.
    backward: Option<IntegerDense>,
}

impl Packed {
    pub fn new(linear: &Linear, is_adapted: bool) -> Self {
        let (set, inputs) = (InstructionSet::best(), linear.inputs());
        Self {
            forward: IntegerDense::transposed(set, &linear.weight(), inputs),
            backward: is_adapted.then(|| IntegerDense::new(set, &linear.weight(), inputs)),
        }
    }
}

/// One draw of dropout for a layer.
pub(super) struct Masks {
    pub attention: Option<Dropout>,
    /// Factors for what attention adds to the states, and for what the feed-forward network adds.
    pub changes: [Option<Vec<f32>>; 2],
}

impl Masks {
    /// For states of `size` values, from a rate and a seed.
    pub fn draw(noise: Option<(f32, u64)>, shard: usize, size: usize) -> Self {
        let Some((rate, seed)) = noise.filter(|&(rate, _)| rate > 0.0) else {
            return Self {
                attention: None,
                changes: [None, None],
            };
        };
        let mut random = Random::for_network(seed, shard);
        Self {
            attention: Some(Dropout {
                rate,
                seed: random.0.random(),
            }),
            changes: [(); 2].map(|()| Some(random.mask(size, rate))),
        }
    }

    fn apply(&self, change: usize, mut values: Vec<f32>) -> Vec<f32> {
        if let Some(mask) = &self.changes[change] {
            values
                .iter_mut()
                .zip(mask)
                .for_each(|(value, factor)| *value *= factor);
        }
        values
    }
}

/// Its inputs are the states, then each dense layer's matrices that train and its bias, then each
/// norm's weight and bias.
#[derive(Clone)]
pub(super) struct FusedLayer {
    config: Config,
    lengths: Vec<usize>,
    noise: Option<(f32, u64)>,
    frozen: Option<Arc<[Packed; 4]>>,
    tapes: Arc<OnceLock<Vec<Tape>>>,
}

impl std::fmt::Debug for FusedLayer {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("FusedLayer").finish_non_exhaustive()
    }
}

/// What a shard's backward pass needs of its forward one.
struct Tape {
    masks: Masks,
    /// Each dense layer's inputs, projected by its adapter.
    reduced: [Vec<f32>; 4],
    projected: Vec<f32>,
    context: Vec<f32>,
    /// After dropout.
    changes: [Vec<f32>; 2],
    attended: Vec<f32>,
    sums: Vec<f32>,
    hidden: Vec<f32>,
}

struct Shard<'a> {
    number: usize,
    lengths: &'a [usize],
    /// Its place among the values of the states.
    values: Range<usize>,
}

impl FusedLayer {
    pub fn new(
        config: Config,
        lengths: Vec<usize>,
        noise: Option<(f32, u64)>,
        frozen: Option<Arc<[Packed; 4]>>,
    ) -> Self {
        Self {
            config,
            lengths,
            noise,
            frozen,
            tapes: Arc::default(),
        }
    }

    fn shards(&self) -> Vec<Shard<'_>> {
        let tokens: usize = self.lengths.iter().sum();
        // Each shard has gradients of its own, which for whole matrices cost more than they save.
        let count = if self.frozen.is_some() {
            tokens.div_ceil(SHARD_TOKENS).next_multiple_of(2)
        } else {
            1
        };
        let (mut shards, mut first, mut start, mut end) = (Vec::new(), 0, 0, 0);
        for (index, length) in self.lengths.iter().enumerate() {
            end += length;
            let next = self.lengths.get(index + 1);
            if next.is_none_or(|next| (end + next / 2) * count >= (shards.len() + 1) * tokens) {
                let width = self.config.hidden_size;
                shards.push(Shard {
                    number: shards.len(),
                    lengths: &self.lengths[first..=index],
                    values: start * width..end * width,
                });
                (first, start) = (index + 1, end);
            }
        }
        shards
    }

    /// Splits the inputs that follow the states, and packs the matrices for one direction.
    fn parts<'a>(
        &'a self,
        inputs: &'a [Input<'a>],
        is_forward: bool,
    ) -> ([Dense<'a>; 4], &'a [Input<'a>]) {
        let (dense, norms) = inputs.split_at(inputs.len() - 4);
        let dense = std::array::from_fn(|at| {
            let size = dense.len() / 4;
            let (matrices, bias) = dense[at * size..][..size].split_at(size - 1);
            let is_rounded = self.frozen.is_none() && self.config.hidden_size >= ROUNDED_WIDTH;
            let pack = |matrix: &Input<'_>| Trained::new(matrix, is_forward, is_rounded);
            Dense {
                frozen: self.frozen.as_ref().map(|frozen| &frozen[at]),
                matrices: matrices.iter().map(pack).collect(),
                bias: bias[0].values,
                scale: matrices.first().map_or(0.0, |down| scale(down.rows)),
            }
        });
        (dense, norms)
    }

    fn attention<'a>(&self, shard: &Shard<'a>, masks: &Masks) -> Attention<'a> {
        Attention {
            set: InstructionSet::best(),
            width: self.config.hidden_size,
            heads: self.config.num_attention_heads,
            lengths: shard.lengths,
            dropout: masks.attention,
        }
    }

    fn norm<'a>(&self, terms: [&'a [f32]; 2], weight: Input<'a>) -> AddNorm<'a> {
        AddNorm {
            set: InstructionSet::best(),
            terms,
            scale: weight.values,
            epsilon: self.config.layer_norm_eps,
        }
    }
}

impl<const INPUTS: usize> Kernel<INPUTS> for FusedLayer {
    fn forward(&self, inputs: [Input<'_>; INPUTS], saved: Option<&mut Vec<f32>>) -> Vec<f32> {
        let ([query_key_value, attention_output, intermediate, output], norms) =
            self.parts(&inputs[1..], true);
        let run = |shard: Shard<'_>| {
            let states = &inputs[0].values[shard.values.clone()];
            let masks = Masks::draw(self.noise, shard.number, states.len());
            let mut reduced: [Vec<f32>; 4] = Default::default();
            let projected = query_key_value.forward(states, &mut reduced[0]);
            let context = self.attention(&shard, &masks).forward(&projected);
            let first = masks.apply(0, attention_output.forward(&context, &mut reduced[1]));
            let attended = self
                .norm([&first, states], norms[0])
                .forward(norms[1].values);

            let sums = intermediate.forward(&attended, &mut reduced[2]);
            let hidden = gelu(InstructionSet::best(), &sums);
            let second = masks.apply(1, output.forward(&hidden, &mut reduced[3]));
            let states = self
                .norm([&second, &attended], norms[2])
                .forward(norms[3].values);
            let changes = [first, second];
            (
                states,
                Tape {
                    masks,
                    reduced,
                    projected,
                    context,
                    changes,
                    attended,
                    sums,
                    hidden,
                },
            )
        };
        let (states, tapes): (Vec<_>, _) = self.shards().into_par_iter().map(run).unzip();
        if saved.is_some() {
            self.tapes.get_or_init(|| tapes);
        }
        states.concat()
    }

    fn backward(
        &self,
        inputs: [Input<'_>; INPUTS],
        _: &[f32],
        gradient: &[f32],
        wanted: [bool; INPUTS],
    ) -> [Vec<f32>; INPUTS] {
        let ([query_key_value, attention_output, intermediate, output], norms) =
            self.parts(&inputs[1..], false);
        let run = |(shard, tape): (Shard<'_>, &Tape)| {
            let (states, gradient) = (
                &inputs[0].values[shard.values.clone()],
                &gradient[shard.values.clone()],
            );
            let Tape {
                masks,
                reduced,
                changes,
                attended,
                ..
            } = tape;
            let mut dense: [Vec<Vec<f32>>; 4] = Default::default();
            let second = self
                .norm([&changes[1], attended], norms[2])
                .backward(gradient);
            let gradient = masks.apply(1, second.term.clone());
            let gradient =
                output.backward(&tape.hidden, &reduced[3], &gradient, true, &mut dense[3]);
            let gradient = gelu_backward(InstructionSet::best(), &tape.sums, &gradient);
            let gradient =
                intermediate.backward(attended, &reduced[2], &gradient, true, &mut dense[2]);

            let first = self
                .norm([&changes[0], states], norms[0])
                .backward(&sum(gradient, &second.term));
            let gradient = masks.apply(0, first.term.clone());
            let gradient = attention_output.backward(
                &tape.context,
                &reduced[1],
                &gradient,
                true,
                &mut dense[1],
            );
            let gradient = self
                .attention(&shard, masks)
                .backward(&tape.projected, &gradient);
            let gradient =
                query_key_value.backward(states, &reduced[0], &gradient, wanted[0], &mut dense[0]);
            let norms = [first.scale, first.shift, second.scale, second.shift];
            (
                sum(gradient, &first.term),
                dense.into_iter().flatten().chain(norms).collect::<Vec<_>>(),
            )
        };
        let tapes = self.tapes.get().expect("a forward pass came first");
        let (states, mut shards): (Vec<_>, Vec<Vec<_>>) =
            self.shards().into_par_iter().zip(tapes).map(run).unzip();
        let first = shards.remove(0).into_par_iter().enumerate();
        let total = |(at, first): (usize, _)| {
            shards
                .iter()
                .fold(first, |total, shard| sum(total, &shard[at]))
        };
        let totals: Vec<_> = first.map(total).collect();
        let mut gradients = [states.concat()].into_iter().chain(totals);
        std::array::from_fn(|_| gradients.next().unwrap_or_default())
    }
}

/// A matrix that trains, packed for one direction of one step.
enum Trained {
    Floats(Weights),
    Integers(IntegerDense),
}

impl Trained {
    fn new(matrix: &Input<'_>, is_forward: bool, is_rounded: bool) -> Self {
        let (set, values, columns) = (InstructionSet::best(), matrix.values, matrix.columns);
        match (is_rounded, is_forward) {
            (false, true) => Self::Floats(Weights::transposed(set, values, columns)),
            (false, false) => Self::Floats(Weights::new(set, values, columns)),
            (true, true) => Self::Integers(IntegerDense::transposed(set, values, columns)),
            (true, false) => Self::Integers(IntegerDense::new(set, values, columns)),
        }
    }

    fn multiply(&self, left: &[f32], bias: Option<&[f32]>) -> Vec<f32> {
        match self {
            Self::Floats(weights) => weights.multiply(left, bias, Activation::Identity),
            Self::Integers(weights) => weights.multiply(left, bias, Activation::Identity),
        }
    }

    fn gradient(&self, inputs: &[f32], of_output: &[f32], rows: usize) -> Vec<f32> {
        let set = InstructionSet::best();
        match self {
            Self::Floats(_) => weight_gradient(set, inputs, of_output, rows),
            Self::Integers(_) => integer_weight_gradient(set, inputs, of_output, rows),
        }
    }
}

/// A dense layer, packed for one direction.
struct Dense<'a> {
    frozen: Option<&'a Packed>,
    /// What trains: the whole matrix, or else nothing or the two factors of an update.
    matrices: Vec<Trained>,
    bias: &'a [f32],
    /// Of an update.
    scale: f32,
}

impl Dense<'_> {
    fn forward(&self, inputs: &[f32], reduced: &mut Vec<f32>) -> Vec<f32> {
        let Some(frozen) = self.frozen else {
            return self.matrices[0].multiply(inputs, Some(self.bias));
        };
        let sums = frozen
            .forward
            .multiply(inputs, Some(self.bias), Activation::Identity);
        let [down, up] = &self.matrices[..] else {
            return sums;
        };
        *reduced = self.scaled(product(inputs, down));
        sum(sums, &product(reduced, up))
    }

    /// Gives the inputs' gradient if it is `wanted`, and leaves those of its own `parameters`.
    fn backward(
        &self,
        inputs: &[f32],
        reduced: &[f32],
        gradient: &[f32],
        wanted: bool,
        parameters: &mut Vec<Vec<f32>>,
    ) -> Vec<f32> {
        let (set, rows) = (InstructionSet::best(), gradient.len() / self.bias.len());
        let bias = column_sums(set, gradient, self.bias.len());
        let of_inputs = match (
            self.frozen.and_then(|frozen| frozen.backward.as_ref()),
            &self.matrices[..],
        ) {
            (Some(frozen), [down, up]) => {
                let reduced_gradient = self.scaled(product(gradient, up));
                *parameters = vec![
                    down.gradient(inputs, &reduced_gradient, rows),
                    up.gradient(reduced, gradient, rows),
                    bias,
                ];
                wanted.then(|| {
                    sum(
                        frozen.multiply(gradient, None, Activation::Identity),
                        &product(&reduced_gradient, down),
                    )
                })
            }
            (_, whole) => {
                *parameters = vec![whole[0].gradient(inputs, gradient, rows), bias];
                wanted.then(|| product(gradient, &whole[0]))
            }
        };
        of_inputs.unwrap_or_default()
    }

    fn scaled(&self, mut values: Vec<f32>) -> Vec<f32> {
        values.iter_mut().for_each(|value| *value *= self.scale);
        values
    }
}

fn product(left: &[f32], right: &Trained) -> Vec<f32> {
    right.multiply(left, None)
}

fn sum(mut first: Vec<f32>, second: &[f32]) -> Vec<f32> {
    first
        .iter_mut()
        .zip(second)
        .for_each(|(sum, term)| *sum += term);
    first
}
