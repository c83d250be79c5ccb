//! How a kernel on slices becomes a burn operation that autodiff can walk back through.

use std::fmt::Debug;

use aggro_neural::InMemory;
use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, DispatchKindConversion, DispatchTensor, TensorMetadata};
use burn::prelude::*;

use super::Operation;

/// One input of a kernel.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub columns: usize,
}

/// An operation's fused form. Its result has a row for each row of its first input.
pub(crate) trait Kernel<const INPUTS: usize>:
    Operation<INPUTS> + Clone + Debug + Send + 'static
{
    /// With `kept`, a backward pass follows, and gets what is put there.
    fn forward(&self, inputs: [Input<'_>; INPUTS], kept: Option<&mut Vec<f32>>) -> Vec<f32>;

    /// The inputs' gradients. One that is not `wanted` may be left empty.
    fn backward(
        &self,
        inputs: [Input<'_>; INPUTS],
        kept: &[f32],
        of_output: &[f32],
        wanted: [bool; INPUTS],
    ) -> [Vec<f32>; INPUTS];
}

/// Runs the fused form on the processor, and the plain one elsewhere.
pub(crate) fn run<const INPUTS: usize>(
    kernel: impl Kernel<INPUTS>,
    inputs: [Tensor<2>; INPUTS],
) -> Tensor<2> {
    #[cfg(feature = "cpu")]
    if let Some(output) = run_on::<burn::backend::Flex, INPUTS>(&kernel, &inputs) {
        return output;
    }
    #[cfg(feature = "ndarray")]
    #[expect(deprecated, reason = "burn 0.22 still ships it")]
    if let Some(output) = run_on::<burn::backend::NdArray, INPUTS>(&kernel, &inputs) {
        return output;
    }
    kernel.plain(inputs)
}

/// Gives nothing if the inputs are on another backend.
fn run_on<B: InMemory, const INPUTS: usize>(
    kernel: &impl Kernel<INPUTS>,
    inputs: &[Tensor<2>; INPUTS],
) -> Option<Tensor<2>>
where
    DispatchTensor: DispatchKindConversion<B> + DispatchKindConversion<Autodiff<B>>,
{
    let primitive = |input: &Tensor<2>| {
        input
            .clone()
            .without_autodiff()
            .try_into_primitive::<B>()
            .ok()
    };
    let primitives: [_; INPUTS] = all(inputs.iter().map(primitive))?;
    let forward = |kept| {
        let output = lend::<B, _, INPUTS>(&primitives, |inputs| kernel.forward(inputs, kept));
        let [rows, _] = inputs[0].dims();
        let shape = [rows, output.len() / rows];
        B::float_from_data(TensorData::new(output, shape), &primitives[0].device())
    };
    if !inputs.iter().any(Tensor::is_autodiff) {
        return Some(Tensor::from_primitive::<B>(forward(None)));
    }

    let node = |input: &Tensor<2>| {
        let tracked = input.clone().autodiff().try_into_primitive::<Autodiff<B>>();
        Some(tracked.ok()?.into_parts().1)
    };
    let nodes = all(inputs.iter().map(node))?;
    let step = Backward::<B, INPUTS>::prepare::<NoCheckpointing>(Step(kernel.clone()), nodes);
    let output = match step.compute_bound().stateful() {
        OpsKind::Tracked(step) => {
            let mut kept = Vec::new();
            let output = forward(Some(&mut kept));
            step.finish((primitives, kept), output)
        }
        OpsKind::UnTracked(step) => step.finish(forward(None)),
    };
    Some(Tensor::from_primitive::<Autodiff<B>>(output))
}

fn all<T, const COUNT: usize>(items: impl Iterator<Item = Option<T>>) -> Option<[T; COUNT]> {
    items.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn lend<B: InMemory, T, const INPUTS: usize>(
    tensors: &[FloatTensor<B>; INPUTS],
    borrower: impl FnOnce([Input<'_>; INPUTS]) -> T,
) -> T {
    let values = tensors.each_ref().map(B::floats);
    borrower(std::array::from_fn(|index| {
        let [rows, columns] = tensors[index].shape().dims();
        Input {
            values: &values[index],
            rows,
            columns,
        }
    }))
}

#[derive(Debug)]
struct Step<K>(K);

impl<B: InMemory, K: Kernel<INPUTS>, const INPUTS: usize> Backward<B, INPUTS> for Step<K> {
    type State = ([FloatTensor<B>; INPUTS], Vec<f32>);

    fn backward(
        self,
        ops: Ops<Self::State, INPUTS>,
        gradients: &mut Gradients,
        _: &mut Checkpointer,
    ) {
        let (inputs, kept) = ops.state;
        let of_output = gradients.consume::<B>(&ops.node);
        let wanted = ops.parents.each_ref().map(Option::is_some);
        let of_inputs = lend::<B, _, INPUTS>(&inputs, |inputs| {
            self.0
                .backward(inputs, &kept, &B::floats(&of_output), wanted)
        });
        for ((parent, input), gradient) in ops.parents.into_iter().zip(inputs).zip(of_inputs) {
            if let Some(parent) = parent {
                let gradient = TensorData::new(gradient, input.shape());
                gradients.register::<B>(parent.id, B::float_from_data(gradient, &input.device()));
            }
        }
    }
}
