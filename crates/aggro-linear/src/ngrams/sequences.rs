//! A document as runs of symbols, and the integer keys of its n-grams.

/// An odd number with well-spread bits (2⁶⁴ divided by the golden ratio).
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The symbols of one document, a sequence for each tweet. No n-gram spans two sequences.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sequences {
    symbols: Vec<u32>,
    ends: Vec<usize>,
}

impl Sequences {
    /// Empties the document and keeps its memory.
    pub fn clear(&mut self) {
        self.symbols.clear();
        self.ends.clear();
    }

    /// Adds a symbol to the open sequence.
    #[inline]
    pub fn push(&mut self, symbol: u32) {
        self.symbols.push(symbol);
    }

    /// Adds symbols to the open sequence.
    #[inline]
    pub fn extend(&mut self, symbols: impl IntoIterator<Item = u32>) {
        self.symbols.extend(symbols);
    }

    /// Closes the open sequence. Symbols count only once their sequence is closed.
    pub fn end_sequence(&mut self) {
        self.ends.push(self.symbols.len());
    }

    /// Adds the characters of `text` as one sequence, between two spaces so that the first and
    /// last words have edges like the others.
    pub fn push_characters(&mut self, text: &str) {
        self.push(' '.into());
        if text.is_ascii() {
            self.extend(text.bytes().map(u32::from));
        } else {
            self.extend(text.chars().map(u32::from));
        }
        self.push(' '.into());
        self.end_sequence();
    }

    /// The closed sequences.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut start = 0;
        let ends = self.ends.iter();
        ends.map(move |&end| &self.symbols[std::mem::replace(&mut start, end)..end])
    }

    /// How many n-grams of this order there are, repeats included.
    pub(super) fn ngram_count(&self, order: usize) -> usize {
        let lengths = self.iter().map(<[u32]>::len);
        lengths.map(|length| length.saturating_sub(order - 1)).sum()
    }

    /// Calls `visit` with the [`key`] and the symbols of each n-gram, rolling each key on from
    /// the one before.
    #[inline]
    pub(super) fn for_each_ngram(&self, order: usize, mut visit: impl FnMut(u64, &[u32])) {
        let oldest_factor = MULTIPLIER.wrapping_pow(order as u32);
        for sequence in self.iter().filter(|sequence| sequence.len() >= order) {
            let mut prefix = key(&sequence[..order - 1]);
            for ngram in sequence.windows(order) {
                let key = extend_key(prefix, &ngram[order - 1]);
                visit(key, ngram);
                prefix = key.wrapping_sub(u64::from(ngram[0]).wrapping_mul(oldest_factor));
            }
        }
    }
}

/// A 64-bit polynomial hash that stands for an n-gram in memory; its high bits are the best
/// mixed. Among ten million n-grams, the chance that any two share a key is about 3 in a million.
pub(super) fn key(ngram: &[u32]) -> u64 {
    ngram.iter().fold(0, extend_key)
}

#[inline]
fn extend_key(key: u64, &symbol: &u32) -> u64 {
    key.wrapping_add(symbol.into()).wrapping_mul(MULTIPLIER)
}
