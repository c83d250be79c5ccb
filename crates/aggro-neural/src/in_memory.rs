//! How the processor's backends lend their values to the SIMD kernels.

// burn 0.22 marks its ndarray backend as deprecated.
#![cfg_attr(feature = "ndarray", allow(deprecated))]

use std::borrow::Cow;

use burn::backend::Backend;
use burn::backend::tensor::FloatTensor;

const ALL_F32: &str = "every tensor here holds f32";

/// A backend whose tensors are in the processor's memory.
pub trait InMemory: Backend {
    /// Row-major, and copied only if the tensor is not.
    fn floats(tensor: &FloatTensor<Self>) -> Cow<'_, [f32]>;
}

#[cfg(feature = "cpu")]
impl InMemory for burn::backend::Flex {
    fn floats(tensor: &FloatTensor<Self>) -> Cow<'_, [f32]> {
        match tensor.as_slice() {
            Some(values) => values.into(),
            None => tensor
                .to_contiguous()
                .as_slice()
                .expect(ALL_F32)
                .to_vec()
                .into(),
        }
    }
}

#[cfg(feature = "ndarray")]
impl InMemory for burn::backend::NdArray {
    fn floats(tensor: &FloatTensor<Self>) -> Cow<'_, [f32]> {
        let burn::backend::ndarray::NdArrayTensor::F32(storage) = tensor else {
            unreachable!("{ALL_F32}")
        };
        let view = storage.view();
        match view.to_slice() {
            Some(values) => values.into(),
            None => view.iter().copied().collect(),
        }
    }
}
