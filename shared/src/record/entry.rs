use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Patch, is_default};
use crate::Time;
use crate::classification::Classification;
use crate::entry::Aspect;
use crate::glossary::TermStatus;
use crate::id::EntryId;

/// What a source says of an entry or, without `source`, a person's edit of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct EntryRecord {
    /// The record replaces all that this source last said. Only admins may set it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// With `source`: it only describes what another source holds, as dbt does a warehouse's
    /// table. It ranks below the others, and adds no column to theirs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub secondary: bool,
    pub id: EntryId,
    #[serde(rename = "type", default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub kind: Patch<String>,
    /// The last segment of the id unless given.
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub name: Patch<String>,
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<Vec<String>>))]
    pub synonyms: Patch<Vec<String>>,
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<Vec<String>>))]
    pub abbreviations: Patch<Vec<String>>,
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<TermStatus>))]
    pub status: Patch<TermStatus>,
    /// The term to use in place of a deprecated one.
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<EntryId>))]
    pub replaced_by: Patch<EntryId>,
    /// Related terms. Each shows this one as related too.
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<Vec<EntryId>>))]
    pub related: Patch<Vec<EntryId>>,
    /// The region, such as `EU`.
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub location: Patch<String>,
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub description: Patch<String>,
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<Classification>))]
    pub classification: Patch<Classification>,
    /// Merged key by key; null removes one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, Option<String>>,
    /// Joined with the other layers' terms.
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<Vec<EntryId>>))]
    pub terms: Patch<Vec<EntryId>>,
    /// In a person's edit: terms to link, beside those that people linked before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub added_terms: Vec<EntryId>,
    /// In a person's edit: terms to unlink, and to keep unlinked whatever a source says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub removed_terms: Vec<EntryId>,
    /// Merged type by type; null removes one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schema(value_type = Object))]
    pub aspects: BTreeMap<String, Option<Aspect>>,
    /// A person's edit matches them by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub columns: Vec<ColumnRecord>,
    /// When the catalog first saw the entry, unless given.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub created: Option<Time>,
    /// When the catalog last saw it change, unless given.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub updated: Option<Time>,
    /// Retires the entry. A later record brings it back with its notes and grants.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delete: bool,
}

impl EntryRecord {
    /// A record that says nothing yet.
    pub fn new(id: EntryId) -> Self {
        Self {
            source: None,
            secondary: false,
            id,
            kind: Patch::Absent,
            name: Patch::Absent,
            synonyms: Patch::Absent,
            abbreviations: Patch::Absent,
            status: Patch::Absent,
            replaced_by: Patch::Absent,
            related: Patch::Absent,
            location: Patch::Absent,
            description: Patch::Absent,
            classification: Patch::Absent,
            labels: BTreeMap::new(),
            terms: Patch::Absent,
            added_terms: Vec::new(),
            removed_terms: Vec::new(),
            aspects: BTreeMap::new(),
            columns: Vec::new(),
            created: None,
            updated: None,
            delete: false,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ColumnRecord {
    pub name: String,
    #[serde(rename = "type", default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub kind: Patch<String>,
    /// Such as `REQUIRED` or `REPEATED`.
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub mode: Patch<String>,
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub description: Patch<String>,
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<Classification>))]
    pub classification: Patch<Classification>,
    /// Merged key by key; null removes one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, Option<String>>,
    /// Joined with the other layers' terms.
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<Vec<EntryId>>))]
    pub terms: Patch<Vec<EntryId>>,
    /// In a person's edit: terms to link, beside those that people linked before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub added_terms: Vec<EntryId>,
    /// In a person's edit: terms to unlink, and to keep unlinked whatever a source says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub removed_terms: Vec<EntryId>,
    /// Merged type by type; null removes one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schema(value_type = Object))]
    pub aspects: BTreeMap<String, Option<Aspect>>,
    #[serde(default, skip_serializing_if = "Patch::is_absent")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub policy_tag: Patch<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schema(no_recursion))]
    pub fields: Vec<ColumnRecord>,
}
