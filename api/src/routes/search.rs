use cairn_shared::search::{SearchPage, SearchRequest, SuggestRequest, Suggestions};

use crate::auth::SignedIn;
use crate::extract::Params;
use crate::reply::{Json, Reply};

/// Search the entries that the caller may see
#[utoipa::path(get, path = "/api/v1/search", tag = "search", params(SearchRequest),
    responses((status = OK, description = "A page of hits, with the exact total and facets", body = SearchPage)))]
pub async fn search(
    SignedIn(caller): SignedIn,
    Params(request): Params<SearchRequest>,
) -> Reply<SearchPage> {
    Ok(Json(caller.search(&request).await?))
}

/// Suggest entries for a query that is still being typed
#[utoipa::path(get, path = "/api/v1/suggest", tag = "search", params(SuggestRequest),
    responses((status = OK, description = "The best hits", body = Suggestions)))]
pub async fn suggest(
    SignedIn(caller): SignedIn,
    Params(request): Params<SuggestRequest>,
) -> Reply<Suggestions> {
    Ok(Json(caller.suggest(&request)?))
}
