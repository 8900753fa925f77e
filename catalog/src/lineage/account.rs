//! What OpenLineage's events add up to for one job. Its edges are rows of `lineage`, from each
//! input to the job and from the job to each output, with the job as their teller.

use std::collections::BTreeSet;

use cairn_shared::Time;
use cairn_shared::lineage::LastRun;

use crate::tree::Key;

/// The source of those rows, and of what the events say of datasets.
pub(crate) const OPENLINEAGE: &str = "openlineage";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct JobAccount {
    pub last_seen: Time,
    pub last_run: Option<LastRun>,
    pub sql: Vec<String>,
    /// As the SQL facet names it.
    pub dialect: Option<String>,
    pub columns: BTreeSet<StatedColumn>,
}

/// From a column-lineage facet.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StatedColumn {
    pub output: Key,
    /// `None` if the input's column only filters, joins, groups or sorts the whole output.
    pub to: Option<String>,
    pub input: Key,
    pub from: String,
}
