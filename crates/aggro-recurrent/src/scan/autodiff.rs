//! The scan as one node of burn's autodiff graph.

use burn::backend::Autodiff;
use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;

use super::{Plan, ScanBackend};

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
