//! Which entries feed which.

use serde::{Deserialize, Serialize};

use crate::as_text::words;
use crate::classification::Classification;
use crate::id::EntryId;

words! {
    #[derive(Default)]
    Direction, "a direction" {
        Up = "up",
        Down = "down",
        #[default]
        Both = "both",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct LineageRequest {
    pub direction: Option<Direction>,
    /// Steps from table to table (jobs do not count); 3 unless given, at most 100.
    pub depth: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Lineage {
    pub nodes: Vec<LineageNode>,
    pub edges: Vec<LineageEdge>,
    /// True when the walk stopped at 10,000 nodes.
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LineageNode {
    pub id: EntryId,
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub classification: Classification,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LineageEdge {
    /// The upstream end.
    pub from: EntryId,
    pub to: EntryId,
}
