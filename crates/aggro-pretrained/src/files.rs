//! An encoder's files by name, wherever they are.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use aggro_progress::Progress;
use serde::de::DeserializeOwned;

#[cfg(feature = "hub")]
use crate::hub::{HubSettings, Repository};
use crate::{Error, Source, digest};

/// The files of one encoder. Each is fetched and checked when it is first needed.
#[derive(Debug)]
pub struct Files {
    source: Source,
    place: Place,
    pins: BTreeMap<String, String>,
    progress: Progress,
}

#[derive(Debug)]
enum Place {
    Folder(PathBuf),
    #[cfg(feature = "hub")]
    Hub(Box<Repository>),
}

impl Files {
    /// Reads nothing yet. The environment says how to reach the hub, and `progress` hears of the
    /// bytes that are downloaded or checked.
    pub fn open(source: &Source, progress: &Progress) -> Result<Self, Error> {
        match source {
            Source::Folder(folder) if folder.is_dir() => {
                Ok(Self::new(source, Place::Folder(folder.clone()), progress))
            }
            Source::Folder(folder) => Err(Error::NoFolder(folder.clone())),
            #[cfg(feature = "hub")]
            Source::Hub(model) => Self::on_hub(model, HubSettings::from_env()?, progress),
            #[cfg(not(feature = "hub"))]
            Source::Hub(model) => Err(Error::HubNotBuilt(model.clone())),
        }
    }

    /// Like [`open`](Self::open) for a [`Source::Hub`], with settings of the caller's own.
    #[cfg(feature = "hub")]
    pub fn on_hub(model: &str, settings: HubSettings, progress: &Progress) -> Result<Self, Error> {
        let place = Place::Hub(Repository::new(model, settings)?.into());
        Ok(Self::new(&Source::Hub(model.into()), place, progress))
    }

    fn new(source: &Source, place: Place, progress: &Progress) -> Self {
        Self {
            source: source.clone(),
            place,
            pins: BTreeMap::new(),
            progress: progress.clone(),
        }
    }

    /// Takes file names, each with a SHA-256 hash in hexadecimal. When such a file is asked for,
    /// it must exist and have that hash, whether it is in a folder, in the cache or on the hub.
    #[must_use]
    pub fn pinned(mut self, pins: &[(&str, &str)]) -> Self {
        for (name, hash) in pins {
            self.pins.insert((*name).into(), hash.to_ascii_lowercase());
        }
        self
    }

    /// Where they are.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The file's place on the disk, or `None` when the encoder has no such file.
    pub(crate) fn find(&self, name: &str) -> Result<Option<PathBuf>, Error> {
        let pin = self.pins.get(name).map(String::as_str);
        let found = match &self.place {
            Place::Folder(folder) => {
                let path = folder.join(name);
                match path.symlink_metadata() {
                    Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
                    _ => Some(path),
                }
            }
            #[cfg(feature = "hub")]
            Place::Hub(repository) => repository.fetch(name, pin, &self.progress)?,
        };
        match (&found, pin) {
            (Some(path), Some(pin)) => digest::check(path, pin, &self.progress)?,
            (None, Some(_)) => return Err(self.missing(name)),
            (_, None) => {}
        }
        Ok(found)
    }

    /// Whether the encoder has the file, which is not downloaded.
    #[cfg(not(feature = "pytorch"))]
    pub(crate) fn has(&self, name: &str) -> Result<bool, Error> {
        match &self.place {
            Place::Folder(folder) => Ok(folder.join(name).exists()),
            #[cfg(feature = "hub")]
            Place::Hub(repository) => repository.has(name),
        }
    }

    /// A small file's text, or `None` when the encoder has no such file.
    pub(crate) fn text(&self, name: &str) -> Result<Option<Text>, Error> {
        let Some(path) = self.find(name)? else {
            return Ok(None);
        };
        let bytes = fs::read(&path).map_err(|cause| Error::read(&path, cause))?;
        let mut text = String::from_utf8(bytes).map_err(|cause| Error::damaged(&path, cause))?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(Some(Text { path, text }))
    }

    /// The error for a file that is needed and was not found.
    pub(crate) fn missing(&self, file: &str) -> Error {
        #[cfg(feature = "hub")]
        if let Place::Hub(repository) = &self.place
            && let Some(error) = repository.offline_error(file)
        {
            return error;
        }
        Error::Missing {
            encoder: self.source.to_string(),
            file: file.into(),
        }
    }
}

impl Source {
    /// Its folder in the hub's cache, if it is on the hub and this build downloads. It asks the hub
    /// nothing, and the folder may not exist yet.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        match Files::open(self, &Progress::default()).ok()?.place {
            Place::Folder(_) => None,
            #[cfg(feature = "hub")]
            Place::Hub(repository) => Some(repository.folder().into()),
        }
    }
}

/// A text file that was read.
pub(crate) struct Text {
    pub path: PathBuf,
    pub text: String,
}

impl Text {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_str(&self.text).map_err(|cause| Error::damaged(&self.path, cause))
    }
}
