//! Tensors from a file that `torch.save` wrote. Its pickle is parsed, and nothing in it is run.

use std::fs::File;
use std::io;
use std::path::Path;

use pytorch_reader::{DType, PytorchReader};

use super::shard::{Float, Shard, invalid, not_float, not_whole};
use crate::Error;

struct Pytorch {
    reader: PytorchReader,
    size: u64,
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Shard>, Error> {
    let metadata = File::open(path).and_then(|file| file.metadata());
    let size = metadata.map_err(|cause| Error::read(path, cause))?.len();
    let reader = PytorchReader::new(path).map_err(|cause| not_whole(path, "PyTorch", cause))?;
    Ok(Box::new(Pytorch { reader, size }))
}

impl Shard for Pytorch {
    fn shape(&self, name: &str) -> Option<&[usize]> {
        Some(self.reader.get(name)?.shape())
    }

    fn values(&self, name: &str) -> io::Result<Vec<f32>> {
        let tensor = self.reader.get(name).ok_or(io::ErrorKind::NotFound)?;
        let float = match tensor.dtype() {
            DType::F32 => Float::F32,
            DType::F16 => Float::F16,
            DType::BF16 => Float::Bf16,
            other => return Err(not_float(other)),
        };
        // A view can repeat one number any number of times.
        if tensor.byte_len() as u64 > self.size {
            return Err(invalid("it is larger than its file"));
        }
        let mut values = Vec::new();
        float.decode(&tensor.read()?, &mut values);
        Ok(values)
    }
}
