//! The formats of PAN's author-profiling tasks: a folder with an XML file an author and a truth
//! file, and the answers that PAN's evaluator reads.
//!
//! To read a folder, pass it to [`ReadOptions::read`] or [`ReadOptions::records`].

mod answer;
mod author;
mod truth;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use answer::{Answer, author_type, write_answer};
pub use author::MAX_AUTHOR_BYTES;
use author::read_author;

use crate::error::{SHOWN, list};
use crate::notices::Notices;
use crate::{Encoding, Error, Feed, ReadOptions, Result};

/// Feeds with their labels, and notices.
type Labelled = (Vec<(Feed, String)>, Vec<String>);

/// The id of the author whom a file holds: its name, less `.xml`.
pub(crate) fn author_id(path: &Path) -> Option<String> {
    let id = path.file_stem()?.to_string_lossy();
    // macOS leaves a `._name` beside each file that it archives.
    (path.extension()?.eq_ignore_ascii_case("xml") && !id.starts_with("._"))
        .then(|| id.into_owned())
}

/// The authors of a folder by id, or the one in a file, up to the first error that is not skipped.
#[derive(Debug)]
pub(crate) struct Authors {
    path: PathBuf,
    files: std::vec::IntoIter<PathBuf>,
    encoding: Option<Encoding>,
    skips_bad_files: bool,
    pub(crate) notices: Notices,
}

impl Authors {
    pub(crate) fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let files = match path.is_dir() {
            true => author_files(path)?.into_values().collect(),
            false => vec![path.to_owned()],
        };
        Ok(Self {
            path: path.to_owned(),
            files: files.into_iter(),
            encoding: options.encoding,
            skips_bad_files: options.skip_bad_rows && path.is_dir(),
            notices: Notices::default(),
        })
    }
}

impl Iterator for Authors {
    type Item = Result<Feed>;

    fn next(&mut self) -> Option<Self::Item> {
        for file in self.files.by_ref() {
            match read_author(&file, self.encoding) {
                Err(cause @ Error::Line { .. }) if self.skips_bad_files => {
                    self.notices.skip(&cause)
                }
                feed => return Some(feed.inspect_err(|_| self.files = Default::default())),
            }
        }
        self.notices.finish(&self.path);
        None
    }
}

/// Each author's file, by id.
fn author_files(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).map_err(Error::io(folder))? {
        let path = entry.map_err(Error::io(folder))?.path();
        if let Some(twin) = author_id(&path).and_then(|id| files.insert(id, path)) {
            return Err(Error::file(&twin, "two files hold this author; remove one"));
        }
    }
    if files.is_empty() {
        let problem = "the folder has no XML files; name a file, or a PAN folder of one language, \
                       which has an XML file an author";
        return Err(Error::file(folder, problem));
    }
    Ok(files)
}

/// The authors of the truth file, in its order.
pub(crate) fn read_labelled(folder: &Path, options: &ReadOptions) -> Result<Labelled> {
    if options.names_a_column() {
        let problem = "a PAN folder has no named columns; choose its label by trait number";
        return Err(Error::file(folder, problem));
    }
    let mut files = author_files(folder)?;
    let truth_path = truth_path(folder, options)?;
    let (mut wanted, mut missing) = (Vec::new(), Vec::new());
    for (id, label) in truth::read(&truth_path, options)? {
        match files.remove(&id) {
            Some(path) => wanted.push((path, label)),
            None => missing.push(id),
        }
    }
    if !missing.is_empty() {
        let folder = folder.to_owned();
        return Err(Error::MissingAuthors {
            truth: truth_path,
            folder,
            authors: missing,
        });
    }
    let unlabelled: Vec<String> = files.into_keys().collect();
    let notice = (!unlabelled.is_empty()).then(|| {
        let (folder, truth, ids) = (
            folder.display(),
            truth_path.display(),
            list(&unlabelled, SHOWN),
        );
        format!("{folder}: left out authors who are not in {truth}: {ids}")
    });
    // Gathered before any is checked, so that the first error is the same on any thread count.
    let feeds: Vec<Result<_>> = wanted
        .into_par_iter()
        .map(|(path, label)| Ok((read_author(&path, options.encoding)?, label)))
        .collect();
    let (mut labelled, mut notices) = (Vec::new(), Notices::default());
    notices.held.extend(notice);
    for feed in feeds {
        match feed {
            Err(cause @ Error::Line { .. }) if options.skip_bad_rows => notices.skip(&cause),
            feed => labelled.push(feed?),
        }
    }
    notices.finish(folder);
    Ok((labelled, notices.held))
}

/// A named truth file is looked for as given, then in the folder.
fn truth_path(folder: &Path, options: &ReadOptions) -> Result<PathBuf> {
    let default = folder.join("truth.txt");
    match &options.labels {
        Some(path) if !path.exists() && folder.join(path).exists() => Ok(folder.join(path)),
        Some(path) => Ok(path.clone()),
        None if default.exists() => Ok(default),
        None => Err(Error::file(
            folder,
            "there is no truth.txt; name the truth file as the label file",
        )),
    }
}
