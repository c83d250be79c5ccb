//! Examples into batches.

use rand::seq::SliceRandom;

use crate::{Random, Schedule};

/// Batches whose examples are sorted together. More would pad less, but make each batch less like
/// the whole set.
const BATCHES_SORTED_TOGETHER: usize = 8;

/// Shuffles `order` into one epoch's batches.
pub(crate) fn batches<'a>(
    order: &'a mut [usize],
    schedule: &Schedule,
    length: impl Fn(usize) -> usize,
    random: &mut Random,
) -> Vec<&'a [usize]> {
    order.shuffle(&mut random.0);
    if !schedule.sort_by_length {
        return order.chunks(schedule.batch_size).collect();
    }
    for pool in order.chunks_mut(schedule.batch_size.saturating_mul(BATCHES_SORTED_TOGETHER)) {
        pool.sort_by_key(|&example| length(example));
    }
    let mut batches: Vec<_> = order.chunks(schedule.batch_size).collect();
    batches.shuffle(&mut random.0);
    batches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorted_batches_hold_every_example_once_beside_others_of_its_length() {
        let schedule = Schedule {
            batch_size: 10,
            sort_by_length: true,
            ..Schedule::default()
        };
        let mut order: Vec<_> = (0..803).collect();
        let batches = batches(
            &mut order,
            &schedule,
            |example| example,
            &mut Random::new(1),
        );

        let spread: usize = batches
            .iter()
            .map(|batch| batch[batch.len() - 1] - batch[0])
            .sum();
        assert!(spread / batches.len() < 803 / 6);
        let mut seen = batches.concat();
        seen.sort_unstable();
        assert_eq!(seen, (0..803).collect::<Vec<_>>());
    }
}
