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

pub(super) use pass::Pass;
