//! Last night's jobs, as OpenLineage reports them, and the perimeters that their flows must keep to.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use cairn_shared::Time;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::cast::{ADMIN, Cast};

/// Each statement ends with a semicolon, and writes one table.
const STATEMENTS: &str = include_str!("company/nightly.sql");

fn event(number: usize, sql: &str, at: Time) -> Result<Value> {
    let mut tables = sql.split_whitespace().filter(|word| word.starts_with("alder."));
    let dataset = |name| json!({ "namespace": "bigquery", "name": name });
    let output = tables.next().context("a statement names no table")?;
    let name = format!("build_{}", output.rsplit('.').next().unwrap_or_default());
    Ok(json!({
        "eventType": "COMPLETE", "eventTime": at, "producer": "https://alderfinch.example/scheduler",
        "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": { "runId": format!("018f0000-0000-7000-8000-{number:012}") },
        "job": { "namespace": "nightly", "name": name, "facets": { "sql": { "query": sql } } },
        "inputs": Vec::from_iter(tables.map(dataset)), "outputs": [dataset(output)],
    }))
}

pub fn report(cast: &mut Cast) -> Result<()> {
    let night = SystemTime::UNIX_EPOCH.elapsed()? - Duration::from_hours(5);
    let at = Time::from_timestamp_secs(night.as_secs().try_into()?)
        .context("the clock is out of range")?;
    for (number, sql) in
        STATEMENTS.split(';').map(str::trim).filter(|sql| !sql.is_empty()).enumerate()
    {
        cast.post::<IgnoredAny>(ADMIN, "lineage", &event(number, sql, at)?)?;
    }
    let perimeters = [
        (
            "landing",
            "Data as it arrived.",
            json!(["bigquery:alder.bronze", "gcs:alder-landing"]),
            json!(["curated"]),
        ),
        (
            "curated",
            "Cleaned and reportable data.",
            json!(["bigquery:alder"]),
            json!(["finance", "outside"]),
        ),
        ("finance", "The ledger.", json!(["snowflake:FINANCE", "looker:finance"]), json!([])),
    ];
    let records = perimeters.map(|(id, description, entries, flows_to)| {
        json!({ "kind": "perimeter", "id": id, "description": description, "entries": entries, "flows_to": flows_to })
    });
    cast.import(ADMIN, &records)
}
