//! Cairn's HTTP API: one router, which both hosts serve. A handler parses, calls the catalog as
//! the caller, and renders.

mod auth;
mod body;
mod extract;
mod lookup;
mod openapi;
mod reply;
mod routes;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use cairn_catalog::Catalog;

pub use self::reply::Failure;

pub fn router(catalog: Arc<Catalog>) -> Router {
    let (router, _) = routes::all().split_for_parts();
    router
        .fallback(async || {
            Failure::new(
                StatusCode::NOT_FOUND,
                "there is no such call; /api/v1/openapi.json lists them",
            )
        })
        .method_not_allowed_fallback(async || {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "this call takes another method")
        })
        .with_state(catalog)
}

/// Whether a path is the router's. Every other path belongs to the web app.
pub fn is_api_path(path: &str) -> bool {
    path == "/healthz" || path.starts_with("/api/")
}
