//! The files that a run reads, which none of its outputs may replace.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use aggro_profile::bert::Source;
use aggro_profile::progress::CHECKPOINT_EXTENSION;
use aggro_profile::store::check_writable;

use crate::context::is_stdin;
use crate::failure::Failure;
use crate::interrupt;

/// No reader takes these from a folder, so an earlier run's result there may be replaced.
const RESULT_EXTENSIONS: [&str; 4] = ["aggro", CHECKPOINT_EXTENSION, "html", "vec"];

#[derive(Default)]
pub struct Inputs(HashSet<Identity>);

impl Inputs {
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self::default().and(paths)
    }

    /// Adds files, the files in folders, and for `-` the file behind standard input.
    pub fn and<'a>(mut self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        for path in paths {
            let path = if is_stdin(path) {
                Path::new("/dev/stdin")
            } else {
                path
            };
            let is_result = |file: &PathBuf| {
                RESULT_EXTENSIONS
                    .iter()
                    .any(|each| has_extension(file, each))
            };
            let inside = entries(path).filter(|file| !is_result(file));
            self.0.extend(
                inside
                    .chain([path.to_owned()])
                    .filter_map(|file| identity(&file)),
            );
        }
        self
    }

    pub fn and_encoder(self, encoder: &Source) -> Self {
        if let Source::Folder(folder) = encoder {
            return self.and([folder]);
        }
        let folders = encoder
            .cache_folder()
            .into_iter()
            .flat_map(|model| entries(&model.join("snapshots")).chain([model.join("refs")]));
        self.and(&folders.collect::<Vec<_>>())
    }

    /// Finds out before long work that its result can be saved, and would not replace an input.
    pub fn check_output(&self, out: &Path) -> Result<(), Failure> {
        self.refuse(out)?;
        interrupt::saving(out, || check_writable(out)).map_err(Failure::unwritable(out))
    }

    /// The same for a folder in which any file with `extension` may be written or removed.
    pub fn check_folder(&self, folder: &Path, extension: &str) -> Result<(), Failure> {
        self.refuse(folder)?;
        let mut files = entries(folder).filter(|file| has_extension(file, extension));
        files.try_for_each(|file| self.refuse(&file))
    }

    fn refuse(&self, out: &Path) -> Result<(), Failure> {
        if identity(out).is_some_and(|file| self.0.contains(&file)) {
            let out = out.display();
            return Err(Failure::Usage(format!(
                "writing {out} would replace an input; choose another name"
            )));
        }
        Ok(())
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// What all the names of one file share. A terminal or a pipe has none: writing loses nothing there.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = PathBuf;

fn identity(path: &Path) -> Option<Identity> {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        file.map(|file| (file.dev(), file.ino()))
    }
    #[cfg(not(unix))]
    file.and(fs::canonicalize(path).ok())
}
