//! Where a network runs.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// Where a network runs. `Cpu` scores in every build. Otherwise each needs the cargo feature of its
/// name, and `Gpu` needs `wgpu`.
///
/// It parses from, and displays as, `cpu`, `ndarray` or `gpu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// The processor. It trains through burn-flex.
    Cpu,
    /// The processor too, which then trains through burn-ndarray.
    NdArray,
    /// A graphics adapter, through wgpu.
    Gpu,
}

impl Device {
    /// Every device, compiled in or not.
    pub const ALL: &[Self] = &[Self::Cpu, Self::NdArray, Self::Gpu];

    /// Whether this build has its backend. A GPU may still be absent: [`check`](Self::check) tells.
    pub const fn is_built(self) -> bool {
        match self {
            Self::Cpu => cfg!(feature = "cpu"),
            Self::NdArray => cfg!(feature = "ndarray"),
            Self::Gpu => cfg!(feature = "wgpu"),
        }
    }

    /// The error that names the feature which builds its backend.
    pub fn not_built(self) -> Error {
        let feature = match self {
            Self::Gpu => "wgpu",
            _ => self.name(),
        };
        Error::DeviceNotBuilt { feature }
    }

    /// Whether it can train: its backend is built, and a GPU is there.
    pub fn check(self) -> Result<(), Error> {
        #[cfg(feature = "burn")]
        return self.open().map(drop);
        #[cfg(not(feature = "burn"))]
        Err(self.not_built())
    }

    /// Whether it can score, which `Cpu` always can.
    pub fn check_for_scoring(self) -> Result<(), Error> {
        match self {
            Self::Cpu => Ok(()),
            _ => self.check(),
        }
    }

    /// burn's handle for it. The GPU is looked for once in a process.
    #[cfg(feature = "burn")]
    #[doc(hidden)]
    pub fn open(self) -> Result<burn::tensor::Device, Error> {
        match self {
            #[cfg(feature = "cpu")]
            Self::Cpu => Ok(burn::tensor::Device::flex()),
            #[cfg(feature = "ndarray")]
            #[expect(deprecated, reason = "burn 0.22 still ships it")]
            Self::NdArray => Ok(burn::tensor::Device::ndarray()),
            #[cfg(feature = "wgpu")]
            Self::Gpu => gpu::open().map(|gpu| gpu.device.clone()),
            #[cfg(not(all(feature = "cpu", feature = "ndarray", feature = "wgpu")))]
            _ => Err(self.not_built()),
        }
    }

    /// What someone who chose it should be told: that the only GPU is a slow emulation.
    pub fn notice(self) -> Option<&'static str> {
        match self {
            #[cfg(feature = "wgpu")]
            Self::Gpu => gpu::open().ok()?.notice.as_deref(),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::NdArray => "ndarray",
            Self::Gpu => "gpu",
        }
    }
}

impl Default for Device {
    /// `Cpu`, unless this build can train only on another.
    fn default() -> Self {
        let built = Self::ALL.iter().find(|device| device.is_built());
        *built.unwrap_or(&Self::Cpu)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut devices = Self::ALL.iter().copied();
        devices
            .find(|device| device.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::UnknownDevice { name: name.into() })
    }
}

#[cfg(feature = "wgpu")]
mod gpu {
    use std::sync::LazyLock;

    use burn::tensor::wgpu::{WgpuInitError, wgpu};
    use burn::tensor::{Device, DeviceKind};

    use crate::Error;

    pub(super) struct Gpu {
        pub device: Device,
        pub notice: Option<String>,
    }

    pub(super) fn open() -> Result<&'static Gpu, Error> {
        static GPU: LazyLock<Result<Gpu, String>> = LazyLock::new(find);
        GPU.as_ref().map_err(|cause| Error::NoGpu {
            cause: cause.clone(),
        })
    }

    /// `Device::wgpu` alone would panic at its first tensor where there is no adapter.
    fn find() -> Result<Gpu, String> {
        let (device, setup) = match Device::wgpu_options().init_with_setup() {
            Ok(found) => found,
            // The application already runs burn on this adapter.
            Err(WgpuInitError::Registration { .. }) => {
                return Ok(Gpu {
                    device: Device::wgpu(DeviceKind::DefaultDevice),
                    notice: None,
                });
            }
            Err(WgpuInitError::AdapterUnavailable { message, .. }) => return Err(message),
            Err(error) => return Err(error.to_string()),
        };
        let wgpu::AdapterInfo {
            name, device_type, ..
        } = setup.adapter.get_info();
        if !is_capable(&setup.device.limits()) {
            return Err(format!(
                "{name} is below WebGPU's minimum limits for computing"
            ));
        }
        let notice = (device_type == wgpu::DeviceType::Cpu).then(|| {
            format!("no real GPU is in use: {name} emulates one, far more slowly than the cpu device runs")
        });
        Ok(Gpu { device, notice })
    }

    /// The kernels fit themselves to the other limits.
    fn is_capable(limits: &wgpu::Limits) -> bool {
        let least = wgpu::Limits::defaults();
        limits.max_storage_buffers_per_shader_stage >= least.max_storage_buffers_per_shader_stage
            && limits.max_storage_buffer_binding_size >= least.max_storage_buffer_binding_size
            && limits.max_compute_workgroup_storage_size >= least.max_compute_workgroup_storage_size
            && limits.max_compute_invocations_per_workgroup
                >= least.max_compute_invocations_per_workgroup
            && limits.max_compute_workgroup_size_x >= least.max_compute_workgroup_size_x
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_parse_back_and_a_wrong_one_lists_the_right_ones() {
        for &device in Device::ALL {
            assert_eq!(device.to_string().parse::<Device>().unwrap(), device);
        }
        assert_eq!("GPU".parse::<Device>().unwrap(), Device::Gpu);
        let message = "cuda".parse::<Device>().unwrap_err().to_string();
        assert!(message.contains("cpu, ndarray or gpu"), "{message}");
    }

    #[test]
    fn a_device_that_is_not_built_names_its_feature() {
        for (&device, feature) in Device::ALL.iter().zip(["`cpu`", "`ndarray`", "`wgpu`"]) {
            if !device.is_built() {
                let message = device.check().unwrap_err().to_string();
                assert!(message.contains(feature), "{message}");
                assert_eq!(device.check_for_scoring().is_ok(), device == Device::Cpu);
            }
        }
    }
}
