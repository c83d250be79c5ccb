//! The lengths of runs of ASCII, found eight bytes at a time with no branch for each.

use std::ops::RangeInclusive;

const ONES: u64 = u64::from_le_bytes([1; 8]);

/// The number of leading bytes that lie in an ASCII `range` once the bits of `fold` are set.
#[inline(always)]
fn run_length(bytes: &[u8], fold: u8, range: RangeInclusive<u8>) -> usize {
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let folded = (word | (u64::from(fold) * ONES)) & (0x7F * ONES);
        let from = |first: u8| folded + u64::from(0x80 - first) * ONES;
        let others = (word | !from(*range.start()) | from(range.end() + 1)) & (0x80 * ONES);
        if others != 0 {
            return index * 8 + others.trailing_zeros() as usize / 8;
        }
    }
    let inside = tail
        .iter()
        .take_while(|&byte| range.contains(&(byte | fold)));
    words.len() * 8 + inside.count()
}

/// From space to `~`.
#[inline(always)]
pub(crate) fn printable_length(bytes: &[u8]) -> usize {
    run_length(bytes, 0, b' '..=b'~')
}

#[inline(always)]
pub(crate) fn letters_length(bytes: &[u8]) -> usize {
    run_length(bytes, 0x20, b'a'..=b'z')
}

#[inline(always)]
pub(crate) fn lower_case_length(bytes: &[u8]) -> usize {
    run_length(bytes, 0, b'a'..=b'z')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(run: [u8; 19], length: fn(&[u8]) -> usize, is_inside: fn(&u8) -> bool) {
        for byte in 0..=u8::MAX {
            for position in 0..run.len() {
                let mut bytes = run;
                bytes[position] = byte;
                let expected = if is_inside(&byte) {
                    run.len()
                } else {
                    position
                };
                assert_eq!(length(&bytes), expected);
            }
        }
    }

    #[test]
    fn a_run_stops_at_every_byte_outside_it() {
        let is_printable = |byte: &u8| (b' '..=b'~').contains(byte);
        check(*b" ~ ~ ~ ~ ~ ~ ~ ~ ~ ", printable_length, is_printable);
        check(
            *b"azAZazAZazAZazAZazA",
            letters_length,
            u8::is_ascii_alphabetic,
        );
        check(
            *b"azazazazazazazazaza",
            lower_case_length,
            u8::is_ascii_lowercase,
        );
    }
}
