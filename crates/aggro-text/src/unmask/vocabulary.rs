//! The known words, found by their plain letters.

use std::hash::{BuildHasher, Hasher};
use std::sync::OnceLock;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::letters::{
    MASK, SKETCHES, fingerprint, is_stretched, sketch, stretches, undoubled, unstretched,
    write_plain,
};

/// The most words that a masked one is compared with.
const MOST_CANDIDATES: usize = 500;
/// The rank from which a word is rare.
pub(super) const RARE: usize = 10_000;
/// An entry of the cache has this many bits of rank, and the rest of a fingerprint.
const RANK_BITS: u32 = RARE.ilog2() + 1;
const CACHE_SLOTS: usize = 1 << 15;

/// A word's rank is its place among the words. Indexes that few texts need are built on first use.
#[derive(Clone, Debug)]
pub(super) struct Vocabulary {
    words: Vec<String>,
    /// The plain letters of all the words, and where each word's start and end.
    letters: String,
    bounds: Vec<u32>,
    hasher: DefaultHashBuilder,
    by_plain: HashTable<u32>,
    by_undoubled: OnceLock<HashTable<u32>>,
    /// By first letter and number of letters.
    by_shape: OnceLock<HashMap<(char, usize), Vec<u32>>>,
    /// A bit for each sketch: whether ASCII letters may stand for a word that is spelt otherwise. It spares
    /// most words a look-up.
    respelt: Box<[u8]>,
    /// Most of the common words, by their usual spelling. It answers with one read of memory.
    cache: Box<[u32]>,
}

