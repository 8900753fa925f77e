//! What a runner, or `cairn ingest`, and the catalog say to each other.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::crawled::{CrawlProblem, Crawled, Listed};
use crate::id::EntryId;

/// Where the first segment of a source's ids comes from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum RootWish {
    /// The source's name, in this system.
    Name(String),
    /// This id unless another source has it, and else the first free one of `ID-2`, `ID-3`, ….
    Id(EntryId),
}

/// Says that a source exists. It holds no credential.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Declaration {
    pub name: String,
    /// The name is only a suggestion: a source at the same place is this one.
    #[serde(default)]
    pub by_place: bool,
    /// It is declared for a preview, so a source that exists stays as it is.
    #[serde(default)]
    pub preview: bool,
    pub kind: String,
    pub place: String,
    pub root: Option<RootWish>,
    /// For people to read. The runner works out the times.
    pub schedule: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Declared {
    pub name: String,
    pub is_new: bool,
    pub is_set_up: bool,
}

/// Begins a crawl that the caller does itself, in place of any that is running.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Begin {
    pub source: String,
    #[serde(default)]
    pub preview: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct LeaseRequest {
    pub sources: Vec<Offer>,
    /// How long after its last report a job goes to the next who asks; 1 to 3,600.
    pub seconds: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Offer {
    pub source: String,
    /// The first time of its schedule from now on.
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub next: Option<Time>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Lease {
    pub job: Option<Job>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Job {
    pub crawl: u32,
    /// Reports from an earlier attempt are refused.
    pub attempt: u32,
    pub source: String,
    /// The first segment of its ids, if it wished for one.
    pub root: Option<String>,
    /// How long it is held without a report.
    pub seconds: u32,
}

/// A part of what a crawl found. Even an empty one renews the lease.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Batch {
    pub attempt: u32,
    pub found: Vec<Crawled>,
    pub problems: Vec<CrawlProblem>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct End {
    pub attempt: u32,
    pub ending: Ending,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Listed(Listed),
    /// Why, in plain words.
    Failed(String),
}

/// Says which letters went out, and asks for more.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct MailRequest {
    pub sent: Vec<Receipt>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    /// The user, whose id is their address.
    pub to: String,
    /// The last notification in the letter.
    pub through: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Letter {
    pub receipt: Receipt,
    pub subject: String,
    /// Plain text.
    pub text: String,
}

/// A letter without a receipt is handed out again after five minutes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Letters {
    pub letters: Vec<Letter>,
}
