//! `--device`, which every build understands, whichever backends it has.

use aggro_profile::Model;
use clap::ValueEnum;

use crate::failure::Failure;
use crate::reporter::Reporter;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Device {
    Cpu,
    Ndarray,
    Gpu,
}

impl Device {
    fn missing(self) -> Failure {
        let (what, feature) = match self {
            Self::Cpu => ("cpu device", "cpu"),
            Self::Ndarray => ("ndarray device", "ndarray"),
            Self::Gpu => ("gpu device", "wgpu"),
        };
        Failure::NotBuilt { what, feature }
    }
}

#[cfg(feature = "neural")]
impl Device {
    /// Refuses a device that cannot be had, before any work and whatever the model.
    pub fn check(self, reporter: &Reporter) -> Result<(), Failure> {
        let device = aggro_profile::Device::from(self);
        if !device.is_built() {
            return Err(self.missing());
        }
        device.open().map_err(aggro_profile::Error::from)?;
        if let Some(notice) = device.notice() {
            reporter.note(notice);
        }
        Ok(())
    }

    pub fn host(self, model: Model) -> Result<Model, Failure> {
        Ok(model.on(self.into())?)
    }
}

/// Without networks, all work is on the processor.
#[cfg(not(feature = "neural"))]
impl Device {
    pub fn check(self, _: &Reporter) -> Result<(), Failure> {
        match self {
            Self::Cpu => Ok(()),
            Self::Ndarray | Self::Gpu => Err(self.missing()),
        }
    }

    pub fn host(self, model: Model) -> Result<Model, Failure> {
        Ok(model)
    }
}

#[cfg(feature = "neural")]
impl From<Device> for aggro_profile::Device {
    fn from(device: Device) -> Self {
        match device {
            Device::Cpu => Self::Cpu,
            Device::Ndarray => Self::NdArray,
            Device::Gpu => Self::Gpu,
        }
    }
}
