//! Dropout as a function of each value's place, so that the backward pass needs no stored mask.

/// One draw of dropout over the attention weights of a batch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dropout {
    /// The share of weights that are dropped, below 1.
    pub rate: f32,
    /// Chooses which.
    pub seed: u32,
}

impl Dropout {
    /// Multiplies the weights with which one head reads from the batch's token number `token`:
    /// by 0 at the rate, and otherwise by what keeps the mean.
    #[inline(always)]
    pub fn apply(self, token: usize, head: usize, weights: &mut [f32]) {
        let row = mix(mix(self.seed ^ token as u32) ^ head as u32);
        let (threshold, kept) = (
            (self.rate * u32::MAX as f32) as u32,
            1.0 / (1.0 - self.rate),
        );
        for (key, weight) in (0u32..).zip(weights) {
            *weight *= if mix(row.wrapping_add(key)) < threshold {
                0.0
            } else {
                kept
            };
        }
    }
}

/// MurmurHash3's last step, in which every bit changes every other.
#[inline(always)]
fn mix(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    let bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    bits ^ bits >> 16
}
