use std::sync::Arc;

use axum::extract::Request;
use cairn_catalog::Catalog;
use cairn_shared::limits;
use cairn_shared::openlineage::{EventReceipt, EventReceipts};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::SignedIn;
use crate::body::read_unpacked;
use crate::reply::{Json, Reply};

pub(super) fn all() -> OpenApiRouter<Arc<Catalog>> {
    OpenApiRouter::new().routes(routes!(take_event)).routes(routes!(take_events))
}

/// Send an OpenLineage event
///
/// A run, job or dataset event, plain or with `Content-Encoding: gzip`. The sender needs `steward`
/// or `writer` on each output.
#[utoipa::path(post, path = "/api/v1/lineage", tag = "lineage",
    request_body(content = Object, content_type = "application/json"),
    responses((status = OK, description = "What was left out of it", body = EventReceipt)))]
async fn take_event(SignedIn(caller): SignedIn, request: Request) -> Reply<EventReceipt> {
    Ok(Json(caller.take_event(&read_unpacked(request, limits::EVENT_BYTES).await?)?))
}

/// Send up to 1,000 OpenLineage events, of which all or none are taken
#[utoipa::path(post, path = "/api/v1/lineage/batch", tag = "lineage",
    request_body(content = Vec<Object>, content_type = "application/json"),
    responses((status = OK, description = "What was left out of each", body = EventReceipts)))]
async fn take_events(SignedIn(caller): SignedIn, request: Request) -> Reply<EventReceipts> {
    Ok(Json(caller.take_events(&read_unpacked(request, limits::EVENT_BYTES).await?)?))
}
