//! Serves the web app's files.

use std::path::Path;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/web_files.rs"));

/// Answers from `folder` if there is one, and otherwise from the files inside the binary.
pub fn respond(request: &Request, folder: Option<&Path>) -> Response {
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response();
    }
    let read = |name: &str| match folder {
        Some(folder) => std::fs::read(folder.join(name)).ok().map(Bytes::from),
        None => EMBEDDED.iter().find(|file| file.0 == name).map(|file| Bytes::from_static(file.1)),
    };
    let encodings = request.headers().get(header::ACCEPT_ENCODING);
    let encodings = encodings.and_then(|value| value.to_str().ok()).unwrap_or_default();
    let Some(reply) = cairn_bundle::serve::respond(request.uri().path(), encodings, read) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let mut response = reply.body.into_response();
    for (name, value) in reply.headers {
        response
            .headers_mut()
            .insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    response
}
