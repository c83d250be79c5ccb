//! Several networks at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, panic, thread};

use rayon::ThreadPoolBuilder;

use crate::Device;

/// The results of `train` for each number below `count`, on as many threads as rayon's pool has.
///
/// A small network keeps few threads busy, so each gets a pool of its own. In one shared pool, a
/// thread that waits inside a step could take up a whole other network.
pub fn side_by_side<T: Send>(
    count: usize,
    device: Device,
    train: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let threads = if device == Device::Gpu {
        1
    } else {
        rayon::current_num_threads()
    };
    let mut results = Vec::new();
    while results.len() < count {
        let (first, left) = (results.len(), count - results.len());
        let lanes = threads.min(left);
        let pool = || {
            ThreadPoolBuilder::new()
                .num_threads(threads / lanes)
                .build()
                .ok()
        };
        let pools: Vec<_> = iter::from_fn(pool).take(lanes).collect();
        if pools.is_empty() {
            results.push(train(first));
            continue;
        }
        // Those that would leave a lane idle wait for a round with fewer, wider lanes.
        let (next, end) = (AtomicUsize::new(first), count - left % lanes);
        let lane = || -> Vec<_> {
            let numbers = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            numbers
                .take_while(|&number| number < end)
                .map(|number| (number, train(number)))
                .collect()
        };
        let mut round: Vec<_> = thread::scope(|scope| {
            let running: Vec<_> = pools
                .iter()
                .map(|pool| scope.spawn(|| pool.install(lane)))
                .collect();
            let ended = running.into_iter().map(|lane| lane.join());
            ended
                .flat_map(|lane| lane.unwrap_or_else(|cause| panic::resume_unwind(cause)))
                .collect()
        });
        round.sort_by_key(|&(number, _)| number);
        results.extend(round.into_iter().map(|(_, result)| result));
    }
    aggro_kernels::release_scan_buffers();
    results
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_runs_once_and_in_its_place() {
        for (threads, count) in [(1, 3), (2, 0), (2, 5), (3, 5), (8, 3)] {
            let pool = ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            let numbers = pool.install(|| side_by_side(count, Device::Cpu, |number| number));
            assert!(numbers.into_iter().eq(0..count));
        }
    }
}
