//! The code that runs on the device. Every launch is bounds-checked, and none needs more than
//! WebGPU's minimum limits: 256 threads, 16 KiB of shared memory and 8 storage buffers.

mod blueprint;
mod gru;
mod lookup;
mod lstm;
mod readout;
mod step;
mod walk;

pub(super) use self::blueprint::{Blueprint, READ_PLANES, each_value};
pub(super) use self::lookup::{gather, scatter};
pub(super) use self::readout::{StatesLaunch, read_out, spread};
pub(super) use self::step::MemoryLaunch;
pub(super) use self::walk::sweep;
