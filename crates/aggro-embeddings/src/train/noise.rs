//! Drawing negatives.

/// Draws words in proportion to their count to the power 3/4, by Walker's alias method: one random
/// number and one look-up a draw, in eight bytes a word.
pub(super) struct Noise {
    slots: Vec<Slot>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// The slot's own word is drawn below this, and `alias` from it upwards.
    threshold: u32,
    alias: u32,
}

impl Noise {
    pub fn new(counts: &[u64]) -> Self {
        let mut weights: Vec<f64> = counts
            .iter()
            .map(|&count| (count as f64).powf(0.75))
            .collect();
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);

        let words = 0..counts.len() as u32;
        let mut slots: Vec<Slot> = words
            .clone()
            .map(|alias| Slot {
                threshold: 0,
                alias,
            })
            .collect();
        let (mut light, mut heavy): (Vec<u32>, Vec<u32>) =
            words.partition(|&word| weights[word as usize] < 1.0);
        while let (Some(word), Some(&alias)) = (light.pop(), heavy.last()) {
            let weight = weights[word as usize];
            slots[word as usize] = Slot {
                threshold: (weight * f64::from(u32::MAX)) as u32,
                alias,
            };
            weights[alias as usize] -= 1.0 - weight;
            if weights[alias as usize] < 1.0 {
                light.extend(heavy.pop());
            }
        }
        Self { slots }
    }

    #[inline]
    pub fn draw(&self, random: u64) -> u32 {
        let word = ((random >> 32) * self.slots.len() as u64) >> 32;
        let slot = self.slots[word as usize];
        std::hint::select_unpredictable((random as u32) < slot.threshold, word as u32, slot.alias)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    #[test]
    fn draws_follow_the_counts_to_the_power_three_quarters() {
        let noise = Noise::new(&[10_000, 625, 81, 16, 1]);
        let weights = [1000.0, 125.0, 27.0, 8.0, 1.0];
        let mut drawn = [0.0f64; 5];
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        (0..1161 * 400).for_each(|_| drawn[noise.draw(rng.next_u64()) as usize] += 1.0);
        for (drawn, weight) in drawn.into_iter().zip(weights) {
            let expected: f64 = weight * 400.0;
            assert!(
                (drawn - expected).abs() < 4.0 * expected.sqrt(),
                "{drawn} for {expected}"
            );
        }
    }
}
