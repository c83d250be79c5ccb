//! A document as runs of symbols, and the integer keys of its n-grams.

use std::borrow::Borrow;

/// An odd number with well-spread bits (2⁶⁴ divided by the golden ratio).
pub(super) const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The symbols of one document, a sequence for each tweet. No n-gram spans two sequences.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sequences {
    symbols: Vec<u32>,
    ends: Vec<usize>,
    /// The [`key`] of the symbols before each place. Two of them give that of any n-gram.
    prefix_keys: Vec<u64>,
}

impl Sequences {
    /// Empties the document and keeps its memory.
    pub fn clear(&mut self) {
        self.symbols.clear();
        self.ends.clear();
        self.prefix_keys.clear();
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
        let mut key = self.prefix_keys.pop().unwrap_or(0);
        let open = self.symbols[self.prefix_keys.len()..].iter();
        self.prefix_keys.push(key);
        self.prefix_keys.extend(open.map(|symbol| {
            key = extend_key(key, symbol);
            key
        }));
        self.ends.push(self.symbols.len());
    }

    /// Adds the characters of `text` as one sequence, between two spaces so that the first and
    /// last words have edges like the others.
    pub fn push_characters(&mut self, text: &str) {
        self.push(' '.into());
        // Runs of ASCII widen many bytes at a time.
        let mut rest = text;
        while !rest.is_empty() {
            let (ascii, after) = rest.split_at(
                rest.bytes()
                    .position(|byte| !byte.is_ascii())
                    .unwrap_or(rest.len()),
            );
            let mut after = after.chars();
            self.extend(ascii.bytes().map(u32::from));
            self.extend(after.next().map(u32::from));
            rest = after.as_str();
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

    /// The [`key`] of each n-gram of each sequence, in order.
    #[inline]
    pub(super) fn keys(&self, order: usize) -> impl Iterator<Item = impl Iterator<Item = u64>> {
        let (shift, mut start) = (MULTIPLIER.wrapping_pow(order as u32), 0);
        self.ends.iter().map(move |&end| {
            let keys = &self.prefix_keys[std::mem::replace(&mut start, end)..=end];
            let pairs = keys.iter().zip(keys.get(order..).unwrap_or_default());
            pairs.map(move |(before, after)| after.wrapping_sub(before.wrapping_mul(shift)))
        })
    }

    /// Calls `visit` with the [`key`] and the symbols of each n-gram.
    #[inline]
    pub(crate) fn for_each_ngram(&self, order: usize, mut visit: impl FnMut(u64, &[u32])) {
        for (keys, symbols) in self.keys(order).zip(self.iter()) {
            (keys.zip(symbols.windows(order))).for_each(|(key, ngram)| visit(key, ngram));
        }
    }
}

/// A 64-bit polynomial hash that stands for an n-gram; its high bits are the best
/// mixed. Among ten million n-grams, the chance that any two share a key is about 3 in a million.
pub(crate) fn key(ngram: impl IntoIterator<Item = impl Borrow<u32>>) -> u64 {
    let symbols = ngram.into_iter();
    symbols.fold(0, |key, symbol| extend_key(key, symbol.borrow()))
}

/// A key as a hash table wants it, with good bits at both ends.
#[inline]
pub(super) fn hash(key: u64) -> u64 {
    key ^ (key >> 32)
}

#[inline]
fn extend_key(key: u64, &symbol: &u32) -> u64 {
    key.wrapping_add(symbol.into()).wrapping_mul(MULTIPLIER)
}
