//! The edge host: one Durable Object holds the catalog and answers its API.
//!
//! A JavaScript exception that reaches wasm uncaught ends the worker, as a panic does, so every
//! call that can throw is made through a binding that catches.

#![cfg(target_arch = "wasm32")]

mod host;
mod model;
mod object;
mod outbound;
mod request;
mod response;

use wasm_bindgen::prelude::*;

/// Tells the front worker which requests are the object's.
#[wasm_bindgen(js_name = isApiPath)]
pub fn is_api_path(path: &str) -> bool {
    cairn_api::is_api_path(path)
}
