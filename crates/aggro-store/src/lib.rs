//! The container of aggro-profile's model files: checked, versioned and saved atomically.
//!
//! A file is one ordinary safetensors file. Arrays are its tensors, and settings are JSON in its
//! metadata. It carries a format version and a checksum of all its other bytes, and the same model
//! always gives the same bytes. A type joins in by implementing [`Stored`]:
//!
//! ```
//! use aggro_store::{Error, Reader, Stored, Writer};
//!
//! #[derive(Debug, PartialEq)]
//! struct Line { bias: f32, weights: Vec<f32> }
//!
//! impl Stored for Line {
//!     fn store(&self, out: &mut Writer) {
//!         out.value("bias", &self.bias);
//!         out.array("weights", &self.weights);
//!     }
//!
//!     fn restore(from: &Reader<'_>) -> Result<Self, Error> {
//!         let weights = from.array("weights")?;
//!         if weights.is_empty() {
//!             return Err(from.invalid("it has no weights"));
//!         }
//!         Ok(Self { bias: from.value("bias")?, weights })
//!     }
//! }
//!
//! let line = Line { bias: 0.5, weights: vec![1.0, -2.0] };
//! let bytes = aggro_store::to_bytes(&line)?;
//! assert_eq!(aggro_store::from_bytes::<Line>(&bytes)?, line);
//! # Ok::<(), Error>(())
//! ```

mod atomic;
mod container;
mod element;
mod error;
mod reader;
mod shared;
mod stored;
mod writer;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use atomic::{check_writable, write_atomically};
pub use container::FORMAT_VERSION;
pub use element::Element;
pub use error::{Error, Problem};
pub use reader::Reader;
pub use shared::Shared;
pub use stored::Stored;
pub use writer::Writer;

use container::Container;

/// The largest model file that [`load`] reads: 8 GiB.
pub const MAX_MODEL_BYTES: u64 = 8 << 30;

/// The bytes that [`save`] would write.
///
/// # Errors
/// [`Problem::Unstorable`] when the model's [`Stored::store`] repeats a name, or gives a value
/// that JSON cannot hold.
pub fn to_bytes(model: &impl Stored) -> Result<Vec<u8>, Error> {
    assemble(|out| model.store(out))
}

fn assemble(store: impl FnOnce(&mut Writer)) -> Result<Vec<u8>, Error> {
    let mut out = Writer::new();
    store(&mut out);
    Ok(out.finish()?)
}

/// Restores a model from the bytes of its file.
///
/// # Errors
/// When the bytes are cut, altered, foreign, of a newer format, or hold something else than a `T`.
pub fn from_bytes<T: Stored>(bytes: &[u8]) -> Result<T, Error> {
    read_with(bytes, T::restore)
}

/// Like [`from_bytes`], for what takes more than the file to restore.
///
/// # Errors
/// Those of [`from_bytes`] and of `restore`.
pub fn read_with<T, E: From<Error>>(
    bytes: &[u8],
    restore: impl FnOnce(&Reader<'_>) -> Result<T, E>,
) -> Result<T, E> {
    restore(&Reader::new(
        &Container::open(bytes, None).map_err(Error::from)?,
    ))
}

/// Writes a model to `path`. A file already there stays whole unless this succeeds.
///
/// # Errors
/// Those of [`to_bytes`], and [`Problem::Write`]. Each names the file.
pub fn save(path: impl AsRef<Path>, model: &impl Stored) -> Result<(), Error> {
    save_with(path, |out| model.store(out))
}

/// Like [`save`], for what [`read_with`] restores.
///
/// # Errors
/// Those of [`save`].
pub fn save_with(path: impl AsRef<Path>, store: impl FnOnce(&mut Writer)) -> Result<(), Error> {
    let path = path.as_ref();
    let bytes = assemble(store).map_err(|error| error.in_file(path))?;
    write_atomically(path, |file| file.write_all(&bytes))
        .map_err(|cause| Error::from(Problem::Write(cause)).in_file(path))
}

/// Reads the model that [`save`] wrote to `path`.
///
/// # Errors
/// Those of [`from_bytes`], [`Problem::Read`] and [`Problem::TooLarge`]. Each names the file.
pub fn load<T: Stored>(path: impl AsRef<Path>) -> Result<T, Error> {
    let path = path.as_ref();
    read_model_file(path)
        .map_err(Error::from)
        .and_then(|file| T::restore(&Reader::new(&Container::open(&file, Some(&file))?)))
        .map_err(|error| error.in_file(path))
}

/// Whether a file that begins with these bytes, 64 of them or more, is in this format.
pub fn is_model_file(start: &[u8]) -> bool {
    container::has_signature(start)
}

/// Looks at the opening bytes first, so that a huge file of another kind is refused unread.
fn read_model_file(path: &Path) -> Result<Shared<u8>, Problem> {
    let mut file = File::open(path).map_err(Problem::Read)?;
    let mut bytes = Vec::new();
    let mut start = file.by_ref().take(64);
    start.read_to_end(&mut bytes).map_err(Problem::Read)?;
    if !is_model_file(&bytes) {
        return Err(Problem::Foreign);
    }
    let size = file.metadata().map_err(Problem::Read)?.len();
    match usize::try_from(size) {
        Ok(length) if size <= MAX_MODEL_BYTES => {
            Shared::read(&bytes, file, length).map_err(Problem::Read)
        }
        _ => Err(Problem::TooLarge),
    }
}
