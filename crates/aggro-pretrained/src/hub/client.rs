//! Asks the hub for a file.

use std::fmt;
use std::sync::Arc;

use ureq::http::{Method, Request, Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::settings::HubSettings;

const MAX_REDIRECTS: usize = 10;
pub(super) const NO_MODEL: &str = "there is no such model or revision";

pub(super) struct Client {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
}

/// What the hub says of a file.
#[derive(Default)]
pub(super) struct Metadata {
    pub exists: bool,
    pub commit: Option<String>,
    /// A large file's SHA-256, or a small one's hash in Git.
    pub hash: Option<String>,
    pub size: Option<u64>,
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

    /// Some mirrors give these headers in answer to HEAD alone.
    pub fn metadata(&self, path: &str) -> Result<Metadata, String> {
        let mut metadata = Metadata::default();
        let response = self.follow(Method::HEAD, path, |response| metadata.note(response))?;
        let code = header(&response, "x-error-code");
        metadata.exists = match response.status().as_u16() {
            200 | 301..=308 => true,
            404 if matches!(code, None | Some("EntryNotFound")) => false,
            _ => return Err(refusal(&response)),
        };
        Ok(metadata)
    }

    /// Gets as far as the start of the file.
    pub fn contents(&self, path: &str) -> Result<Body, String> {
        let response = self.follow(Method::GET, path, |_| {})?;
        match response.status().as_u16() {
            200 => Ok(response.into_body()),
            _ => Err(refusal(&response)),
        }
    }

    /// Follows redirects, and shows each answer to `note`. HEAD never leaves the hub, since only
    /// the hub's word on a file counts.
    fn follow(
        &self,
        method: Method,
        path: &str,
        mut note: impl FnMut(&Response<Body>),
    ) -> Result<Response<Body>, String> {
        let mut address = parse(&format!("{}/{path}", self.endpoint))?;
        let hub = origin(&address);
        for _ in 0..MAX_REDIRECTS {
            let mut request = Request::builder().method(&method).uri(&address);
            if let Some(token) = self.token.as_ref().filter(|_| origin(&address) == hub) {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let request = request.body(()).map_err(|_| "HF_TOKEN is not a token")?;
            let response = self.agent.run(request).map_err(|cause| cause.to_string())?;
            note(&response);
            let to = header(&response, "location").filter(|_| response.status().is_redirection());
            address = match to {
                Some(to) if to.starts_with('/') && !to.starts_with("//") => {
                    parse(&format!("{}{to}", origin(&address)))?
                }
                Some(to) => parse(to)?,
                None => return Ok(response),
            };
            if method == Method::HEAD && origin(&address) != hub {
                return Ok(response);
            }
        }
        Err("the server redirects without end".into())
    }
}

impl Metadata {
    fn note(&mut self, response: &Response<Body>) {
        // A redirect's own tag and length are not the file's.
        let linked = |name, own| {
            let own = header(response, own).filter(|_| response.status() == 200);
            header(response, name).or(own)
        };
        let hash = linked("x-linked-etag", "etag");
        let hash = hash.map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
        let hash = hash.filter(|hash| is_hash(hash, 40) || is_hash(hash, 64));
        let commit = header(response, "x-repo-commit").filter(|commit| is_hash(commit, 40));
        let size = linked("x-linked-size", "content-length");
        self.hash = self.hash.take().or(hash.map(String::from));
        self.commit = self.commit.take().or(commit.map(String::from));
        self.size = self.size.or_else(|| size?.parse().ok());
    }
}

fn refusal(response: &Response<Body>) -> String {
    let status = response.status();
    match status.as_u16() {
        404 => NO_MODEL.into(),
        401 | 403 => format!(
            "the server answered {status}, so there is no such model, or it is private or gated \
             and needs an HF_TOKEN that may read it"
        ),
        _ => format!("the server answered {status}"),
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
