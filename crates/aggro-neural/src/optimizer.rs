//! AdamW, RMSprop and gradient clipping, each one SIMD pass over memory on Flex.
//!
//! burn's optimisers are a dozen tensor operations, which for a large network on a processor cost
//! as much as the rest of the step. They clip each tensor alone, and reload their state on a device
//! of burn's choosing.

use aggro_kernels::{AdamStep, InstructionSet};
use burn::module::{ModuleMapper, ModuleVisitor, Param};
use burn::optim::GradientsParams;
use burn::prelude::*;

use crate::{Rule, is_in_memory, lend, values, visit_weights};

impl Rule {
    /// The factors of step number `time`, from 1.
    fn step(self, rate: f64, time: usize, is_matrix: bool) -> AdamStep {
        let Self::AdamW { weight_decay } = self else {
            return AdamStep {
                memory: [0.0, 0.9],
                kept: 1.0,
                rate: rate as f32,
                epsilon: 1e-7,
            };
        };
        let memory = [0.9, 0.999];
        let [first, second] = memory.map(|memory| 1.0 - f64::from(memory).powf(time as f64));
        AdamStep {
            memory,
            kept: 1.0 - f32::from(is_matrix) * rate as f32 * weight_decay,
            rate: (rate * second.sqrt() / first) as f32,
            epsilon: (1e-8 * second.sqrt()) as f32,
        }
    }
}

/// The running means of each weight tensor's gradient and of its square, flattened.
pub(crate) type Moments = Vec<[Tensor<1>; 2]>;

pub(crate) fn zero_moments(network: &impl Module) -> Moments {
    let mut moments = Vec::new();
    visit_weights(network, |_, weights| {
        moments.push([weights.zeros_like(), weights.zeros_like()])
    });
    moments
}

/// Takes step number `time`, from 1. Weights that have no gradient stay.
pub(crate) fn update<M: Module>(
    network: M,
    gradients: GradientsParams,
    moments: &mut Moments,
    (rule, rate, time): (Rule, f64, usize),
) -> M {
    network.map(&mut Update {
        step: |is_matrix| rule.step(rate, time, is_matrix),
        gradients,
        old: std::mem::take(moments).into_iter(),
        new: moments,
    })
}

struct Update<'a, F> {
    step: F,
    gradients: GradientsParams,
    old: std::vec::IntoIter<[Tensor<1>; 2]>,
    new: &'a mut Moments,
}

impl<F: Fn(bool) -> AdamStep> ModuleMapper for Update<'_, F> {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let moments = self.old.next().expect("the moments are this network's");
        let Some(gradient) = self.gradients.remove::<D>(param.id) else {
            self.new.push(moments);
            return param;
        };
        param.map(|weights| {
            let shape = weights.dims();
            let step = (self.step)(shape.iter().filter(|&&size| size > 1).count() > 1);
            let (weights, moments) = apply(
                step,
                weights.inner().reshape([-1]),
                gradient.reshape([-1]),
                moments,
            );
            self.new.push(moments);
            Tensor::from_inner(weights.reshape(shape)).require_grad()
        })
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
    if is_in_memory(&tensor) {
        let device = tensor.device();
        let sum = lend(&[tensor.reshape([1, -1])], |[tensor]| {
            aggro_kernels::squared_norm(InstructionSet::best(), tensor.values)
        });
        return Tensor::from_floats([sum], &device);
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

/// Only Flex lets a tensor be changed in place.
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
}

#[cfg(all(test, feature = "cpu"))]
mod tests {
    use burn::optim::{AdamWConfig, RmsPropConfig};

    use super::*;
    use crate::Random;

    #[track_caller]
    fn assert_close(left: Tensor<2>, right: Tensor<2>) {
        assert!(values((left - right).abs().max())[0] < 1e-6);
    }

    #[test]
    fn it_steps_as_burns_optimisers_do_and_spares_a_bias_the_decay() {
        let (device, mut random) = (Device::flex(), Random::new(0));
        let adamw = |decay| {
            AdamWConfig::new()
                .with_epsilon(1e-8)
                .with_weight_decay(decay)
                .init()
        };
        let rmsprop = RmsPropConfig::new()
            .with_alpha(0.9)
            .with_momentum(0.0)
            .with_epsilon(1e-7);
        for (rows, rule, mut reference) in [
            (7, Rule::AdamW { weight_decay: 0.3 }, adamw(0.3)),
            (1, Rule::AdamW { weight_decay: 0.3 }, adamw(0.0)),
            (7, Rule::RmsProp, rmsprop.init()),
        ] {
            let mut ours = random.weights(rows, 45, &device.clone().autodiff());
            let (mut theirs, mut moments) = (ours.clone(), zero_moments(&ours));
            for time in 1..=5 {
                let (id, gradient) = (ours.id, random.weights(45, rows, &device).val().transpose());
                let gradients = || {
                    let mut gradients = GradientsParams::new();
                    gradients.register(id, gradient.clone());
                    gradients
                };
                ours = update(ours, gradients(), &mut moments, (rule, 0.01, time));
                theirs = reference.step(0.01, theirs, gradients());
            }
            assert_close(ours.val().inner(), theirs.val().inner());
        }
    }

    #[test]
    fn the_plain_step_is_the_fused_one() {
        let mut random = Random::new(0);
        let [weights, gradients, means, roots] =
            [(); 4].map(|()| random.weights(3, 50, &Device::flex()).val());
        let step = AdamStep {
            memory: [0.9, 0.999],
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
