//! A crawl's row.

use std::collections::BTreeMap;

use cairn_shared::Time;
use cairn_shared::id::EntryId;
use cairn_shared::source::{Counts, Crawl, CrawlState};
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::host::{Sql, Value};
use crate::store::{Row, params};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct StoredCrawl {
    pub id: u32,
    pub source: String,
    pub state: CrawlState,
    pub preview: bool,
    pub record: CrawlRecord,
    /// The entries that this attempt has reported.
    pub found: RoaringBitmap,
    /// The entries at and below which nothing is retired.
    pub spared: RoaringBitmap,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct CrawlRecord {
    pub by: Option<String>,
    /// Whether its source's runner does it, and not the admin who began it.
    pub is_job: bool,
    pub attempt: u32,
    pub lease_seconds: u32,
    /// When the lease ends or, while it is queued, when it may begin.
    pub until: Time,
    pub started: Time,
    pub ended: Option<Time>,
    /// Its `unchanged` holds all that this attempt has reported, changed or not.
    pub counts: Counts,
    pub error: Option<String>,
    /// In whose name it is retiring or undoing.
    pub settled_by: String,
    /// The last line that it has retired or undone.
    pub settled_through: u32,
    /// Where this attempt has found entries that its runner may not write.
    pub wanted: Vec<EntryId>,
    /// Of how many schema changes it has told each owner.
    pub told: BTreeMap<String, u32>,
}

/// The statement that reads the crawls which pass a condition.
macro_rules! crawls_where {
    ($condition:literal) => {
        concat!(
            "SELECT id, source, state, preview, record, found, spared FROM crawls WHERE ",
            $condition
        )
    };
}
pub(super) use crawls_where;

fn packed(set: &RoaringBitmap) -> Result<Vec<u8>> {
    let (mut set, mut bytes) = (set.clone(), Vec::new());
    set.optimize();
    set.serialize_into(&mut bytes)?;
    Ok(bytes)
}

impl StoredCrawl {
    fn read(row: &mut Row<'_>) -> Result<Self> {
        Ok(Self {
            id: row.integer()?,
            source: row.string()?,
            state: row.parsed()?,
            preview: row.integer::<u8>()? != 0,
            record: row.json()?,
            found: RoaringBitmap::deserialize_from(row.blob()?)?,
            spared: RoaringBitmap::deserialize_from(row.blob()?)?,
        })
    }

    pub fn all(sql: &dyn Sql, statement: &'static str, params: &[Value<'_>]) -> Result<Vec<Self>> {
        sql.all(statement, params, Self::read)
    }

    pub fn load(sql: &dyn Sql, id: u32) -> Result<Self> {
        let found = Self::all(sql, crawls_where!("id = ?"), params![id])?.pop();
        found.ok_or_else(|| Error::not_found("crawl"))
    }

    /// Those of a source that have not come to rest, oldest first.
    pub fn open(sql: &dyn Sql, source: &str) -> Result<Vec<Self>> {
        let statement = crawls_where!(
            "state IN ('queued', 'running', 'held', 'retiring', 'undoing') AND source = ?"
        );
        let mut open = Self::all(sql, statement, params![source])?;
        open.sort_by_key(|crawl| crawl.id);
        Ok(open)
    }

    /// The latest of a source that was no preview.
    pub fn last(sql: &dyn Sql, source: &str) -> Result<Option<Self>> {
        let statement = crawls_where!("source = ? AND NOT preview ORDER BY id DESC LIMIT 1");
        Ok(Self::all(sql, statement, params![source])?.pop())
    }

    /// Stores a new one, which is queued.
    pub fn make(sql: &dyn Sql, source: &str, preview: bool, record: CrawlRecord) -> Result<Self> {
        let insert = "INSERT INTO crawls VALUES (NULL, ?, '', ?, '', x'', x'') RETURNING id";
        let id = sql.one(insert, params![source, u32::from(preview)], |row| row.integer())?;
        let (id, source, state) = (id.unwrap_or_default(), source.to_owned(), CrawlState::Queued);
        let (found, spared) = Default::default();
        let crawl = Self { id, source, state, preview, record, found, spared };
        crawl.save(sql).map(|()| crawl)
    }

    pub fn save(&self, sql: &dyn Sql) -> Result<()> {
        let (record, state) = (serde_json::to_string(&self.record)?, self.state.as_str());
        let (found, spared) = (packed(&self.found)?, packed(&self.spared)?);
        sql.execute(
            "UPDATE crawls SET state = ?, record = ?, found = ?, spared = ? WHERE id = ?",
            params![state, &record, found.as_slice(), spared.as_slice(), self.id],
        )
    }

    /// Whether whoever was doing it has fallen silent.
    pub fn is_abandoned(&self, now: Time) -> bool {
        self.state == CrawlState::Running && self.record.until < now
    }

    pub fn is_busy(&self, now: Time) -> bool {
        self.state.is_settling() || (self.state == CrawlState::Running && !self.is_abandoned(now))
    }

    pub fn fail(&mut self, reason: &str, now: Time) {
        self.state = CrawlState::Failed;
        (self.record.error, self.record.ended) = (Some(reason.to_owned()), Some(now));
    }

    /// An abandoned crawl shows as what it will be once somebody looks for work.
    pub fn shown(mut self, now: Time) -> Crawl {
        if self.is_abandoned(now) {
            self.give_up_attempt(self.why_abandoned(), self.record.until);
        }
        let CrawlRecord { by, attempt, started, ended, mut counts, error, .. } = self.record;
        counts.unchanged = counts.unchanged.saturating_sub(counts.added + counts.changed);
        let Self { id, source, state, preview, .. } = self;
        Crawl { id, source, state, preview, by, attempt, started, ended, counts, error }
    }
}
