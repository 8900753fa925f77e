//! A table or view as an entry.

use std::collections::BTreeSet;

use anyhow::Result;
use cairn_shared::crawled::{Crawled, Details, Figures};
use cairn_shared::id::EntryId;
use serde_json::Value;

use super::columns::{self, TagNames};
use super::names;
use crate::files;
use crate::google::{Resource, duration};

const EXPIRES: &str = "Expires";
const SHOWN_SOURCES: usize = 5;

pub fn describe(id: EntryId, table: &Value, tag_names: TagNames) -> Result<Crawled> {
    let kind = table.text("/type").unwrap_or("TABLE");
    let is_view = matches!(kind, "VIEW" | "MATERIALIZED_VIEW");
    let mut found = table.entry(id, if is_view { "view" } else { "table" });
    found.entry.columns = columns::of_table(table, tag_names)?;

    found.upstream = upstream(&found.entry.id, table);

    let details = &mut found.details;
    details.fact("Kind", special_kind(kind, table).map(str::to_owned));
    layout(details, table);
    lifetime(details, table);
    outside_storage(details, table);
    details.fact("Refreshed", refresh(table));
    details.fact("Dialect", table.is_set("/view/useLegacySql").then(|| "legacy SQL".to_owned()));
    details.sql = definition(table).map(str::to_owned);
    details.url = names::console_url(&found.entry.id);

    // BigQuery gives these no rows and no bytes, whatever they show.
    if !matches!(kind, "VIEW" | "EXTERNAL") {
        details.figures = Figures {
            rows: table.number("/numRows"),
            bytes: table.number("/numBytes"),
            partitions: table.number("/numPartitions"),
            modified: table.time("/lastModifiedTime"),
            ..Figures::default()
        };
    }
    Ok(found)
}

fn definition(table: &Value) -> Option<&str> {
    table.text("/view/query").or(table.text("/materializedView/query"))
}

/// A copy's base table, the tables of a view, or the files of an external table.
fn upstream(id: &EntryId, table: &Value) -> Vec<EntryId> {
    let base = ["/snapshotDefinition", "/cloneDefinition"].iter().find_map(|at| table.pointer(at));
    let base = base.and_then(|base| names::referenced_table(base.get("baseTableReference")?));
    let sql = definition(table).filter(|_| !table.is_set("/view/useLegacySql"));
    let read = sql.and_then(names::read_by).unwrap_or_default();
    let read = read.iter().filter_map(|name| names::named_in_view(id, name));
    let mut addresses = table.texts("/externalDataConfiguration/sourceUris");
    addresses.extend(table.text("/biglakeConfiguration/storageUri"));
    let stored = addresses.into_iter().filter_map(files::entry_at);
    let all: BTreeSet<_> = base.into_iter().chain(read).chain(stored).collect();
    all.into_iter().filter(|other| other != id).collect()
}

/// Lets the newest shard stand for all. What holds for it alone would change the entry daily.
pub fn fold_shards(found: &mut Crawled, shards: usize) {
    let details = &mut found.details;
    details.facts.retain(|fact| fact.name != EXPIRES);
    details.fact("Date shards", found.entry.id.last_segment().replace('*', "YYYYMMDD"));
    let (partitions, modified) = (shards.try_into().ok(), details.figures.modified);
    details.figures = Figures { partitions, modified, ..Figures::default() };
}

/// The key that protects a table or model, and when it is deleted.
pub fn lifetime(details: &mut Details, resource: &Value) {
    details.fact("Encryption key", resource.string("/encryptionConfiguration/kmsKeyName"));
    let expiry = resource.time("/expirationTime");
    details.fact(EXPIRES, expiry.map(|time| time.format("%Y-%m-%d %H:%M UTC").to_string()));
}

fn special_kind(kind: &str, table: &Value) -> Option<&'static str> {
    let has = |at| table.pointer(at).is_some();
    match kind {
        "MATERIALIZED_VIEW" => Some("materialized view"),
        "SNAPSHOT" => Some("snapshot"),
        "EXTERNAL" if has("/externalDataConfiguration/objectMetadata") => Some("object table"),
        "EXTERNAL" if has("/externalDataConfiguration/connectionId") => Some("BigLake table"),
        "EXTERNAL" => Some("external table"),
        _ if has("/biglakeConfiguration") => Some("managed BigLake table"),
        _ => has("/cloneDefinition").then_some("clone"),
    }
}

fn layout(details: &mut Details, table: &Value) {
    details.fact("Partitioned by", partitioning(table));
    let expiry = table.number("/timePartitioning/expirationMs");
    details.fact("Partitions expire after", expiry.map(|millis| duration(millis / 1_000)));
    let holders = ["", "/timePartitioning", "/externalDataConfiguration/hivePartitioningOptions"];
    let needs_filter =
        holders.iter().any(|at| table.is_set(&format!("{at}/requirePartitionFilter")));
    details.fact("Partition filter", needs_filter.then(|| "required".to_owned()));
    details.fact("Clustered by", table.texts("/clustering/fields").join(", "));
    details.fact("Primary key", table.texts("/tableConstraints/primaryKey/columns").join(", "));
}

fn partitioning(table: &Value) -> Option<String> {
    if table.get("timePartitioning").is_some() {
        let column = table.text("/timePartitioning/field").unwrap_or("ingestion");
        return Some(format!("{} of {column}", columns::time_unit(table)));
    }
    if let Some(range) = table.get("rangePartitioning") {
        let (start, end) = (range.text("/range/start")?, range.text("/range/end")?);
        let (column, step) = (range.text("/field")?, range.text("/range/interval")?);
        return Some(format!("{column}, from {start} to {end} in steps of {step}"));
    }
    Some(table.texts("/externalDataConfiguration/hivePartitioningOptions/fields").join(", "))
}

fn outside_storage(details: &mut Details, table: &Value) {
    if let Some(external) = table.get("externalDataConfiguration") {
        let sources = external.texts("/sourceUris");
        let mut shown = sources.iter().take(SHOWN_SOURCES).copied().collect::<Vec<_>>().join(", ");
        if sources.len() > SHOWN_SOURCES {
            shown += &format!(" and {} more", sources.len() - SHOWN_SOURCES);
        }
        details.fact("Stored at", shown);
        details.fact("Format", external.string("/sourceFormat"));
        details.fact("Compression", external.string("/compression").filter(|c| c != "NONE"));
        details.fact("Connection", external.string("/connectionId"));
    }
    if let Some(managed) = table.get("biglakeConfiguration") {
        details.fact("Stored at", managed.string("/storageUri"));
        details.fact("Format", managed.string("/tableFormat"));
        details.fact("Connection", managed.string("/connectionId"));
    }
}

fn refresh(table: &Value) -> Option<String> {
    let view = table.get("materializedView")?;
    if view.get("enableRefresh") == Some(&Value::Bool(false)) {
        return Some("by hand".to_owned());
    }
    Some(format!("at most every {}", duration(view.number("/refreshIntervalMs")? / 1_000)))
}
