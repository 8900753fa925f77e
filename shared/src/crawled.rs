//! What a connector finds in a source.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::Principal;
use crate::as_text::words;
use crate::id::EntryId;
use crate::record::{AspectTypeRecord, EntryRecord, is_default};

/// One entry. It replaces all that its source last said of that entry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Crawled {
    /// Without `source`, `created`, `updated` and `delete`, which follow from the run. A policy
    /// tag that the catalog lacks is defined.
    pub entry: EntryRecord,
    /// The entries that feed it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub upstream: Vec<EntryId>,
    /// The entries that it feeds, where their own source does not know.
    #[serde(default, skip_serializing_if = "is_default")]
    pub downstream: Vec<EntryId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub row_policies: Vec<CrawledPolicy>,
    /// The types of its aspects. Those that the catalog has already stay as they are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub aspect_types: Vec<AspectTypeRecord>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub details: Details,
}

impl Crawled {
    pub fn new(id: EntryId, kind: &str) -> Self {
        Self {
            entry: EntryRecord { kind: Some(kind.to_owned()).into(), ..EntryRecord::new(id) },
            upstream: Vec::new(),
            downstream: Vec::new(),
            row_policies: Vec::new(),
            aspect_types: Vec::new(),
            details: Details::default(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CrawledPolicy {
    pub id: String,
    /// Those that the catalog does not know are left out.
    pub principals: Vec<Principal>,
    pub filter: String,
}

/// What only a source can know of an entry. It never holds a value from the data.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Details {
    /// How it is set up, such as its partitioning.
    #[serde(skip_serializing_if = "is_default")]
    pub facts: Vec<Fact>,
    /// What defines a view, model or routine. Shown to its readers and stewards.
    #[serde(skip_serializing_if = "is_default")]
    pub sql: Option<String>,
    /// The latest statements that wrote it, from job history. They are shown as `sql` is.
    #[serde(skip_serializing_if = "is_default")]
    pub statements: Vec<String>,
    /// Its page in the source.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// Whom the source calls its owners. That gives them no right.
    #[serde(skip_serializing_if = "is_default")]
    pub suggested_owners: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub figures: Figures,
}

impl Details {
    pub fn all_sql(&self) -> impl Iterator<Item = &String> {
        self.sql.iter().chain(&self.statements)
    }

    /// Adds a fact, unless it has no value.
    pub fn fact(&mut self, name: &str, value: impl Into<Option<String>>) {
        let value = value.into().filter(|value| !value.is_empty());
        self.facts.extend(value.map(|value| Fact { name: name.to_owned(), value }));
    }
}

/// A line for people to read, such as "Partitioned by" and "day of sold_at".
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Fact {
    pub name: String,
    pub value: String,
}

/// What moves with the data. New figures alone do not make an entry count as changed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Figures {
    #[serde(skip_serializing_if = "is_default")]
    pub rows: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub rows_are_estimated: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub files: Option<u64>,
    /// The partitions, or the date shards, that are folded into it.
    #[serde(skip_serializing_if = "is_default")]
    pub partitions: Option<u64>,
    /// When its data last changed.
    #[serde(skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub modified: Option<Time>,
    /// The latest few, newest first.
    #[serde(skip_serializing_if = "is_default")]
    pub snapshots: Vec<TableSnapshot>,
    #[serde(skip_serializing_if = "is_default")]
    pub usage: Option<Usage>,
    #[serde(skip_serializing_if = "is_default")]
    pub tests: Vec<SourceTest>,
}

/// An Iceberg snapshot, or a Delta version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TableSnapshot {
    pub id: String,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub at: Option<Time>,
    pub operation: Option<String>,
}

/// The queries that read an entry in the last `days`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Usage {
    pub days: u32,
    pub queries: u64,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub last: Option<Time>,
    /// Busiest first. Shown to its stewards.
    #[serde(default)]
    pub users: Vec<UserUsage>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UserUsage {
    pub user: String,
    pub queries: u64,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub last: Time,
}

words! {
    TestOutcome, "an outcome" {
        Passed = "passed",
        Warned = "warned",
        Failed = "failed",
        /// It could not be carried out.
        Error = "error",
        NotRun = "not_run",
    }
}

/// A dbt test, or a Dataform assertion.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SourceTest {
    pub name: String,
    pub column: Option<String>,
    pub outcome: TestOutcome,
    /// How many rows failed.
    pub failures: Option<u64>,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub at: Option<Time>,
}

/// Something that could not be read, while the rest could.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CrawlProblem {
    /// The table, file or listing, as the source names it.
    pub place: String,
    /// In plain words.
    pub cause: String,
    /// The entry that may have been missed through it. Nothing at or below it is retired.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spares: Option<EntryId>,
}

/// What a crawl listed in full. Only there does a missing entry count as gone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Listed {
    Everything,
    /// These entries and all below them.
    Within(Vec<EntryId>),
}
