//! The calls to the provider: discovery, its keys, redeeming a code, and asking about the user.

use std::fmt::Display;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cairn_shared::Time;
use chrono::TimeDelta;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::id_token::{self, Claims, Expected, KeySet};
use super::{Attempt, ProviderSettings, refused};
use crate::error::{Error, ErrorKind, Result};
use crate::host::{Host, HttpReply, HttpRequest};
use crate::outbound;

const REPLY_BYTES: usize = 256 * 1024;
const DISCOVERY_LIFETIME: TimeDelta = TimeDelta::hours(1);

#[derive(Deserialize)]
pub(super) struct Metadata {
    pub issuer: String,
    pub authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    userinfo_endpoint: Option<String>,
    #[serde(default)]
    token_endpoint_auth_methods_supported: Vec<String>,
}

/// The provider's metadata, and when it was read.
#[derive(Default)]
pub(crate) struct Discovered(Mutex<Option<(Time, Arc<Metadata>)>>);

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: Option<String>,
}

#[derive(Deserialize)]
struct Refusal {
    error: String,
}

pub(super) struct Provider<'a> {
    host: &'a dyn Host,
    pub settings: &'a ProviderSettings,
    pub metadata: Arc<Metadata>,
}

pub(super) fn form(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

fn fault(what: &str, cause: impl Display) -> Error {
    Error::new(ErrorKind::Upstream, format!("the sign-in provider's {what} failed: {cause}"))
}

fn request(url: &str, authorization: Option<String>) -> HttpRequest {
    let mut headers = vec![("accept", "application/json".to_owned())];
    headers.extend(authorization.map(|value| ("authorization", value)));
    HttpRequest { url: url.to_owned(), headers, body: None, reply_bytes: REPLY_BYTES }
}

async fn call<T: DeserializeOwned>(host: &dyn Host, what: &str, request: HttpRequest) -> Result<T> {
    let HttpReply { status, body } =
        host.http(request).await.map_err(|cause| fault(what, cause))?;
    if status != 200 {
        return Err(match serde_json::from_slice(&body) {
            Ok(Refusal { error }) if error == "invalid_grant" => {
                refused("the provider did not accept this sign-in's code; try again")
            }
            Ok(Refusal { error }) => fault(what, format!("it answered {status}, `{error}`")),
            Err(_) => fault(what, format!("it answered {status}")),
        });
    }
    if body.len() >= REPLY_BYTES {
        return Err(fault(what, format!("its answer is over {} KiB", REPLY_BYTES / 1024)));
    }
    serde_json::from_slice(&body).map_err(|cause| fault(what, cause))
}

impl<'a> Provider<'a> {
    pub async fn discover(
        host: &'a dyn Host,
        settings: &'a ProviderSettings,
        discovered: &Discovered,
    ) -> Result<Self> {
        let known = discovered.0.lock().clone();
        if let Some((_, metadata)) = known.filter(|(at, _)| host.now() - *at < DISCOVERY_LIFETIME) {
            return Ok(Self { host, settings, metadata });
        }
        let issuer = settings.issuer.trim_end_matches('/');
        let url = format!("{issuer}/.well-known/openid-configuration");
        let metadata: Arc<Metadata> = Arc::new(call(host, "discovery", request(&url, None)).await?);
        if metadata.issuer.trim_end_matches('/') != issuer {
            let cause =
                format!("it calls itself `{}`, which is not CAIRN_OIDC_ISSUER", metadata.issuer);
            return Err(fault("discovery", cause));
        }
        let Metadata { authorization_endpoint, token_endpoint, jwks_uri, .. } = &*metadata;
        let endpoints = [authorization_endpoint, token_endpoint, jwks_uri];
        for url in endpoints.into_iter().chain(&metadata.userinfo_endpoint) {
            outbound::check(url).map_err(|e| fault("discovery", format!("`{url}`: {e}")))?;
        }
        *discovered.0.lock() = Some((host.now(), metadata.clone()));
        Ok(Self { host, settings, metadata })
    }

    fn token_request(&self, code: &str, attempt: &Attempt) -> HttpRequest {
        let (client_id, verifier) = (self.settings.client_id.as_str(), attempt.verifier());
        let mut fields = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &attempt.redirect_uri),
            ("code_verifier", &verifier),
        ];
        // A provider that does not say takes Basic.
        let methods = &self.metadata.token_endpoint_auth_methods_supported;
        let takes = |method: &str| methods.iter().any(|known| known == method);
        let mut authorization = None;
        match self.settings.client_secret.as_deref() {
            None => fields.push(("client_id", client_id)),
            Some(secret) if takes("client_secret_post") && !takes("client_secret_basic") => {
                fields.extend([("client_id", client_id), ("client_secret", secret)]);
            }
            Some(secret) => {
                let pair = form(&[(client_id, secret)]).replacen('=', ":", 1);
                authorization = Some(format!("Basic {}", BASE64_STANDARD.encode(pair)));
            }
        }
        let mut request = request(&self.metadata.token_endpoint, authorization);
        request.headers.push(("content-type", "application/x-www-form-urlencoded".to_owned()));
        HttpRequest { body: Some(form(&fields)), ..request }
    }

    /// What the provider vouches for about whoever it gave this code to.
    pub async fn redeem(&self, code: &str, attempt: &Attempt) -> Result<Claims> {
        let Self { host, settings, metadata } = self;
        let tokens: Tokens = call(*host, "token call", self.token_request(code, attempt)).await?;
        // Read each time, so a key that was replaced or withdrawn counts at once.
        let keys: KeySet = call(*host, "key set", request(&metadata.jwks_uri, None)).await?;
        let expected = Expected {
            issuer: &metadata.issuer,
            client_id: &settings.client_id,
            nonce: &attempt.nonce(),
        };
        let mut claims = id_token::verify(&tokens.id_token, &keys, &expected)
            .map_err(|cause| refused(format!("the provider's ID token was refused: {cause}")))?;

        // Some providers keep the token thin, and say the rest only when asked.
        let is_thin = claims.text("email").is_none() || claims.at(&settings.groups_claim).is_none();
        let asking = metadata.userinfo_endpoint.as_ref().zip(tokens.access_token);
        if let Some((url, token)) = asking.filter(|_| is_thin) {
            let request = request(url, Some(format!("Bearer {token}")));
            let more: Claims = call(*host, "user info", request).await?;
            if more.text("sub") != claims.text("sub") {
                return Err(refused("the provider's user info is about someone else"));
            }
            claims.fill_from(more);
        }
        Ok(claims)
    }
}
