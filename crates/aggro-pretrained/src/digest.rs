//! SHA-256 hashes of files and downloads.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use aggro_progress::Progress;
use sha2::{Digest, Sha256};

use crate::Error;

/// Reads to the end, and gives the hash in hexadecimal. `each` sees every chunk, and the count of
/// bytes so far.
pub(crate) fn sha256(
    mut from: impl Read,
    unreadable: impl Fn(io::Error) -> Error,
    mut each: impl FnMut(&[u8], u64) -> Result<(), Error>,
) -> Result<String, Error> {
    let (mut hasher, mut buffer, mut done) = (Sha256::new(), vec![0; 1 << 18], 0);
    loop {
        let chunk = match from.read(&mut buffer) {
            Ok(0) => break,
            Ok(count) => &buffer[..count],
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => &[],
            Err(cause) => return Err(unreadable(cause)),
        };
        hasher.update(chunk);
        done += chunk.len() as u64;
        each(chunk, done)?;
    }
    let hash = hasher.finalize();
    Ok(hash.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Checks that the file at `path` has the `expected` hash.
pub(crate) fn check(path: &Path, expected: &str, progress: &Progress) -> Result<(), Error> {
    let unreadable = |cause| Error::read(path, cause);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    let name = path.file_name().unwrap_or_default().display();
    let stage = format!("checking {name}");
    let report = |_: &[u8], done| Ok(progress.step(&stage, done, size, "")?);
    let found = sha256(file, unreadable, report)?;
    if found == expected {
        return Ok(());
    }
    Err(Error::Mismatch {
        path: path.into(),
        expected: expected.into(),
        found,
    })
}
