//! A batch into passes through the network, which bounds memory and shares out the work.

/// Cuts items into runs whose lengths add up to `most` or less. A longer item runs alone.
pub fn passes<T: Copy>(items: &[T], most: usize, length: impl Fn(T) -> usize) -> Vec<&[T]> {
    let (mut passes, mut first, mut total) = (Vec::new(), 0, 0);
    for (index, &item) in items.iter().enumerate() {
        if index > first && total + length(item) > most {
            passes.push(&items[first..index]);
            (first, total) = (index, 0);
        }
        total += length(item);
    }
    if first < items.len() {
        passes.push(&items[first..]);
    }
    passes
}

/// How many of `items` to take at a time. Longer runs share more work, so they are as long as leaves
/// each thread the same number. Few items do not start rayon's threads.
pub fn run_length(items: usize, (shortest, longest): (usize, usize)) -> usize {
    if items <= shortest {
        return shortest;
    }
    let runs = items
        .div_ceil(longest)
        .next_multiple_of(rayon::current_num_threads());
    items.div_ceil(runs).max(shortest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_keep_within_their_length() {
        let expected: [&[usize]; 4] = [&[9], &[2, 3], &[1], &[7]];
        assert_eq!(passes(&[9, 2, 3, 1, 7], 5, |length| length), expected);
        assert!(passes(&[], 5, |length: usize| length).is_empty());
    }

    #[test]
    fn each_thread_gets_as_many_runs() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build();
        let lengths = || [0, 12, 60, 300, 330].map(|items| run_length(items, (10, 100)));
        assert_eq!(pool.unwrap().install(lengths), [10, 10, 20, 100, 55]);
    }
}
