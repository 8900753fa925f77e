//! Answers and errors on the wire.

use std::fmt::Display;

use axum::body::Body;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use cairn_catalog::{Error, ErrorKind};
use cairn_shared::id::url_encode;
use cairn_shared::problem::Problem;
use serde::Serialize;

pub(crate) const CSV: &str = "text/csv; charset=utf-8";
pub(crate) const JSON_LINES: &str = "application/x-ndjson";

pub(crate) type Reply<T> = Result<Json<T>, Failure>;

/// The answer of a call that has nothing to say.
pub(crate) type Done = Result<StatusCode, Failure>;

pub(crate) fn done(outcome: Result<(), Error>) -> Done {
    Ok(outcome.map(|()| StatusCode::NO_CONTENT)?)
}

/// What one caller may see must not be kept for another, nor shown after a grant ends.
pub(crate) fn respond(content_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    let headers = [
        (CONTENT_TYPE, content_type),
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// A file to save. `name` may hold any character.
pub(crate) fn download(name: &str, content_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = respond(content_type, body);
    let disposition =
        HeaderValue::try_from(format!("attachment; filename*=UTF-8''{}", url_encode(name)));
    response.headers_mut().extend(disposition.ok().map(|value| (CONTENT_DISPOSITION, value)));
    response
}

pub(crate) struct Json<T>(pub T);

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        let mut body = Vec::with_capacity(16 * 1024);
        match serde_json::to_writer(&mut body, &self.0) {
            Ok(()) => respond("application/json", body),
            Err(error) => Failure::from(Error::storage(error)).into_response(),
        }
    }
}

/// An error, which is answered as a problem document.
pub struct Failure(Box<Problem>);

impl Failure {
    pub fn new(status: StatusCode, detail: impl Display) -> Self {
        Self(Box::new(Problem {
            kind: "about:blank".into(),
            title: status.canonical_reason().unwrap_or_default().into(),
            status: status.as_u16(),
            detail: detail.to_string(),
            ..Problem::default()
        }))
    }

    pub(crate) fn is_unauthorized(&self) -> bool {
        self.0.status == StatusCode::UNAUTHORIZED
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::Unauthenticated => StatusCode::UNAUTHORIZED,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Upstream => StatusCode::BAD_GATEWAY,
            ErrorKind::Storage => {
                log::error!("{error}");
                let detail = "the catalog's storage failed, and nothing was changed; the server's log has the cause";
                return Self::new(StatusCode::INTERNAL_SERVER_ERROR, detail);
            }
        };
        let Error { detail, line, field, position, .. } = error;
        Self(Box::new(Problem { line, field, position, ..*Self::new(status, detail).0 }))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response =
            respond("application/problem+json", serde_json::to_vec(&self.0).unwrap_or_default());
        *response.status_mut() =
            StatusCode::from_u16(self.0.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        if response.status() == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
