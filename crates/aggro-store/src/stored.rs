use std::sync::Arc;

use crate::{Error, Reader, Writer};

/// Something that can be written to a model file and read back.
///
/// Files outlive releases, so store plain numbers and strings: nothing that depends on a hasher
/// or on a dependency's private layout.
pub trait Stored: Sized {
    /// Writes all that [`restore`](Self::restore) needs.
    fn store(&self, out: &mut Writer);

    /// Rebuilds the value. A checksum only catches accidents, so check that sizes agree here, and
    /// answer with [`Reader::invalid`] when they do not.
    fn restore(from: &Reader<'_>) -> Result<Self, Error>;
}

impl<T: Stored> Stored for Option<T> {
    fn store(&self, out: &mut Writer) {
        out.value("present", &self.is_some());
        if let Some(inner) = self {
            out.part("some", inner);
        }
    }

    fn restore(from: &Reader<'_>) -> Result<Self, Error> {
        let present: bool = from.value("present")?;
        present.then(|| from.part("some")).transpose()
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn store(&self, out: &mut Writer) {
        out.value("count", &self.len());
        for (index, item) in self.iter().enumerate() {
            out.part(&index.to_string(), item);
        }
    }

    fn restore(from: &Reader<'_>) -> Result<Self, Error> {
        // Collecting results reserves nothing ahead, so a false count cannot exhaust memory.
        (0..from.value::<usize>("count")?)
            .map(|index| from.part(&index.to_string()))
            .collect()
    }
}

impl<T: Stored> Stored for Arc<T> {
    fn store(&self, out: &mut Writer) {
        T::store(self, out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, Error> {
        T::restore(from).map(Arc::new)
    }
}
