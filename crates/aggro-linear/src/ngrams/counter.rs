//! Counts the repeats of columns within one document.

/// A count for every column, and the list of those in use, so that a document costs only as
/// much as it holds.
#[derive(Debug, Default)]
pub(super) struct Counter {
    counts: Vec<u8>,
    distinct: Vec<u32>,
}

impl Counter {
    /// Each distinct value of `columns`, all below `width`, with its count up to 255.
    ///
    /// The counter is ready for the next document once the iterator has been run to its end.
    #[inline]
    pub fn count(
        &mut self,
        columns: &[u32],
        width: usize,
    ) -> impl ExactSizeIterator<Item = (u32, u8)> {
        let counts = at_least(&mut self.counts, width);
        let distinct = at_least(&mut self.distinct, columns.len());
        let mut found = 0;
        for &column in columns {
            // Always written, and kept only if new: a branch here would be mispredicted.
            let count = &mut counts[column as usize];
            distinct[found] = column;
            found += usize::from(*count == 0);
            *count = count.saturating_add(1);
        }
        let distinct = distinct[..found].iter();
        distinct.map(move |&column| (column, std::mem::take(&mut counts[column as usize])))
    }
}

/// The first `length` items of a scratch buffer that never shrinks.
#[inline]
pub(super) fn at_least<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}
