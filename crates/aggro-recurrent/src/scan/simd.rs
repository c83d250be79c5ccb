//! The scan on the processor: burn-flex and burn-ndarray lend their values to the SIMD kernels.

use std::borrow::Cow;

use aggro_kernels::Scan;
use burn::backend::tensor::FloatTensor;
use burn::backend::{Backend, TensorMetadata};
use burn::tensor::TensorData;

use super::{Plan, ScanBackend};

const ALL_F32: &str = "every tensor here holds f32";

/// A backend whose tensors are in the processor's memory.
pub(super) trait InMemory: Backend {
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

impl<B: InMemory> ScanBackend for B {
    fn scan(source: FloatTensor<B>, recurrent: FloatTensor<B>, plan: Plan) -> FloatTensor<B> {
        let output = kernel::<B>(&plan, &recurrent).forward(&B::floats(&source), &plan.batch);
        let shape = [plan.batch.len(), plan.layer.output_width()];
        B::float_from_data(TensorData::new(output, shape), &source.device())
    }

    fn scan_backward(
        source: FloatTensor<B>,
        recurrent: FloatTensor<B>,
        of_output: FloatTensor<B>,
        plan: Plan,
    ) -> (FloatTensor<B>, FloatTensor<B>) {
        let kernel = kernel::<B>(&plan, &recurrent);
        let gradients = kernel.backward(&B::floats(&source), &plan.batch, &B::floats(&of_output));
        let like = |input: FloatTensor<B>, gradient: Vec<f32>| {
            B::float_from_data(TensorData::new(gradient, input.shape()), &input.device())
        };
        (
            like(source, gradients.source),
            like(recurrent, gradients.recurrent),
        )
    }
}

fn kernel<'a, B: InMemory>(plan: &'a Plan, recurrent: &FloatTensor<B>) -> &'a Scan {
    plan.packed
        .get_or_init(|| Scan::new(plan.layer, &B::floats(recurrent)))
}
