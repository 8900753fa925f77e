use axum::body::Body;
use axum::response::Response;
use cairn_shared::limits;
use cairn_shared::record::{ImportSummary, Record};
use futures_util::stream;

use crate::auth::SignedIn;
use crate::body::read_lines;
use crate::reply::{JSON_LINES, Json, Reply, respond};

/// Import records
///
/// Up to 10,000 records or 16 MiB, one on each line. They are applied whole or not at all, and are
/// searchable when the call returns. Each record needs the same right as the single edit would.
#[utoipa::path(post, path = "/api/v1/import", tag = "records",
    request_body(content = Record, content_type = "application/x-ndjson"),
    responses((status = OK, description = "What the records did", body = ImportSummary)))]
pub async fn import(SignedIn(caller): SignedIn, body: Body) -> Reply<ImportSummary> {
    Ok(Json(caller.import(&read_lines(body, limits::IMPORT_BYTES).await?)?))
}

/// Export all that the caller may see
///
/// Definitions come before their uses. Only an admin's export has users, groups and grants.
#[utoipa::path(get, path = "/api/v1/export", tag = "records",
    responses((status = OK, description = "One record on each line", body = Record, content_type = "application/x-ndjson")))]
pub async fn export(SignedIn(caller): SignedIn) -> Response {
    let pieces = caller.export().filter(|piece| !piece.as_ref().is_ok_and(Vec::is_empty));
    // An error breaks off the response, so a client never takes a part for the whole.
    let pieces =
        pieces.map(|piece| piece.inspect_err(|error| log::error!("an export stopped: {error}")));
    respond(JSON_LINES, Body::from_stream(stream::iter(pieces)))
}
