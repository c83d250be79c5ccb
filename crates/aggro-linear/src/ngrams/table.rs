//! The selected n-grams of one order, and the fast search for them in a document.

use super::counter::{Counter, at_least};
use super::keys::KeyTable;
use super::sequences::key;
use super::{Frequency, MAX_ORDER, Sequences, length_scale};
use crate::SparseRow;
use aggro_store::{Reader, Stored, Writer};
use std::cell::RefCell;
use std::ops::Range;

/// The n-grams that a model knows, each with a column and a scale.
#[derive(Debug, Clone)]
pub struct NgramTable {
    order: usize,
    frequency: Frequency,
    /// `order` symbols for each column.
    symbols: Vec<u32>,
    scales: Vec<f32>,
    columns: KeyTable,
}

/// The known n-grams of a document, in order.
#[derive(Debug, Default)]
pub(crate) struct Found {
    /// Buffers, with `known` entries in use: each one's column, and its place among all n-grams.
    columns: Vec<u32>,
    places: Vec<u32>,
    known: usize,
    /// How many n-grams there are, known or not.
    ngrams: usize,
    counter: Counter,
}

impl NgramTable {
    pub(super) fn new(
        order: usize,
        frequency: Frequency,
        symbols: Vec<u32>,
        scales: Vec<f32>,
    ) -> Self {
        let keys: Vec<u64> = symbols.chunks_exact(order).map(key).collect();
        Self {
            order,
            frequency,
            columns: KeyTable::new(&keys),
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
        thread_local! {
            static FOUND: RefCell<Found> = RefCell::default();
        }
        FOUND.with_borrow_mut(|found| {
            self.find(document, found);
            self.append(found, None, offset, row);
        });
    }

    pub(crate) fn find(&self, document: &Sequences, found: &mut Found) {
        found.ngrams = document.ngram_count(self.order);
        let columns = at_least(&mut found.columns, found.ngrams);
        let places = at_least(&mut found.places, found.ngrams);
        let (column_of, width) = (self.columns.finder(), self.len() as u64);
        let (mut known, mut place) = (0, 0);
        for keys in document.keys(self.order) {
            for column in keys.map(&column_of) {
                // Always written, and kept only if known: a branch here would be mispredicted.
                (columns[known], places[known]) = (column as u32, place);
                known += usize::from(column < width);
                place += 1;
            }
        }
        found.known = known;
    }

    /// As [`encode`](Self::encode), from what was found in a document. If that is one sequence, it
    /// can encode some of its symbols as a `part` on their own.
    pub(crate) fn append(
        &self,
        found: &mut Found,
        part: Option<Range<usize>>,
        offset: usize,
        row: &mut SparseRow,
    ) {
        let (mut known, mut ngrams) = (0..found.known, found.ngrams);
        if let Some(part) = part {
            ngrams = part.len().saturating_sub(self.order - 1);
            let places = &found.places[known];
            let before = |end: usize| places.partition_point(|&place| (place as usize) < end);
            known = before(part.start)..before(part.start + ngrams);
        }
        let (values, length_scale) = (self.frequency.values(), length_scale(ngrams));
        let (counts, scales) = (
            found.counter.count(&found.columns[known], self.len()),
            &*self.scales,
        );
        row.entries.extend(counts.map(move |(column, count)| {
            let value = values[usize::from(count)] * scales[column as usize];
            (offset as u32 + column, value * length_scale)
        }));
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
        if table.columns.distinct() != table.len() {
            return Err(from.invalid("an n-gram is listed twice"));
        }
        Ok(table)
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
