//! Calls to Google's JSON APIs: credentials, paging, retries and error messages.

mod credentials;

use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Result, ensure};
use cairn_shared::id::url_encode;
use reqsign_core::Signer;
use reqsign_google::Credential;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use ureq::http::request::Builder;
use ureq::http::{Request, StatusCode, header};

use crate::Environment;
use crate::http::{self, Refusal, Reply};
use crate::signing;

pub struct Api {
    pub host: &'static str,
    /// What every path starts with, such as `/bigquery/v2`.
    pub root: &'static str,
    /// The variable that names an emulator to call in its place.
    pub emulator: &'static str,
}

pub type Query<'a> = &'a [(&'a str, &'a str)];

pub struct Client {
    base: String,
    signer: Option<Signer<Credential>>,
}

impl Client {
    /// Calls no service.
    pub fn new(api: &Api, env: &Environment) -> Result<Self> {
        let emulator = signing::variable(env, api.emulator);
        let origin = match emulator {
            Some(address) => signing::endpoint(address, api.emulator)?,
            None => format!("https://{}", api.host),
        };
        let signer = credentials::signer(env, emulator.is_some());
        Ok(Self { base: format!("{origin}{}", api.root), signer })
    }

    /// `path` has no slash in front, and its parts are encoded already.
    pub fn get<T: DeserializeOwned>(&self, path: &str, query: Query) -> Result<T> {
        http::json(&success(self.send(|| Request::get(self.url(path, query)), b"")?)?)
    }

    /// For calls that change nothing, as it may be sent again.
    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T> {
        let head =
            || Request::post(self.url(path, &[])).header(header::CONTENT_TYPE, "application/json");
        http::json(&success(self.send(head, body.to_string().as_bytes())?)?)
    }

    /// Each page of a listing, fetched when it is wanted. An empty page need not be the last.
    pub fn pages<T: DeserializeOwned>(
        &self,
        path: &str,
        query: Query,
    ) -> impl Iterator<Item = Result<T>> {
        let mut next = Some(String::new());
        std::iter::from_fn(move || {
            let token = next.take()?;
            let mut query = query.to_vec();
            query.extend((!token.is_empty()).then_some(("pageToken", token.as_str())));
            Some(self.get::<Page<T>>(path, &query).and_then(|page| {
                let following = page.next_page_token.filter(|following| !following.is_empty());
                ensure!(following.as_ref() != Some(&token), "the service repeats one page");
                next = following;
                Ok(page.content)
            }))
        })
    }

    pub(crate) fn url(&self, path: &str, query: Query) -> String {
        let pairs = query.iter().map(|(name, value)| format!("{name}={}", url_encode(value)));
        let mark = if query.is_empty() { "" } else { "?" };
        format!("{}/{path}{mark}{}", self.base, pairs.collect::<Vec<_>>().join("&"))
    }

    pub(crate) fn send(&self, head: impl Fn() -> Builder, body: &[u8]) -> Result<Reply> {
        http::send(|| signing::sign(self.signer.as_ref(), head().body(body.to_vec())?), is_busy)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    next_page_token: Option<String>,
    #[serde(flatten)]
    content: T,
}

fn fault(body: &[u8], pointer: &str) -> Option<String> {
    Some(serde_json::from_slice::<Value>(body).ok()?.pointer(pointer)?.as_str()?.to_owned())
}

/// BigQuery answers 403 to a caller that is too fast. Its `quotaExceeded` lasts for hours.
fn is_busy(reply: &Reply) -> bool {
    let is_too_fast = || {
        let reason = fault(reply.body(), "/error/errors/0/reason");
        matches!(reason.as_deref(), Some("rateLimitExceeded" | "userRateLimitExceeded"))
    };
    http::is_busy(reply) || (reply.status() == StatusCode::FORBIDDEN && is_too_fast())
}

pub(crate) fn success(mut reply: Reply) -> Result<Vec<u8>> {
    // So that no caller takes a passing limit for a right that it lacks.
    let reason = || fault(reply.body(), "/error/errors/0/reason").unwrap_or_default();
    if reply.status() == StatusCode::FORBIDDEN && reason().ends_with("Exceeded") {
        *reply.status_mut() = StatusCode::TOO_MANY_REQUESTS;
    }
    http::success(reply, |body| fault(body, "/error/message"))
}

fn has_status(error: &anyhow::Error, status: StatusCode) -> bool {
    error.downcast_ref::<Refusal>().is_some_and(|refusal| refusal.status == status)
}

pub fn is_missing(error: &anyhow::Error) -> bool {
    has_status(error, StatusCode::NOT_FOUND)
}

pub fn is_forbidden(error: &anyhow::Error) -> bool {
    has_status(error, StatusCode::FORBIDDEN)
}

/// Reads a 64-bit number, which Google writes as text.
pub fn number<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let text = match Value::deserialize(deserializer)? {
        Value::Null => return Ok(None),
        Value::String(text) => text,
        other => other.to_string(),
    };
    text.parse().map(Some).map_err(D::Error::custom)
}
