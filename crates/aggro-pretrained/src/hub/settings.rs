//! Where the hub and its cache are.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fmt};

use crate::Error;

/// How to reach the hub, and where to keep its files.
#[derive(Clone)]
#[non_exhaustive]
pub struct HubSettings {
    /// The hub's address: `HF_ENDPOINT`, or Hugging Face.
    pub endpoint: String,
    /// The cache, which Hugging Face's own clients share: `HF_HUB_CACHE`, or else `hub` in
    /// `HF_HOME`, in `XDG_CACHE_HOME/huggingface` or in `~/.cache/huggingface`.
    pub cache: PathBuf,
    /// For private and gated models: `HF_TOKEN`. Only the endpoint is ever sent it.
    pub token: Option<String>,
    /// Whether to use the cache alone: `HF_HUB_OFFLINE`.
    pub offline: bool,
    /// The longest silence to wait through: `HF_HUB_DOWNLOAD_TIMEOUT` in seconds, or 30.
    pub timeout: Duration,
}

impl HubSettings {
    /// The defaults, with this cache.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        Self {
            endpoint: "https://huggingface.co".into(),
            cache: cache.into(),
            token: None,
            offline: false,
            timeout: Duration::from_secs(30),
        }
    }

    /// What the environment says.
    pub fn from_env() -> Result<Self, Error> {
        Self::from_variables(|name| env::var_os(name), env::home_dir())
    }

    fn from_variables(
        variable: impl Fn(&str) -> Option<OsString>,
        home: Option<PathBuf>,
    ) -> Result<Self, Error> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let text = |name| Some(variable(name)?.to_string_lossy().trim().to_owned());
        // Services run with a home such as /nonexistent.
        let home = home.filter(|home| home.is_dir());
        let folder = |name| {
            let path = PathBuf::from(variable(name)?);
            match path.strip_prefix("~") {
                Ok(within) => Some(home.as_ref()?.join(within)),
                Err(_) => Some(path),
            }
        };
        let cache = folder("HF_HUB_CACHE")
            .or_else(|| Some(folder("HF_HOME")?.join("hub")))
            .or_else(|| Some(folder("XDG_CACHE_HOME")?.join("huggingface/hub")))
            .or_else(|| Some(home.as_ref()?.join(".cache/huggingface/hub")));
        let usual = Self::new(cache.ok_or(Error::NoCache)?);
        let offline = text("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        let seconds = text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse::<u32>().ok());
        let seconds = seconds.filter(|&seconds| seconds > 0).map(u64::from);
        Ok(Self {
            endpoint: text("HF_ENDPOINT").unwrap_or(usual.endpoint),
            cache: usual.cache,
            token: text("HF_TOKEN"),
            offline: ["1", "on", "yes", "true"].contains(&offline.as_str()),
            timeout: seconds.map_or(usual.timeout, Duration::from_secs),
        })
    }
}

/// Leaves out the token, and the endpoint, which may hold a password.
impl fmt::Debug for HubSettings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("HubSettings")
            .field("cache", &self.cache)
            .field("offline", &self.offline)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(variables: &[(&str, &str)], home: Option<PathBuf>) -> Result<HubSettings, Error> {
        let variable = |name: &str| {
            let found = variables.iter().find(|(key, _)| *key == name);
            found.map(|(_, value)| value.into())
        };
        HubSettings::from_variables(variable, home)
    }

    #[test]
    fn the_cache_is_where_the_usual_clients_have_it() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path();
        let cache = |variables| settings(variables, Some(home.into())).unwrap().cache;
        let all = [
            ("HF_HUB_CACHE", "a"),
            ("HF_HOME", "b"),
            ("XDG_CACHE_HOME", "c"),
        ];
        assert_eq!(cache(&all), PathBuf::from("a"));
        assert_eq!(cache(&all[1..]), PathBuf::from("b/hub"));
        assert_eq!(cache(&all[2..]), PathBuf::from("c/huggingface/hub"));
        assert_eq!(cache(&[("HF_HOME", "~/b")]), home.join("b/hub"));
        assert_eq!(
            cache(&[("HF_HOME", "")]),
            home.join(".cache/huggingface/hub")
        );

        for home in [None, Some(home.join("nonexistent"))] {
            let error = settings(&[], home.clone()).unwrap_err();
            assert!(matches!(error, Error::NoCache), "{error}");
            assert!(settings(&all, home).is_ok());
        }
    }

    #[test]
    fn the_other_variables_are_read_and_the_token_is_not_shown() {
        let variables = [
            ("HF_HOME", "b"),
            ("HF_ENDPOINT", "https://mirror.example"),
            ("HF_TOKEN", "secret\n"),
            ("HF_HUB_OFFLINE", "True"),
            ("HF_HUB_DOWNLOAD_TIMEOUT", "7"),
        ];
        let read = settings(&variables, None).unwrap();
        assert_eq!(read.endpoint, "https://mirror.example");
        assert_eq!(read.token.as_deref(), Some("secret"));
        assert_eq!((read.offline, read.timeout.as_secs()), (true, 7));
        assert!(!format!("{read:?}").contains("secret"));
        let online = settings(&[("HF_HOME", "b"), ("HF_HUB_OFFLINE", "0")], None).unwrap();
        assert!(!online.offline);
    }
}
