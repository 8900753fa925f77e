//! Which entries, and which columns, feed which.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::Party;
use crate::as_text::words;
use crate::classification::Classification;
use crate::entry::Medallion;
use crate::id::EntryId;
use crate::record::is_default;

pub const JOB: &str = "job";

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
    /// Follows at most this many neighbours of each node, the first by id, and counts in
    /// `more_up` and `more_down` what is not in the answer.
    pub fold: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Lineage {
    pub nodes: Vec<LineageNode>,
    pub edges: Vec<LineageEdge>,
    /// True when the walk stopped at 10,000 nodes or 100,000 edges.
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
    #[serde(default, skip_serializing_if = "is_default")]
    pub layer: Option<Medallion>,
    /// With `fold`: its edges from upstream that the answer lacks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub more_up: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub more_down: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LineageEdge {
    /// The upstream end.
    pub from: EntryId,
    pub to: EntryId,
}

/// A column is named by its path, with dots before nested fields.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ColumnPair {
    pub from: String,
    pub to: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ColumnLineageRequest {
    pub column: String,
    pub direction: Option<Direction>,
    /// Steps from table to table; 3 unless given, at most 100.
    pub depth: Option<u32>,
}

/// One column's paths. They go from table to table, also where a job stands between.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ColumnLineage {
    pub edges: Vec<ColumnEdges>,
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ColumnEdges {
    pub from: EntryId,
    pub to: EntryId,
    pub columns: Vec<ColumnPair>,
    /// Why the column may take this edge in ways that are not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unresolved: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct EdgeRequest {
    /// The upstream end.
    pub from: EntryId,
}

/// All that is known of one edge.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Edge {
    pub from: LineageNode,
    pub to: LineageNode,
    pub accounts: Vec<EdgeAccount>,
    /// Empty where one end is a job.
    pub columns: Vec<ColumnPair>,
    /// Why some or all of its columns are not known.
    pub unresolved: Option<String>,
    /// Whether the caller may draw, change and remove it by hand.
    pub editable: bool,
}

words! {
    EdgeOrigin, "an origin" {
        /// Drawn by a steward, or imported.
        Hand = "hand",
        Crawl = "crawl",
        OpenLineage = "openlineage",
    }
}

/// One party's word for an edge.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct EdgeAccount {
    pub origin: EdgeOrigin,
    /// The crawled source.
    pub source: Option<String>,
    /// If the caller sees it.
    pub job: Option<LineageNode>,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub last_seen: Option<Time>,
    pub last_run: Option<LastRun>,
    /// Those that were drawn by hand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub columns: Vec<ColumnPair>,
    /// For the readers and stewards of what it writes.
    pub sql: Vec<String>,
    /// Whether it has SQL that the caller may not see.
    pub sql_withheld: bool,
}

words! {
    RunState, "a state" {
        Running = "running",
        Completed = "completed",
        Failed = "failed",
        Aborted = "aborted",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LastRun {
    pub state: RunState,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub at: Time,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ImpactRequest {
    /// Only what this column reaches.
    pub column: Option<String>,
    /// Only those whose id, name or owners hold this text.
    pub q: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// Only those at most this many steps away.
    pub depth: Option<u32>,
    /// 50 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

/// Everything downstream, nearest first and then by id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Impact {
    pub total: usize,
    /// How many there are of each type, whatever `type` was asked for.
    pub types: Vec<(String, usize)>,
    pub entries: Vec<Affected>,
    pub next: Option<String>,
    /// True when the walk stopped at its limit.
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Affected {
    #[serde(flatten)]
    pub node: LineageNode,
    /// Steps from table to table. A job is as far as what it writes.
    pub distance: u32,
    pub owners: Vec<Party>,
    /// For a column: the columns here that are made from it. None if it only filters or joins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub columns: Vec<String>,
    /// For a column: it is downstream by an edge whose columns are not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub possibly: bool,
}

/// In `flows_to`: whatever lies in no perimeter.
pub const OUTSIDE: &str = "outside";

/// A zone of the catalog. An entry lies in the perimeter of the nearest entry above it, or itself,
/// that one names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PerimeterRecord {
    pub id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    #[serde(default)]
    pub entries: Vec<EntryId>,
    /// The perimeters that its data may flow to, and perhaps `outside`.
    #[serde(default)]
    pub flows_to: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub delete: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Perimeters {
    pub perimeters: Vec<PerimeterRecord>,
}
