//! Reading a log: a page, an export in pieces, or a stretch for a webhook.

use std::ops::Range;

use cairn_shared::limits::LARGEST_PAGE;
use cairn_shared::log::{AccessOutcome, Log, LogFilter, LogPage, LogPageRequest, LogRecord};

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::paging;
use crate::store::params;
use crate::view::View;

/// Filters have no index, which would slow every import. So one page looks at no more than this.
const SCANNED: u32 = 200_000;

/// Cloudflare allows a LIKE pattern of only 50 bytes, hence `instr`.
macro_rules! select {
    ($table:literal, $outcome:literal) => {
        concat!(
            "SELECT sequence, at, actor, issued_by, action, target, detail, ",
            $outcome,
            " FROM ",
            $table,
            " WHERE sequence >= ?1 AND sequence < ?2",
            " AND (?3 IS NULL OR actor = ?3 OR issued_by = ?3)",
            " AND (?4 IS NULL OR instr(action || '.', ?4 || '.') = 1)",
            " AND (?5 IS NULL OR instr(lower(target), lower(?5)) > 0)",
            " AND (?6 IS NULL OR ",
            $outcome,
            " = ?6)",
            " AND (?7 IS NULL OR at >= ?7) AND (?8 IS NULL OR at < ?8)",
            " ORDER BY sequence DESC LIMIT ?9"
        )
    };
}

/// From the oldest record that is kept to just past the newest.
pub(crate) fn sequences(sql: &dyn Sql, log: Log) -> Result<Range<u32>> {
    let statement = match log {
        Log::AdminActivity => {
            "SELECT (SELECT min(sequence) FROM audit), (SELECT max(sequence) FROM audit)"
        }
        Log::DataAccess => {
            "SELECT (SELECT min(sequence) FROM data_access), (SELECT max(sequence) FROM data_access)"
        }
    };
    let ends = sql.one(statement, &[], |row| {
        let first = row.optional(|row| row.integer::<u32>())?;
        Ok(first.zip(row.optional(|row| row.integer::<u32>())?))
    })?;
    Ok(ends.flatten().map_or(1..1, |(first, last)| first..last.saturating_add(1)))
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// Newest first.
pub(crate) fn records_between(
    sql: &dyn Sql,
    log: Log,
    Range { start, end }: Range<u32>,
    filter: &LogFilter,
    most: u32,
) -> Result<Vec<LogRecord>> {
    let statement = match log {
        Log::AdminActivity => select!("audit", "NULL"),
        Log::DataAccess => select!("data_access", "outcome"),
    };
    let who = given(&filter.who).map(|who| who.strip_prefix("user:").unwrap_or(who));
    let (action, target) = (given(&filter.action), given(&filter.target));
    let outcome = filter.outcome.map(AccessOutcome::as_str);
    let params =
        params![start, end, who, action, target, outcome, filter.since, filter.until, most];
    sql.all(statement, params, |row| {
        Ok(LogRecord {
            sequence: row.integer()?,
            at: row.time()?,
            actor: row.string()?,
            issued_by: row.optional(|row| row.string())?,
            action: row.string()?,
            target: row.string()?,
            detail: row.string()?,
            outcome: row.optional(|row| row.parsed())?,
        })
    })
}

impl View<'_> {
    fn log(&self, log: Log, filter: &LogFilter, page: &LogPageRequest) -> Result<LogPage> {
        self.require_admin("read the logs")?;
        if log == Log::AdminActivity && filter.outcome.is_some() {
            return Err(Error::invalid("only the data access log has outcomes").in_field("outcome"));
        }
        let (limit, kept) = (paging::limit(page.limit, 100)?, sequences(self.sql, log)?);
        let end = paging::read_cursor(page.cursor.as_deref())?.unwrap_or(u32::MAX).min(kept.end);
        let start = end.saturating_sub(SCANNED);
        let mut records = records_between(self.sql, log, start..end, filter, limit as u32 + 1)?;
        let mut next = paging::end_page(&mut records, limit, |record| Ok(record.sequence))?;
        if next.is_none() && start > kept.start && limit > 0 {
            next = Some(paging::write_cursor(&start)?);
        }
        Ok(LogPage { records, next })
    }
}

impl Caller {
    pub fn log_page(&self, log: Log, filter: &LogFilter, page: &LogPageRequest) -> Result<LogPage> {
        self.read(|view| view.log(log, filter, page))
    }

    pub fn export_log(&self, log: Log, filter: LogFilter) -> Result<LogExport> {
        LogExport::new(self.clone(), log, filter)
    }
}

/// The records that pass a filter, newest first, a page at a time. Each page is read by the
/// caller's rights at that moment.
pub struct LogExport {
    caller: Caller,
    log: Log,
    filter: LogFilter,
    read: Option<Vec<LogRecord>>,
    cursor: Option<String>,
}

impl LogExport {
    /// Reads the first page now, so that a refusal comes before the answer has begun.
    fn new(caller: Caller, log: Log, filter: LogFilter) -> Result<Self> {
        let mut export = Self { caller, log, filter, read: None, cursor: None };
        export.read = Some(export.page()?);
        Ok(export)
    }

    fn page(&mut self) -> Result<Vec<LogRecord>> {
        let request = LogPageRequest { limit: Some(LARGEST_PAGE), cursor: self.cursor.take() };
        let page = self.caller.log_page(self.log, &self.filter, &request)?;
        self.cursor = page.next;
        Ok(page.records)
    }
}

impl Iterator for LogExport {
    type Item = Result<Vec<LogRecord>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read.take().map(Ok).or_else(|| self.cursor.is_some().then(|| self.page()))
    }
}
