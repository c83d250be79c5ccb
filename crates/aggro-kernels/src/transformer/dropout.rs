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
        let row = self.row(token, head);
        for (key, weight) in (0u32..).zip(weights) {
            *weight *= self.factor(row, key);
        }
    }

    /// The same for `tokens` tokens from `first` on, at most 32, with a row of weights for each key.
    #[inline(always)]
    pub(super) fn apply_to_columns(
        self,
        first: usize,
        head: usize,
        weights: &mut [f32],
        tokens: usize,
    ) {
        let rows: [u32; 32] = std::array::from_fn(|token| self.row(first + token, head));
        for (key, weights) in (0u32..).zip(weights.chunks_exact_mut(tokens)) {
            for (weight, &row) in weights.iter_mut().zip(&rows[..tokens]) {
                *weight *= self.factor(row, key);
            }
        }
    }

    #[inline(always)]
    fn row(self, token: usize, head: usize) -> u32 {
        mix(mix(self.seed ^ token as u32) ^ head as u32)
    }

    #[inline(always)]
    fn factor(self, row: u32, key: u32) -> f32 {
        if mix(row.wrapping_add(key)) < (self.rate * u32::MAX as f32) as u32 {
            0.0
        } else {
            1.0 / (1.0 - self.rate)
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
