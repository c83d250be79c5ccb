//! Each operation on the SIMD kernels.

use aggro_kernels::InstructionSet;
use aggro_kernels::transformer::{self as simd, Activation, Weights};

use super::kernel::{Input, Kernel};
use super::{AddNorm, Attention, Dense};

impl Kernel<3> for Dense {
    fn forward(
        &self,
        [inputs, weight, bias]: [Input<'_>; 3],
        kept: Option<&mut Vec<f32>>,
    ) -> Vec<f32> {
        let set = InstructionSet::best();
        let fresh;
        let weights = match self.packed.as_deref().and_then(|packed| packed.get()) {
            Some(weights) => weights,
            None => {
                // Packing uses rayon, which could steal a job that waits for this same lock.
                fresh = Weights::transposed(set, weight.values, weight.columns);
                match &self.packed {
                    Some(packed) => packed.get_or_init(|| fresh),
                    None => &fresh,
                }
            }
        };
        match (self.activation, kept) {
            (Activation::Gelu, Some(sums)) => {
                *sums = weights.multiply(inputs.values, Some(bias.values), Activation::Identity);
                simd::gelu(set, sums)
            }
            _ => weights.multiply(inputs.values, Some(bias.values), self.activation),
        }
    }

    fn backward(
        &self,
        [inputs, weight, _]: [Input<'_>; 3],
        sums: &[f32],
        of_output: &[f32],
        [input_wanted, ..]: [bool; 3],
    ) -> [Vec<f32>; 3] {
        let set = InstructionSet::best();
        let of_sums = match self.activation {
            Activation::Identity => of_output,
            Activation::Gelu => &simd::gelu_backward(set, sums, of_output),
        };
        let of_inputs = input_wanted.then(|| {
            Weights::new(set, weight.values, weight.columns).multiply(
                of_sums,
                None,
                Activation::Identity,
            )
        });
        [
            of_inputs.unwrap_or_default(),
            simd::weight_gradient(set, inputs.values, of_sums, inputs.rows),
            simd::column_sums(set, of_sums, weight.rows),
        ]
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
        of_output: &[f32],
        _: [bool; 4],
    ) -> [Vec<f32>; 4] {
        let simd::NormGradients { term, scale, shift } = self.on(inputs).backward(of_output);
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
        of_output: &[f32],
        _: [bool; 1],
    ) -> [Vec<f32>; 1] {
        [self.on(inputs).backward(inputs.values, of_output)]
    }
}
