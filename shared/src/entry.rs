//! An entry as a caller sees it: its layers merged, and what they may not see left out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Time;
use crate::access::{Party, Principal, Role};
use crate::as_text::words;
use crate::classification::Classification;
use crate::glossary::TermStatus;
use crate::id::EntryId;

/// The labels that are inherited, and have facets of their own.
pub const DOMAIN_LABEL: &str = "domain";
pub const LAYER_LABEL: &str = "layer";

words! {
    /// How refined the data is. A `layer` label with any other value is just a label.
    Medallion, "a layer" {
        Bronze = "bronze",
        Silver = "silver",
        Gold = "gold",
    }
}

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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub abbreviations: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<TermStatus>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<EntryId>,
    /// Related terms, whichever of the two names the other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<EntryId>,
    /// Its own label `domain`, or the nearest ancestor's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    /// Its own label `layer`, or the nearest ancestor's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layer: Option<Medallion>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// The highest of its own (or, if it has none, the nearest ancestor's) and its columns'.
    pub classification: Classification,
    pub classification_origin: ClassificationOrigin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_classification: Option<Classification>,
    /// Everyone with an owner grant on it or above it, nearest first.
    pub owners: Vec<Party>,
    pub stewards: Vec<Party>,
    /// The owners and stewards whose grant is on this very entry, and can be taken away here.
    pub own_owners: Vec<Principal>,
    pub own_stewards: Vec<Principal>,
    pub labels: BTreeMap<String, String>,
    pub terms: Vec<EntryId>,
    #[cfg_attr(feature = "schema", schema(value_type = Object))]
    pub aspects: BTreeMap<String, Aspect>,
    pub columns: Vec<Column>,
    /// Columns that people annotated and that no source reports now. Their notes are kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retired_columns: Vec<String>,
    /// Every term that the entry or one of its columns names, in any field.
    pub linked_terms: Vec<LinkedTerm>,
    pub sources: Vec<String>,
    /// How many entries stand directly below it.
    pub children: usize,
    /// The roles that the caller holds on it, implied ones included.
    pub roles: Vec<Role>,
    pub starred: bool,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<TermStatus>,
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
