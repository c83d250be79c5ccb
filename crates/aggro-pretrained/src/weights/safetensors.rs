//! Tensors from a safetensors file, decoded as they are read, so that none is held twice.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use safetensors::Dtype;
use safetensors::tensor::Metadata;

use super::shard::{Float, Shard, not_float, not_whole};
use crate::Error;

/// The format's own limit.
const MAX_HEADER: u64 = 100_000_000;
const CHUNK: usize = 1 << 18;

struct Safetensors {
    file: Mutex<File>,
    header: Metadata,
    /// Where the tensors' offsets count from.
    start: u64,
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Shard>, Error> {
    let unreadable = |cause| Error::read(path, cause);
    let damaged = |why: &str| not_whole(path, "safetensors", why);
    let mut file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    let room = size.checked_sub(8).ok_or_else(|| damaged("no header"))?;

    let mut length = [0; 8];
    file.read_exact(&mut length).map_err(unreadable)?;
    let length = u64::from_le_bytes(length);
    if length > room.min(MAX_HEADER) {
        return Err(damaged("its header does not fit"));
    }
    let mut header = vec![0; length as usize];
    file.read_exact(&mut header).map_err(unreadable)?;
    // This checks the offsets against each other and against the shapes.
    let header: Metadata =
        serde_json::from_slice(&header).map_err(|cause| damaged(&cause.to_string()))?;
    if header.data_len() as u64 != room - length {
        return Err(damaged("its size is not the one in its header"));
    }
    Ok(Box::new(Safetensors {
        file: file.into(),
        header,
        start: 8 + length,
    }))
}

impl Shard for Safetensors {
    fn shape(&self, name: &str) -> Option<&[usize]> {
        Some(&self.header.info(name)?.shape)
    }

    fn values(&self, name: &str) -> io::Result<Vec<f32>> {
        let tensor = self.header.info(name).ok_or(io::ErrorKind::NotFound)?;
        let float = match tensor.dtype {
            Dtype::F32 => Float::F32,
            Dtype::F16 => Float::F16,
            Dtype::BF16 => Float::Bf16,
            other => return Err(not_float(other)),
        };
        let (first, end) = tensor.data_offsets;
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.start + first as u64))?;
        let mut values = Vec::with_capacity(tensor.shape.iter().product());
        let mut buffer = vec![0; CHUNK.min(end - first)];
        for offset in (first..end).step_by(CHUNK) {
            let chunk = &mut buffer[..CHUNK.min(end - offset)];
            file.read_exact(chunk)?;
            float.decode(chunk, &mut values);
        }
        Ok(values)
    }
}
