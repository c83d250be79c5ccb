//! Where an encoder's files are.

use std::convert::Infallible;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use aggro_progress::Progress;

use crate::Error;

/// The paper's encoder, which is the default for feeds.
pub const FEED_ENCODER: &str = "google-bert/bert-base-multilingual-cased";

const HUB_SCHEME: &str = "hf://";

/// Where an encoder's `config.json`, `tokenizer.json` and `model.safetensors` are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// In a folder. This never uses the network.
    Folder(PathBuf),
    /// On Hugging Face, as `owner/name`. They are downloaded once into its usual cache, which
    /// needs the `hub` feature.
    Hub(String),
}

impl Source {
    /// Reads what a user typed. `hf://owner/name` is on the hub. So is `owner/name`, unless it may
    /// be a mistyped path: `owner` exists here, or a folder here holds an encoder called `name`.
    /// Anything else is a folder.
    pub fn parse(text: &str) -> Self {
        Self::parse_in(text, Path::new("."))
    }

    fn parse_in(text: &str, here: &Path) -> Self {
        if let Some(name) = text.strip_prefix(HUB_SCHEME) {
            return Self::Hub(name.to_owned());
        }
        let may_be_local = |(owner, name): (&str, &str)| {
            let mut folders = here.read_dir().into_iter().flatten().flatten();
            here.join(owner).symlink_metadata().is_ok()
                || folders.any(|folder| folder.path().join(name).join("config.json").exists())
        };
        match hub_name(text) {
            Some(parts) if !may_be_local(parts) => Self::Hub(text.to_owned()),
            _ => Self::Folder(text.into()),
        }
    }

    /// What a model file calls it, which gives away no path.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Folder(folder) => folder.file_name().unwrap_or_default().display().to_string(),
            Self::Hub(name) => name.clone(),
        }
    }

    /// A file's path and contents.
    pub(crate) fn read(
        &self,
        file: &'static str,
        progress: &Progress,
    ) -> Result<(PathBuf, Vec<u8>), Error> {
        let path = match self {
            Self::Folder(folder) if folder.is_dir() => folder.join(file),
            Self::Folder(folder) => return Err(Error::NoFolder(folder.clone())),
            Self::Hub(model) => download(model, file, progress)?,
        };
        match std::fs::read(&path) {
            Ok(bytes) => Ok((path, bytes)),
            Err(cause) => Err(Error::Read { path, cause }),
        }
    }
}

fn hub_name(text: &str) -> Option<(&str, &str)> {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    text.split_once('/')
        .filter(|(owner, name)| is_part(owner) && is_part(name))
}

#[cfg(feature = "hub")]
fn download(model: &str, file: &'static str, progress: &Progress) -> Result<PathBuf, Error> {
    let failed = |why: &dyn fmt::Display| Error::Download {
        model: model.to_owned(),
        file,
        why: why.to_string(),
    };
    let (owner, name) = hub_name(model).ok_or_else(|| failed(&"its name is not owner/name"))?;
    let client = hf_hub::HFClientSync::new().map_err(|cause| failed(&cause))?;
    let repository = client.model(owner, name);
    let fetch = |cached| {
        repository
            .download_file()
            .filename(file)
            .local_files_only(cached)
            .send()
    };
    let fetched = fetch(true).or_else(|_| {
        progress.notice(&format!("downloading {file} of {model} from Hugging Face"));
        fetch(false)
    });
    fetched.map_err(|cause| failed(&cause))
}

#[cfg(not(feature = "hub"))]
fn download(model: &str, _file: &str, _progress: &Progress) -> Result<PathBuf, Error> {
    Err(Error::HubNotBuilt(model.to_owned()))
}

impl FromStr for Source {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::parse(text))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(out),
            Self::Hub(name) => write!(out, "{HUB_SCHEME}{name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_hub_name_goes_to_the_hub() {
        let here = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(here.path().join("models/beto")).unwrap();
        std::fs::write(here.path().join("models/beto/config.json"), "{}").unwrap();
        let parse = |text| Source::parse_in(text, here.path());

        let mistyped = ["models/bteo", "modles/beto"];
        let paths = [
            "models/beto",
            "beto",
            "./a/b",
            "../a",
            "/a/b",
            "~/a",
            "a/b/",
            "a/b/c",
            "a\\b",
            "a b/c",
            "",
        ];
        for path in mistyped.into_iter().chain(paths) {
            assert_eq!(parse(path), Source::Folder(path.into()));
        }
        assert_eq!(parse(FEED_ENCODER), Source::Hub(FEED_ENCODER.into()));
        assert_eq!(parse("hf://models/beto"), Source::Hub("models/beto".into()));
    }
}
