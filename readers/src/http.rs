//! Calls to a source's HTTP API, tried again while it is busy or out of reach.

use std::fmt;
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::http::{Request, Response, StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

const ATTEMPTS: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const REPLY_BYTES: u64 = 256 * 1024 * 1024;
const CONNECTIONS_A_HOST: usize = 16;

/// How every call from Cairn's native programs is made.
pub fn agent() -> ConfigBuilder<AgentScope> {
    Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .http_status_as_error(false)
        // Following one would turn a POST into a GET, or send it without its credential.
        .max_redirects(0)
        .user_agent(concat!("cairn/", env!("CARGO_PKG_VERSION")))
}

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let agent = agent()
        .max_idle_connections(4 * CONNECTIONS_A_HOST)
        .max_idle_connections_per_host(CONNECTIONS_A_HOST)
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_per_read(Some(Duration::from_secs(120)));
    agent.build().new_agent()
});

pub type Reply = Response<Vec<u8>>;

/// An answer other than success. Find it in an error with `downcast_ref`.
#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    /// The service's own words, if its connector can read them.
    pub message: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the service answered {}", self.status)?;
        if self.message.is_empty() { Ok(()) } else { write!(f, ": {}", self.message) }
    }
}

impl std::error::Error for Refusal {}

/// The statuses by which every service says "later".
pub fn is_busy(reply: &Reply) -> bool {
    matches!(reply.status().as_u16(), 408 | 429 | 500 | 502 | 503 | 504)
}

fn exchange(request: Request<Vec<u8>>) -> Result<Reply, ureq::Error> {
    let response = match request.body().is_empty() && request.method() == "GET" {
        true => AGENT.run(request.map(drop)),
        false => AGENT.run(request),
    };
    let (head, body) = response?.into_parts();
    Ok(Response::from_parts(head, body.into_with_config().limit(REPLY_BYTES).read_to_vec()?))
}

fn asked_pause(reply: &Reply) -> Option<Duration> {
    reply.headers().get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}

/// Sends what `request` makes (anew each time, so that it is freshly signed), and gives the last
/// answer, whatever its status. Pauses double, with jitter, unless the service names one.
pub fn send(
    request: impl Fn() -> Result<Request<Vec<u8>>>,
    should_retry: impl Fn(&Reply) -> bool,
) -> Result<Reply> {
    let mut attempt = 0;
    loop {
        attempt += 1;
        let request = request()?;
        let host = request.uri().host().unwrap_or_default().to_owned();
        let asked = match exchange(request) {
            Ok(reply) if attempt < ATTEMPTS && should_retry(&reply) => asked_pause(&reply),
            Ok(reply) => return Ok(reply),
            Err(ureq::Error::Io(_) | ureq::Error::Timeout(_)) if attempt < ATTEMPTS / 2 => None,
            Err(error) => return Err(anyhow!("no answer from {host}: {error}")),
        };
        let pause = (FIRST_PAUSE * (1 << (attempt - 1))).mul_f64(1.0 + fastrand::f64() / 2.0);
        sleep(asked.unwrap_or(pause).min(LONGEST_PAUSE));
    }
}

/// The body of a successful answer. `message` reads the service's words from any other.
pub fn success(reply: Reply, message: impl Fn(&[u8]) -> Option<String>) -> Result<Vec<u8>> {
    if reply.status().is_success() {
        return Ok(reply.into_body());
    }
    Err(Refusal { status: reply.status(), message: message(reply.body()).unwrap_or_default() }
        .into())
}

pub fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).context("the service's answer does not have the documented form")
}
