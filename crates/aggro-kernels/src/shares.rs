//! A result that threads write in shares.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use rayon::prelude::*;

/// `length` values, of which `write` gets each `share` as zeros, with its number.
///
/// Each share is zeroed by the thread that writes it, so that none waits for that or finds its
/// share in another's cache.
pub(crate) fn in_shares(
    length: usize,
    share: usize,
    write: impl Fn(usize, &mut [f32]) + Sync,
) -> Vec<f32> {
    let mut values = Vec::with_capacity(length);
    let shares = values.spare_capacity_mut()[..length].par_chunks_mut(share);
    shares.enumerate().for_each(|(number, share)| {
        share.fill(MaybeUninit::new(0.0));
        // SAFETY: all of it has just been written.
        write(number, unsafe { share.assume_init_mut() });
    });
    // SAFETY: the shares cover `length` values, and a panic in any would not have come here.
    unsafe { values.set_len(length) };
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_share_starts_as_zeros_and_the_last_may_be_short() {
        let add = |number, share: &mut [f32]| share[0] += 1.0 + number as f32;
        assert_eq!(in_shares(5, 2, add), [1.0, 0.0, 2.0, 0.0, 3.0]);
        assert!(in_shares(0, 2, add).is_empty());
    }
}
