//! The tree of entries, one level at a time.

use serde::{Deserialize, Serialize};

use crate::classification::Classification;
use crate::id::EntryId;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct BrowseRequest {
    /// Without it, the outermost entries of every system are listed.
    pub parent: Option<EntryId>,
    /// 200 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct BrowsePage {
    pub total: usize,
    /// In order of id.
    pub nodes: Vec<BrowseNode>,
    pub next: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct BrowseNode {
    pub id: EntryId,
    pub name: String,
    /// How many nodes the caller finds directly below it.
    pub children: usize,
    /// Absent for a bare name: a step on the way to something that the caller may see.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<NodeDetails>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct NodeDetails {
    #[serde(rename = "type")]
    pub kind: String,
    /// The start of the description.
    pub description: String,
    pub classification: Classification,
    pub columns: usize,
}
