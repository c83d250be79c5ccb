//! The tokenised corpus, kept on disk so that no epoch tokenises again and none needs it in memory.

use std::io::{self, Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

/// Closes each text in the stream of word numbers.
pub(super) const END_OF_TEXT: u32 = u32::MAX;

/// Epochs shuffle blocks of this many word numbers. The one text that a block's edge cuts loses a
/// little context.
const BLOCK_LENGTH: u64 = 2048;

/// A corpus smaller than this never touches the disk.
const MEMORY_BYTES: usize = 8 << 20;

pub(super) struct Spool {
    file: SpooledTempFile,
    length: u64,
}

impl Spool {
    pub fn new() -> Self {
        Self {
            file: SpooledTempFile::new(MEMORY_BYTES),
            length: 0,
        }
    }

    /// All appending comes before any reading.
    pub fn append(&mut self, numbers: &[u32]) -> io::Result<()> {
        self.length += numbers.len() as u64;
        self.file.write_all(bytemuck::cast_slice(numbers))
    }

    pub fn block_count(&self) -> u64 {
        self.length.div_ceil(BLOCK_LENGTH)
    }

    pub fn read_block(&mut self, block: u64, numbers: &mut Vec<u32>) -> io::Result<()> {
        let start = block * BLOCK_LENGTH;
        numbers.resize((self.length - start).min(BLOCK_LENGTH) as usize, 0);
        self.file
            .seek(SeekFrom::Start(start * size_of::<u32>() as u64))?;
        self.file.read_exact(bytemuck::cast_slice_mut(numbers))
    }
}
