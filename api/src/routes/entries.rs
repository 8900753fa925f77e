use cairn_shared::browse::{BrowsePage, BrowseRequest};
use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::lineage::{Lineage, LineageRequest};

use crate::auth::SignedIn;
use crate::extract::{Id, Params};
use crate::reply::{Json, Reply};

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
    responses((status = OK, description = "The entry, its layers merged", body = Entry)))]
pub async fn entry(SignedIn(caller): SignedIn, Id(id): Id<EntryId>) -> Reply<Entry> {
    Ok(Json(caller.entry(&id)?))
}

/// Read what feeds an entry and what it feeds
#[utoipa::path(get, path = "/api/v1/entries/{id}/lineage", tag = "entries", params(("id" = EntryId, Path), LineageRequest),
    responses((status = OK, description = "The graph, without hidden entries or paths through them", body = Lineage)))]
pub async fn lineage(
    SignedIn(caller): SignedIn,
    Id(id): Id<EntryId>,
    Params(request): Params<LineageRequest>,
) -> Reply<Lineage> {
    Ok(Json(caller.lineage(&id, &request)?))
}
