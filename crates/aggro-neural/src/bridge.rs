//! The one bridge from burn to code of our own: a function with its own backward pass as a node of
//! autodiff's graph, and tensors lent to the SIMD kernels as slices.
//!
//! Only this crate names the processor's backends, so a model crate runs on any that is built.

// burn 0.22 marks its ndarray backend as deprecated.
#![cfg_attr(feature = "ndarray", allow(deprecated))]

use std::fmt::Debug;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::{Autodiff, Backend, DispatchKindConversion, DispatchTensor};
use burn::prelude::*;

use crate::{matrix, values};

/// A function of `INPUTS` matrices that has its own backward pass. It sees them without autodiff.
pub trait Function<const INPUTS: usize>: Clone + Debug + Send + 'static {
    /// With `saved`, a backward pass follows, and gets what is put there.
    fn output(&self, inputs: &[Tensor<2>; INPUTS], saved: Option<&mut Vec<f32>>) -> Tensor<2>;

    /// The inputs' gradients, from the output's. One that is not `wanted` may be left out.
    fn gradients(
        &self,
        inputs: &[Tensor<2>; INPUTS],
        saved: &[f32],
        gradient: Tensor<2>,
        wanted: [bool; INPUTS],
    ) -> [Option<Tensor<2>>; INPUTS];

    /// Runs it, as one node of the graph if an input has autodiff.
    fn apply(&self, inputs: [Tensor<2>; INPUTS]) -> Tensor<2> {
        if !inputs.iter().any(Tensor::is_autodiff) {
            return self.output(&inputs, None);
        }
        let backends: &[Track<Self, INPUTS>] = &[
            #[cfg(feature = "cpu")]
            track::<burn::backend::Flex, Self, INPUTS>,
            #[cfg(feature = "ndarray")]
            track::<burn::backend::NdArray, Self, INPUTS>,
            #[cfg(feature = "wgpu")]
            track::<burn::backend::Wgpu, Self, INPUTS>,
        ];
        let output = backends.iter().find_map(|track| track(self, &inputs));
        output.expect("every tensor is on a device that this crate opened")
    }
}

/// A matrix, lent.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// Row-major.
    pub values: &'a [f32],
    /// Its height.
    pub rows: usize,
    /// Its width.
    pub columns: usize,
}

