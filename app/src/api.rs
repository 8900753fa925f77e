//! Calls to the catalog. Every failure, a lost connection included, is a [`Problem`].

use cairn_shared::problem::Problem;
use cairn_shared::session::{CSRF_HEADER, Session, SignIn};
use gloo_net::http::{Request, Response};
use serde::de::DeserializeOwned;

use crate::session;

const ROOT: &str = "/api/v1";

pub async fn get<T: DeserializeOwned>(path: &str) -> Result<T, Problem> {
    let answer = body(Request::get(&format!("{ROOT}{path}")).send().await).await;
    if answer.as_ref().is_err_and(|problem| problem.status == 401) {
        session::expire();
    }
    parse(&answer?)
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

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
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
