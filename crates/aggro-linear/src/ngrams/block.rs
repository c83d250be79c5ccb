//! Counts the n-grams of a training set once, and selects among them for each view.

use super::counter::Counter;
use super::sequences::hash;
use super::{NgramShape, NgramTable, Sequences, length_scale};
use crate::selection::{Association, members, strongest_among};
use crate::{Block, SparseRow, Task};
use hashbrown::HashTable;
use std::ops::Range;

/// Added to an n-gram's mass when judging its contrast, so that a rare one is trusted less.
const MASS_SMOOTHING: f32 = 3.0;

/// The scale of an n-gram that is spread evenly over the classes.
const LEAST_SCALE: f32 = 0.15;

/// The column of an n-gram that is not kept.
const DROPPED: u32 = u32::MAX;

/// The scale of an n-gram, which grows with how unevenly it falls on the classes.
pub(crate) fn contrast_scale(chi_squared: f32, mass: f32) -> f32 {
    LEAST_SCALE + (chi_squared / (mass + MASS_SMOOTHING)).sqrt()
}

/// The n-grams of one order in a training set, with the best by χ² chosen for each view.
///
/// A kept n-gram's value is its [`Frequency`](crate::Frequency) in the document, times a scale
/// that grows with how unevenly it falls on the classes, over the square root of the document's
/// length. The scales are set so that the training rows have a mean squared length of 1, which
/// gives each block of a model the same say.
#[derive(Debug, Clone)]
pub struct NgramBlock {
    shape: NgramShape,
    /// `order` symbols for each n-gram that some view keeps.
    symbols: Vec<u32>,
    /// The distinct n-grams of each document in turn, and how often each comes in it.
    ngrams: Vec<u32>,
    counts: Vec<u8>,
    documents: Vec<Counts>,
    views: Vec<Selection>,
}

/// The n-grams in one document.
#[derive(Debug, Clone)]
struct Counts {
    entries: Range<usize>,
    length_scale: f32,
}

/// What one view keeps.
#[derive(Debug, Clone)]
struct Selection {
    width: usize,
    /// The column and scale of each n-gram; [`DROPPED`] and 0 if it is not kept.
    columns: Vec<(u32, f32)>,
}

impl NgramBlock {
    /// Counts and selects. `read` fills the empty [`Sequences`] that it is handed with the
    /// symbols of the document with that index; it is called once for each.
    pub fn select(task: &Task, shape: NgramShape, read: impl FnMut(usize, &mut Sequences)) -> Self {
        let mut block = Self::count(task.targets().classes().len(), shape, read);
        // By strata, so that the n-grams of a rare category are kept too.
        let strata = task.targets().strata();
        let chosen: Vec<_> = (0..=task.folds().count())
            .map(|view| block.choose(&members(task.folds().training(view), &strata)))
            .collect();
        let numbers = block.retain(chosen.iter().flatten().map(|&(ngram, _)| ngram));
        for (view, chosen) in chosen.into_iter().enumerate() {
            let mut columns = vec![(DROPPED, 0.0); block.ngram_count()];
            for (column, &(ngram, scale)) in (0..).zip(&chosen) {
                columns[numbers[ngram] as usize] = (column, scale);
            }
            block.normalize(&mut columns, task.folds().training(view));
            let width = chosen.len();
            block.views.push(Selection { width, columns });
        }
        block
    }

    /// The n-grams chosen on the whole training set, ready to encode new documents.
    pub fn table(&self) -> NgramTable {
        self.table_of(self.views.len() - 1)
    }

    /// The n-grams chosen in one view.
    pub(crate) fn table_of(&self, view: usize) -> NgramTable {
        let NgramShape {
            order, frequency, ..
        } = self.shape;
        let (mut symbols, mut scales) = (Vec::new(), Vec::new());
        let ngrams = self.symbols.chunks_exact(order);
        for (ngram, &(column, scale)) in ngrams.zip(&self.views[view].columns) {
            if column != DROPPED {
                symbols.extend(ngram);
                scales.push(scale);
            }
        }
        NgramTable::new(order, frequency, symbols, scales)
    }

    fn count(
        documents: usize,
        shape: NgramShape,
        mut read: impl FnMut(usize, &mut Sequences),
    ) -> Self {
        let mut numbers: HashTable<(u64, u32)> =
            HashTable::with_capacity((documents * 8).min(1 << 16));
        let mut symbols = Vec::new();
        let (mut sequences, mut found) = (Sequences::default(), Vec::new());
        let (mut counter, mut entries) = (Counter::default(), (Vec::new(), Vec::new()));
        let documents = (0..documents)
            .map(|document| {
                sequences.clear();
                found.clear();
                read(document, &mut sequences);
                sequences.for_each_ngram(shape.order, |key, ngram| {
                    let next = numbers.len() as u32;
                    found.push(match numbers.find(hash(key), |entry| entry.0 == key) {
                        Some(entry) => entry.1,
                        None => {
                            symbols.extend(ngram);
                            numbers.insert_unique(hash(key), (key, next), |entry| hash(entry.0));
                            next
                        }
                    });
                });
                let start = entries.0.len();
                entries.extend(counter.count(&found, numbers.len()));
                Counts {
                    entries: start..entries.0.len(),
                    length_scale: length_scale(found.len()),
                }
            })
            .collect();
        Self {
            shape,
            symbols,
            ngrams: entries.0,
            counts: entries.1,
            documents,
            views: Vec::new(),
        }
    }

