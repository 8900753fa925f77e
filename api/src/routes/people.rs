//! The admin's users, groups and grants.

use std::sync::Arc;

use cairn_catalog::Catalog;
use cairn_shared::admin::{
    AllGrants, AllGrantsRequest, Groups, GroupsRequest, Invitation, MemberChange, Members,
    MembersRequest, NewGroup, NewUser, Users, UsersRequest,
};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::SignedIn;
use crate::extract::{Id, Input, Params};
use crate::reply::{Done, Json, Reply, done};

pub(super) fn all() -> OpenApiRouter<Arc<Catalog>> {
    OpenApiRouter::new()
        .routes(routes!(users, invite))
        .routes(routes!(unlink))
        .routes(routes!(groups, create_group))
        .routes(routes!(members, change_member))
        .routes(routes!(all_grants))
}

/// List users (admin)
#[utoipa::path(get, path = "/api/v1/users", tag = "people", params(UsersRequest),
    responses((status = OK, description = "A page of users", body = Users)))]
async fn users(SignedIn(caller): SignedIn, Params(request): Params<UsersRequest>) -> Reply<Users> {
    Ok(Json(caller.users(&request)?))
}

/// Invite a person, or add a service (admin)
#[utoipa::path(post, path = "/api/v1/users", tag = "people", request_body = NewUser,
    responses((status = OK, description = "A person's one-time link", body = Invitation)))]
async fn invite(SignedIn(caller): SignedIn, Input(request): Input<NewUser>) -> Reply<Invitation> {
    Ok(Json(caller.invite(&request)?))
}

/// Untie a user from their account at the sign-in provider (admin)
#[utoipa::path(delete, path = "/api/v1/users/{id}/identity", tag = "people",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "Their sessions have ended")))]
async fn unlink(SignedIn(caller): SignedIn, Id(id): Id<String>) -> Done {
    done(caller.unlink(&id))
}

/// List groups (admin)
#[utoipa::path(get, path = "/api/v1/groups", tag = "people", params(GroupsRequest),
    responses((status = OK, description = "A page of groups", body = Groups)))]
async fn groups(
    SignedIn(caller): SignedIn,
    Params(request): Params<GroupsRequest>,
) -> Reply<Groups> {
    Ok(Json(caller.groups(&request)?))
}

/// Make an empty group (admin)
#[utoipa::path(post, path = "/api/v1/groups", tag = "people", request_body = NewGroup,
    responses((status = NO_CONTENT, description = "It is made")))]
async fn create_group(SignedIn(caller): SignedIn, Input(request): Input<NewGroup>) -> Done {
    done(caller.create_group(&request))
}

/// List a group's members (admin)
#[utoipa::path(get, path = "/api/v1/groups/{id}/members", tag = "people",
    params(("id" = String, Path), MembersRequest),
    responses((status = OK, description = "A page of members", body = Members)))]
async fn members(
    SignedIn(caller): SignedIn,
    Id(id): Id<String>,
    Params(request): Params<MembersRequest>,
) -> Reply<Members> {
    Ok(Json(caller.members(&id, &request)?))
}

/// Add or remove one member (admin)
#[utoipa::path(post, path = "/api/v1/groups/{id}/members", tag = "people",
    params(("id" = String, Path)), request_body = MemberChange,
    responses((status = NO_CONTENT, description = "The group has changed")))]
async fn change_member(
    SignedIn(caller): SignedIn,
    Id(id): Id<String>,
    Input(request): Input<MemberChange>,
) -> Done {
    done(caller.change_member(&id, &request))
}

/// List every grant (admin)
#[utoipa::path(get, path = "/api/v1/grants/all", tag = "people", params(AllGrantsRequest),
    responses((status = OK, description = "A page of grants", body = AllGrants)))]
async fn all_grants(
    SignedIn(caller): SignedIn,
    Params(request): Params<AllGrantsRequest>,
) -> Reply<AllGrants> {
    Ok(Json(caller.all_grants(&request)?))
}
