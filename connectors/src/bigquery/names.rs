//! The ids of BigQuery's things, and their paths in its API.

use anyhow::{Context, Result};
use cairn_shared::id::{EntryId, url_encode};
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
    let table = table.split(['$', '@']).next()?;
    let family = match table.strip_suffix('*') {
        Some(start) => Some(format!("{}*", start.trim_end_matches(|c: char| c.is_ascii_digit()))),
        None => shard_family(table),
    };
    id(&[project, dataset, family.as_deref().unwrap_or(table)]).ok()
}

pub fn referenced_table(reference: &Value) -> Option<EntryId> {
    let part = |at| reference.text(at);
    table_id(part("/projectId")?, part("/datasetId")?, part("/tableId")?)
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
