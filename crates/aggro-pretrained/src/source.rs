//! Where an encoder's files are.

use std::convert::Infallible;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

const HUB_SCHEME: &str = "hf://";

/// Where an encoder's configuration, tokeniser and weights are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// In a folder. This never uses the network.
    Folder(PathBuf),
    /// On Hugging Face, as `owner/name` or `owner/name@revision`, where the revision is a commit,
    /// a branch or a tag. They are downloaded once into its usual cache, which needs the `hub`
    /// feature. A branch then stays at the commit that the cache has for it.
    Hub(String),
}

impl Source {
    /// Reads what a user typed. `hf://owner/name` is on the hub. So is `owner/name`, unless it may
    /// be a mistyped path: `owner` exists here, or a folder here holds an encoder called `name`.
    /// Either may end in `@revision`. Anything else is a folder.
    pub fn parse(text: &str) -> Self {
        Self::parse_in(text, Path::new("."))
    }

    fn parse_in(text: &str, here: &Path) -> Self {
        if let Some(name) = text.strip_prefix(HUB_SCHEME) {
            return Self::Hub(name.to_owned());
        }
        let may_be_local = |owner: &str, name: &str| {
            let mut folders = here.read_dir().into_iter().flatten().flatten();
            here.join(owner).symlink_metadata().is_ok()
                || folders.any(|folder| folder.path().join(name).join("config.json").exists())
        };
        match hub_name(text) {
            Some([owner, name, _]) if !may_be_local(owner, name) => Self::Hub(text.to_owned()),
            _ => Self::Folder(text.into()),
        }
    }

    /// What a model file calls it: `owner/name`, or its folder's name, which gives away no path.
    pub fn name(&self) -> String {
        match self {
            Self::Folder(folder) => folder.file_name().unwrap_or_default().display().to_string(),
            Self::Hub(model) => split_revision(model).0.to_owned(),
        }
    }
}

fn split_revision(model: &str) -> (&str, &str) {
    model.split_once('@').unwrap_or((model, "main"))
}

/// The owner, the name and the revision.
pub(crate) fn hub_name(text: &str) -> Option<[&str; 3]> {
    let (model, revision) = split_revision(text);
    let (owner, name) = model.split_once('/')?;
    let mut parts = [owner, name].into_iter().chain(revision.split('/'));
    parts.all(is_plain_name).then_some([owner, name, revision])
}

/// Whether it can stand in a path or an address, and lead nowhere else.
pub(crate) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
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

        let mistyped = ["models/bteo", "modles/beto", "a/b@", "a/b@../c", "a@v1/b"];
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
        for model in ["a/b", "a/b@v1.0", "a/b@refs/pr/3"] {
            assert_eq!(parse(model), Source::Hub(model.into()));
            assert_eq!(parse(model).name(), "a/b");
            assert_eq!(parse(model).to_string().parse(), Ok(parse(model)));
        }
        assert_eq!(parse("hf://models/beto"), Source::Hub("models/beto".into()));
    }
}
