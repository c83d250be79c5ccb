//! The scan on the processor, where burn-flex and burn-ndarray run the SIMD kernels.

use aggro_kernels::Scan;
use aggro_neural::InMemory;
use burn::backend::TensorMetadata;
use burn::backend::tensor::FloatTensor;
use burn::tensor::TensorData;

use super::{Plan, ScanBackend};

/// `InMemory` is another crate's trait, so a blanket impl over it could overlap the others.
trait Simd: InMemory {}

#[cfg(feature = "cpu")]
impl Simd for burn::backend::Flex {}

#[cfg(feature = "ndarray")]
impl Simd for burn::backend::NdArray {}

impl<B: Simd> ScanBackend for B {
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
