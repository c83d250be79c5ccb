//! A batch into passes through the network, which bounds memory.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_keep_within_their_length() {
        let expected: [&[usize]; 4] = [&[9], &[2, 3], &[1], &[7]];
        assert_eq!(passes(&[9, 2, 3, 1, 7], 5, |length| length), expected);
        assert!(passes(&[], 5, |length: usize| length).is_empty());
    }
}
