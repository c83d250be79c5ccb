//! A model's files from the cache, or else from the hub.

mod cache;
mod client;
mod settings;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use aggro_progress::Progress;

use self::cache::{Cache, unwritable};
use self::client::{Answer, Client, NO_MODEL, is_hash};
pub use self::settings::HubSettings;
use crate::config::CONFIG_FILE;
use crate::source::hub_name;
use crate::{Error, digest};

/// One model at one revision.
#[derive(Debug)]
pub(crate) struct Repository {
    /// As `owner/name`.
    model: String,
    revision: String,
    /// Known from the first file on, so that all come from one commit.
    commit: OnceLock<String>,
    cache: Cache,
    /// `None` when offline.
    client: Option<Client>,
}

enum Found {
    Cached(PathBuf),
    OnHub { commit: String, answer: Box<Answer> },
    Nowhere,
}

impl Repository {
    pub fn new(model: &str, settings: HubSettings) -> Result<Self, Error> {
        let [owner, name, revision] = hub_name(model).ok_or_else(|| Error::Download {
            model: model.into(),
            file: CONFIG_FILE.into(),
            why: "its name is not owner/name or owner/name@revision".into(),
        })?;
        let cache = Cache::new(&settings.cache, owner, name);
        let commit = is_hash(revision, 40).then(|| revision.to_owned());
        let commit = commit.or_else(|| cache.commit(revision));
        Ok(Self {
            model: format!("{owner}/{name}"),
            revision: revision.into(),
            commit: commit.map_or_else(OnceLock::new, OnceLock::from),
            cache,
            client: (!settings.offline).then(|| Client::new(&settings)),
        })
    }

    /// The file's place in the cache, or `None` when there is no such file. A download is kept
    /// only if it has the `pin` as its hash.
    pub fn fetch(
        &self,
        file: &str,
        pin: Option<&str>,
        progress: &Progress,
    ) -> Result<Option<PathBuf>, Error> {
        let (commit, answer) = match self.find(file)? {
            Found::Cached(path) => return Ok(Some(path)),
            Found::Nowhere => return Ok(None),
            Found::OnHub { commit, answer } => (commit, *answer),
        };
        let (path, hash) = (self.cache.path(&commit, file), answer.hash.clone());
        self.cache.add(&path, hash.as_deref(), |out| {
            self.download(file, answer, pin, (&path, out), progress)
        })?;
        if self.commit.set(commit.clone()).is_ok() {
            self.cache.set_commit(&self.revision, &commit)?;
        }
        Ok(Some(path))
    }

    #[cfg(not(feature = "pytorch"))]
    pub fn has(&self, file: &str) -> Result<bool, Error> {
        Ok(!matches!(self.find(file)?, Found::Nowhere))
    }

    /// Why a file was not found, if the hub was never asked.
    pub fn offline_error(&self, file: &str) -> Option<Error> {
        let why = "it is not in the cache, and HF_HUB_OFFLINE is set";
        self.client.is_none().then(|| self.failed(file, why))
    }

    fn find(&self, file: &str) -> Result<Found, Error> {
        let known = self.commit.get();
        if let Some(commit) = known {
            let path = self.cache.path(commit, file);
            if path.is_file() {
                return Ok(Found::Cached(path));
            } else if self.cache.is_absent(commit, file) {
                return Ok(Found::Nowhere);
            }
        }
        let Some(client) = &self.client else {
            return Ok(Found::Nowhere);
        };
        let revision = known.unwrap_or(&self.revision).replace('/', "%2F");
        let answer = client.get(&format!("{}/resolve/{revision}/{file}", self.model));
        let answer = answer.map_err(|why| self.failed(file, why))?;
        if known.is_some() && answer.commit.is_some() && answer.commit.as_ref() != known {
            return Err(self.failed(file, "the server has it from another commit"));
        }
        match (&answer.body, &answer.commit) {
            (None, Some(commit)) => self.cache.set_absent(commit, file),
            // A mirror answers so for a model that it lacks, too.
            (None, None) if file == CONFIG_FILE => return Err(self.failed(file, NO_MODEL)),
            (None, None) => {}
            (Some(_), commit) => {
                let unnamed = || self.failed(file, "the server does not name the commit");
                let commit = commit.as_ref().or(known).ok_or_else(unnamed)?.clone();
                let answer = answer.into();
                return Ok(Found::OnHub { commit, answer });
            }
        }
        Ok(Found::Nowhere)
    }

    fn download(
        &self,
        file: &str,
        answer: Answer,
        pin: Option<&str>,
        (path, out): (&Path, &mut dyn Write),
        progress: &Progress,
    ) -> Result<(), Error> {
        let stated = answer.hash.as_deref().filter(|hash| is_hash(hash, 64));
        let can_be_checked = answer.is_delimited || pin.or(stated).is_some();
        let Some(body) = answer.body.filter(|_| can_be_checked) else {
            return Err(self.failed(file, "the server gives neither its size nor its hash"));
        };
        let check_hash = |found: &str, expected: Option<&str>| match expected {
            Some(expected) if expected != found => Err(self.failed(
                file,
                format!("its SHA-256 is {found}, not {expected}, so it was altered"),
            )),
            _ => Ok(()),
        };
        stated.map_or(Ok(()), |stated| check_hash(stated, pin))?;

        progress.notice(&format!(
            "downloading {file} of {} from Hugging Face",
            self.model
        ));
        let (stage, total) = (format!("downloading {file}"), answer.size.unwrap_or(0));
        progress.step(&stage, 0, total, "")?;
        let mut received = 0;
        let cut = |cause: io::Error| self.failed(file, format!("it was cut short ({cause})"));
        let hash = digest::sha256(body.into_reader(), cut, |chunk, done| {
            if answer.size.is_some_and(|size| done > size) {
                return Err(self.failed(file, format!("it is longer than its {total} bytes")));
            }
            received = done;
            out.write_all(chunk).map_err(unwritable(path))?;
            Ok(progress.step(&stage, done, total, "")?)
        })?;
        if received < total {
            let why = format!("it was cut short at {received} of {total} bytes");
            return Err(self.failed(file, why));
        }
        check_hash(&hash, pin.or(stated))
    }

    fn failed(&self, file: &str, why: impl Into<String>) -> Error {
        Error::Download {
            model: self.model.clone(),
            file: file.into(),
            why: why.into(),
        }
    }
}
