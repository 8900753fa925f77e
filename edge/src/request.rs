//! A worker's request as the router takes it.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::header::CONTENT_LENGTH;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use cairn_shared::limits::IMPORT_BYTES;
use http_body::{Frame, SizeHint};
use wasm_bindgen::prelude::*;
use worker::js_sys::{Array, Uint8Array};
use worker::wasm_bindgen_futures::JsFuture;
use worker::web_sys::{self, ReadableStream, ReadableStreamDefaultReader};

const FRAME_BYTES: u32 = 128 * 1024;

#[wasm_bindgen]
extern "C" {
    type ReadResult;

    /// Absent at the end of the stream.
    #[wasm_bindgen(method, getter)]
    fn value(this: &ReadResult) -> Option<Uint8Array>;
}

/// Stands for a body that was dropped for its size, which the router then refuses as on any host.
struct Oversized;

impl HttpBody for Oversized {
    type Data = Bytes;
    type Error = &'static str;

    fn poll_frame(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        Poll::Ready(Some(Err("the body is too large")))
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(IMPORT_BYTES as u64 + 1)
    }
}

/// A body that has arrived in JavaScript's memory, and crosses to wasm's a frame at a time.
struct Gathered {
    chunks: VecDeque<Uint8Array>,
    left: u64,
}

impl HttpBody for Gathered {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        let Some(mut chunk) = self.chunks.pop_front() else { return Poll::Ready(None) };
        if chunk.length() > FRAME_BYTES {
            self.chunks.push_front(chunk.subarray(FRAME_BYTES, chunk.length()));
            chunk = chunk.subarray(0, FRAME_BYTES);
        }
        self.left -= u64::from(chunk.length());
        Poll::Ready(Some(Ok(Frame::data(chunk.to_vec().into()))))
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.left)
    }
}

/// `None` if the request is malformed or breaks off.
pub async fn read(request: &web_sys::Request) -> Option<Request> {
    let headers = headers(request)?;
    let body = match request.body() {
        Some(stream) => body(request, &stream, &headers).await?,
        None => Body::empty(),
    };
    let head = Request::builder().method(request.method().as_str()).uri(request.url());
    let mut converted = head.body(body).ok()?;
    *converted.headers_mut() = headers;
    Some(converted)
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

/// A body gathers in JavaScript's memory and then crosses. As its handler runs without a
/// pause, wasm memory, which never shrinks, holds one body at a time however many are arriving.
async fn body(
    request: &web_sys::Request,
    stream: &ReadableStream,
    headers: &HeaderMap,
) -> Option<Body> {
    let declared = headers.get(CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
    let chunks = match declared {
        Some(..=IMPORT_BYTES) => whole(request).await.map(|buffer| Some(vec![buffer])),
        Some(_) => chunks_within(stream, 0).await,
        None => chunks_within(stream, IMPORT_BYTES).await,
    };
    let Some(chunks) = chunks.ok()? else { return Some(Body::new(Oversized)) };
    let left = chunks.iter().map(|chunk| u64::from(chunk.length())).sum();
    Some(Body::new(Gathered { chunks: chunks.into(), left }))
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
