//! Cuts a batch into pieces that fit the adapter. An ordinary batch is one piece.

use std::ops::Range;

use aggro_kernels::Batch;
use burn::cubecl::client::Client;

/// Keeps a pass's memory small on adapters that would allow buffers of gigabytes.
const MAX_BUFFER_BYTES: u64 = 512 << 20;

/// Mesa's software adapter silently ends every loop once a thread has made 65,535 iterations in
/// all. Real adapters get the same bound, which keeps a launch short for their watchdogs.
const MAX_ITERATIONS: usize = 60_000;

/// What one launch may use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// Values in one buffer.
    pub buffer_floats: usize,
    pub workgroups: usize,
    /// Loop iterations of one thread.
    pub iterations: usize,
}

impl Limits {
    pub fn of(client: &Client) -> Self {
        let properties = client.properties();
        let bytes = properties.memory.max_page_size.min(MAX_BUFFER_BYTES);
        Self {
            buffer_floats: bytes as usize / size_of::<f32>(),
            workgroups: properties.hardware.max_cube_count.0 as usize,
            iterations: MAX_ITERATIONS,
        }
    }
}

/// Those limits in terms of one layer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capacity {
    pub sequences: usize,
    pub tokens: usize,
    pub steps: usize,
}

impl Capacity {
    /// Consecutive sequences that run together. One with too many tokens runs alone.
    pub fn groups(&self, batch: &Batch) -> Vec<Range<usize>> {
        let mut groups: Vec<Range<usize>> = Vec::new();
        let mut tokens = 0;
        for index in 0..batch.len() {
            let length = batch.sequence(index).len();
            tokens += length;
            match groups.last_mut() {
                Some(group)
                    if tokens <= self.tokens && group.len() < self.sequences.min(self.tokens) =>
                {
                    group.end += 1
                }
                _ => {
                    groups.push(index..index + 1);
                    tokens = length;
                }
            }
        }
        groups
    }

    /// A group's tokens, left to right. There are none if all its sequences are empty.
    pub fn windows(&self, batch: &Batch, group: Range<usize>) -> Vec<Window> {
        let sequences: Vec<_> = group.map(|index| batch.sequence(index)).collect();
        let longest = sequences
            .iter()
            .map(|tokens| tokens.len())
            .max()
            .unwrap_or(0);
        let steps = self.steps.min(self.tokens);
        let window = |position| Window::new(&sequences, position..position + steps);
        (0..longest).step_by(steps).map(window).collect()
    }
}

/// The tokens at a range of positions in each sequence of a group, laid end to end as rows.
pub(super) struct Window {
    /// The first of those positions.
    pub position: usize,
    /// Each row's token.
    pub tokens: Vec<u32>,
    /// Each row's sequence, within the group.
    pub owners: Vec<u32>,
    /// For each sequence: its first row, its number of rows, and its whole length.
    pub spans: Vec<[u32; 3]>,
}

impl Window {
    fn new(sequences: &[&[u32]], positions: Range<usize>) -> Self {
        let mut window = Self {
            position: positions.start,
            tokens: Vec::new(),
            owners: Vec::new(),
            spans: Vec::new(),
        };
        for (owner, sequence) in (0..).zip(sequences) {
            let length = sequence.len();
            let tokens = &sequence[positions.start.min(length)..positions.end.min(length)];
            window
                .spans
                .push([window.tokens.len(), tokens.len(), length].map(|count| count as u32));
            window.tokens.extend(tokens);
            window.owners.resize(window.tokens.len(), owner);
        }
        window
    }
}
