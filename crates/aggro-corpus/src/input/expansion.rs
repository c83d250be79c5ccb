//! Refuses compressed data that expands as no real data does.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The most times its size that compressed data may expand to, once it is past 1 MiB.
pub const MAX_EXPANSION: u64 = 300;

pub(crate) fn expansion_limit(compressed_bytes: u64) -> u64 {
    compressed_bytes.saturating_mul(MAX_EXPANSION).max(1 << 20)
}

pub(crate) fn expansion_problem(cure: &str) -> String {
    format!(
        "the data expands to over {MAX_EXPANSION} times its compressed size, which is the limit; \
         if you trust it, {cure}"
    )
}

pub(super) struct Counted<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

struct Limited<D> {
    decoder: D,
    compressed: Arc<AtomicU64>,
    expanded: u64,
}

/// Reads `bytes` through a `decoder`, checking the ratio as it goes.
pub(super) fn limited<R: Read, D: Read + Send + 'static>(
    bytes: R,
    decoder: impl FnOnce(BufReader<Counted<R>>) -> io::Result<D>,
) -> io::Result<Box<dyn Read + Send>> {
    let compressed = Arc::<AtomicU64>::default();
    // A small buffer, since what waits in it counts as read.
    let counted = BufReader::with_capacity(4 << 10, Counted(bytes, compressed.clone()));
    Ok(Box::new(Limited {
        decoder: decoder(counted)?,
        compressed,
        expanded: 0,
    }))
}

impl<D: Read> Read for Limited<D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|cause| {
            let problem = format!("the compressed data cannot be read to its end: {cause}");
            io::Error::new(cause.kind(), problem)
        })?;
        self.expanded += count as u64;
        if self.expanded > expansion_limit(self.compressed.load(Ordering::Relaxed)) {
            return Err(io::Error::other(expansion_problem("decompress it first")));
        }
        Ok(count)
    }
}
