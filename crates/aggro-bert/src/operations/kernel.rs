//! How a kernel on slices becomes a burn operation that autodiff can walk back through.

use std::fmt::Debug;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::{Autodiff, Flex, TensorMetadata};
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

/// Runs the fused form on Flex, and the plain one elsewhere.
pub(crate) fn run<const INPUTS: usize>(
    kernel: impl Kernel<INPUTS>,
    inputs: [Tensor<2>; INPUTS],
) -> Tensor<2> {
    let on_flex = |input: &Tensor<2>| {
        Some(
            input
                .clone()
                .without_autodiff()
                .try_into_primitive::<Flex>()
                .ok()?
                .to_contiguous(),
        )
    };
    let Some(values) = all(inputs.iter().map(on_flex)) else {
        return kernel.plain(inputs);
    };
    let forward = |kept| {
        let views = values.each_ref().map(view);
        let output = kernel.forward(views, kept);
        let shape = [views[0].rows, output.len() / views[0].rows];
        FlexTensor::from_data(TensorData::new(output, shape))
    };
    if !inputs.iter().any(Tensor::is_autodiff) {
        return Tensor::from_primitive::<Flex>(forward(None));
    }

    let node = |input: &Tensor<2>| {
        Some(
            input
                .clone()
                .autodiff()
                .try_into_primitive::<Autodiff<Flex>>()
                .ok()?
                .into_parts()
                .1,
        )
    };
    let Some(nodes) = all(inputs.iter().map(node)) else {
        return kernel.plain(inputs);
    };
    let output = match Step(kernel.clone())
        .prepare::<NoCheckpointing>(nodes)
        .compute_bound()
        .stateful()
    {
        OpsKind::Tracked(step) => {
            let mut kept = Vec::new();
            let output = forward(Some(&mut kept));
            step.finish((values, kept), output)
        }
        OpsKind::UnTracked(step) => step.finish(forward(None)),
    };
    Tensor::from_primitive::<Autodiff<Flex>>(output)
}

fn all<T, const COUNT: usize>(items: impl Iterator<Item = Option<T>>) -> Option<[T; COUNT]> {
    items.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn view(contiguous: &FlexTensor) -> Input<'_> {
    let [rows, columns] = contiguous.shape().dims();
    Input {
        values: contiguous.as_slice().expect("every tensor here holds f32"),
        rows,
        columns,
    }
}

#[derive(Debug)]
struct Step<K>(K);

impl<K: Kernel<INPUTS>, const INPUTS: usize> Backward<Flex, INPUTS> for Step<K> {
    type State = ([FlexTensor; INPUTS], Vec<f32>);

    fn backward(
        self,
        ops: Ops<Self::State, INPUTS>,
        gradients: &mut Gradients,
        _: &mut Checkpointer,
    ) {
        let (inputs, kept) = ops.state;
        let of_output = gradients.consume::<Flex>(&ops.node).to_contiguous();
        let wanted = ops.parents.each_ref().map(Option::is_some);
        let of_inputs = self.0.backward(
            inputs.each_ref().map(view),
            &kept,
            view(&of_output).values,
            wanted,
        );
        for ((parent, input), gradient) in ops.parents.into_iter().zip(inputs).zip(of_inputs) {
            if let Some(parent) = parent {
                gradients.register::<Flex>(
                    parent.id,
                    FlexTensor::from_data(TensorData::new(gradient, input.shape())),
                );
            }
        }
    }
}
