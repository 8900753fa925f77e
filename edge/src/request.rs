//! A worker's request as the router takes it.

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::CONTENT_LENGTH;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::Response;
use cairn_shared::limits::IMPORT_BYTES;
use wasm_bindgen::prelude::*;
use worker::js_sys::{Array, Uint8Array};
use worker::wasm_bindgen_futures::JsFuture;
use worker::web_sys::{self, ReadableStream, ReadableStreamDefaultReader};

use crate::response::problem;

#[wasm_bindgen]
extern "C" {
    type ReadResult;

    /// Absent at the end of the stream.
    #[wasm_bindgen(method, getter)]
    fn value(this: &ReadResult) -> Option<Uint8Array>;
}

/// Why a request does not reach the router.
pub enum Refusal {
    Malformed,
    BrokenBody,
    TooLarge,
}

impl Refusal {
    pub fn into_response(self) -> Response {
        match self {
            Self::Malformed => {
                problem(StatusCode::BAD_REQUEST, "the request's address or headers are not valid")
            }
            Self::BrokenBody => problem(StatusCode::BAD_REQUEST, "the request's body broke off"),
            Self::TooLarge => problem(
                StatusCode::PAYLOAD_TOO_LARGE,
                &format!("a request may hold at most {} MiB", IMPORT_BYTES >> 20),
            ),
        }
    }
}

pub async fn read(request: &web_sys::Request) -> Result<Request, Refusal> {
    let headers = headers(request).ok_or(Refusal::Malformed)?;
    let body = match request.body() {
        Some(stream) => body(request, &stream, &headers).await?,
        None => Body::empty(),
    };
    let head = Request::builder().method(request.method().as_str()).uri(request.url());
    let mut converted = head.body(body).map_err(|_| Refusal::Malformed)?;
    *converted.headers_mut() = headers;
    Ok(converted)
}

/// They cross as one string: a line break can be in neither a name nor a value.
fn headers(request: &web_sys::Request) -> Option<HeaderMap> {
    let text = String::from(Array::from(&request.headers()).flat(1).join("\n"));
    let mut lines = text.split('\n');
    let mut headers = HeaderMap::new();
    while let (Some(name), Some(value)) = (lines.next(), lines.next()) {
        let name = HeaderName::try_from(name).ok()?;
        headers.try_append(name, HeaderValue::try_from(value).ok()?).ok()?;
    }
    Some(headers)
}

/// A body gathers in JavaScript's memory and then crosses whole. As its handler runs without a
/// pause, wasm memory, which never shrinks, holds one body at a time however many are arriving.
async fn body(
    request: &web_sys::Request,
    stream: &ReadableStream,
    headers: &HeaderMap,
) -> Result<Body, Refusal> {
    let declared = headers.get(CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
    let chunks = match declared {
        Some(..=IMPORT_BYTES) => whole(request).await.map(|buffer| Some(vec![buffer])),
        Some(_) => chunks_within(stream, 0).await,
        None => chunks_within(stream, IMPORT_BYTES).await,
    };
    let chunks = chunks.map_err(|_| Refusal::BrokenBody)?.ok_or(Refusal::TooLarge)?;

    let mut bytes = vec![0; chunks.iter().map(|chunk| chunk.length() as usize).sum()];
    let mut rest = bytes.as_mut_slice();
    for chunk in chunks {
        chunk.copy_to(rest.split_off_mut(..chunk.length() as usize).ok_or(Refusal::BrokenBody)?);
    }
    Ok(bytes.into())
}

async fn whole(request: &web_sys::Request) -> Result<Uint8Array, JsValue> {
    Ok(Uint8Array::new(&JsFuture::from(request.array_buffer()?).await?))
}

/// `None` past `limit`. The rest is then read and dropped, since a client that is cut off while
/// sending never sees the answer.
async fn chunks_within(
    stream: &ReadableStream,
    limit: usize,
) -> Result<Option<Vec<Uint8Array>>, JsValue> {
    let reader = ReadableStreamDefaultReader::new(stream)?;
    let mut kept = Some(Vec::new());
    let mut length = 0_usize;
    while let Some(chunk) =
        JsFuture::from(reader.read()).await?.unchecked_ref::<ReadResult>().value()
    {
        length = length.saturating_add(chunk.length() as usize);
        match &mut kept {
            Some(chunks) if length <= limit => chunks.push(chunk),
            _ => kept = None,
        }
    }
    Ok(kept)
}