    /// The n-grams that best tell `members` apart, in the order of their numbers, and their scales.
    fn choose(&self, members: &[Vec<usize>]) -> Vec<(usize, f32)> {
        let Association { chi_squared, mass } =
            Association::measure(members, self.ngram_count(), |document| {
                self.values(document)
            });
        let above = |least: f32| -> Vec<usize> {
            let ngrams = 0..mass.len();
            ngrams.filter(|&ngram| mass[ngram] > least).collect()
        };
        // An n-gram that was seen only once gets a place only if the others leave room.
        let mut candidates = above(1.0);
        if candidates.len() < self.shape.keep {
            candidates = above(0.0);
        }
        strongest_among(candidates, &chi_squared, self.shape.keep)
            .into_iter()
            .map(|ngram| (ngram, contrast_scale(chi_squared[ngram], mass[ngram])))
            .collect()
    }

    /// Forgets every n-gram but those `kept`, and returns the new number of each old one.
    fn retain(&mut self, kept: impl Iterator<Item = usize>) -> Vec<u32> {
        let mut numbers = vec![DROPPED; self.ngram_count()];
        kept.for_each(|ngram| numbers[ngram] = 0);
        let mut symbols = Vec::new();
        let ngrams = self.symbols.chunks_exact(self.shape.order);
        let kept = ngrams.zip(&mut numbers).filter(|(_, n)| **n != DROPPED);
        for (next, (ngram, number)) in (0..).zip(kept) {
            *number = next;
            symbols.extend(ngram);
        }
        self.symbols = symbols;

        let (ngrams, counts, mut length) = (&mut self.ngrams[..], &mut self.counts[..], 0);
        for Counts { entries, .. } in &mut self.documents {
            let start = length;
            for index in entries.clone() {
                let number = numbers[ngrams[index] as usize];
                (ngrams[length], counts[length]) = (number, counts[index]);
                length += usize::from(number != DROPPED);
            }
            *entries = start..length;
        }
        self.ngrams.truncate(length);
        self.ngrams.shrink_to_fit();
        self.counts.truncate(length);
        self.counts.shrink_to_fit();
        numbers
    }

    /// Rescales `columns` so that the rows of `documents` have a mean squared length of 1.
    fn normalize(&self, columns: &mut [(u32, f32)], documents: impl Iterator<Item = usize>) {
        let (mut rows, mut squares) = (0.0, 0.0);
        for document in documents {
            let scaled = self.values(document).map(|(n, value)| value * columns[n].1);
            let unscaled_length: f32 = scaled.map(|value| value * value).sum();
            squares += f64::from(unscaled_length * self.documents[document].length_scale.powi(2));
            rows += 1.0;
        }
        for (_, scale) in columns.iter_mut().filter(|_| squares > 0.0) {
            *scale *= f64::sqrt(rows / squares) as f32;
        }
    }

    fn ngram_count(&self) -> usize {
        self.symbols.len() / self.shape.order
    }

    /// The n-grams of a document, each with its value before any scaling.
    #[inline]
    fn values(&self, document: usize) -> impl Iterator<Item = (usize, f32)> {
        let values = self.shape.frequency.values();
        let entries = &self.documents[document].entries;
        let pairs = self.ngrams[entries.clone()]
            .iter()
            .zip(&self.counts[entries.clone()]);
        pairs.map(|(&ngram, &count)| (ngram as usize, values[usize::from(count)]))
    }
}

impl Block for NgramBlock {
    fn documents(&self) -> usize {
        self.documents.len()
    }

    fn width(&self, view: usize) -> usize {
        self.views[view].width
    }

    fn append(&self, view: usize, document: usize, offset: usize, row: &mut SparseRow) {
        let columns = &self.views[view].columns[..];
        let (counts, start) = (&self.documents[document], row.entries.len());
        row.entries.resize(start + counts.entries.len(), (0, 0.0));
        let (entries, length_scale) = (&mut row.entries[start..], counts.length_scale);
        let mut length = 0;
        for (ngram, value) in self.values(document) {
            let (column, scale) = columns[ngram];
            let entry = column.wrapping_add(offset as u32);
            entries[length] = (entry, value * scale * length_scale);
            length += usize::from(column != DROPPED);
        }
        row.entries.truncate(start + length);
    }
}