/// A [`Function`] on slices, whose result has a row for each row of its first input.
pub trait Kernel<const INPUTS: usize>: Clone + Debug + Send + 'static {
    /// As [`Function::output`].
    fn forward(&self, inputs: [Input<'_>; INPUTS], saved: Option<&mut Vec<f32>>) -> Vec<f32>;

    /// As [`Function::gradients`]. One that is not `wanted` may be left empty.
    fn backward(
        &self,
        inputs: [Input<'_>; INPUTS],
        saved: &[f32],
        gradient: &[f32],
        wanted: [bool; INPUTS],
    ) -> [Vec<f32>; INPUTS];
}

impl<K: Kernel<INPUTS>, const INPUTS: usize> Function<INPUTS> for K {
    fn output(&self, inputs: &[Tensor<2>; INPUTS], saved: Option<&mut Vec<f32>>) -> Tensor<2> {
        let output = lend(inputs, |inputs| self.forward(inputs, saved));
        let width = output.len() / inputs[0].dims()[0];
        matrix(output, width, &inputs[0].device())
    }

    fn gradients(
        &self,
        inputs: &[Tensor<2>; INPUTS],
        saved: &[f32],
        gradient: Tensor<2>,
        wanted: [bool; INPUTS],
    ) -> [Option<Tensor<2>>; INPUTS] {
        let mut gradients = lend(&[gradient], |[gradient]| {
            lend(inputs, |inputs| {
                self.backward(inputs, saved, gradient.values, wanted)
            })
        });
        std::array::from_fn(|index| {
            let (input, gradient) = (&inputs[index], std::mem::take(&mut gradients[index]));
            wanted[index].then(|| matrix(gradient, input.dims()[1], &input.device()))
        })
    }
}

/// Whether a tensor is in the processor's memory, where the SIMD kernels can read it.
pub fn is_in_memory<const D: usize>(tensor: &Tensor<D>) -> bool {
    let device = tensor.device().without_autodiff();
    let processors = [crate::Device::Cpu, crate::Device::NdArray].into_iter();
    processors
        .filter_map(|processor| processor.open().ok())
        .any(|processor| processor == device)
}

/// Lends matrices that have no autodiff. They are copied unless they lie in memory, row-major.
pub fn lend<T, const COUNT: usize>(
    tensors: &[Tensor<2>; COUNT],
    borrower: impl FnOnce([Input<'_>; COUNT]) -> T,
) -> T {
    let buffers = tensors.each_ref().map(Buffer::of);
    borrower(std::array::from_fn(|index| {
        let [rows, columns] = tensors[index].dims();
        let values = buffers[index]
            .values()
            .expect("it was seen to be row-major");
        Input {
            values,
            rows,
            columns,
        }
    }))
}

enum Buffer {
    #[cfg(feature = "cpu")]
    Flex(burn::backend::flex::FlexTensor),
    #[cfg(feature = "ndarray")]
    NdArray(burn::backend::ndarray::NdArrayTensor),
    Copied(Vec<f32>),
}

impl Buffer {
    fn of(tensor: &Tensor<2>) -> Self {
        let shared: [Result<Self, ()>; _] = [
            #[cfg(feature = "cpu")]
            (tensor.clone().try_into_primitive::<burn::backend::Flex>())
                .map(Self::Flex)
                .map_err(drop),
            #[cfg(feature = "ndarray")]
            (tensor
                .clone()
                .try_into_primitive::<burn::backend::NdArray>())
            .map(Self::NdArray)
            .map_err(drop),
        ];
        (shared.into_iter().flatten())
            .find(|buffer| buffer.values().is_some())
            .unwrap_or_else(|| Self::Copied(values(tensor.clone())))
    }

    fn values(&self) -> Option<&[f32]> {
        match self {
            #[cfg(feature = "cpu")]
            Self::Flex(tensor) => tensor.as_slice(),
            #[cfg(feature = "ndarray")]
            Self::NdArray(tensor) => match tensor {
                burn::backend::ndarray::NdArrayTensor::F32(storage) => storage.view().to_slice(),
                _ => None,
            },
            Self::Copied(values) => Some(values),
        }
    }
}

type Track<F, const INPUTS: usize> = fn(&F, &[Tensor<2>; INPUTS]) -> Option<Tensor<2>>;

/// Gives nothing if the inputs are on another backend.
fn track<B: Backend, F: Function<INPUTS>, const INPUTS: usize>(
    function: &F,
    inputs: &[Tensor<2>; INPUTS],
) -> Option<Tensor<2>>
where
    DispatchTensor: DispatchKindConversion<B> + DispatchKindConversion<Autodiff<B>>,
{
    let node = |input: &Tensor<2>| {
        let tracked = input.clone().autodiff().try_into_primitive::<Autodiff<B>>();
        Some(tracked.ok()?.into_parts().1)
    };
    let nodes: Vec<_> = inputs.iter().map(node).collect::<Option<_>>()?;
    let inputs = inputs.clone().map(Tensor::without_autodiff);
    let step = Backward::<B, INPUTS>::prepare::<NoCheckpointing>(
        Node(function.clone()),
        nodes.try_into().ok()?,
    );
    let output = match step.compute_bound().stateful() {
        OpsKind::Tracked(step) => {
            let mut saved = Vec::new();
            let output = function.output(&inputs, Some(&mut saved));
            step.finish((inputs, saved), output.try_into_primitive::<B>().ok()?)
        }
        OpsKind::UnTracked(step) => {
            let output = function.output(&inputs, None);
            step.finish(output.try_into_primitive::<B>().ok()?)
        }
    };
    Some(Tensor::from_primitive::<Autodiff<B>>(output))
}

#[derive(Debug)]
struct Node<F>(F);

impl<B: Backend, F: Function<INPUTS>, const INPUTS: usize> Backward<B, INPUTS> for Node<F>
where
    DispatchTensor: DispatchKindConversion<B>,
{
    type State = ([Tensor<2>; INPUTS], Vec<f32>);

    fn backward(self, ops: Ops<Self::State, INPUTS>, all: &mut Gradients, _: &mut Checkpointer) {
        let (inputs, saved) = ops.state;
        let gradient = Tensor::from_primitive::<B>(all.consume::<B>(&ops.node));
        let wanted = ops.parents.each_ref().map(Option::is_some);
        let gradients = self.0.gradients(&inputs, &saved, gradient, wanted);
        for pair in ops.parents.into_iter().zip(gradients) {
            if let (Some(parent), Some(gradient)) = pair {
                let gradient = gradient.try_into_primitive::<B>();
                all.register::<B>(parent.id, gradient.expect("it is on its input's device"));
            }
        }
    }
}
