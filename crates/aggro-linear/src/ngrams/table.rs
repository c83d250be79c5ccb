//! The selected n-grams of one order, and the fast search for them in a document.

use super::counter::{Counter, at_least};
use super::sequences::{hash, key};
use super::{Frequency, MAX_ORDER, Sequences, length_scale};
use crate::SparseRow;
use aggro_store::{Reader, Stored, Writer};
use hashbrown::HashTable;
use std::cell::RefCell;

/// The n-grams that a model knows, each with a column and a scale.
#[derive(Debug, Clone)]
pub struct NgramTable {
    order: usize,
    frequency: Frequency,
    /// `order` symbols for each column.
    symbols: Vec<u32>,
    scales: Vec<f32>,
    columns: HashTable<(u64, u32)>,
    filter: Filter,
}

#[derive(Default)]
struct Scratch {
    keys: Vec<u64>,
    columns: Vec<u32>,
    counter: Counter,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl NgramTable {
    pub(super) fn new(
        order: usize,
        frequency: Frequency,
        symbols: Vec<u32>,
        scales: Vec<f32>,
    ) -> Self {
        let keys = symbols.chunks_exact(order).map(key);
        let mut columns = HashTable::<(u64, u32)>::with_capacity(2 * keys.len());
        for entry in keys.clone().zip(0..) {
            // Copies of one key would share a probe sequence, and take quadratic time to insert.
            columns
                .entry(hash(entry.0), |old| old.0 == entry.0, |old| hash(old.0))
                .or_insert(entry);
        }
        Self {
            order,
            frequency,
            columns,
            filter: Filter::new(keys),
            symbols,
            scales,
        }
    }

    /// How many n-grams, and so columns, there are.
    pub fn len(&self) -> usize {
        self.scales.len()
    }

    /// Whether there are no n-grams.
    pub fn is_empty(&self) -> bool {
        self.scales.is_empty()
    }

    /// How many symbols an n-gram has.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The symbols of the n-gram in `column`; none if there is no such column.
    pub fn symbols(&self, column: usize) -> &[u32] {
        let mut ngrams = self.symbols.chunks_exact(self.order);
        ngrams.nth(column).unwrap_or_default()
    }

    /// The same table with its symbols renumbered, as when a vocabulary is cut down to the
    /// words in use. Different symbols must keep different numbers.
    pub fn renumbered(self, number: impl FnMut(u32) -> u32) -> Self {
        let symbols = self.symbols.into_iter().map(number).collect();
        Self::new(self.order, self.frequency, symbols, self.scales)
    }

    /// Appends to `row` the value of each known n-gram in `document`, numbering the table's
    /// columns from `offset`.
    pub fn encode(&self, document: &Sequences, offset: usize, row: &mut SparseRow) {
        SCRATCH.with_borrow_mut(|scratch| {
            // Whether an n-gram is known is a coin toss to the branch predictor. So one pass
            // without branches drops nearly all the unknown, and the next nearly always hits.
            let ngrams = document.ngram_count(self.order);
            let keys = at_least(&mut scratch.keys, ngrams);
            let mut passed = 0;
            document.for_each_ngram(self.order, |key, _| {
                keys[passed] = key;
                passed += usize::from(self.filter.may_hold(key));
            });
            let (columns, mut known) = (at_least(&mut scratch.columns, passed), 0);
            for &key in &keys[..passed] {
                if let Some(entry) = self.columns.find(hash(key), |entry| entry.0 == key) {
                    columns[known] = entry.1;
                    known += 1;
                }
            }

            let (values, length_scale) = (self.frequency.values(), length_scale(ngrams));
            let counts = scratch.counter.count(&columns[..known], self.len());
            row.entries.extend(counts.map(|(column, count)| {
                let value = values[usize::from(count)] * self.scales[column as usize];
                (offset as u32 + column, value * length_scale)
            }));
        });
    }
}

impl PartialEq for NgramTable {
    fn eq(&self, other: &Self) -> bool {
        (self.order, self.frequency, &self.symbols, &self.scales)
            == (other.order, other.frequency, &other.symbols, &other.scales)
    }
}

impl Stored for NgramTable {
    fn store(&self, out: &mut Writer) {
        out.value("order", &self.order);
        out.value("frequency", &self.frequency);
        out.array("symbols", &self.symbols);
        out.array("scales", &self.scales);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let order: usize = from.value("order")?;
        let symbols: Vec<u32> = from.array("symbols")?;
        let scales: Vec<f32> = from.array("scales")?;
        if !(1..=MAX_ORDER).contains(&order) || symbols.len() != scales.len() * order {
            return Err(from.invalid("the n-grams do not match their order and scales"));
        }
        if !aggro_learn::all_moderate(&scales) {
            return Err(from.invalid("the scale of an n-gram is out of range"));
        }
        let table = Self::new(order, from.value("frequency")?, symbols, scales);
        if table.columns.len() != table.len() {
            return Err(from.invalid("an n-gram is listed twice"));
        }
        Ok(table)
    }
}

/// One bit for each value of a key's high bits, set if some key in the table has that value.
#[derive(Debug, Clone, PartialEq)]
struct Filter {
    words: Vec<u64>,
    shift: u32,
}

impl Filter {
    /// Lets through at most about one unknown key in this many.
    const BITS_PER_KEY: usize = 32;

    fn new(keys: impl ExactSizeIterator<Item = u64>) -> Self {
        let bits = (keys.len().max(2) * Self::BITS_PER_KEY).next_power_of_two();
        let shift = u64::BITS - bits.ilog2();
        let mut words = vec![0; bits / 64];
        for bit in keys.map(|key| (key >> shift) as usize) {
            words[bit / 64] |= 1 << (bit % 64);
        }
        Self { words, shift }
    }

    #[inline]
    fn may_hold(&self, key: u64) -> bool {
        let bit = (key >> self.shift) as usize;
        self.words[bit / 64] >> (bit % 64) & 1 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use aggro_store::{from_bytes, to_bytes};

    #[test]
    fn a_stored_table_that_repeats_an_ngram_is_refused() {
        let table = NgramTable::new(2, Frequency::Presence, vec![7, 8, 7, 8], vec![1.0; 2]);
        let error = from_bytes::<NgramTable>(&to_bytes(&table).unwrap()).unwrap_err();
        assert!(error.to_string().contains("listed twice"), "{error}");
    }
}
