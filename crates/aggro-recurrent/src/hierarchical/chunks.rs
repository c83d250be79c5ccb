//! Feeds cut into the chunks that the GRUs read.

use aggro_kernels::Batch;

use super::architecture::Architecture;

pub(super) struct Chunks {
    /// The chunks that each GRU reads.
    pub by_gru: Vec<Batch>,
    /// Each feed's chunks, numbered through the first GRU's, then the second's, and so on.
    pub by_feed: Batch,
}

impl Chunks {
    pub fn new(architecture: Architecture, feeds: &[&[u32]]) -> Self {
        let mut by_gru = vec![Batch::default(); architecture.chunk_networks];
        let mut places = Vec::new();
        for feed in feeds {
            let count = feed.len().div_ceil(architecture.chunk_tokens).max(1);
            let size = if architecture.pooling {
                feed.len().div_ceil(count).max(1)
            } else {
                architecture.chunk_tokens
            };
            let place = |(gru, chunk): (usize, &[u32])| {
                by_gru[gru].push(chunk.iter().copied());
                (gru, by_gru[gru].len() - 1)
            };
            places.push(
                (0..architecture.chunk_networks)
                    .cycle()
                    .zip(feed.chunks(size))
                    .map(place)
                    .collect::<Vec<_>>(),
            );
        }
        let number = |(gru, index): (usize, usize)| {
            (by_gru[..gru].iter().map(Batch::len).sum::<usize>() + index) as u32
        };
        let mut by_feed = Batch::default();
        for places in places {
            by_feed.push(places.into_iter().map(number));
        }
        Self { by_gru, by_feed }
    }
}
