//! What the options common to all commands set up.

use std::io;
use std::path::Path;

use aggro_profile::corpus::Messages;
use aggro_profile::store::write_atomically;
use aggro_profile::{Device, Error, ReadOptions};

use crate::failure::Failure;
use crate::interrupt;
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

    /// Saves a page or a table whole or not at all, and says so.
    pub fn save(&self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        let save = || write_atomically(path, |file| file.write_all(bytes));
        interrupt::saving(path, save).map_err(Failure::unwritable(path))?;
        self.reporter.finish(&format!("saved {}", path.display()));
        Ok(())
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
