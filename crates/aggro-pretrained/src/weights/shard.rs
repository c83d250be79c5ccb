//! What the formats of weights have in common.

use std::fmt::Debug;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use half::{bf16, f16};

use crate::Error;

/// One file of tensors.
pub(super) trait Shard: Send + Sync {
    fn shape(&self, name: &str) -> Option<&[usize]>;

    /// Fails with `InvalidData` when the fault is in the file.
    fn values(&self, name: &str) -> io::Result<Vec<f32>>;
}

#[derive(Clone, Copy)]
pub(super) enum Float {
    F32,
    F16,
    Bf16,
}

impl Float {
    /// Appends the numbers in little-endian `bytes`.
    pub fn decode(self, bytes: &[u8], values: &mut Vec<f32>) {
        let halves = bytes.as_chunks().0.iter().copied();
        match self {
            Self::F32 => values.extend(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes)),
            Self::F16 => values.extend(halves.map(|bytes| f16::from_le_bytes(bytes).to_f32())),
            Self::Bf16 => values.extend(halves.map(|bytes| bf16::from_le_bytes(bytes).to_f32())),
        }
    }
}

pub(super) fn invalid(why: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why.into())
}

pub(super) fn not_float(dtype: impl Debug) -> io::Error {
    invalid(format!("it holds {dtype:?}, not F32, F16 or BF16"))
}

/// The error for a file that does not parse as `format`.
pub(super) fn not_whole(path: &Path, format: &str, cause: impl ToString) -> Error {
    const POINTER: &[u8; 23] = b"version https://git-lfs";
    let mut start = [0; POINTER.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    if read.is_ok() && start == *POINTER {
        return Error::damaged(path, "it is a Git LFS pointer, not the weights");
    }
    let cause = cause.to_string();
    Error::damaged(path, format!("it is not a whole {format} file ({cause})"))
}
