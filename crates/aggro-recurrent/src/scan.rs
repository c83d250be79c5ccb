//! A recurrent layer as one burn operation, with its own backward pass.

use std::sync::{Arc, OnceLock};

use aggro_kernels::{Batch, Layer, Scan};
use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Backend, Dispatch, Flex, TensorMetadata, backend_extension};
use burn::prelude::*;

/// The recurrent weights as the SIMD kernels want them, packed at first use.
pub(crate) type Packed = Arc<OnceLock<Scan>>;

/// The operation's inputs that are not tensors.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub layer: Layer,
    pub batch: Arc<Batch>,
    pub packed: Packed,
}

/// See [`Scan`] for what `source` holds.
pub(crate) fn scan(source: Tensor<2>, recurrent: Tensor<2>, plan: Plan) -> Tensor<2> {
    Tensor::from_dispatch(Dispatch::scan(
        source.into_dispatch(),
        recurrent.into_dispatch(),
        plan,
    ))
}

#[backend_extension(Autodiff, Flex)]
trait ScanBackend: Backend {
    fn scan(
        source: FloatTensor<Self>,
        recurrent: FloatTensor<Self>,
        plan: Plan,
    ) -> FloatTensor<Self>;

    /// Gives the gradients of `source` and `recurrent`.
    fn scan_backward(
        source: FloatTensor<Self>,
        recurrent: FloatTensor<Self>,
        of_output: FloatTensor<Self>,
        plan: Plan,
    ) -> (FloatTensor<Self>, FloatTensor<Self>);
}

impl<B: ScanBackend, C: CheckpointStrategy> ScanBackend for Autodiff<B, C> {
    fn scan(
        source: FloatTensor<Self>,
        recurrent: FloatTensor<Self>,
        plan: Plan,
    ) -> FloatTensor<Self> {
        let ((source, source_node), (recurrent, recurrent_node)) =
            (source.into_parts(), recurrent.into_parts());
        let output = B::scan(source.clone(), recurrent.clone(), plan.clone());
        match ScanStep
            .prepare::<C>([source_node, recurrent_node])
            .compute_bound()
            .stateful()
        {
            OpsKind::Tracked(step) => step.finish((source, recurrent, plan), output),
            OpsKind::UnTracked(step) => step.finish(output),
        }
    }

    fn scan_backward(
        _: FloatTensor<Self>,
        _: FloatTensor<Self>,
        _: FloatTensor<Self>,
        _: Plan,
    ) -> (FloatTensor<Self>, FloatTensor<Self>) {
        unreachable!("only the inner backend walks back")
    }
}

#[derive(Debug)]
struct ScanStep;

impl<B: ScanBackend> Backward<B, 2> for ScanStep {
    type State = (FloatTensor<B>, FloatTensor<B>, Plan);

    fn backward(self, ops: Ops<Self::State, 2>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let (source, recurrent, plan) = ops.state;
        let of_output = gradients.consume::<B>(&ops.node);
        let (of_source, of_recurrent) = B::scan_backward(source, recurrent, of_output, plan);
        for (parent, gradient) in ops.parents.into_iter().zip([of_source, of_recurrent]) {
            if let Some(parent) = parent {
                gradients.register::<B>(parent.id, gradient);
            }
        }
    }
}

impl ScanBackend for Flex {
    fn scan(source: FlexTensor, recurrent: FlexTensor, plan: Plan) -> FlexTensor {
        let output =
            kernel(&plan, &recurrent).forward(floats(&source.to_contiguous()), &plan.batch);
        FlexTensor::from_data(TensorData::new(
            output,
            [plan.batch.len(), plan.layer.output_width()],
        ))
    }

    fn scan_backward(
        source: FlexTensor,
        recurrent: FlexTensor,
        of_output: FlexTensor,
        plan: Plan,
    ) -> (FlexTensor, FlexTensor) {
        let (source, of_output) = (source.to_contiguous(), of_output.to_contiguous());
        let gradients =
            kernel(&plan, &recurrent).backward(floats(&source), &plan.batch, floats(&of_output));
        (
            FlexTensor::from_data(TensorData::new(gradients.source, source.shape())),
            FlexTensor::from_data(TensorData::new(gradients.recurrent, recurrent.shape())),
        )
    }
}

fn kernel<'a>(plan: &'a Plan, recurrent: &FlexTensor) -> &'a Scan {
    plan.packed
        .get_or_init(|| Scan::new(plan.layer, floats(&recurrent.to_contiguous())))
}

fn floats(contiguous: &FlexTensor) -> &[f32] {
    contiguous.as_slice().expect("every tensor here holds f32")
}
