use axum::body::Body;
use cairn_catalog::Error;
use cairn_shared::limits;
use cairn_shared::meaning::{VectorPage, VectorSummary, VectorsRequest};

use crate::auth::SignedIn;
use crate::body::read_body;
use crate::extract::Params;
use crate::reply::{Json, Reply};

/// List the entries' vectors, to give to another catalog (admin)
#[utoipa::path(get, path = "/api/v1/vectors", tag = "search", params(VectorsRequest),
    responses((status = OK, description = "Up to 1,000 vectors", body = VectorPage)))]
pub async fn vectors(
    SignedIn(caller): SignedIn,
    Params(request): Params<VectorsRequest>,
) -> Reply<VectorPage> {
    Ok(Json(caller.vectors(&request)?))
}

/// Take vectors that another catalog computed for the same text (admin)
#[utoipa::path(post, path = "/api/v1/vectors", tag = "search", request_body = VectorPage,
    responses((status = OK, description = "How many were of use", body = VectorSummary)))]
pub async fn add_vectors(SignedIn(caller): SignedIn, body: Body) -> Reply<VectorSummary> {
    let body = read_body(body, limits::IMPORT_BYTES / 4).await?;
    let page: VectorPage = serde_json::from_slice(&body).map_err(Error::invalid)?;
    Ok(Json(caller.add_vectors(&page.vectors)?))
}
