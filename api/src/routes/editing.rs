use axum::http::StatusCode;
use cairn_shared::edit::{Edits, History, Move, PageRequest, Report};
use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::limits::ENTRY_BYTES;
use cairn_shared::record::EntryRecord;
use cairn_shared::types::Types;

use crate::auth::SignedIn;
use crate::extract::{Id, Input, Params};
use crate::reply::{Done, Failure, Json, Reply, done};

/// Make an entry
///
/// Unlike an import, this fails with 409 if the id is taken.
#[utoipa::path(post, path = "/api/v1/entries", tag = "editing", request_body = EntryRecord,
    responses((status = CREATED, description = "The new entry", body = Entry)))]
pub async fn create(
    SignedIn(caller): SignedIn,
    Input(record): Input<EntryRecord, ENTRY_BYTES>,
) -> Result<(StatusCode, Json<Entry>), Failure> {
    let id = record.id.clone();
    caller.create(record)?;
    Ok((StatusCode::CREATED, Json(caller.entry(&id)?)))
}

/// Set fields of entries and columns
///
/// Up to 10,000 edits, applied whole or not at all. To revert a change from an entry's history,
/// send its `before` as `value` and its `after` as `was`.
#[utoipa::path(post, path = "/api/v1/edits", tag = "editing", request_body = Edits,
    responses((status = OK, description = "What changed, or would", body = Report)))]
pub async fn edit(
    SignedIn(caller): SignedIn,
    Input(edits): Input<Edits, ENTRY_BYTES>,
) -> Reply<Report> {
    Ok(Json(caller.edit(&edits)?))
}

/// Move or rename an entry
///
/// Its links, grants and history go with it, and its old id redirects.
#[utoipa::path(post, path = "/api/v1/entries/{id}/move", tag = "editing", params(("id" = EntryId, Path)),
    request_body = Move, responses((status = NO_CONTENT, description = "It has moved")))]
pub async fn move_entry(
    SignedIn(caller): SignedIn,
    Id(id): Id<EntryId>,
    Input(request): Input<Move>,
) -> Done {
    done(caller.move_entry(&id, &request.to))
}

/// Read who changed what in an entry, and when
#[utoipa::path(get, path = "/api/v1/entries/{id}/history", tag = "editing", params(("id" = EntryId, Path), PageRequest),
    responses((status = OK, description = "A page of events, newest first", body = History)))]
pub async fn history(
    SignedIn(caller): SignedIn,
    Id(id): Id<EntryId>,
    Params(request): Params<PageRequest>,
) -> Reply<History> {
    Ok(Json(caller.history(&id, &request)?))
}

/// List entry types and aspect types
///
/// They are defined and changed by importing their records.
#[utoipa::path(get, path = "/api/v1/types", tag = "editing",
    responses((status = OK, description = "The types that the caller may see", body = Types)))]
pub async fn types(SignedIn(caller): SignedIn) -> Reply<Types> {
    Ok(Json(caller.types()?))
}
