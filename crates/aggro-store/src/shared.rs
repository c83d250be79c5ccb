//! Arrays that stay where a file was read to.

use std::fmt;
use std::io::{self, Read};
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::Element;

/// The bytes in a cache line.
pub(crate) const LINE: usize = 64;

/// Numbers that clones share. Those from [`Reader::shared`](crate::Reader::shared) are a view into
/// the loaded file, and keep all of it in memory.
#[derive(Clone)]
pub struct Shared<T> {
    buffer: Arc<Vec<u8>>,
    place: Range<usize>,
    element: PhantomData<T>,
}

impl Shared<u8> {
    /// `start` and all that `rest` gives, from the start of a cache line if they are `size` bytes.
    pub(crate) fn read(start: &[u8], mut rest: impl Read, size: usize) -> io::Result<Self> {
        let mut buffer = Vec::new();
        buffer.try_reserve_exact(size.saturating_add(LINE))?;
        let first = pad_to_line(&mut buffer);
        buffer.extend_from_slice(start);
        rest.read_to_end(&mut buffer)?;
        Ok(Self::from_buffer(buffer, first))
    }

    /// A part of it, if that can be read in place as numbers of another type.
    pub(crate) fn view<T: Element>(&self, part: Range<usize>) -> Option<Shared<T>> {
        let fits = bytemuck::try_cast_slice::<u8, T>(&self[part.clone()]).is_ok();
        (fits && cfg!(target_endian = "little")).then(|| Shared {
            buffer: Arc::clone(&self.buffer),
            place: self.place.start + part.start..self.place.start + part.end,
            element: PhantomData,
        })
    }
}

impl<T> Shared<T> {
    fn from_buffer(buffer: Vec<u8>, first: usize) -> Self {
        Self {
            place: first..buffer.len(),
            buffer: buffer.into(),
            element: PhantomData,
        }
    }
}

/// Fills an empty buffer that has room up to the start of a cache line, and gives that place.
fn pad_to_line(buffer: &mut Vec<u8>) -> usize {
    buffer.resize(buffer.as_ptr().addr().wrapping_neg() % LINE, 0);
    buffer.len()
}

/// A copy that starts on a cache line.
impl<T: Element> From<&[T]> for Shared<T> {
    fn from(values: &[T]) -> Self {
        let mut buffer = Vec::with_capacity(size_of_val(values) + LINE);
        let first = pad_to_line(&mut buffer);
        buffer.extend_from_slice(bytemuck::cast_slice(values));
        Self::from_buffer(buffer, first)
    }
}

impl<T: Element> From<Vec<T>> for Shared<T> {
    fn from(values: Vec<T>) -> Self {
        values.as_slice().into()
    }
}

impl<T: Element> Deref for Shared<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.buffer[self.place.clone()])
    }
}

impl<T: Element> AsRef<[T]> for Shared<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: Element + PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T> fmt::Debug for Shared<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Shared({} bytes)", self.place.len())
    }
}
