//! Rows fetched by number, and the reverse. A thread handles one value.

use burn::cubecl;
use burn::cubecl::prelude::*;

/// Copies those of the named rows that lie in `shard`, whose first row has the number `first`.
#[cube(launch)]
pub fn gather(shard: &[f32], names: &[u32], rows: &mut [f32], first: usize, width: usize) {
    let row = ABSOLUTE_POS / width;
    if row < names.len() {
        let name = names[row] as usize;
        if name >= first && name - first < shard.len() / width {
            rows[ABSOLUTE_POS] = shard[(name - first) * width + ABSOLUTE_POS % width];
        }
    }
}

/// A run is three numbers: a row of `sums`, and the range of `order` that lists the rows to add to it.
#[cube(launch)]
pub fn scatter(rows: &[f32], order: &[u32], runs: &[u32], sums: &mut [f32], width: usize) {
    let run = 3 * (ABSOLUTE_POS / width);
    let column = ABSOLUTE_POS % width;
    if run < runs.len() {
        let target = runs[run] as usize * width + column;
        let mut sum = sums[target];
        for index in runs[run + 1]..runs[run + 2] {
            sum += rows[order[index as usize] as usize * width + column];
        }
        sums[target] = sum;
    }
}
