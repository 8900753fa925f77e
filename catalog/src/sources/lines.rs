//! What a crawl did, a line for each entry, with what an undo needs.

use cairn_shared::limits;
use cairn_shared::source::{CrawlLine, CrawlLines, CrawlLinesRequest, Effect};

use super::crawl::StoredCrawl;
use super::statement::Before;
use crate::error::Result;
use crate::host::Sql;
use crate::paging;
use crate::store::{Shelf, params, shelf};
use crate::text::head;
use crate::tree::Key;

/// A line without one is about an entry that was not there.
const BEFORES: Shelf = shelf!("befores");

const TEXT_BYTES: usize = 2_048;

/// The stages of a line: it has changed nothing (yet, or any more), or it is in force.
const IDLE: u32 = 0;
const IN_FORCE: u32 = 1;

pub(super) struct Line {
    pub shown: CrawlLine,
    pub entry: Option<Key>,
    /// Packed. `None` while nothing has been changed.
    pub before: Option<Vec<u8>>,
}

impl Line {
    pub fn problem(place: impl Into<String>, cause: impl Into<String>) -> Self {
        let shown =
            CrawlLine { effect: Effect::Problem, subject: place.into(), text: cause.into() };
        Self { shown, entry: None, before: None }
    }
}

impl Before {
    pub fn pack(&self) -> Result<Vec<u8>> {
        if *self == Self::default() {
            return Ok(Vec::new());
        }
        Ok(lz4_flex::block::compress_prepend_size(&serde_json::to_vec(self)?))
    }

    pub fn load(sql: &dyn Sql, sequence: u32) -> Result<Self> {
        match BEFORES.get(sql, sequence)?.as_slice() {
            [] => Ok(Self::default()),
            bytes => {
                Ok(serde_json::from_slice(&lz4_flex::block::decompress_size_prepended(bytes)?)?)
            }
        }
    }
}

/// Marks a planned line as carried out.
pub(super) fn put_in_force(
    sql: &dyn Sql,
    sequence: u32,
    before: &Before,
    text: &str,
) -> Result<()> {
    let statement = "UPDATE crawl_lines SET stage = ?, text = ? WHERE sequence = ?";
    sql.execute(statement, params![IN_FORCE, text, sequence])?;
    BEFORES.add(sql, sequence, &before.pack()?)
}

pub(super) fn put_out_of_force(sql: &dyn Sql, sequence: u32) -> Result<()> {
    sql.execute("UPDATE crawl_lines SET stage = ? WHERE sequence = ?", params![IDLE, sequence])?;
    BEFORES.remove(sql, sequence)
}

impl StoredCrawl {
    pub fn add_line(&mut self, sql: &dyn Sql, line: Line) -> Result<()> {
        let Line { shown: CrawlLine { effect, subject, text }, entry, before } = line;
        let counts = &mut self.record.counts;
        *match effect {
            Effect::Added => &mut counts.added,
            Effect::Changed => &mut counts.changed,
            Effect::Retired => &mut counts.retired,
            Effect::Problem => &mut counts.problems,
        } += 1;
        if effect == Effect::Problem && counts.problems > limits::CRAWL_PROBLEMS {
            return Ok(());
        }
        // A preview's keys were given in a transaction that was rolled back.
        let (entry, before) = if self.preview { (None, None) } else { (entry, before) };
        let stage = if before.is_some() { IN_FORCE } else { IDLE };
        let (subject, text) = (head(&subject, 2 * limits::ID_BYTES), head(&text, TEXT_BYTES));
        let sequence = sql.one(
            "INSERT INTO crawl_lines VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING sequence",
            params![self.id, effect.as_str(), stage, entry, subject, text],
            |row| row.integer(),
        )?;
        sequence
            .zip(before)
            .map_or(Ok(()), |(sequence, before)| BEFORES.add(sql, sequence, &before))
    }

    /// For problems, and for retirements that were only planned.
    pub fn drop_lines(&mut self, sql: &dyn Sql, effect: Effect) -> Result<()> {
        let counts = &mut self.record.counts;
        match effect {
            Effect::Added => counts.added = 0,
            Effect::Changed => counts.changed = 0,
            Effect::Retired => counts.retired = 0,
            Effect::Problem => counts.problems = 0,
        }
        let statement = "DELETE FROM crawl_lines WHERE crawl = ? AND effect = ?";
        sql.execute(statement, params![self.id, effect.as_str()])
    }

    /// The next retirements to carry out, deepest first.
    pub fn planned(&self, sql: &dyn Sql, most: u32) -> Result<Vec<(u32, Key)>> {
        sql.all(
            "SELECT sequence, entry FROM crawl_lines \
             WHERE crawl = ? AND sequence > ? AND effect = 'retired' ORDER BY sequence LIMIT ?",
            params![self.id, self.record.settled_through, most],
            |row| Ok((row.integer()?, row.integer()?)),
        )
    }

    /// The next lines to undo, last first, each with whether a later crawl has overtaken it.
    pub fn to_undo(&self, sql: &dyn Sql, most: u32) -> Result<Vec<(u32, Key, bool)>> {
        sql.all(
            "SELECT sequence, entry, EXISTS ( \
                 SELECT 1 FROM crawl_lines AS later JOIN crawls ON id = later.crawl \
                 WHERE later.entry = line.entry AND later.stage = ?1 AND source = ?2 \
                 AND later.sequence > line.sequence AND id != ?3) \
             FROM crawl_lines AS line WHERE crawl = ?3 AND sequence < ?4 AND stage = ?1 \
             ORDER BY sequence DESC LIMIT ?5",
            params![IN_FORCE, &self.source, self.id, self.record.settled_through, most],
            |row| Ok((row.integer()?, row.integer()?, row.integer::<u8>()? != 0)),
        )
    }

    pub fn lines(&self, sql: &dyn Sql, request: &CrawlLinesRequest) -> Result<CrawlLines> {
        let limit = paging::limit(request.limit, 50)?;
        let after: u32 = paging::read_cursor(request.cursor.as_deref())?.unwrap_or(0);
        let mut lines = sql.all(
            "SELECT sequence, effect, subject, text FROM crawl_lines \
             WHERE crawl = ? AND sequence > ? AND effect = coalesce(?, effect) \
             ORDER BY sequence LIMIT ?",
            params![self.id, after, request.effect.map(Effect::as_str), limit as u32 + 1],
            |row| {
                let (sequence, effect) = (row.integer::<u32>()?, row.parsed()?);
                Ok((sequence, CrawlLine { effect, subject: row.string()?, text: row.string()? }))
            },
        )?;
        let next = paging::end_page(&mut lines, limit, |(sequence, _)| Ok(*sequence))?;
        Ok(CrawlLines { lines: lines.into_iter().map(|(_, line)| line).collect(), next })
    }
}

/// Forgets all but the latest crawls of a source.
pub(super) fn forget_crawls(sql: &dyn Sql, source: &str, kept: u32) -> Result<()> {
    let old = "SELECT id FROM crawls WHERE source = ? ORDER BY id DESC LIMIT -1 OFFSET ?";
    for id in sql.all(old, params![source, kept], |row| row.integer::<u32>())? {
        let lines = "SELECT sequence FROM crawl_lines WHERE crawl = ? AND stage = ?";
        for sequence in sql.all(lines, params![id, IN_FORCE], |row| row.integer())? {
            BEFORES.remove(sql, sequence)?;
        }
        sql.execute("DELETE FROM crawl_lines WHERE crawl = ?", params![id])?;
        sql.execute("DELETE FROM crawls WHERE id = ?", params![id])?;
    }
    Ok(())
}
