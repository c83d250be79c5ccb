//! Asks the hub for a file.

use std::fmt;
use std::sync::Arc;

use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::settings::HubSettings;

const MAX_REDIRECTS: usize = 10;

pub(super) struct Client {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
}

/// What the hub says of a file.
#[derive(Default)]
pub(super) struct Answer {
    pub commit: Option<String>,
    /// A large file's SHA-256, or a small one's hash in Git.
    pub hash: Option<String>,
    pub size: Option<u64>,
    /// Whether the end of the body can be told from a cut.
    pub is_delimited: bool,
    /// `None` when there is no such file.
    pub body: Option<Body>,
}

/// Whether it is `digits` of hexadecimal, which also makes it safe as a file name.
pub(super) fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits
        && text
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

impl Client {
    pub fn new(settings: &HubSettings) -> Self {
        #[allow(deprecated, reason = "the other provider is a large C library")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let timeout = Some(settings.timeout);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .https_only(settings.endpoint.starts_with("https:"))
            .user_agent(concat!("aggro-profile/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .http_status_as_error(false)
            // The hub's own headers are on its redirect, so each is followed by hand.
            .max_redirects(0)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_per_write(timeout)
            .timeout_per_read(timeout);
        Self {
            agent: config.build().into(),
            endpoint: settings.endpoint.trim_end_matches('/').into(),
            token: settings.token.clone(),
        }
    }

    /// Gets as far as the start of the body.
    pub fn get(&self, path: &str) -> Result<Answer, String> {
        let mut address = parse(&format!("{}/{path}", self.endpoint))?;
        let hub = origin(&address);
        let mut answer = Answer::default();
        for _ in 0..MAX_REDIRECTS {
            let is_hub = origin(&address) == hub;
            let mut request = self.agent.get(&address);
            if let Some(token) = self.token.as_ref().filter(|_| is_hub) {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let response = request.call().map_err(|cause| cause.to_string())?;
            if is_hub {
                answer.note(&response);
            }
            let code = header(&response, "x-error-code");
            match (response.status().as_u16(), header(&response, "location")) {
                (200, _) => {
                    answer.size = answer.size.or(response.body().content_length());
                    answer.is_delimited =
                        answer.size.is_some() || header(&response, "transfer-encoding").is_some();
                    answer.body = Some(response.into_body());
                    return Ok(answer);
                }
                (301..=308, Some(to)) if to.starts_with('/') && !to.starts_with("//") => {
                    address = parse(&format!("{}{to}", origin(&address)))?;
                }
                (301..=308, Some(to)) => address = parse(to)?,
                (404, _) if is_hub && matches!(code, None | Some("EntryNotFound")) => {
                    return Ok(answer);
                }
                (404, _) if is_hub => return Err(NO_MODEL.into()),
                (401 | 403, _) if is_hub => {
                    return Err(
                        "there is no such model, or it is private or gated and needs \
                                an HF_TOKEN that may read it"
                            .into(),
                    );
                }
                _ => return Err(format!("the server answered {}", response.status())),
            }
        }
        Err("the server redirects without end".into())
    }
}

pub(super) const NO_MODEL: &str = "there is no such model or revision";

impl Answer {
    fn note(&mut self, response: &Response<Body>) {
        let header = |name| header(response, name);
        // A redirect's own tag is not the file's.
        let tag = header("etag").filter(|_| response.status() == 200);
        let hash = header("x-linked-etag").or(tag);
        let hash = hash.map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
        let hash = hash.filter(|hash| is_hash(hash, 40) || is_hash(hash, 64));
        let commit = header("x-repo-commit").filter(|commit| is_hash(commit, 40));
        self.hash = self.hash.take().or(hash.map(String::from));
        self.commit = self.commit.take().or(commit.map(String::from));
        self.size = self.size.or_else(|| header("x-linked-size")?.parse().ok());
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn parse(address: &str) -> Result<Uri, String> {
    let parsed = address.parse::<Uri>().ok();
    let parsed = parsed.filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
    parsed.ok_or_else(|| "HF_ENDPOINT or a redirect is not an http or https address".into())
}

/// The scheme, the host and the port.
fn origin(address: &Uri) -> String {
    let authority = address.authority().map_or("", |found| found.as_str());
    format!("{}://{authority}", address.scheme_str().unwrap_or_default())
}

impl fmt::Debug for Client {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Client").finish_non_exhaustive()
    }
}
