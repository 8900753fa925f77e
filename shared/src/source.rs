//! Sources, their crawls, and the runners that do them.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::{Party, Principal};
use crate::as_text::words;
use crate::crawled::Details;
use crate::id::EntryId;

/// How the logs name a runner. No user's id starts like this.
pub const RUNNER_PREFIX: &str = "runner:";

/// Starts the title of a finding about a source.
pub const TROUBLED_SOURCE: &str = "The source ";

/// The runner inside `cairn serve`.
pub const BUILT_IN_RUNNER: &str = "built-in";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Sources {
    pub sources: Vec<Source>,
    pub runners: Vec<Runner>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Source {
    pub name: String,
    /// Such as `PostgreSQL`.
    pub kind: String,
    /// Its path or address, without credentials.
    pub place: String,
    /// Null for one that is crawled by `cairn ingest` alone.
    pub runner: Option<String>,
    /// A cron expression.
    pub schedule: Option<String>,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub next: Option<Time>,
    pub paused: bool,
    /// How many entries it reports.
    pub entries: u32,
    /// The first 20 of its outermost entries, on which its viewers and owners have their grants.
    pub tops: Vec<EntryId>,
    /// Whether an admin has said who may find its entries.
    pub is_set_up: bool,
    pub viewers: Vec<Party>,
    pub owners: Vec<Party>,
    /// Where its runner has found entries that it may not write until an admin approves.
    pub wanted: Vec<EntryId>,
    /// The latest crawl that was no preview.
    pub last: Option<Crawl>,
}

/// Who may find a source's entries, and who owns them. It replaces the set-up before.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    pub viewers: Vec<Principal>,
    pub owners: Vec<Principal>,
    /// Lets its runner write at and below these, as it could not before.
    pub approve: Vec<EntryId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Pause {
    pub paused: bool,
}

words! {
    CrawlState, "a state" {
        /// It waits for its runner, perhaps to be tried again.
        Queued = "queued",
        Running = "running",
        /// It would retire more than a third of its source, and waits for confirmation.
        Held = "held",
        Retiring = "retiring",
        Done = "done",
        /// It retired nothing. What it had added or changed by then stays.
        Failed = "failed",
        Undoing = "undoing",
        Undone = "undone",
    }
}

impl CrawlState {
    /// Whether the catalog is still working through it.
    pub fn is_settling(self) -> bool {
        matches!(self, Self::Retiring | Self::Undoing)
    }

    /// Whether it will move on without anyone's help.
    pub fn is_under_way(self) -> bool {
        self.is_settling() || matches!(self, Self::Queued | Self::Running)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Crawl {
    pub id: u32,
    pub source: String,
    pub state: CrawlState,
    /// A preview changes nothing, and its counts say what a crawl would do.
    pub preview: bool,
    /// Who asked for it; null for a runner's own.
    pub by: Option<String>,
    pub attempt: u32,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub started: Time,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub ended: Option<Time>,
    pub counts: Counts,
    /// Why it, or its attempt before, failed.
    pub error: Option<String>,
}

impl Crawl {
    pub fn can_be_undone(&self) -> bool {
        let Counts { added, changed, retired, .. } = self.counts;
        let retired = if self.state == CrawlState::Held { 0 } else { retired };
        matches!(self.state, CrawlState::Done | CrawlState::Held | CrawlState::Failed)
            && !self.preview
            && added + changed + retired > 0
    }
}

/// In entries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Counts {
    pub added: u32,
    pub changed: u32,
    pub unchanged: u32,
    /// While it is held: those that it would retire.
    pub retired: u32,
    pub problems: u32,
    /// Those that an undo left, because a later crawl had changed them again.
    pub kept: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Crawls {
    /// Newest first.
    pub crawls: Vec<Crawl>,
    pub next: Option<String>,
}

words! {
    Effect, "an effect" {
        Added = "added",
        Changed = "changed",
        Retired = "retired",
        /// Something could not be read or stored.
        Problem = "problem",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CrawlLine {
    pub effect: Effect,
    /// An entry's id or, for a problem, the place in the source.
    pub subject: String,
    /// What changed, or the cause, in plain words.
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct CrawlLinesRequest {
    pub effect: Option<Effect>,
    /// 50 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CrawlLines {
    pub lines: Vec<CrawlLine>,
    pub next: Option<String>,
}

/// Asks a source's runner for a crawl.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NewCrawl {
    pub preview: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Runner {
    pub name: String,
    /// Whether it may read everyone's notifications, to send them by email.
    pub mail: bool,
    /// When it last asked for work, to the minute.
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub seen: Option<Time>,
    /// Shown only when it is made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}

/// A name that is taken gets a new token, and its old one ends.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewRunner {
    pub name: String,
    #[serde(default)]
    pub mail: bool,
}

/// What the crawled sources say of one entry, beyond its fields.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Origins {
    pub origins: Vec<Origin>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Origin {
    pub source: String,
    pub kind: String,
    /// The start of the latest crawl that found the entry.
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub confirmed: Option<Time>,
    /// Without what the caller may not see.
    pub details: Details,
}
