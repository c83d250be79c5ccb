//! Each operation on the SIMD kernels.

use std::borrow::Cow;
use std::sync::OnceLock;

use aggro_kernels::InstructionSet;
use aggro_kernels::transformer::{self as simd, Activation, IntegerDense, Weights};
use aggro_neural::{Input, Kernel};
use rayon::prelude::*;

use super::{AddNorm, Attention, Dense};
use crate::adapter::scale;

/// Values in one thread's share of a sum.
const SHARE: usize = 1 << 14;

/// Frozen weights as 16-bit integers, whose rounding is far below the noise of training.
#[derive(Debug)]
pub(crate) struct Packed {
    forward: IntegerDense,
    /// The lower layers never need it.
    backward: OnceLock<IntegerDense>,
}

impl Packed {
    pub fn new(weight: &[f32], inputs: usize) -> Self {
        Self {
            forward: IntegerDense::transposed(InstructionSet::best(), weight, inputs),
            backward: OnceLock::new(),
        }
    }
}

/// `left · right`.
fn product(left: &[f32], right: Input<'_>) -> Vec<f32> {
    Weights::new(InstructionSet::best(), right.values, right.columns).multiply(
        left,
        None,
        Activation::Identity,
    )
}

/// `left · weightᵀ + bias`.
fn linear(left: &[f32], weight: Input<'_>, bias: Option<&[f32]>) -> Vec<f32> {
    Weights::transposed(InstructionSet::best(), weight.values, weight.columns).multiply(
        left,
        bias,
        Activation::Identity,
    )
}

fn sum((mut first, second): (Vec<f32>, Vec<f32>)) -> Vec<f32> {
    let shares = first.par_chunks_mut(SHARE).zip(second.par_chunks(SHARE));
    shares.for_each(|(first, second)| {
        first
            .iter_mut()
            .zip(second)
            .for_each(|(sum, term)| *sum += term)
    });
    first
}

fn scaled(mut values: Vec<f32>, factor: f32) -> Vec<f32> {
    values.iter_mut().for_each(|value| *value *= factor);
    values
}

impl Dense {
    fn sums(&self, [inputs, weight, bias]: [Input<'_>; 3]) -> Vec<f32> {
        match &self.packed {
            Some(packed) => {
                packed
                    .forward
                    .multiply(inputs.values, Some(bias.values), Activation::Identity)
            }
            None => linear(inputs.values, weight, Some(bias.values)),
        }
    }

    fn input_gradient(&self, weight: Input<'_>, gradient: &[f32]) -> Vec<f32> {
        let Some(Packed { backward, .. }) = self.packed.as_deref() else {
            return product(gradient, weight);
        };
        let backward = backward.get().unwrap_or_else(|| {
            // Packing uses rayon, which could steal a job that waits for this same lock.
            let packed = IntegerDense::new(InstructionSet::best(), weight.values, weight.columns);
            backward.get_or_init(|| packed)
        });
        backward.multiply(gradient, None, Activation::Identity)
    }

    fn output(&self, sums: Vec<f32>, saved: Option<&mut Vec<f32>>) -> Vec<f32> {
        if self.activation == Activation::Identity {
            return sums;
        }
        let output = simd::gelu(InstructionSet::best(), &sums);
        if let Some(saved) = saved {
            *saved = sums;
        }
        output
    }

    fn sums_gradient<'a>(&self, sums: &[f32], gradient: &'a [f32]) -> Cow<'a, [f32]> {
        match self.activation {
            Activation::Identity => gradient.into(),
            Activation::Gelu => simd::gelu_backward(InstructionSet::best(), sums, gradient).into(),
        }
    }
}

