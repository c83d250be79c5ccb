//! Where a network runs.

use crate::Error;

/// Where a network runs. Each needs the cargo feature of its name, and `Gpu` needs `wgpu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// The processor, through burn-flex.
    Cpu,
    /// The processor, through burn-ndarray.
    NdArray,
    /// A graphics adapter, through wgpu.
    Gpu,
}

impl Default for Device {
    /// The first that is compiled in.
    fn default() -> Self {
        match () {
            () if cfg!(feature = "cpu") => Self::Cpu,
            () if cfg!(feature = "ndarray") => Self::NdArray,
            () => Self::Gpu,
        }
    }
}

impl Device {
    /// burn's handle for it.
    pub fn open(self) -> Result<burn::tensor::Device, Error> {
        match self {
            #[cfg(feature = "cpu")]
            Self::Cpu => Ok(burn::tensor::Device::flex()),
            _ => Err(Error::DeviceNotBuilt {
                feature: self.feature(),
            }),
        }
    }

    fn feature(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::NdArray => "ndarray",
            Self::Gpu => "wgpu",
        }
    }
}
