//! An entry as a caller sees it: its layers merged, and what they may not see left out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Time;
use crate::access::{Party, Role};
use crate::classification::Classification;
use crate::id::EntryId;

/// The values of one aspect, by field name.
pub type Aspect = Map<String, Value>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Entry {
    pub id: EntryId,
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub system: String,
    /// Its ancestors, outermost first.
    pub path: Vec<Ancestor>,
    pub description: String,
    pub synonyms: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// The highest of its own (or, if it has none, the nearest ancestor's) and its columns'.
    pub classification: Classification,
    pub classification_origin: ClassificationOrigin,
    /// Everyone with an owner grant on it or above it, nearest first.
    pub owners: Vec<Party>,
    pub stewards: Vec<Party>,
    pub labels: BTreeMap<String, String>,
    pub terms: Vec<EntryId>,
    #[cfg_attr(feature = "schema", schema(value_type = Object))]
    pub aspects: BTreeMap<String, Aspect>,
    pub columns: Vec<Column>,
    /// Columns that people annotated and that no source reports now. Their notes are kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retired_columns: Vec<String>,
    /// Every term that the entry or one of its columns links to.
    pub linked_terms: Vec<LinkedTerm>,
    pub sources: Vec<String>,
    /// How many entries stand directly below it.
    pub children: usize,
    /// The roles that the caller holds on it, implied ones included.
    pub roles: Vec<Role>,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub created: Time,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub updated: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ClassificationOrigin {
    Unset,
    Own,
    Columns,
    Inherited,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Ancestor {
    pub id: EntryId,
    pub name: String,
    /// False for a bare name, which the caller cannot open.
    pub visible: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LinkedTerm {
    pub id: EntryId,
    pub name: String,
    /// The start of its definition.
    pub description: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// Such as `REQUIRED` or `REPEATED`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classification: Option<Classification>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_tag: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<EntryId>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "schema", schema(value_type = Object))]
    pub aspects: BTreeMap<String, Aspect>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schema(no_recursion))]
    pub fields: Vec<Column>,
}
