use std::sync::Arc;

use axum::body::Body;
use axum::response::Response;
use cairn_catalog::Catalog;
use cairn_shared::id::EntryId;
use cairn_shared::lineage::{
    ColumnLineage, ColumnLineageRequest, Edge, EdgeRequest, Impact, ImpactRequest, Lineage,
    LineageRequest, Perimeters,
};
use futures_util::stream;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::SignedIn;
use crate::extract::{Id, Params};
use crate::reply::{CSV, Failure, Json, Reply, download};

pub(super) fn all() -> OpenApiRouter<Arc<Catalog>> {
    OpenApiRouter::new()
        .routes(routes!(lineage))
        .routes(routes!(column_lineage))
        .routes(routes!(edge))
        .routes(routes!(impact))
        .routes(routes!(impact_csv))
        .routes(routes!(perimeters))
}

/// Read what feeds an entry and what it feeds
#[utoipa::path(get, path = "/api/v1/entries/{id}/lineage", tag = "lineage",
    params(("id" = String, Path), LineageRequest),
    responses((status = OK, description = "The graph, without hidden entries or paths through them", body = Lineage)))]
async fn lineage(
    SignedIn(caller): SignedIn,
    Id(id): Id<EntryId>,
    Params(request): Params<LineageRequest>,
) -> Reply<Lineage> {
    Ok(Json(caller.lineage(&id, &request)?))
}

/// Follow one column upstream and downstream
#[utoipa::path(get, path = "/api/v1/entries/{id}/lineage/columns", tag = "lineage",
    params(("id" = String, Path), ColumnLineageRequest),
    responses((status = OK, description = "The edges that it takes, or may take", body = ColumnLineage)))]
async fn column_lineage(
    SignedIn(caller): SignedIn,
    Id(id): Id<EntryId>,
    Params(request): Params<ColumnLineageRequest>,
) -> Reply<ColumnLineage> {
    Ok(Json(caller.column_lineage(&id, &request)?))
}

/// Read one edge into an entry
#[utoipa::path(get, path = "/api/v1/entries/{id}/lineage/edge", tag = "lineage",
    params(("id" = String, Path), EdgeRequest),
    responses((status = OK, description = "Its origins, jobs, SQL and columns", body = Edge)))]
async fn edge(
    SignedIn(caller): SignedIn,
    Id(id): Id<EntryId>,
    Params(request): Params<EdgeRequest>,
) -> Reply<Edge> {
    Ok(Json(caller.edge(&request.from, &id)?))
}

/// List everything downstream of an entry or a column
#[utoipa::path(get, path = "/api/v1/entries/{id}/impact", tag = "lineage",
    params(("id" = String, Path), ImpactRequest),
    responses((status = OK, description = "Nearest first", body = Impact)))]
async fn impact(
    SignedIn(caller): SignedIn,
    Id(id): Id<EntryId>,
    Params(request): Params<ImpactRequest>,
) -> Reply<Impact> {
    Ok(Json(caller.impact(&id, &request)?))
}

/// Export everything downstream of an entry or a column
#[utoipa::path(get, path = "/api/v1/entries/{id}/impact/csv", tag = "lineage",
    params(("id" = String, Path), ImpactRequest),
    responses((status = OK, description = "A row for each entry", body = String, content_type = "text/csv")))]
async fn impact_csv(
    SignedIn(caller): SignedIn,
    Id(id): Id<EntryId>,
    Params(request): Params<ImpactRequest>,
) -> Result<Response, Failure> {
    let pieces = cairn_sheets::impact::csv(caller.whole_impact(&id, &request)?);
    let pieces = pieces.map(|piece| piece.map_err(|fault| fault.detail));
    Ok(download("impact.csv", CSV, Body::from_stream(stream::iter(pieces))))
}

/// List the perimeters (admin)
#[utoipa::path(get, path = "/api/v1/perimeters", tag = "lineage",
    responses((status = OK, description = "Each as the record that defines it", body = Perimeters)))]
async fn perimeters(SignedIn(caller): SignedIn) -> Reply<Perimeters> {
    Ok(Json(caller.perimeters()?))
}
