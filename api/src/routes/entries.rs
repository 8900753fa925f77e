use axum::response::{IntoResponse, Redirect, Response};
use cairn_shared::browse::{BrowsePage, BrowseRequest};
use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;

use crate::auth::SignedIn;
use crate::extract::{Id, Params};
use crate::reply::{Failure, Json, Reply};

/// List one level of the tree
#[utoipa::path(get, path = "/api/v1/browse", tag = "entries", params(BrowseRequest),
    responses((status = OK, description = "A page of nodes", body = BrowsePage)))]
pub async fn browse(
    SignedIn(caller): SignedIn,
    Params(request): Params<BrowseRequest>,
) -> Reply<BrowsePage> {
    Ok(Json(caller.browse(&request)?))
}

/// Read an entry
#[utoipa::path(get, path = "/api/v1/entries/{id}", tag = "entries", params(("id" = EntryId, Path)),
    responses(
        (status = OK, description = "The entry, its layers merged", body = Entry),
        (status = TEMPORARY_REDIRECT, description = "It has moved; its old id may be used again")))]
pub async fn entry(SignedIn(caller): SignedIn, Id(id): Id<EntryId>) -> Result<Response, Failure> {
    let entry = caller.entry(&id)?;
    if entry.id != id {
        return Ok(Redirect::temporary(&format!("/api/v1/entries/{}", entry.id.url_segment()))
            .into_response());
    }
    Ok(Json(entry).into_response())
}
