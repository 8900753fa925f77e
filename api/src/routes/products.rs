use std::sync::Arc;

use axum::body::Body;
use cairn_catalog::Catalog;
use cairn_shared::id::EntryId;
use cairn_shared::product::{
    Bundle, CONTRACT_BYTES, ContractReport, ContractRequest, Listing, Listings, ListingsRequest,
    NewProduct,
};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::SignedIn;
use crate::body::read_body;
use crate::extract::{Id, Input, Params};
use crate::lookup::Seen;
use crate::reply::{Json, Reply};

/// Room for a thousand long ids.
const BUNDLE_BYTES: usize = 4 * 1024 * 1024;

pub(super) fn all() -> OpenApiRouter<Arc<Catalog>> {
    OpenApiRouter::new()
        .routes(routes!(listings, create_product))
        .routes(routes!(listing))
        .routes(routes!(bundle))
        .routes(routes!(import_contract))
}

/// Browse the marketplace
#[utoipa::path(get, path = "/api/v1/products", tag = "products", params(ListingsRequest),
    responses((status = OK, description = "A page of listings", body = Listings)))]
async fn listings(
    SignedIn(caller): SignedIn,
    Params(request): Params<ListingsRequest>,
) -> Reply<Listings> {
    Ok(Json(caller.listings(&request)?))
}

/// Start a data product (anyone who owns or stewards something)
#[utoipa::path(post, path = "/api/v1/products", tag = "products", request_body = NewProduct,
    responses((status = OK, description = "The draft", body = Listing)))]
async fn create_product(
    SignedIn(caller): SignedIn,
    Input(request): Input<NewProduct>,
) -> Reply<Listing> {
    Ok(Json(caller.listing(&caller.create_product(&request)?)?))
}

/// Read one data product
#[utoipa::path(get, path = "/api/v1/products/{id}", tag = "products", params(("id" = String, Path)),
    responses((status = OK, description = "Its listing", body = Listing)))]
async fn listing(SignedIn(caller): SignedIn, Id(id): Id<EntryId>) -> Reply<Listing> {
    Ok(Json(caller.listing(&id)?))
}

/// Add and remove a product's tables, and end subscriptions (its owners)
#[utoipa::path(post, path = "/api/v1/products/{id}/bundle", tag = "products",
    params(("id" = String, Path)), request_body = Bundle,
    responses((status = OK, description = "Its listing", body = Listing)))]
async fn bundle(
    SignedIn(caller): SignedIn,
    Id(id): Id<EntryId>,
    Input(bundle): Input<Bundle, BUNDLE_BYTES>,
) -> Reply<Listing> {
    caller.bundle(&id, &bundle)?;
    Ok(Json(caller.listing(&id)?))
}

/// Import a data contract (anyone who owns or stewards something; after that, the product's owners)
///
/// ODCS v3.0 or v3.1, as YAML or JSON of up to 2 MiB, applied whole or not at all. It makes a draft
/// product, or updates the one that has the contract's `id`. An error's `line` is that of the file.
#[utoipa::path(post, path = "/api/v1/contracts", tag = "products", params(ContractRequest),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, description = "What was taken and what was not", body = ContractReport)))]
async fn import_contract(
    SignedIn(caller): SignedIn,
    Params(request): Params<ContractRequest>,
    body: Body,
) -> Reply<ContractReport> {
    let file = read_body(body, CONTRACT_BYTES).await?;
    let contract = cairn_sheets::contract::read(&Seen::by(&caller), &file)?;
    Ok(Json(caller.import_contract(contract, request.dry_run)?))
}
