//! HTTPS requests. Each has a timeout, and none with a token follows a redirect, so a token goes only where it is sent.
//!
//! `get` and `post` take a `Url`, which is always `https`, and return a `Response` of any status. The caller checks the
//! status with `require_success` or `require_authorised`, and then reads the body.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;
use ureq::http::{Request, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::failure::Status;
use super::settings::switches;

const MAX_ATTEMPTS: u32 = 4;
const MAX_REDIRECTS: u32 = 5;
/// Figma can ask us to wait for days before a retry. If a service asks for more than this, the request fails at once.
const MAX_WAIT_SECONDS: f64 = 60.0;
const MAX_TIMEOUT_SECONDS: u64 = 24 * 60 * 60;
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// The header that proves to a service who is asking.
#[derive(Clone, Copy)]
pub(super) struct Credential<'a> {
    pub(super) header: &'a str,
    pub(super) value: &'a str,
}

/// For a request that carries no token.
pub(super) const NO_CREDENTIAL: Option<Credential<'static>> = None;

pub(super) fn get(url: &Url, credential: Option<Credential<'_>>) -> Result<Response> {
    let no_body = None;
    send_with_retries(url, credential, no_body)
}

pub(super) fn post(url: &Url, credential: Credential<'_>, json: &Value) -> Result<Response> {
    send_with_retries(url, Some(credential), Some(json))
}

/// Fetches what anyone may read, from an address of any kind. It carries no token of ours, so it follows redirects.
pub(super) fn get_public(address: &str, accept: &str, timeout: Duration) -> Result<Response> {
    let address = Url::parse(address).map_or_else(|| address.to_owned(), |url| url.real_or_mock_address());
    let request = new_agent().get(address).header("accept", accept);
    Ok(Response(request.config().max_redirects(MAX_REDIRECTS).timeout_global(Some(timeout)).build().call()?))
}

/// Sends a request, and waits out a rate limit as long as the wait is short.
fn send_with_retries(url: &Url, credential: Option<Credential<'_>>, json: Option<&Value>) -> Result<Response> {
    let agent = new_agent();
    let mut attempt = 1;
    loop {
        let response = send_once(&agent, url, credential, json)?;
        let retry_after = response.header("retry-after").and_then(|seconds| seconds.trim().parse().ok());
        let should_retry = match response.status() {
            StatusCode::TOO_MANY_REQUESTS => true,
            // A POST may have taken effect despite this status, so only a GET, which has no `json`, is sent again.
            StatusCode::SERVICE_UNAVAILABLE => retry_after.is_some() && json.is_none(),
            _ => false,
        };
        if !should_retry {
            return Ok(response);
        }
        wait_before_retry(&url.host(), attempt, retry_after)?;
        attempt += 1;
    }
}

/// Sends a POST if there is `json`, and otherwise a GET.
fn send_once(agent: &Agent, url: &Url, credential: Option<Credential<'_>>, json: Option<&Value>) -> Result<Response> {
    let mut request = Request::builder().uri(url.real_or_mock_address());
    if let Some(credential) = credential {
        request = request.header(credential.header, credential.value);
    }
    let sent = match json {
        Some(json) => {
            let request = request.method("POST").header("content-type", "application/json");
            agent.run(request.body(json.to_string())?)
        }
        None => agent.run(request.body(())?),
    };
    sent.map(Response).map_err(|error| {
        let hint = format!("{} did not answer: {error}. A sandbox must allow that host", url.host());
        Status::Failed.because("network", hint)
    })
}

fn new_agent() -> Agent {
    // Only the first call in a process installs the provider. The error of each later call is harmless.
    #[expect(
        deprecated,
        reason = "rustls's other crypto provider needs cmake to build; `ring` lacks only post-quantum key exchange"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
    let timeout_seconds = switches().number("FND_TOOLS_TIMEOUT").clamp(1, MAX_TIMEOUT_SECONDS);
    Agent::config_builder()
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(Duration::from_secs(timeout_seconds)))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent("fnd-tools")
        .build()
        .new_agent()
}

/// Sleeps after a rate-limited attempt, whose number counts from 1. Fails instead if that was the last attempt allowed,
/// or if the wait is too long.
///
/// Where the service did not say how long to wait, the wait doubles with each attempt.
pub(super) fn wait_before_retry(host: &str, attempt: u32, requested_seconds: Option<f64>) -> Result<()> {
    let backoff_seconds = f64::from(2_u32.pow(attempt.min(MAX_ATTEMPTS)));
    let seconds = requested_seconds.unwrap_or(backoff_seconds).max(0.0);
    if attempt >= MAX_ATTEMPTS || seconds > MAX_WAIT_SECONDS {
        let hint = format!("{host} is limiting requests; try again in {seconds:.0} s");
        return Err(Status::Failed.because("rate_limited", hint));
    }
    std::thread::sleep(Duration::from_secs_f64(seconds));
    Ok(())
}

