//! The kinds of entries and aspects that a catalog knows, and who can be named in a grant.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::{Party, Resource, Role};
use crate::record::{AspectTypeRecord, EntryTypeRecord};

/// Entry types that need no definition, with their names.
pub const BUILT_IN: &[(&str, &str)] = &[
    ("project", "Project"),
    ("database", "Database"),
    ("dataset", "Dataset"),
    ("schema", "Schema"),
    ("folder", "Folder"),
    ("table", "Table"),
    ("view", "View"),
    ("bucket", "Bucket"),
    ("fileset", "Fileset"),
    ("topic", "Topic"),
    ("subscription", "Subscription"),
    ("job", "Job"),
    ("routine", "Routine"),
    ("dashboard", "Dashboard"),
    ("explore", "Explore"),
    ("model", "Model"),
    ("feature", "Feature"),
    ("glossary", "Glossary"),
    ("category", "Category"),
    ("term", "Term"),
    ("data_product", "Data product"),
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Types {
    /// The custom ones.
    pub entry_types: Vec<EntryTypeRecord>,
    /// Those that the caller may see.
    pub aspect_types: Vec<AspectTypeRecord>,
    /// The ids of the aspect types that the caller may change and grant on.
    pub owned: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct PeopleRequest {
    /// Part of a name or id.
    pub q: String,
    /// 20 unless given; at most 1,000.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct People {
    /// Active users and groups.
    pub people: Vec<Party>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct GrantsRequest {
    pub on: Resource,
}

/// The grants in force on one resource itself, without those that it inherits.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Grants {
    pub grants: Vec<Grantee>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Grantee {
    pub party: Party,
    pub role: Role,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub expires: Option<Time>,
}
