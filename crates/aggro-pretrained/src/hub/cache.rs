//! One model's folder in the cache, laid out as Hugging Face's own clients have it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::client::is_hash;
use crate::Error;

#[derive(Debug)]
pub(super) struct Cache(pub PathBuf);

impl Cache {
    pub fn new(root: &Path, owner: &str, name: &str) -> Self {
        Self(root.join(format!("models--{owner}--{name}")))
    }

    /// The commit that a branch or a tag was last seen at.
    pub fn commit(&self, revision: &str) -> Option<String> {
        let text = fs::read_to_string(self.0.join("refs").join(revision)).ok()?;
        is_hash(text.trim(), 40).then(|| text.trim().into())
    }

    pub fn set_commit(&self, revision: &str, commit: &str) -> Result<(), Error> {
        let path = self.0.join("refs").join(revision);
        write(&path, |out| {
            out.write_all(commit.as_bytes()).map_err(unwritable(&path))
        })
    }

    /// Where a file is, or will be.
    pub fn path(&self, commit: &str, file: &str) -> PathBuf {
        self.0.join("snapshots").join(commit).join(file)
    }

    pub fn is_absent(&self, commit: &str, file: &str) -> bool {
        self.absence(commit, file).exists()
    }

    /// Only saves a request, so a cache that is read-only is no error.
    pub fn set_absent(&self, commit: &str, file: &str) {
        let _ = write(&self.absence(commit, file), |_| Ok(()));
    }

    fn absence(&self, commit: &str, file: &str) -> PathBuf {
        self.0.join(".no_exist").join(commit).join(file)
    }

    /// Puts a file at its [`path`](Self::path), whole or not at all. Commits share a file through
    /// its `hash`, and `download` is not called for one that is there.
    pub fn add(
        &self,
        path: &Path,
        hash: Option<&str>,
        download: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(hash) = hash else {
            return write(path, download);
        };
        let blob = self.0.join("blobs").join(hash);
        if !blob.is_file() {
            write(&blob, download)?;
        }
        make_folder_for(path)?;
        #[cfg(unix)]
        let _ = std::os::unix::fs::symlink(format!("../../blobs/{hash}"), path);
        // Another process may have made the link. Where there are no links, the file itself moves.
        if !path.is_file() {
            fs::rename(blob, path).map_err(unwritable(path))?;
        }
        Ok(())
    }
}

pub(super) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    |cause| Error::Write {
        path: path.into(),
        cause,
    }
}

fn make_folder_for(path: &Path) -> Result<(), Error> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(unwritable(folder))
}

fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Error> {
    make_folder_for(path)?;
    aggro_store::write_atomically(path, |out| fill(out).map_err(io::Error::other))
        .map_err(|cause| cause.downcast().unwrap_or_else(unwritable(path)))
}
