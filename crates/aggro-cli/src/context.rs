//! What the options common to all commands set up.

use std::io;
use std::path::Path;

use aggro_profile::corpus::{Messages, Records};
use aggro_profile::{Device, Error, ReadOptions};

use crate::failure::Failure;
use crate::reporter::Reporter;

pub struct Context {
    pub reading: ReadOptions,
    pub reporter: Reporter,
    pub device: Option<Device>,
}

impl Context {
    /// Refuses a device that cannot be had, before any work and whatever the model.
    pub fn check_device(&self) -> Result<(), Failure> {
        let Some(device) = self.device else {
            return Ok(());
        };
        device.check_for_scoring().map_err(|cause| match device {
            Device::NdArray | Device::Gpu if !device.is_built() => Failure::NotBuilt {
                what: format!("{device} device"),
                feature: if device == Device::Gpu {
                    "wgpu"
                } else {
                    "ndarray"
                },
            },
            _ => Error::from(cause).into(),
        })?;
        if let Some(notice) = device.notice() {
            self.reporter.note(notice);
        }
        Ok(())
    }

    /// The messages of a file or a folder, or of standard input for `-`. Notices are shown as they
    /// come.
    pub fn open_messages(&self, reading: &ReadOptions, path: &Path) -> Result<Messages, Failure> {
        let messages = if is_stdin(path) {
            reading.messages_from(io::stdin(), &name_of(path).to_string_lossy())?
        } else {
            reading.messages(path)?
        };
        let reporter = self.reporter.clone();
        Ok(messages.on_notice(move |notice| reporter.note_once(notice)))
    }

    pub fn open_records(&self, reading: &ReadOptions, path: &Path) -> Result<Records, Failure> {
        let messages = self.open_messages(reading, path)?;
        Ok(match reading.author_column {
            Some(_) => messages.into_feeds()?,
            None => messages.into_records(),
        })
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn name_of(path: &Path) -> &Path {
    if is_stdin(path) {
        Path::new("standard input")
    } else {
        path
    }
}
