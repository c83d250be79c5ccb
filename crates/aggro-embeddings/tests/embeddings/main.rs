//! The crate as its callers use it.

mod damaged;
mod lookup;
mod reading;
mod real_files;
mod saving;
mod support;
mod training;