impl Vocabulary {
    /// Of words with the same plain letters, the first is kept.
    pub(super) fn new(mut words: Vec<String>) -> Self {
        let hasher = DefaultHashBuilder::default();
        let mut letters = String::with_capacity(words.iter().map(String::len).sum());
        let mut bounds = Vec::with_capacity(words.len() + 1);
        bounds.push(0);
        let mut by_plain = HashTable::with_capacity(words.len());
        let mut respelt: Box<[u8]> = vec![0; SKETCHES / 8].into();
        let mut buffer = String::new();
        words.retain(|word| {
            let mut plain = word.as_str();
            if !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
                write_plain(word, 'i', &mut buffer);
                plain = &buffer;
            }
            let known = |&rank: &u32| slice(&letters, &bounds, rank as usize);
            let Entry::Vacant(entry) = by_plain.entry(
                hash(&hasher, plain),
                |rank| known(rank) == plain,
                |rank| hash(&hasher, known(rank)),
            ) else {
                return false;
            };
            entry.insert(bounds.len() as u32 - 1);
            letters.push_str(plain);
            bounds.push(letters.len() as u32);
            if word != plain {
                let sketch = sketch(plain);
                respelt[sketch / 8] |= 1 << (sketch % 8);
            }
            true
        });
        let mut cache: Box<[u32]> = vec![u32::MAX; CACHE_SLOTS].into();
        for (rank, word) in words.iter().enumerate().take(RARE).rev() {
            if let Some((slot, tag)) = cache_key(word) {
                cache[slot] = tag | rank as u32;
            }
        }
        Self {
            cache,
            words,
            letters,
            bounds,
            hasher,
            by_plain,
            by_undoubled: OnceLock::new(),
            by_shape: OnceLock::new(),
            respelt,
        }
    }

    pub(super) fn words(&self) -> &[String] {
        &self.words
    }

    /// The plain letters of each word, by rank.
    pub(super) fn plain_words(&self) -> impl Iterator<Item = &str> {
        (0..self.words.len()).map(|rank| self.plain(rank as u32))
    }

    #[inline]
    fn plain(&self, rank: u32) -> &str {
        slice(&self.letters, &self.bounds, rank as usize)
    }

    /// False if no known word with these ASCII letters is spelt otherwise.
    #[inline]
    pub(super) fn may_respell(&self, written: &str) -> bool {
        let sketch = sketch(written);
        self.respelt[sketch / 8] >> (sketch % 8) & 1 != 0
    }

    /// The rank of a common word in its usual spelling, in any case. It misses a few, and takes
    /// about one other word in a million for one of them.
    #[inline]
    pub(super) fn cached_rank(&self, written: &str) -> Option<usize> {
        let (slot, tag) = cache_key(written)?;
        Some((self.cache[slot] ^ tag) as usize).filter(|&rank| rank < RARE)
    }

    /// The rank of the word that has exactly these plain letters.
    #[inline]
    pub(super) fn rank(&self, plain: &str) -> Option<usize> {
        let is_it = |&rank: &u32| self.plain(rank) == plain;
        let rank = self.by_plain.find(hash(&self.hasher, plain), is_it)?;
        Some(*rank as usize)
    }

    /// The rank of the word that these plain letters stand for, though stretched or masked.
    pub(super) fn rank_behind(&self, plain: &str) -> Option<usize> {
        match self.rank(plain) {
            None if plain.contains(MASK) => self.behind_mask(plain),
            None if is_stretched(plain) => self.behind_stretch(plain),
            rank => rank,
        }
    }

    fn behind_stretch(&self, stretched: &str) -> Option<usize> {
        let hash = |word: &str| {
            let mix = |sum: u64, c| sum.wrapping_mul(131).wrapping_add(c as u64);
            self.hasher.hash_one(undoubled(word).fold(0, mix))
        };
        let is_alike = |rank: u32, word| undoubled(self.plain(rank)).eq(undoubled(word));
        // Only words with a double letter: any other is found by its own letters.
        let index = self.by_undoubled.get_or_init(|| {
            let mut index = HashTable::with_capacity(self.words.len() / 4);
            for (rank, word) in (0..).zip(self.plain_words()) {
                if word.as_bytes().windows(2).any(|pair| pair[0] == pair[1]) {
                    let rehash = |&rank: &u32| hash(self.plain(rank));
                    (index.entry(hash(word), |&rank| is_alike(rank, word), rehash)).or_insert(rank);
                }
            }
            index
        });
        let doubled = index.find(hash(stretched), |&rank| is_alike(rank, stretched));
        let single = self.rank(&undoubled(stretched).collect::<String>());
        let likeliest = doubled
            .map(|&rank| rank as usize)
            .into_iter()
            .chain(single)
            .min();
        likeliest
            .filter(|&rank| stretches(stretched, self.plain(rank as u32)))
            .or_else(|| self.rank(&unstretched(stretched)))
    }

    fn behind_mask(&self, masked: &str) -> Option<usize> {
        let shown = masked.replace(MASK, "");
        // One letter, as in a hidden password, would fit any word.
        shown.chars().nth(1)?;
        let parts: Vec<_> = masked.split(MASK).map(unstretched).collect();
        let masked = parts.join("*");
        let fits = |&&rank: &&u32| {
            let mut pairs = masked.chars().zip(self.plain(rank).chars());
            pairs.all(|(shown, letter)| shown == MASK || shown == letter)
        };
        let index = self.by_shape.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::new();
            for (rank, word) in (0..).zip(self.plain_words()) {
                index.entry(shape(word)).or_default().push(rank);
            }
            index
        });
        let candidates = index.get(&shape(&masked)).into_iter().flatten();
        let likeliest = candidates.take(MOST_CANDIDATES).find(fits);
        // Stars may also hide nothing: one after a word marks a correction, and some space its letters.
        let is_whole = parts.len() > 3 && parts.iter().all(|part| !part.is_empty())
            || masked.strip_suffix(MASK) == Some(&shown);
        let whole = self.rank(&shown).filter(|_| is_whole);
        likeliest
            .map(|&rank| rank as usize)
            .into_iter()
            .chain(whole)
            .min()
    }
}

#[inline]
fn cache_key(word: &str) -> Option<(usize, u32)> {
    let fingerprint = fingerprint(word)?;
    Some((
        (fingerprint >> 32) as usize % CACHE_SLOTS,
        (fingerprint as u32) << RANK_BITS,
    ))
}

#[inline]
fn slice<'a>(letters: &'a str, bounds: &[u32], rank: usize) -> &'a str {
    &letters[bounds[rank] as usize..bounds[rank + 1] as usize]
}

#[inline]
fn hash(hasher: &DefaultHashBuilder, word: &str) -> u64 {
    let mut state = hasher.build_hasher();
    state.write(word.as_bytes());
    state.finish()
}

fn shape(plain: &str) -> (char, usize) {
    (plain.chars().next().unwrap_or(MASK), plain.chars().count())
}
