//! Calls to a Cairn server.

use std::io::Read;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_readers::http::agent;
use cairn_shared::id::url_encode;
use cairn_shared::limits::LARGEST_PAGE;
use cairn_shared::problem::Problem;
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::config::ConfigBuilder;
use ureq::http::{Method, Request, StatusCode, header};
use ureq::typestate::AgentScope;
use ureq::{Agent, AsSendBody, Body};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(600);

/// Which server to call, and as whom.
#[derive(clap::Args)]
#[command(
    after_help = "Set CAIRN_TOKEN to your bearer token. (A flag would show it to other users.)"
)]
pub struct Server {
    /// The catalog's address
    #[arg(long, global = true, env = "CAIRN_URL", default_value = "http://127.0.0.1:8787")]
    url: String,
}

pub struct Client {
    agent: Agent,
    address: String,
    authorization: header::HeaderValue,
}

/// A query string of the parameters that have a value, each followed by `&`.
pub fn query<const N: usize>(parameters: [(&str, Option<String>); N]) -> String {
    let pair =
        |(key, value): (&str, Option<String>)| Some(format!("{key}={}&", url_encode(&value?)));
    parameters.into_iter().filter_map(pair).collect()
}

impl Server {
    pub fn client(&self) -> Result<Client> {
        let address = self.url.trim().trim_end_matches('/').to_owned();
        ensure!(
            address.starts_with("http://") || address.starts_with("https://"),
            "the catalog's address must start with http:// or https://, and `{address}` does not"
        );
        let token = std::env::var("CAIRN_TOKEN").unwrap_or_default();
        ensure!(!token.trim().is_empty(), "set CAIRN_TOKEN to a bearer token for {address}");
        Client::new(agent(), address, &token)
    }
}

impl Client {
    fn new(agent: ConfigBuilder<AgentScope>, address: String, token: &str) -> Result<Self> {
        let authorization = format!("Bearer {}", token.trim())
            .try_into()
            .context("CAIRN_TOKEN holds characters that no token has")?;
        let agent =
            agent.timeout_connect(Some(CONNECT_TIMEOUT)).timeout_per_read(Some(SILENCE_TIMEOUT));
        Ok(Self { agent: agent.build().new_agent(), address, authorization })
    }

    /// A client of this process's own server, which no proxy stands before.
    pub fn local(address: SocketAddr, token: &str) -> Result<Self> {
        Self::new(agent().proxy(None), format!("http://{address}"), token)
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.read(self.call(Method::GET, path, None, ())?)
    }

    /// Up to `most` items of a list, and the cursor of the rest. `path` ends in `?` or `&`, and
    /// `open` gives a page's items and its `next`.
    pub fn gather<P: DeserializeOwned, T>(
        &self,
        path: &str,
        most: usize,
        mut open: impl FnMut(P) -> (Vec<T>, Option<String>),
    ) -> Result<(Vec<T>, Option<String>)> {
        let (mut all, mut next) = (Vec::new(), None);
        loop {
            let (cursor, limit) = (query([("cursor", next)]), (most - all.len()).min(LARGEST_PAGE));
            let items;
            (items, next) = open(self.get(&format!("{path}{cursor}limit={limit}"))?);
            all.extend(items);
            if all.len() >= most || next.is_none() {
                return Ok((all, next));
            }
        }
    }

    pub fn download(&self, path: &str) -> Result<impl Read + use<>> {
        Ok(self.call(Method::GET, path, None, ())?.into_reader())
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.read(self.submit(path, body)?)
    }

    /// Posts JSON, and leaves the answer unread.
    pub fn submit(&self, path: &str, body: &impl Serialize) -> Result<Body> {
        self.call(Method::POST, path, Some("application/json"), serde_json::to_vec(body)?)
    }

    pub fn post_file<T: DeserializeOwned>(&self, path: &str, file: &[u8]) -> Result<T> {
        self.read(self.call(Method::POST, path, Some("application/octet-stream"), file)?)
    }

    pub fn post_lines<T: DeserializeOwned>(&self, path: &str, lines: &[u8]) -> Result<T> {
        self.read(self.call(Method::POST, path, Some("application/x-ndjson"), lines)?)
    }

    pub fn delete(&self, path: &str) -> Result<()> {
        self.call(Method::DELETE, path, None, ()).map(drop)
    }

    /// A refusal by the catalog comes back as an error that holds its [`Problem`].
    fn call(
        &self,
        method: Method,
        path: &str,
        content_type: Option<&str>,
        body: impl AsSendBody,
    ) -> Result<Body> {
        let address = &self.address;
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{address}/api/v1/{path}"))
            .header(header::AUTHORIZATION, &self.authorization);
        if let Some(content_type) = content_type {
            request = request.header(header::CONTENT_TYPE, content_type);
        }
        let request = request.body(body).with_context(|| format!("`{address}` is no address"))?;
        let response = self
            .agent
            .run(request)
            .map_err(|error| anyhow!("no answer from {address}: {error}"))?;
        let (head, body) = response.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        if let Some(location) = head.headers.get(header::LOCATION) {
            bail!(
                "{address} redirects to {location:?}; set CAIRN_URL to the catalog's own address"
            );
        }
        let Ok(problem) = self.read::<Problem>(body) else {
            bail!("{address} answered {}; is it a Cairn catalog?", head.status);
        };
        Err(match head.status {
            StatusCode::UNAUTHORIZED => anyhow!(problem).context("CAIRN_TOKEN was refused"),
            _ => anyhow!(problem),
        })
    }

    fn read<T: DeserializeOwned>(&self, body: Body) -> Result<T> {
        serde_json::from_reader(std::io::BufReader::new(body.into_reader()))
            .with_context(|| format!("cannot read the answer of {}", self.address))
    }
}
