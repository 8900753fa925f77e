//! Calls to the catalog. Every failure, a lost connection included, is a [`Problem`].

use cairn_shared::problem::Problem;
use cairn_shared::session::{CSRF_HEADER, Session, SignIn};
use gloo_net::http::{Method, Request, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use wasm_bindgen::JsValue;

use crate::session;

const ROOT: &str = "/api/v1";

/// Every call of a signed-in user. An answer without content reads as `null`.
async fn send(
    method: Method,
    path: &str,
    content: Option<(&str, JsValue)>,
) -> Result<String, Problem> {
    let request =
        RequestBuilder::new(&format!("{ROOT}{path}")).method(method).header(CSRF_HEADER, "1");
    let request = match content {
        Some((kind, content)) => request.header("content-type", kind).body(content),
        None => request.build(),
    };
    let answer = body(request.map_err(unreachable)?.send().await).await;
    if answer.as_ref().is_err_and(|problem| problem.status == 401) {
        session::expire();
    }
    answer.map(|text| if text.is_empty() { "null".to_owned() } else { text })
}

pub async fn get<T: DeserializeOwned>(path: &str) -> Result<T, Problem> {
    parse(&get_text(path).await?)
}

pub async fn get_text(path: &str) -> Result<String, Problem> {
    send(Method::GET, path, None).await
}

pub async fn post<T: DeserializeOwned>(path: &str, content: &impl Serialize) -> Result<T, Problem> {
    let json = serde_json::to_string(content).map_err(unreadable)?;
    parse(&send(Method::POST, path, Some(("application/json", json.into()))).await?)
}

pub async fn upload<T: DeserializeOwned>(path: &str, file: web_sys::File) -> Result<T, Problem> {
    parse(&send(Method::POST, path, Some(("application/octet-stream", file.into()))).await?)
}

/// Imports one record.
pub async fn import(record: &serde_json::Value) -> Result<(), Problem> {
    send(Method::POST, "/import", Some(("application/x-ndjson", record.to_string().into())))
        .await
        .map(drop)
}

/// A call that has no content either way.
pub async fn call(method: Method, path: &str) -> Result<(), Problem> {
    send(method, path, None).await.map(drop)
}

pub async fn sign_in(credential: &SignIn) -> Result<Session, Problem> {
    let request = Request::post(&format!("{ROOT}/session"))
        .header(CSRF_HEADER, "1")
        .header("content-type", "application/json")
        .body(serde_json::to_string(credential).map_err(unreadable)?)
        .map_err(unreachable)?;
    parse(&body(request.send().await).await?)
}

pub async fn sign_out() -> Result<(), Problem> {
    let request = Request::delete(&format!("{ROOT}/session")).header(CSRF_HEADER, "1");
    body(request.send().await).await.map(drop)
}

async fn body(sent: Result<Response, gloo_net::Error>) -> Result<String, Problem> {
    let response = sent.map_err(unreachable)?;
    let text = response.text().await.map_err(unreachable)?;
    if response.ok() {
        return Ok(text);
    }
    // A proxy in front of the catalog answers with its own error pages.
    Err(serde_json::from_str(&text).unwrap_or_else(|_| Problem {
        status: response.status(),
        detail: format!("The server answered with status {}.", response.status()),
        ..Problem::default()
    }))
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    serde_json::from_str(text).map_err(unreadable)
}

fn unreachable(_: gloo_net::Error) -> Problem {
    let detail = "The catalog cannot be reached. Check your connection.".to_owned();
    Problem { detail, ..Problem::default() }
}

fn unreadable(error: serde_json::Error) -> Problem {
    let detail = format!("The catalog's answer could not be read ({error}). Reload the page.");
    Problem { detail, ..Problem::default() }
}
