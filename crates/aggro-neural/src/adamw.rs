//! AdamW and gradient clipping, each one SIMD pass over memory on Flex.
//!
//! burn's AdamW is a dozen tensor operations, which for a large network on a processor cost as much
//! as the rest of the step. Its clipping is of each tensor alone.

use aggro_kernels::AdamStep;
use burn::module::{ModuleVisitor, Param};
use burn::optim::{
    AdaptiveMomentumState, GradientsParams, LearningRate, ModuleOptimizer, Optimizer,
};
use burn::prelude::*;

use crate::values;

const MEMORY: [f32; 2] = [0.9, 0.999];
const EPSILON: f64 = 1e-8;

/// AdamW with PyTorch's constants. Only matrices decay, and with a decay of 0 it is Adam.
pub fn adamw(weight_decay: f32) -> ModuleOptimizer {
    AdamW { weight_decay }.into()
}

#[derive(Clone)]
struct AdamW {
    weight_decay: f32,
}

impl Optimizer for AdamW {
    type State<const D: usize> = AdaptiveMomentumState<D>;

    fn step<const D: usize>(
        &self,
        rate: LearningRate,
        weights: Tensor<D>,
        gradients: Tensor<D>,
        state: Option<Self::State<D>>,
    ) -> (Tensor<D>, Option<Self::State<D>>) {
        let (time, moments) = match state {
            Some(state) => (state.time + 1, [state.moment_1, state.moment_2]),
            None => (1, [weights.zeros_like(), weights.zeros_like()]),
        };
        let is_matrix = weights.dims().iter().filter(|&&size| size > 1).count() > 1;
        let [first, second] = MEMORY.map(|memory| 1.0 - f64::from(memory).powf(time as f64));
        let step = AdamStep {
            memory: MEMORY,
            kept: if is_matrix {
                1.0 - rate as f32 * self.weight_decay
            } else {
                1.0
            },
            rate: (rate * second.sqrt() / first) as f32,
            epsilon: (EPSILON * second.sqrt()) as f32,
        };
        let (weights, [moment_1, moment_2]) = apply(step, weights, gradients, moments);
        (
            weights,
            Some(AdaptiveMomentumState {
                time,
                moment_1,
                moment_2,
                max_moment_2: None,
            }),
        )
    }

    fn to_device<const D: usize>(state: Self::State<D>, device: &Device) -> Self::State<D> {
        state.to_device(device)
    }
}

fn apply<const D: usize>(
    step: AdamStep,
    weights: Tensor<D>,
    gradients: Tensor<D>,
    moments: [Tensor<D>; 2],
) -> (Tensor<D>, [Tensor<D>; 2]) {
    #[cfg(feature = "cpu")]
    if let Some(gradients) = flex::of(gradients.clone()) {
        return flex::apply(step, weights, &gradients, moments);
    }
    apply_plainly(step, weights, gradients, moments)
}

fn apply_plainly<const D: usize>(
    step: AdamStep,
    weights: Tensor<D>,
    gradients: Tensor<D>,
    [means, squares]: [Tensor<D>; 2],
) -> (Tensor<D>, [Tensor<D>; 2]) {
    let [first, second] = step.memory;
    let means = means * first + gradients.clone() * (1.0 - first);
    let squares = squares * second + gradients.square() * (1.0 - second);
    let change = means.clone() * step.rate / (squares.clone().sqrt() + step.epsilon);
    (weights * step.kept - change, [means, squares])
}

/// Shortens all of a network's gradients together to a norm of `most`, and gives the norm before.
pub(crate) fn clip(network: &impl Module, gradients: &mut GradientsParams, most: f32) -> f32 {
    let mut measure = Measure {
        gradients,
        squares: Vec::new(),
    };
    network.visit(&mut measure);
    let norm = values(Tensor::cat(measure.squares, 0))
        .iter()
        .sum::<f32>()
        .sqrt();
    if norm > most {
        network.visit(&mut Scale {
            gradients,
            factor: most / norm,
        });
    }
    norm
}

struct Measure<'a> {
    gradients: &'a GradientsParams,
    /// Tensors, so that a graphics adapter is waited for once.
    squares: Vec<Tensor<1>>,
}

impl ModuleVisitor for Measure<'_> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        self.squares
            .extend(self.gradients.get::<D>(param.id).map(squared_norm));
    }
}

fn squared_norm<const D: usize>(tensor: Tensor<D>) -> Tensor<1> {
    #[cfg(feature = "cpu")]
    if let Some(values) = flex::of(tensor.clone()) {
        return Tensor::from_floats([flex::squared_norm(&values)], &tensor.device());
    }
    tensor.square().sum()
}

struct Scale<'a> {
    gradients: &'a mut GradientsParams,
    factor: f32,
}

