//! The router's response as a worker gives it.

use axum::body::{Body, HttpBody};
use axum::http::header::CONTENT_LENGTH;
use axum::http::response::Parts;
use axum::response::Response;
use futures_util::TryStreamExt;
use wasm_bindgen::prelude::*;
use worker::js_sys::{JSON, Uint8Array};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Response)]
    type WorkerResponse;

    #[wasm_bindgen(constructor, catch, js_class = Response)]
    fn new(body: &JsValue, init: &JsValue) -> Result<WorkerResponse, JsValue>;
}

pub async fn write(response: Response) -> Result<JsValue, JsValue> {
    let (head, body) = response.into_parts();
    let body = match body.size_hint().exact() {
        Some(0) => JsValue::NULL,
        Some(_) => {
            let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(JsError::from)?;
            Uint8Array::new_from_slice(&bytes).into()
        }
        None => stream(body),
    };
    Ok(WorkerResponse::new(&body, &init(&head)?)?.into())
}

/// The status and headers cross as one string.
fn init(head: &Parts) -> Result<JsValue, JsValue> {
    let headers = head.headers.iter().filter(|(name, _)| *name != CONTENT_LENGTH);
    let headers: Vec<_> = headers
        .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())))
        .collect();
    let headers = serde_json::to_string(&headers).map_err(JsError::from)?;
    JSON::parse(&format!(r#"{{"status":{},"headers":{headers}}}"#, head.status.as_u16()))
}

fn stream(body: Body) -> JsValue {
    let chunks = body
        .into_data_stream()
        .map_ok(|chunk| Uint8Array::new_from_slice(&chunk).into())
        .map_err(|error| JsError::from(error).into());
    wasm_streams::ReadableStream::from_stream(chunks).into_raw().into()
}
