//! The model behind `aggro_profile::Detector::spanish`. Its metadata gives its sources and terms.

/// Its model file.
pub static MODEL: &[u8] = include_bytes!("../model.aggro");