impl ModuleVisitor for Scale<'_> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        if let Some(gradient) = self.gradients.remove::<D>(param.id) {
            self.gradients.register(param.id, gradient * self.factor);
        }
    }
}

#[cfg(feature = "cpu")]
mod flex {
    use aggro_kernels::{AdamStep, InstructionSet};
    use burn::backend::flex::FlexTensor;
    use burn::backend::{Flex, TensorMetadata};
    use burn::prelude::*;

    /// The tensor with a buffer that holds exactly its values, in order, if it is on Flex.
    pub fn of<const D: usize>(tensor: Tensor<D>) -> Option<FlexTensor> {
        let tensor = tensor.try_into_primitive::<Flex>().ok()?.to_contiguous();
        let is_whole = tensor.storage::<f32>().len() == tensor.shape().num_elements();
        Some(if is_whole {
            tensor
        } else {
            FlexTensor::from_data(tensor.into_data())
        })
    }

    pub fn apply<const D: usize>(
        step: AdamStep,
        weights: Tensor<D>,
        gradients: &FlexTensor,
        moments: [Tensor<D>; 2],
    ) -> (Tensor<D>, [Tensor<D>; 2]) {
        let own = |tensor| of(tensor).expect("weights are on the device of their gradients");
        let (mut weights, mut moments) = (own(weights), moments.map(own));
        let slices = moments.each_mut().map(|moment| moment.storage_mut());
        step.apply(
            InstructionSet::best(),
            weights.storage_mut(),
            gradients.storage(),
            slices,
        );
        (
            Tensor::from_primitive::<Flex>(weights),
            moments.map(Tensor::from_primitive::<Flex>),
        )
    }

    pub fn squared_norm(tensor: &FlexTensor) -> f32 {
        aggro_kernels::squared_norm(InstructionSet::best(), tensor.storage())
    }
}

#[cfg(all(test, feature = "cpu"))]
mod tests {
    use burn::optim::AdamWConfig;

    use super::*;
    use crate::Random;

    #[track_caller]
    fn assert_close(left: Tensor<2>, right: Tensor<2>) {
        assert!(values((left - right).abs().max())[0] < 1e-6);
    }

    #[test]
    fn it_steps_as_burns_adamw_does_and_spares_a_bias_the_decay() {
        let (device, mut random) = (Device::flex(), Random::new(0));
        for (rows, decay) in [(7, 0.3), (1, 0.0)] {
            let theirs = AdamWConfig::new()
                .with_epsilon(1e-8)
                .with_weight_decay(decay)
                .build();
            let start = random.weights(rows, 45, &device).val();
            let (mut ours_now, mut theirs_now) = ((start.clone(), None), (start, None));
            for _ in 0..5 {
                let gradients = random.weights(45, rows, &device).val().transpose();
                ours_now = AdamW { weight_decay: 0.3 }.step(
                    0.01,
                    ours_now.0,
                    gradients.clone(),
                    ours_now.1,
                );
                theirs_now = theirs.step(0.01, theirs_now.0, gradients, theirs_now.1);
            }
            assert_close(ours_now.0, theirs_now.0);
        }
    }

    #[test]
    fn the_plain_step_is_the_fused_one() {
        let mut random = Random::new(0);
        let [weights, gradients, means, roots] =
            [(); 4].map(|()| random.weights(3, 50, &Device::flex()).val());
        let step = AdamStep {
            memory: MEMORY,
            kept: 0.9,
            rate: 0.01,
            epsilon: 0.1,
        };
        let moments = [means, roots.square()];
        let (plain, [mean, square]) =
            apply_plainly(step, weights.clone(), gradients.clone(), moments.clone());
        let (fused, [fused_mean, fused_square]) = apply(step, weights, gradients, moments);
        assert_close(plain, fused);
        assert_close(mean, fused_mean);
        assert_close(square, fused_square);
    }

    #[test]
    fn clipping_shortens_all_gradients_by_one_factor() {
        let (device, mut random) = (Device::flex(), Random::new(0));
        let network = vec![random.weights(1, 1, &device), random.weights(1, 1, &device)];
        let mut gradients = GradientsParams::new();
        gradients.register(network[0].id, Tensor::<2>::from_floats([[3.0]], &device));
        gradients.register(network[1].id, Tensor::<2>::from_floats([[-4.0]], &device));

        assert_eq!(clip(&network, &mut gradients, 6.0), 5.0);
        assert_eq!(clip(&network, &mut gradients, 2.5), 5.0);
        let clipped = |index: usize| values(gradients.get::<2>(network[index].id).unwrap())[0];
        assert_eq!([clipped(0), clipped(1)], [1.5, -2.0]);
    }
}
