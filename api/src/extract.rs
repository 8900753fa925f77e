//! Reading requests. Unlike axum's own extractors, these fail with a problem that names the field.

use std::fmt::Display;
use std::str::FromStr;

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use cairn_catalog::Error;
use serde::de::DeserializeOwned;

use crate::body::read_body;
use crate::reply::Failure;

const JSON_BYTES: usize = 64 * 1024;

fn invalid<E: Display>(error: &serde_path_to_error::Error<E>) -> Failure {
    let (path, invalid) = (error.path().to_string(), Error::invalid(error.inner()));
    if path == "." || path == "?" { invalid } else { invalid.in_field(path) }.into()
}

/// The query string.
pub(crate) struct Params<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let form = serde_html_form::Deserializer::from_bytes(
            parts.uri.query().unwrap_or_default().as_bytes(),
        );
        serde_path_to_error::deserialize(form).map(Self).map_err(|error| invalid(&error))
    }
}

/// The `{id}` of the path.
pub(crate) struct Id<T>(pub T);

impl<S: Send + Sync, T: FromStr<Err: Display>> FromRequestParts<S> for Id<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let id = Path::<String>::from_request_parts(parts, state).await.map_err(Error::invalid);
        let id = id.and_then(|Path(text)| text.parse().map_err(Error::invalid));
        Ok(Self(id.map_err(|error| error.in_field("id"))?))
    }
}

/// A JSON body, which is small unless `LIMIT` says otherwise.
pub(crate) struct Input<T, const LIMIT: usize = JSON_BYTES>(pub T);

impl<S: Sync, T: DeserializeOwned, const LIMIT: usize> FromRequest<S> for Input<T, LIMIT> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Self, Failure> {
        let bytes = read_body(request.into_body(), LIMIT).await?;
        // No body gives no fields, which some routes allow.
        let mut json =
            serde_json::Deserializer::from_slice(if bytes.is_empty() { b"{}" } else { &bytes });
        serde_path_to_error::deserialize(&mut json).map(Self).map_err(|error| invalid(&error))
    }
}
