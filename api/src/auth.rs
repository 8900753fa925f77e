//! Who a request is from: a bearer token, or a browser's session cookie.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use cairn_catalog::{Caller, Catalog, Crawler, Secret};
use cairn_shared::session::CSRF_HEADER;
use cookie::time::Duration;
use cookie::{Cookie, SameSite};

use crate::reply::Failure;

pub(crate) const SESSION_COOKIE: &str = "cairn_session";
/// Kept while the browser is at the sign-in provider.
pub(crate) const ATTEMPT_COOKIE: &str = "cairn_attempt";

/// A signed-in caller. It is the only way for a handler to reach what the catalog holds.
pub(crate) struct SignedIn(pub Caller);

/// A runner, or an admin who does a crawl.
pub(crate) struct Crawling(pub Crawler);

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &axum::http::HeaderName) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// A form on another site can make a browser send cookies, but not this header.
pub(crate) fn require_app_header(headers: &HeaderMap) -> Result<(), Failure> {
    let refusal = || {
        Failure::new(
            StatusCode::FORBIDDEN,
            format!("a browser's request needs the header `{CSRF_HEADER}`"),
        )
    };
    headers.contains_key(CSRF_HEADER).then_some(()).ok_or_else(refusal)
}

/// Browsers share cookies between the ports of a host, so each port has a cookie of its own.
fn cookie_name(headers: &HeaderMap, stem: &str) -> String {
    match header(headers, &HOST).rsplit_once(':').and_then(|(_, port)| port.parse::<u16>().ok()) {
        Some(port) => format!("{stem}_{port}"),
        None => stem.to_owned(),
    }
}

/// The value of a `Set-Cookie` header. No seconds to live remove the cookie.
pub(crate) fn set_cookie(request: &HeaderMap, stem: &str, secret: String, seconds: i64) -> String {
    // The page's origin tells whether the browser came over TLS, even through a proxy.
    let is_secure = header(request, &ORIGIN).starts_with("https://");
    let cookie = Cookie::build((cookie_name(request, stem), secret))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Strict);
    cookie.secure(is_secure).max_age(Duration::seconds(seconds)).to_string()
}

pub(crate) fn cookie(headers: &HeaderMap, stem: &str) -> Option<String> {
    let name = cookie_name(headers, stem);
    let lines =
        headers.get_all(COOKIE).iter().filter_map(|line| str::from_utf8(line.as_bytes()).ok());
    let found = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
    Some(found?.value().to_owned())
}

fn secret(parts: &Parts) -> Result<Secret, Failure> {
    let unauthorized = |detail| Failure::new(StatusCode::UNAUTHORIZED, detail);
    if parts.headers.contains_key(AUTHORIZATION) {
        let bearer = header(&parts.headers, &AUTHORIZATION)
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        return bearer
            .map(|(_, token)| Secret::token(token))
            .ok_or_else(|| unauthorized("send `Authorization: Bearer TOKEN`"));
    }
    let session = cookie(&parts.headers, SESSION_COOKIE);
    let session =
        session.ok_or_else(|| unauthorized("sign in, or send `Authorization: Bearer TOKEN`"))?;
    if !parts.method.is_safe() {
        require_app_header(&parts.headers)?;
    }
    Ok(Secret::session(&session))
}

impl FromRequestParts<Arc<Catalog>> for SignedIn {
    type Rejection = Failure;

    async fn from_request_parts(
        parts: &mut Parts,
        catalog: &Arc<Catalog>,
    ) -> Result<Self, Failure> {
        Ok(Self(catalog.caller(secret(parts)?)?))
    }
}

impl FromRequestParts<Arc<Catalog>> for Crawling {
    type Rejection = Failure;

    async fn from_request_parts(
        parts: &mut Parts,
        catalog: &Arc<Catalog>,
    ) -> Result<Self, Failure> {
        Ok(Self(catalog.crawler(secret(parts)?)?))
    }
}
