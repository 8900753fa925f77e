//! What queries read to write each table, from the history of jobs.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use cairn_shared::Time;
use cairn_shared::crawled::Crawled;
use cairn_shared::id::EntryId;
use serde_json::Value;

use super::names;
use crate::google::Resource;

const WRITING: [&str; 5] = ["SELECT", "INSERT", "MERGE", "UPDATE", "CREATE_TABLE_AS_SELECT"];
const KEPT_STATEMENTS: usize = 5;
const KEPT_UPSTREAM: usize = 1_000;
/// A longer one is left out, since a part of it could not be traced.
const STATEMENT_BYTES: usize = 128 * 1024;
/// Of all tables together. The newest jobs are read first, so it is older ones that miss out.
const ALL_STATEMENT_BYTES: usize = 64 * 1024 * 1024;

pub struct Writes {
    project: EntryId,
    tables: HashMap<EntryId, Written>,
    statement_bytes: usize,
}

#[derive(Default)]
struct Written {
    upstream: BTreeSet<EntryId>,
    /// Newest first.
    statements: Vec<(Time, String)>,
}

impl Writes {
    pub fn new(project: &EntryId) -> Self {
        Self { project: project.clone(), tables: HashMap::new(), statement_bytes: 0 }
    }

    /// Adds `job`, whose `statements` are those of its script or else itself. What passes through
    /// a temporary table is credited to that table's sources, with the text of the whole script.
    pub fn add<'j>(&mut self, job: &Value, statements: impl IntoIterator<Item = &'j Value>) {
        let successful = statements.into_iter().filter(|it| it.get("errorResult").is_none());
        let mut statements: Vec<_> =
            successful.filter_map(|it| Some((it.time("/statistics/creationTime")?, it))).collect();
        statements.sort_by_key(|(at, _)| *at);
        let mut temporary = HashMap::<_, BTreeSet<_>>::new();
        for (at, statement) in statements {
            let Some(target) = destination(statement) else { continue };
            let (hidden, mut upstream): (BTreeSet<_>, _) =
                tables_read(statement).into_iter().partition(is_hidden);
            let mut behind = hidden.iter().filter_map(|id| temporary.get(id)).flatten().peekable();
            let text = sql(if behind.peek().is_some() { job } else { statement });
            upstream.extend(behind.cloned());
            upstream.remove(&target);
            if is_hidden(&target) {
                temporary.entry(target).or_default().extend(upstream);
            } else if target.is_within(&self.project) && !upstream.is_empty() {
                // A statement that reads no table has only values to show, which are data.
                self.record(target, upstream, at, text);
            }
        }
    }

    fn record(
        &mut self,
        target: EntryId,
        upstream: BTreeSet<EntryId>,
        at: Time,
        sql: Option<&str>,
    ) {
        let Written { upstream: known, statements } = self.tables.entry(target).or_default();
        let new = upstream.into_iter().filter(|id| !known.contains(id));
        let new: Vec<_> = new.take(KEPT_UPSTREAM.saturating_sub(known.len())).collect();
        known.extend(new);

        let room = STATEMENT_BYTES.min(ALL_STATEMENT_BYTES.saturating_sub(self.statement_bytes));
        let Some(sql) = sql.filter(|sql| sql.len() <= room) else { return };
        match statements.iter_mut().find(|(_, kept)| kept == sql) {
            Some((last, _)) => *last = at.max(*last),
            None => {
                self.statement_bytes += sql.len();
                statements.push((at, sql.to_owned()));
            }
        }
        statements.sort_by_key(|(at, _)| Reverse(*at));
        for (_, dropped) in statements.drain(KEPT_STATEMENTS.min(statements.len())..) {
            self.statement_bytes -= dropped.len();
        }
    }

    pub fn describe(&self, found: &mut Crawled) {
        let Some(written) = self.tables.get(&found.entry.id) else { return };
        found.upstream.extend(written.upstream.iter().cloned());
        found.upstream.sort();
        found.upstream.dedup();
        found.details.statements = written.statements.iter().map(|(_, sql)| sql.clone()).collect();
    }
}

fn sql(job: &Value) -> Option<&str> {
    job.text("/configuration/query/query")
}

/// BigQuery keeps cached results and temporary tables in datasets whose names start with `_`.
fn is_hidden(table: &EntryId) -> bool {
    table.segments().get(1).is_some_and(|dataset| dataset.starts_with('_'))
}

fn destination(job: &Value) -> Option<EntryId> {
    job.text("/statistics/query/statementType").filter(|kind| WRITING.contains(kind))?;
    let places = ["/statistics/query/ddlTargetTable", "/configuration/query/destinationTable"];
    places.iter().find_map(|at| names::referenced_table(job.pointer(at)?))
}

/// A job also lists the tables behind its views, which feed the target only through them.
fn tables_read(job: &Value) -> BTreeSet<EntryId> {
    let mut tables = names::referenced_by(job);
    let has_views = job.items("/statistics/query/referencedLogicalViews").next().is_some();
    if let Some(named) = sql(job).filter(|_| has_views).and_then(names::read_by) {
        let last_segments = named.iter().filter_map(|name| names::folded_table(name.last()?));
        let last_segments: BTreeSet<_> = last_segments.collect();
        tables.retain(|id| is_hidden(id) || last_segments.contains(id.last_segment()));
    }
    tables.retain(|id| !names::is_information_schema(id.segments()));
    tables
}
