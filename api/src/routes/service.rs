use axum::response::Response;
use cairn_shared::admin::Status;

use crate::auth::SignedIn;
use crate::reply::{Json, Reply, respond};

/// Whether the catalog is ready
#[utoipa::path(get, path = "/healthz", tag = "service", security(()),
    responses((status = OK, description = "It is", body = String, content_type = "text/plain")))]
pub async fn health() -> Response {
    respond("text/plain", "ok\n")
}

/// The size and state of the catalog (admin)
#[utoipa::path(get, path = "/api/v1/status", tag = "service",
    responses((status = OK, description = "The status", body = Status)))]
pub async fn status(SignedIn(caller): SignedIn) -> Reply<Status> {
    Ok(Json(caller.status()?))
}

/// This document
#[utoipa::path(get, path = "/api/v1/openapi.json", tag = "service",
    responses((status = OK, description = "OpenAPI 3.1", body = Object)))]
pub async fn openapi(_: SignedIn) -> Json<utoipa::openapi::OpenApi> {
    Json(crate::openapi::document())
}
