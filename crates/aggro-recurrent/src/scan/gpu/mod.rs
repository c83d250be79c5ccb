//! The scan on a GPU, in CubeCL kernels.
//!
//! A workgroup walks one sequence in one direction, so one launch covers every step of a batch.
//! All that does not depend on the previous step stays outside that launch and runs over all tokens
//! at once: the gate inputs before it, and the readout and the weights' gradients after it.

mod kernels;
mod pass;
mod rows;
mod split;
#[cfg(test)]
mod tests;
mod upload;

use burn::backend::wgpu::{CubeBackend, CubeTensor};

use self::pass::Pass;
use self::split::Limits;
use self::upload::{primitive, tensor};
use super::{Plan, ScanBackend};

impl ScanBackend for CubeBackend {
    fn scan(source: CubeTensor, recurrent: CubeTensor, plan: Plan) -> CubeTensor {
        let limits = Limits::of(&source.client);
        primitive(Pass::new(tensor(source), tensor(recurrent), &plan, limits).output())
    }

    fn scan_backward(
        source: CubeTensor,
        recurrent: CubeTensor,
        of_output: CubeTensor,
        plan: Plan,
    ) -> (CubeTensor, CubeTensor) {
        let limits = Limits::of(&source.client);
        let pass = Pass::new(tensor(source), tensor(recurrent), &plan, limits);
        let [of_source, of_recurrent] = pass.gradients(&tensor(of_output));
        (primitive(of_source), primitive(of_recurrent))
    }
}
