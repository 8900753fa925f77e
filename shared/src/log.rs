//! The two append-only logs: admin activity and data access.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::as_text::words;

/// The least is long enough that an admin cannot wipe their own tracks unnoticed.
pub const RETENTION_DAYS: RangeInclusive<u32> = 30..=36_500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Log {
    /// Every change.
    AdminActivity,
    /// Every answer that showed restricted values, and every refusal to.
    DataAccess,
}

words! {
    AccessOutcome, "an outcome" {
        Allowed = "allowed",
        Refused = "refused",
    }
}

words! {
    #[derive(Default)]
    LogFormat, "a format" {
        #[default]
        Csv = "csv",
        JsonLines = "jsonl",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct LogFilter {
    /// A user's id: the actor, or who issued the actor's credential.
    pub who: Option<String>,
    /// A whole action such as `grant.delete`, or its first word.
    pub action: Option<String>,
    /// Part of the target.
    pub target: Option<String>,
    /// In the data access log.
    pub outcome: Option<AccessOutcome>,
    /// At or after this time (RFC 3339).
    #[cfg_attr(feature = "schema", param(value_type = Option<String>, format = DateTime))]
    pub since: Option<Time>,
    /// Before this time.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>, format = DateTime))]
    pub until: Option<Time>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct LogPageRequest {
    /// 100 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct LogExportRequest {
    pub format: LogFormat,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LogPage {
    /// Newest first.
    pub records: Vec<LogRecord>,
    /// A page looks through at most 200,000 records, so even an empty one may have a next.
    pub next: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LogRecord {
    /// Counts up through its log, without gaps.
    pub sequence: u32,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub at: Time,
    /// The user who made the change, or was answered.
    pub actor: String,
    /// Who issued the credential that the actor used, if someone else did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issued_by: Option<String>,
    /// Such as `entry.create`, `grant.delete` or `aspect.read`.
    pub action: String,
    /// What was changed or read, by the name it had then.
    pub target: String,
    pub detail: String,
    /// In the data access log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<AccessOutcome>,
}

/// For how many days each log keeps a record: 30 or more. Null keeps it for good.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Retention {
    /// This also ends entries' histories, which are made of these records.
    pub admin_activity_days: Option<u32>,
    pub data_access_days: Option<u32>,
}
