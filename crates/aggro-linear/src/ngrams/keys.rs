//! Finds a key's column with no branch, by a perfect hash (hash and displace: Belazzougui, Botelho
//! and Dietzfelbinger, 2009). Whether an n-gram is known is a coin toss to the branch predictor.

use super::sequences::MULTIPLIER;

/// A slot holds the column in its low bits, and the key's high bits above.
#[derive(Debug, Clone)]
pub(super) struct KeyTable {
    /// Odd, so that different keys stay different when they are multiplied by it.
    seed: u64,
    /// For each bucket of keys, the number that sends them to slots of their own.
    pilots: Vec<u16>,
    slots: Vec<u64>,
    columns: usize,
}

/// A hash as a place among `count`.
#[inline(always)]
fn place(hash: u64, count: usize) -> usize {
    ((u128::from(hash) * count as u128) >> 64) as usize
}

#[inline(always)]
fn slot(hash: u64, pilot: u16, slots: usize) -> usize {
    place((hash ^ u64::from(pilot)).wrapping_mul(MULTIPLIER), slots)
}

impl KeyTable {
    /// Key number `n` has column `n`. Of equal keys, the first is kept.
    pub fn new(keys: &[u64]) -> Self {
        let mut seed = MULTIPLIER;
        loop {
            match Self::with_seed(keys, seed) {
                Some(table) => return table,
                None => seed = seed.wrapping_mul(MULTIPLIER),
            }
        }
    }

    fn with_seed(keys: &[u64], seed: u64) -> Option<Self> {
        let mut table = Self {
            seed,
            pilots: vec![0; keys.len() / 2 + 1],
            slots: vec![u64::MAX; keys.len() * 3 / 2 + 8],
            columns: keys.len(),
        };
        let hashes = keys.iter().map(|key| key.wrapping_mul(seed));
        let mut hashes: Vec<(u64, u64)> = hashes.zip(0..).collect();
        hashes.sort_unstable();
        hashes.dedup_by_key(|entry| entry.0);
        let (count, mask) = (table.pilots.len(), table.column_mask());
        let same_bucket = |a: &(u64, u64), b: &(u64, u64)| place(a.0, count) == place(b.0, count);
        let mut buckets: Vec<_> = hashes.chunk_by(same_bucket).collect();
        buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));

        let (slots, mut taken) = (&mut table.slots, Vec::new());
        for bucket in buckets {
            let mut fits = |&pilot: &u16| {
                for &(hash, column) in bucket {
                    let at = slot(hash, pilot, slots.len());
                    if slots[at] != u64::MAX {
                        taken.drain(..).for_each(|at: usize| slots[at] = u64::MAX);
                        return false;
                    }
                    slots[at] = hash & !mask | column;
                    taken.push(at);
                }
                taken.clear();
                true
            };
            table.pilots[place(bucket[0].0, count)] = (0..=u16::MAX).find(&mut fits)?;
        }
        Some(table)
    }

    /// All its bits together are no column, so an empty slot matches nothing.
    #[inline(always)]
    fn column_mask(&self) -> u64 {
        (self.columns as u64 + 1).next_power_of_two() - 1
    }

    /// How many different keys it holds.
    pub fn distinct(&self) -> usize {
        self.slots.iter().filter(|&&slot| slot != u64::MAX).count()
    }

    /// A function from a key to its column, or to a number above all the columns. With 65,000
    /// columns, it takes about one unknown key in 10¹⁴ for a known one.
    #[inline(always)]
    pub fn finder(&self) -> impl Fn(u64) -> u64 {
        let (pilots, slots) = (&self.pilots[..], &self.slots[..]);
        let (seed, high) = (self.seed, !self.column_mask());
        move |key| {
            let hash = key.wrapping_mul(seed);
            slots[slot(hash, pilots[place(hash, pilots.len())], slots.len())] ^ (hash & high)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ngrams::key;

    #[test]
    fn every_key_has_its_column_and_no_other_key_has_one() {
        let key = |number: u32| key([number / 100, number % 100]);
        for count in (0..70).chain([20_000]) {
            let table = KeyTable::new(&(0..count).map(key).collect::<Vec<_>>());
            assert_eq!(table.distinct(), count as usize);
            for number in 0..3 * count + 9 {
                let column = table.finder()(key(number));
                assert_eq!(column.min(count.into()), u64::from(number.min(count)));
            }
        }
    }
}
