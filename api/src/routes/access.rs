use cairn_shared::access::{Check, CheckRequest};
use cairn_shared::types::{Grants, GrantsRequest, People, PeopleRequest};

use crate::auth::SignedIn;
use crate::extract::Params;
use crate::reply::{Json, Reply};

/// Check whether a user holds a role, and by which grant
#[utoipa::path(get, path = "/api/v1/check", tag = "access", params(CheckRequest),
    responses((status = OK, description = "The decision", body = Check)))]
pub async fn check(
    SignedIn(caller): SignedIn,
    Params(request): Params<CheckRequest>,
) -> Reply<Check> {
    Ok(Json(caller.check(&request)?))
}

/// Find users and groups by name
#[utoipa::path(get, path = "/api/v1/people", tag = "access", params(PeopleRequest),
    responses((status = OK, description = "The best matches", body = People)))]
pub async fn people(
    SignedIn(caller): SignedIn,
    Params(request): Params<PeopleRequest>,
) -> Reply<People> {
    Ok(Json(caller.people(&request)?))
}

/// List the grants on one resource (its owners)
#[utoipa::path(get, path = "/api/v1/grants", tag = "access", params(GrantsRequest),
    responses((status = OK, description = "The grants in force", body = Grants)))]
pub async fn grants(
    SignedIn(caller): SignedIn,
    Params(request): Params<GrantsRequest>,
) -> Reply<Grants> {
    Ok(Json(caller.grants(&request.on)?))
}
