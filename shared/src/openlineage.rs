//! The answer to OpenLineage events, and what is kept of a job's runs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::id::EntryId;
use crate::lineage::RunState;
use crate::record::is_default;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct EventReceipt {
    /// The event has no outputs, and the job is not the sender's yet. It counts once an event of
    /// theirs names the job's outputs.
    pub waiting: bool,
    /// Inputs that the sender can neither see nor make, and datasets that a crawl has retired.
    pub left_out: Vec<DatasetName>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct EventReceipts {
    /// In the order of the request.
    pub events: Vec<EventReceipt>,
}

/// A dataset, as OpenLineage names it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DatasetName {
    pub namespace: String,
    pub name: String,
}

/// Replaces what is kept of a job's runs, and so its lineage. For admins.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct JobRunsRecord {
    pub id: EntryId,
    /// `history` names a dataset by its position here, counted from 0.
    #[serde(default)]
    pub datasets: Vec<EntryId>,
    pub history: JobHistory,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct JobHistory {
    /// Who last said what it reads or writes. While it has no outputs, it is theirs.
    #[serde(skip_serializing_if = "is_default")]
    pub sender: String,
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<JobDescription>,
    /// Newest first.
    pub runs: Vec<JobRun>,
    /// Inputs that would have gone, had the sender been able to see them.
    #[serde(skip_serializing_if = "is_default")]
    pub spared: JobFlow,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct JobDescription {
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub at: Time,
    pub text: String,
}

/// All that the events of one run have named.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct JobRun {
    /// Empty for a job event.
    pub id: String,
    /// When it ended or, until then, the time of its latest event.
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub at: Time,
    pub state: RunState,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flow: JobFlow,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sql: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub dialect: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct JobFlow {
    #[serde(skip_serializing_if = "is_default")]
    pub inputs: BTreeSet<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub outputs: BTreeSet<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub columns: BTreeSet<JobColumn>,
}

impl JobFlow {
    pub fn names_datasets(&self) -> bool {
        !(self.inputs.is_empty() && self.outputs.is_empty())
    }

    pub fn add(&mut self, other: Self) {
        self.inputs.extend(other.inputs);
        self.outputs.extend(other.outputs);
        self.columns.extend(other.columns);
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct JobColumn {
    pub input: u32,
    pub from: String,
    pub output: u32,
    /// Null if it only filters, joins, groups or sorts the output.
    pub to: Option<String>,
}