/// An `https` address with neither a user nor a port.
pub(super) struct Url(Uri);

impl Url {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let uri: Uri = text.trim().parse().ok()?;
        let is_https = uri.scheme_str() == Some("https");
        let has_bare_host = uri.host() == Some(uri.authority()?.as_str());
        (is_https && has_bare_host).then_some(Self(uri))
    }

    /// The host, in lower case.
    pub(super) fn host(&self) -> String {
        self.0.host().unwrap_or("").to_ascii_lowercase()
    }

    pub(super) fn path(&self) -> &str {
        self.0.path()
    }

    pub(super) fn query(&self) -> &str {
        self.0.query().unwrap_or("")
    }

    /// Resolves a link or a redirect's target that was found at this address.
    pub(super) fn join(&self, target: &str) -> Option<Self> {
        if target.starts_with("//") {
            Self::parse(&format!("https:{target}"))
        } else if target.starts_with('/') {
            Self::parse(&format!("https://{}{target}", self.host()))
        } else {
            Self::parse(target)
        }
    }

    /// Says where a request for this address really goes.
    ///
    /// The tests set `FND_TOOLS_MOCK_PORT`, and one local server then plays every service. Requests carry tokens, so
    /// the port is read only from the environment, and never from a project's files.
    fn real_or_mock_address(&self) -> String {
        let mock_port = std::env::var("FND_TOOLS_MOCK_PORT").ok().and_then(|port| port.parse::<u16>().ok());
        let Some(port) = mock_port else { return self.0.to_string() };
        let path_and_query = self.0.path_and_query().map_or("/", |rest| rest.as_str());
        format!("http://127.0.0.1:{port}/{}{path_and_query}", self.host())
    }
}

/// Whether `text` is not empty, and has only ASCII letters, digits and characters of `punctuation`, which may be empty.
pub(super) fn is_alphanumeric_or(text: &str, punctuation: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

/// A response of any status, whose body has not been read yet.
pub(super) struct Response(ureq::http::Response<Body>);

impl Response {
    fn status(&self) -> StatusCode {
        self.0.status()
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.0.headers().get(name)?.to_str().ok()
    }

    /// The `Content-Type` in lower case, without parameters such as `charset`.
    pub(super) fn media_type(&self) -> String {
        let content_type = self.header("content-type").unwrap_or("");
        content_type.split(';').next().unwrap_or("").trim().to_ascii_lowercase()
    }

    /// The target, if this is a redirect.
    pub(super) fn redirect(&self) -> Option<&str> {
        if self.status().is_redirection() { self.header("location") } else { None }
    }

    /// Fails on any status but 200.
    pub(super) fn require_success(self) -> Result<Self> {
        match self.status().as_u16() {
            200 => Ok(self),
            404 => {
                let hint = "HTTP 404: it does not exist, or this account cannot see it";
                Err(Status::Refused.because("not_found", hint))
            }
            status @ 300..=399 => {
                let hint = format!("HTTP {status}: a request with a token follows no redirect");
                Err(Status::Failed.because("redirect_refused", hint))
            }
            status => Err(Status::Failed.because("http_error", format!("HTTP {status}"))),
        }
    }

    /// Fails on any status but 200, and with `hint` if the service refused the request's credential.
    pub(super) fn require_authorised(self, hint: &str) -> Result<Self> {
        match self.status().as_u16() {
            status @ (401 | 403) => Err(Status::Setup.because("unauthorized", format!("HTTP {status}: {hint}"))),
            _ => self.require_success(),
        }
    }

    /// Reads a body that is neither empty nor, once it is decompressed, larger than `max_bytes`.
    pub(super) fn bytes(self, max_bytes: u64) -> Result<Vec<u8>> {
        if self.0.body().content_length().is_some_and(|announced| announced > max_bytes) {
            return Err(too_large(max_bytes));
        }
        let mut bytes = Vec::new();
        // One byte past the limit shows that the body is too large.
        let mut reader = self.0.into_body().into_reader().take(max_bytes + 1);
        reader.read_to_end(&mut bytes).context("the answer broke off")?;
        if bytes.len() as u64 > max_bytes {
            return Err(too_large(max_bytes));
        }
        if bytes.is_empty() {
            return Err(Status::Failed.because("empty_reply", "the answer is empty"));
        }
        Ok(bytes)
    }

    pub(super) fn text(self) -> Result<String> {
        String::from_utf8(self.bytes(MAX_TEXT_BYTES)?).context("the answer is not text")
    }

    pub(super) fn json(self) -> Result<Value> {
        serde_json::from_str(&self.text()?).map_err(|_| Status::Failed.because("bad_reply", "the answer is not JSON"))
    }
}

fn too_large(max_bytes: u64) -> anyhow::Error {
    let megabytes = max_bytes >> 20;
    Status::Refused.because("too_large", format!("it is larger than {megabytes} MB"))
}
