//! What only admins see: the catalog's status, and all its users, groups and grants.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::{Party, Principal, Resource, Role};
use crate::as_text::words;
use crate::session::SignInLink;

/// Starts the id of a group that the sign-in provider fills, and of a user of its who has no
/// verified e-mail address.
pub const PROVIDER_PREFIX: &str = "oidc:";

words! {
    SemanticState, "a state" {
        Ready = "ready",
        Indexing = "indexing",
        Off = "off",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Status {
    pub entries: usize,
    pub semantic: SemanticState,
    /// The version of the stored format.
    pub format: u32,
    pub segments: usize,
    /// Whether index segments are waiting to be merged.
    pub merging: bool,
    /// The size of the worker's wasm memory, which never shrinks. Absent on `cairn serve`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wasm_memory_bytes: Option<usize>,
    /// The wasm memory of the model's worker and its bundled files, once it has been called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model_memory_bytes: Option<usize>,
}

words! {
    UserKind, "a kind of user" {
        /// Active, and no service.
        Person = "person",
        Service = "service",
        Admin = "admin",
        Disabled = "disabled",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct UsersRequest {
    /// Part of a name or id.
    pub q: String,
    pub kind: Option<UserKind>,
    /// 50 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Users {
    /// In order of id.
    pub users: Vec<User>,
    pub total: usize,
    pub next: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct User {
    pub id: String,
    pub name: String,
    pub disabled: bool,
    pub service: bool,
    pub admin: bool,
    /// Whether an account at the sign-in provider is tied to this user.
    pub linked: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    /// For a person, their e-mail address.
    pub id: String,
    #[serde(default)]
    pub name: Option<String>,
    /// A service has tokens only, and cannot sign in to the app.
    #[serde(default)]
    pub service: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Invitation {
    /// Null for a service.
    pub link: Option<SignInLink>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct GroupsRequest {
    /// Part of a name or id.
    pub q: String,
    /// Only the groups that this user or group is in, directly or through another.
    pub member: Option<Principal>,
    /// 50 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Groups {
    /// In order of id, without those that the catalog keeps for requests and products.
    pub groups: Vec<Group>,
    pub total: usize,
    pub next: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Group {
    pub id: String,
    pub name: String,
    /// How many users and groups are directly in it now.
    pub members: usize,
    /// Whether the sign-in provider says who is in it.
    pub from_provider: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewGroup {
    pub id: String,
    #[serde(default)]
    pub name: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct MembersRequest {
    /// Part of a name or id.
    pub q: String,
    /// 50 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Members {
    pub group: Group,
    /// Those who are directly in it now: users, then groups, in order of id.
    pub members: Vec<Membership>,
    pub total: usize,
    pub next: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Membership {
    pub party: Party,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub expires: Option<Time>,
}

/// Adds one member, changes when they leave, or takes them out. The others stay as they are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct MemberChange {
    pub principal: Principal,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub expires: Option<Time>,
    #[serde(default)]
    pub delete: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct AllGrantsRequest {
    /// Only what this user or group holds, itself or through a group.
    pub principal: Option<Principal>,
    /// Only those on this, and on what is below it.
    pub on: Option<Resource>,
    pub role: Option<Role>,
    /// 50 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AllGrants {
    /// Those in force, in order of holder.
    pub grants: Vec<HeldGrant>,
    pub total: usize,
    pub next: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct HeldGrant {
    pub party: Party,
    pub role: Role,
    pub on: Resource,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub expires: Option<Time>,
}
