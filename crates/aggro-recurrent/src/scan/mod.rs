//! A recurrent layer as one burn operation, with its own backward pass, on every backend.

// burn 0.22 marks its ndarray backend as deprecated.
#![cfg_attr(feature = "ndarray", allow(deprecated))]
// With no backend no device opens, and the operation is never reached.
#![cfg_attr(
    not(any(feature = "cpu", feature = "ndarray", feature = "wgpu")),
    allow(unused)
)]

mod autodiff;
#[cfg(feature = "wgpu")]
mod gpu;
#[cfg(any(feature = "cpu", feature = "ndarray"))]
mod simd;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use aggro_kernels::{Batch, Layer, Scan};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Backend, Dispatch, backend_extension};
use burn::prelude::*;

// Another crate can turn a backend on in aggro-neural. Its device would then open, and panic here.
const _: () = {
    use aggro_neural::Device::{Cpu, Gpu, NdArray};
    assert!(
        Cpu.is_built() == cfg!(feature = "cpu")
            && NdArray.is_built() == cfg!(feature = "ndarray")
            && Gpu.is_built() == cfg!(feature = "wgpu"),
        "give aggro-recurrent each of the features `cpu`, `ndarray` and `wgpu` that another aggro crate has"
    );
};

/// The recurrent weights as the SIMD kernels want them, packed at first use.
pub(crate) type Packed = Arc<OnceLock<Scan>>;

/// The operation's inputs that are not tensors.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub layer: Layer,
    pub batch: Arc<Batch>,
    #[cfg_attr(not(any(feature = "cpu", feature = "ndarray")), allow(dead_code))]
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

#[backend_extension(
    Autodiff,
    Flex: cfg(feature = "cpu"),
    NdArray: cfg(feature = "ndarray"),
    Cube: cfg(feature = "wgpu")
)]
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