impl Kernel<3> for Dense {
    fn forward(&self, inputs: [Input<'_>; 3], saved: Option<&mut Vec<f32>>) -> Vec<f32> {
        self.output(self.sums(inputs), saved)
    }

    fn backward(
        &self,
        [inputs, weight, _]: [Input<'_>; 3],
        sums: &[f32],
        gradient: &[f32],
        [input_wanted, ..]: [bool; 3],
    ) -> [Vec<f32>; 3] {
        let (set, gradient) = (InstructionSet::best(), &self.sums_gradient(sums, gradient));
        [
            input_wanted
                .then(|| self.input_gradient(weight, gradient))
                .unwrap_or_default(),
            simd::weight_gradient(set, inputs.values, gradient, inputs.rows),
            simd::column_sums(set, gradient, weight.rows),
        ]
    }
}

/// It saves the sums if the activation needs them, and then the inputs' scaled projection.
impl Kernel<5> for Dense {
    fn forward(
        &self,
        [inputs, weight, bias, down, up]: [Input<'_>; 5],
        mut saved: Option<&mut Vec<f32>>,
    ) -> Vec<f32> {
        let reduced = scaled(linear(inputs.values, down, None), scale(down.rows));
        let sums = sum(rayon::join(
            || self.sums([inputs, weight, bias]),
            || linear(&reduced, up, None),
        ));
        let output = self.output(sums, saved.as_deref_mut());
        if let Some(saved) = saved {
            saved.reserve_exact(reduced.len());
            saved.extend(reduced);
        }
        output
    }

    fn backward(
        &self,
        [inputs, weight, _, down, up]: [Input<'_>; 5],
        saved: &[f32],
        gradient: &[f32],
        [input_wanted, ..]: [bool; 5],
    ) -> [Vec<f32>; 5] {
        let (set, rows) = (InstructionSet::best(), inputs.rows);
        let (sums, reduced) = saved.split_at(saved.len() - rows * down.rows);
        let gradient = &self.sums_gradient(sums, gradient);
        let reduced_gradient = &scaled(product(gradient, up), scale(down.rows));
        let input = || {
            sum((
                self.input_gradient(weight, gradient),
                product(reduced_gradient, down),
            ))
        };
        let parameters = || {
            [
                simd::column_sums(set, gradient, weight.rows),
                simd::weight_gradient(set, inputs.values, reduced_gradient, rows),
                simd::weight_gradient(set, reduced, gradient, rows),
            ]
        };
        let ([bias, down, up], input) = rayon::join(parameters, || input_wanted.then(input));
        [input.unwrap_or_default(), Vec::new(), bias, down, up]
    }
}

impl AddNorm {
    fn on<'a>(&self, [first, second, scale, _]: [Input<'a>; 4]) -> simd::AddNorm<'a> {
        simd::AddNorm {
            set: InstructionSet::best(),
            terms: [first.values, second.values],
            scale: scale.values,
            epsilon: self.epsilon,
        }
    }
}

impl Kernel<4> for AddNorm {
    fn forward(&self, inputs @ [.., shift]: [Input<'_>; 4], _: Option<&mut Vec<f32>>) -> Vec<f32> {
        self.on(inputs).forward(shift.values)
    }

    fn backward(
        &self,
        inputs: [Input<'_>; 4],
        _: &[f32],
        gradient: &[f32],
        _: [bool; 4],
    ) -> [Vec<f32>; 4] {
        let simd::NormGradients { term, scale, shift } = self.on(inputs).backward(gradient);
        [term.clone(), term, scale, shift]
    }
}

impl Attention {
    fn on(&self, inputs: Input<'_>) -> simd::Attention<'_> {
        simd::Attention {
            set: InstructionSet::best(),
            width: inputs.columns / 3,
            heads: self.heads,
            lengths: &self.lengths,
            dropout: self.dropout,
        }
    }
}

impl Kernel<1> for Attention {
    fn forward(&self, [inputs]: [Input<'_>; 1], _: Option<&mut Vec<f32>>) -> Vec<f32> {
        self.on(inputs).forward(inputs.values)
    }

    fn backward(
        &self,
        [inputs]: [Input<'_>; 1],
        _: &[f32],
        gradient: &[f32],
        _: [bool; 1],
    ) -> [Vec<f32>; 1] {
        [self.on(inputs).backward(inputs.values, gradient)]
    }
}
