//! A model's files from the cache, or else from the hub.

mod cache;
mod client;
mod settings;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use aggro_progress::Progress;

use self::cache::{Cache, unwritable};
use self::client::{Client, Metadata, NO_MODEL, is_hash};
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

enum Found<'a> {
    Cached(PathBuf),
    OnHub(Remote<'a>),
    Nowhere,
}

/// A file that the hub has.
struct Remote<'a> {
    client: &'a Client,
    file: &'a str,
    commit: String,
    metadata: Metadata,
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

    /// Its folder in the cache.
    pub fn folder(&self) -> &Path {
        &self.cache.0
    }

    /// The file's place in the cache, or `None` when there is no such file. A download is kept
    /// only if it has the `pin` as its hash.
    pub fn fetch(
        &self,
        file: &str,
        pin: Option<&str>,
        progress: &Progress,
    ) -> Result<Option<PathBuf>, Error> {
        let remote = match self.find(file)? {
            Found::Cached(path) => return Ok(Some(path)),
            Found::Nowhere => return Ok(None),
            Found::OnHub(remote) => remote,
        };
        let path = self.cache.path(&remote.commit, file);
        let download = |out: &mut dyn Write| self.download(&remote, pin, &path, out, progress);
        self.cache
            .add(&path, remote.metadata.hash.as_deref(), download)?;
        if self.commit.set(remote.commit.clone()).is_ok() {
            self.cache.set_commit(&self.revision, &remote.commit)?;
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

    fn find<'a>(&'a self, file: &'a str) -> Result<Found<'a>, Error> {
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
        let metadata = client.metadata(&self.address(known.unwrap_or(&self.revision), file));
        let metadata = metadata.map_err(|why| self.failed(file, why))?;
        let stated = metadata.commit.as_ref();
        if known.is_some() && stated.is_some() && stated != known {
            return Err(self.failed(file, "the server has it from another commit"));
        }
        if !metadata.exists {
            match stated {
                Some(commit) => self.cache.set_absent(commit, file),
                // A mirror answers so for a model that it lacks, too.
                None if file == CONFIG_FILE => return Err(self.failed(file, NO_MODEL)),
                None => {}
            }
            return Ok(Found::Nowhere);
        }
        let unnamed = || self.failed(file, "the server does not name the commit");
        Ok(Found::OnHub(Remote {
            client,
            file,
            commit: stated.or(known).ok_or_else(unnamed)?.clone(),
            metadata,
        }))
    }

    /// Writes the file to `out`, which is on its way to `path`.
    fn download(
        &self,
        remote: &Remote<'_>,
        pin: Option<&str>,
        path: &Path,
        out: &mut dyn Write,
        progress: &Progress,
    ) -> Result<(), Error> {
        let (file, metadata) = (remote.file, &remote.metadata);
        let failed = |why: String| self.failed(file, why);
        let check_hash = |found: &str, expected: Option<&str>| match expected {
            Some(expected) if expected != found => Err(failed(format!(
                "its SHA-256 is {found}, not {expected}, so it was altered"
            ))),
            _ => Ok(()),
        };
        let stated = metadata.hash.as_deref().filter(|hash| is_hash(hash, 64));
        stated.map_or(Ok(()), |stated| check_hash(stated, pin))?;

        let stage = format!("downloading {file}");
        progress.notice(&format!("{stage} of {} from Hugging Face", self.model));
        progress.step(&stage, 0, metadata.size.unwrap_or(0), "")?;
        let body = remote.client.contents(&self.address(&remote.commit, file));
        let body = body.map_err(failed)?;
        let (size, expected) = (metadata.size.or(body.content_length()), pin.or(stated));
        if size.is_none() && expected.is_none() {
            return Err(failed(
                "the server gives neither its size nor its hash".into(),
            ));
        }
        let (mut received, total) = (0, size.unwrap_or(0));
        let cut = |cause: io::Error| failed(format!("it was cut short ({cause})"));
        let hash = digest::sha256(body.into_reader(), cut, |chunk, done| {
            if size.is_some_and(|size| done > size) {
                return Err(failed(format!("it is longer than its {total} bytes")));
            }
            received = done;
            out.write_all(chunk).map_err(unwritable(path))?;
            Ok(progress.step(&stage, done, total, "")?)
        })?;
        if received < total {
            return Err(failed(format!(
                "it was cut short at {received} of {total} bytes"
            )));
        }
        check_hash(&hash, expected)
    }

    fn address(&self, revision: &str, file: &str) -> String {
        let revision = revision.replace('/', "%2F");
        format!("{}/resolve/{revision}/{file}", self.model)
    }

    fn failed(&self, file: &str, why: impl Into<String>) -> Error {
        Error::Download {
            model: self.model.clone(),
            file: file.into(),
            why: why.into(),
        }
    }
}
