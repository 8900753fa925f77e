//! The records of import and export: one JSON object a line, told apart by `kind`.

mod entry;
mod patch;
mod types;

use serde::{Deserialize, Serialize};

pub use self::entry::{ColumnRecord, EntryRecord};
pub use self::patch::Patch;
pub use self::types::{AspectField, AspectTypeRecord, EntryTypeRecord, FieldType, StringFormat};
use crate::Time;
use crate::access::{Principal, Resource, Role};
use crate::explain::DelegationRecord;
use crate::id::EntryId;
use crate::lineage::{ColumnPair, PerimeterRecord};
use crate::openlineage::JobRunsRecord;
use crate::product::ProductRecord;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Record {
    User(UserRecord),
    Group(GroupRecord),
    AspectType(AspectTypeRecord),
    EntryType(EntryTypeRecord),
    PolicyTag(PolicyTagRecord),
    Entry(Box<EntryRecord>),
    Grant(GrantRecord),
    Lineage(LineageRecord),
    JobRuns(JobRunsRecord),
    RowPolicy(RowPolicyRecord),
    Delegation(DelegationRecord),
    Product(ProductRecord),
    Perimeter(PerimeterRecord),
}

/// For leaving a field out when it is written.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Sets the fields that it names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct UserRecord {
    pub id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// A disabled user's tokens and sessions end at once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub disabled: Option<bool>,
    /// A service has tokens only, and cannot sign in to the app.
    #[serde(default, skip_serializing_if = "is_default")]
    pub service: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct GroupRecord {
    pub id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Replaces the group's members.
    #[serde(default, skip_serializing_if = "is_default")]
    pub members: Option<Vec<Member>>,
    /// Deletes the group, with its grants and memberships.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delete: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a member is `user:ID`, `group:ID`, or an object of `principal` and `expires` (RFC 3339)"
)]
pub enum Member {
    Lasting(Principal),
    Expiring {
        principal: Principal,
        #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
        expires: Time,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PolicyTagRecord {
    /// Its dotted prefixes are its ancestors.
    pub id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub masking: Option<String>,
}

/// One principal holds one role on one resource once: a second record replaces the expiry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct GrantRecord {
    pub principal: Principal,
    pub role: Role,
    pub on: Resource,
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub expires: Option<Time>,
    /// Revokes the grant.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delete: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct LineageRecord {
    /// The upstream end.
    pub from: EntryId,
    pub to: EntryId,
    /// Replaces the columns that were drawn on this edge.
    #[serde(default, skip_serializing_if = "is_default")]
    pub columns: Vec<ColumnPair>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub delete: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RowPolicyRecord {
    /// Unique within its table.
    pub id: String,
    pub on: EntryId,
    #[serde(default)]
    pub principals: Vec<Principal>,
    #[serde(default)]
    pub filter: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub delete: bool,
}

/// What an import did, counted in records.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ImportSummary {
    pub records: usize,
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub deleted: usize,
}
