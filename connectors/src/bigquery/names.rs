//! The ids of BigQuery's things, and their paths in its API.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use cairn_shared::id::{EntryId, url_encode};
use cairn_sql::Dialect;
use chrono::{Datelike, NaiveDate};
use serde_json::Value;

use crate::google::Resource;

pub fn id(segments: &[&str]) -> Result<EntryId> {
    Ok(EntryId::new("bigquery", segments.iter().map(|&segment| segment.to_owned()).collect())?)
}

/// `events_*` for the date shard `events_20240101`. Queries call the shards so, and no table can
/// have that name.
pub fn shard_family(table: &str) -> Option<String> {
    let stem = table.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = table.strip_prefix(stem).filter(|digits| digits.len() == 8)?;
    let day = NaiveDate::parse_from_str(digits, "%Y%m%d").ok()?;
    (!stem.is_empty() && (1900..2100).contains(&day.year())).then(|| format!("{stem}*"))
}

/// The entry for a table as a query may name it: a shard, some shards, or one partition.
pub fn table_id(project: &str, dataset: &str, table: &str) -> Option<EntryId> {
    id(&[project, dataset, &folded_table(table)?]).ok()
}

/// The last segment of that entry's id.
pub fn folded_table(table: &str) -> Option<String> {
    let table = table.split(['$', '@']).next()?;
    let family = match table.strip_suffix('*') {
        Some(start) => Some(format!("{}*", start.trim_end_matches(|c: char| c.is_ascii_digit()))),
        None => shard_family(table),
    };
    Some(family.unwrap_or_else(|| table.to_owned()))
}

pub fn referenced_table(reference: &Value) -> Option<EntryId> {
    let part = |at| reference.text(at);
    table_id(part("/projectId")?, part("/datasetId")?, part("/tableId")?)
}

/// The tables and views that a job read. A set, so that a month of shards counts once.
pub fn referenced_by(job: &Value) -> BTreeSet<EntryId> {
    let tables = job.items("/statistics/query/referencedTables");
    let views = job.items("/statistics/query/referencedLogicalViews");
    tables.chain(views).filter_map(referenced_table).collect()
}

/// The names of the tables that `sql` reads, unless it cannot be parsed.
pub fn read_by(sql: &str) -> Option<Vec<Vec<String>>> {
    cairn_sql::tables(sql, Dialect::named("bigquery")).ok().map(|tables| tables.reads)
}

/// Its views describe BigQuery itself, and are no entries.
pub fn is_information_schema(name: &[String]) -> bool {
    let mut parts = name.iter().flat_map(|segment| segment.split('.'));
    parts.any(|part| part.eq_ignore_ascii_case("INFORMATION_SCHEMA"))
}

/// The entry for a name in the SQL of `view`, whose project is the default.
pub fn named_in_view(view: &EntryId, name: &[String]) -> Option<EntryId> {
    match name {
        _ if is_information_schema(name) => None,
        [dataset, table] => table_id(view.segments().first()?, dataset, table),
        // A project of a domain, `example.com:shop`, has a dot of its own.
        [project @ .., dataset, table] => table_id(&project.join("."), dataset, table),
        _ => None,
    }
}

/// The names on one page of a listing.
pub fn listed(page: &Value, items: &str, name: &str) -> Result<Vec<String>> {
    let names = page.items(items).map(|item| item.string(name));
    names.collect::<Option<_>>().context("the service listed something without a name")
}

/// As BigQuery's SQL writes it.
pub fn place(id: &EntryId) -> String {
    id.segments().join(".")
}

pub fn dataset_path(dataset: &EntryId) -> String {
    let parts = ["projects", "datasets"].iter().zip(dataset.segments());
    parts.map(|(kind, name)| format!("{kind}/{}", url_encode(name))).collect::<Vec<_>>().join("/")
}

/// The console's page of a dataset or a table. Shards come and go, so they get their dataset's.
pub fn console_url(id: &EntryId) -> Option<String> {
    let [project, dataset, rest @ ..] = id.segments() else { return None };
    let (project, dataset) = (url_encode(project), url_encode(dataset));
    let page = match rest.first().filter(|table| !table.ends_with('*')) {
        Some(table) => format!("t={}&page=table", url_encode(table)),
        None => "page=dataset".to_owned(),
    };
    Some(format!("https://console.cloud.google.com/bigquery?p={project}&d={dataset}&{page}"))
}
