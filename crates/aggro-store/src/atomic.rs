//! Replacing a file so that a crash or a full disk leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes a file under a temporary name beside `path`, then renames it.
///
/// A new file gets ordinary permissions, a replaced one keeps its own, and a symbolic link is
/// followed. A pipe or a device cannot be replaced, so it is written to directly, and so is a name
/// for an open stream, such as `/dev/stdout` or `/dev/fd/3`, even when that leads to a file.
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
        None => write_buffered(&open_stream(path)?, write),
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
    /// `None` when `path` is a pipe, a device or an open stream.
    fn begin(path: &Path) -> io::Result<Option<Self>> {
        let existing = match fs::metadata(path) {
            Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(found) if !found.is_file() || names_a_descriptor(path) => return Ok(None),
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

/// Whether `path`, or a link on the way from it, is in `/dev/fd` or a process's `fd` folder.
fn names_a_descriptor(path: &Path) -> bool {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(std::path::absolute(path).ok(), follow)
        .take(MAX_LINKS)
        .filter_map(|step| fs::canonicalize(step.parent()?).ok())
        .any(|folder| {
            folder == Path::new("/dev/fd")
                || (folder.starts_with("/proc") && folder.ends_with("fd"))
        })
}

fn open_stream(path: &Path) -> io::Result<File> {
    // Opened anew, these would have a position of their own, and the next print would overwrite.
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        use std::os::unix::fs::MetadataExt;

        let identity = |file: fs::Metadata| (file.dev(), file.ino());
        let wanted = identity(fs::metadata(path)?);
        io::stdout().flush()?;
        for stream in [io::stdout().as_fd(), io::stderr().as_fd()] {
            if let Ok(stream) = stream.try_clone_to_owned().map(File::from)
                && stream.metadata().is_ok_and(|file| identity(file) == wanted)
            {
                return Ok(stream);
            }
        }
    }
    File::options().append(true).open(path)
}

fn write_buffered(
    file: &File,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffered = BufWriter::new(file);
    write(&mut buffered)?;
    buffered.flush()
}
