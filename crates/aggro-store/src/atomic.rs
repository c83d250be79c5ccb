//! Replacing a file so that a crash or a full disk leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Writes a file under a temporary name beside `path`, then renames it.
///
/// A new file gets ordinary permissions, a replaced one keeps its own, and a symbolic link is
/// followed. A pipe or a device cannot be replaced, so it is written to directly.
///
/// # Errors
/// Those of `write` and of the file system. The temporary file is then removed.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = path.as_ref();
    match Replacement::begin(path)? {
        Some(Replacement { file, target }) => {
            write_buffered(file.as_file(), write)?;
            file.as_file().sync_all()?;
            file.persist(target)?;
            Ok(())
        }
        None => write_buffered(&File::create(path)?, write),
    }
}

/// Finds out, before long work, whether [`write_atomically`] could write to `path`. It leaves
/// nothing behind.
///
/// # Errors
/// When `path` is a folder, or its folder is missing or read-only.
pub fn check_writable(path: impl AsRef<Path>) -> io::Result<()> {
    Replacement::begin(path.as_ref()).map(drop)
}

struct Replacement {
    file: NamedTempFile,
    target: PathBuf,
}

impl Replacement {
    /// `None` when `path` is a pipe or a device.
    fn begin(path: &Path) -> io::Result<Option<Self>> {
        let existing = match fs::metadata(path) {
            Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(found) if !found.is_file() => return Ok(None),
            Ok(found) => Some(found),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(cause),
        };
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let target = match existing {
            Some(_) => fs::canonicalize(path)?,
            None => std::path::absolute(path)?,
        };
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        // Opened by hand, because tempfile's own files are readable by their owner alone.
        let file = tempfile::Builder::new()
            .prefix(".aggro-")
            .suffix(".tmp")
            .make_in(folder, |name| File::create_new(name))?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Some(Self { file, target }))
    }
}

fn write_buffered(
    file: &File,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffered = BufWriter::new(file);
    write(&mut buffered)?;
    buffered.flush()
}
