//! A bearer token: one that is given, or one got with OAuth client credentials.

use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail};
use cairn_readers::{Environment, http};
use serde::Deserialize;
use ureq::http::{Request, header};
use url::form_urlencoded::Serializer;

pub(super) enum Credentials {
    None,
    Token(String),
    Client { token_url: String, form: String, secret: String, token: Mutex<Option<String>> },
}

#[derive(Deserialize)]
struct Grant {
    access_token: String,
}

impl Credentials {
    pub(super) fn of(env: &Environment, base: &str) -> Result<Self> {
        let get = |name: &str| env.get(name).map(|value| value.trim()).filter(|v| !v.is_empty());
        let (id, secret) = match (get("ICEBERG_CLIENT_ID"), get("ICEBERG_CLIENT_SECRET")) {
            (Some(id), Some(secret)) => (id, secret),
            (None, None) => {
                return Ok(get("ICEBERG_TOKEN").map_or(Self::None, |t| Self::Token(t.to_owned())));
            }
            _ => bail!("set both ICEBERG_CLIENT_ID and ICEBERG_CLIENT_SECRET, or neither"),
        };
        let form = Serializer::new(String::new())
            .extend_pairs([("grant_type", "client_credentials"), ("client_id", id)])
            .append_pair("client_secret", secret)
            .append_pair("scope", get("ICEBERG_SCOPE").unwrap_or("catalog"))
            .finish();
        let own_url = || format!("{base}/v1/oauth/tokens");
        let token_url = get("ICEBERG_TOKEN_URL").map_or_else(own_url, str::to_owned);
        Ok(Self::Client { token_url, form, secret: secret.to_owned(), token: Mutex::default() })
    }

    /// A token other than `refused`, if there is a way to get one.
    pub(super) fn token(&self, refused: Option<&str>) -> Result<Option<String>> {
        match self {
            Self::None => Ok(None),
            Self::Token(token) => Ok(Some(token.clone())),
            Self::Client { token_url, form, token, .. } => {
                let mut token = token.lock().unwrap_or_else(PoisonError::into_inner);
                if token.is_none() || token.as_deref() == refused {
                    let granted = grant(token_url, form);
                    *token = Some(granted.context("the client credentials gave no token")?);
                }
                Ok(token.clone())
            }
        }
    }

    /// A service's words, without any secret that it echoed.
    pub(super) fn redact(&self, message: &str, token: Option<&str>) -> String {
        let secret = if let Self::Client { secret, .. } = self { Some(&**secret) } else { None };
        let secrets = secret.into_iter().chain(token).filter(|secret| !secret.is_empty());
        secrets.fold(message.to_owned(), |message, secret| message.replace(secret, "…"))
    }
}

fn grant(token_url: &str, form: &str) -> Result<String> {
    let request = || {
        let head = Request::post(token_url);
        let head = head.header(header::CONTENT_TYPE, "application/x-www-form-urlencoded");
        Ok(head.body(form.into())?)
    };
    // Neither a refusal nor a malformed grant is quoted, since both may hold secrets.
    let body = http::success(http::send(request, http::is_busy)?, |_| None)?;
    let grant = serde_json::from_slice::<Grant>(&body);
    Ok(grant.map_err(|_| anyhow!("the answer has no `access_token`"))?.access_token)
}
