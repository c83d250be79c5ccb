//! A recurrent layer as one burn operation, with its own backward pass, on every backend.

mod function;
#[cfg(feature = "wgpu")]
mod gpu;
#[cfg(test)]
mod tests;
#[cfg(feature = "wgpu")]
mod uploaded;

pub(crate) use function::FusedScan;
#[cfg(feature = "wgpu")]
pub(crate) use uploaded::Uploaded;
