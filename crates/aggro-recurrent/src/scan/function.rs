//! The scan as a node of burn's graph.

use std::sync::{Arc, Mutex, PoisonError};

use aggro_kernels::{Batch, Layer, Purpose, Scan, Steps};
use aggro_neural::{Function, lend, matrix};
use burn::prelude::*;

#[cfg(feature = "wgpu")]
use super::gpu::Pass;

/// A function of a source, as [`Scan`] describes it, and of the recurrent weights.
///
/// A tensor that the GPU's kernels cannot take goes through the SIMD ones, wherever it lies.
#[derive(Clone, Debug)]
pub(crate) struct FusedScan {
    pub layer: Layer,
    pub batch: Arc<Batch>,
    /// What the forward pass leaves for the backward one.
    kept: Arc<Mutex<Option<(Scan, Steps)>>>,
}

impl FusedScan {
    pub fn new(layer: Layer, mut batch: Batch) -> Self {
        batch.purpose = Purpose::Learning;
        Self {
            layer,
            batch: Arc::new(batch),
            kept: Arc::default(),
        }
    }
}

impl Function<2> for FusedScan {
    fn output(&self, inputs: &[Tensor<2>; 2], saved: Option<&mut Vec<f32>>) -> Tensor<2> {
        #[cfg(feature = "wgpu")]
        if let Some(pass) = Pass::new(inputs, self.layer, &self.batch) {
            return pass.output();
        }
        let output = lend(inputs, |[source, recurrent]| {
            let scan = Scan::new(self.layer, recurrent.values);
            if saved.is_none() {
                return scan.forward(source.values, &self.batch);
            }
            let (output, steps) = scan.forward_keeping(source.values, &self.batch);
            *self.kept.lock().unwrap_or_else(PoisonError::into_inner) = Some((scan, steps));
            output
        });
        matrix(output, self.layer.output_width(), &inputs[0].device())
    }

    fn gradients(
        &self,
        inputs: &[Tensor<2>; 2],
        _: &[f32],
        gradient: Tensor<2>,
        _: [bool; 2],
    ) -> [Option<Tensor<2>>; 2] {
        #[cfg(feature = "wgpu")]
        if let Some(pass) = Pass::new(inputs, self.layer, &self.batch) {
            return pass.gradients(&gradient).map(Some);
        }
        let kept = self
            .kept
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        let (scan, steps) = kept.expect("the forward pass came first");
        let gradients = lend(&[inputs[0].clone(), gradient], |[source, gradient]| {
            scan.backward_from(steps, source.values, &self.batch, gradient.values)
        });
        [gradients.source, gradients.recurrent]
            .map(|values| Some(matrix(values, self.layer.gate_width(), &inputs[0].device())))
    }
}
