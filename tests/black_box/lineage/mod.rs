//! Reading lineage, and what is found wrong with it. Cases 7, 8 and 15 are from users of other
//! catalogs.

mod column_paths;
mod graph;
mod zones;

use crate::crawls::{columns, found};
use crate::harness::*;

/// The id of a table in the test's warehouse.
pub fn id(name: &str) -> String {
    format!("bigquery:shop.dw.{name}")
}

/// A table as a crawl reports it, with the tables and the SQL that make it.
pub fn built(name: &str, names: &str, from: &str, sql: &str) -> Value {
    let upstream = Vec::from_iter(from.split_whitespace().map(id));
    let details = if sql.is_empty() { json!({}) } else { json!({ "sql": sql }) };
    with(found(&id(name), columns(names)), json!({ "upstream": upstream, "details": details }))
}

pub fn read(caller: &Caller, name: &str, rest: &str) -> Answer {
    caller.get(&format!("{}/{rest}", entry_path(&id(name))))
}

fn short(id: &Value) -> &str {
    id.as_str().unwrap().rsplit('.').next().unwrap()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// Each edge as `from>to`.
fn arrows(graph: &Value) -> Vec<String> {
    items(&graph["edges"])
        .iter()
        .map(|it| format!("{}>{}", short(&it["from"]), short(&it["to"])))
        .collect()
}

/// An OpenLineage event of a run that has completed.
fn completed(job: &str, input: &str, output: Value, facets: Value) -> Value {
    let dataset =
        |name: &str| json!({ "namespace": "bigquery", "name": format!("shop.dw.{name}") });
    json!({
        "eventType": "COMPLETE", "eventTime": "2026-03-01T10:00:00Z", "producer": "https://example.com",
        "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": { "runId": "018f0000-0000-7000-8000-000000000001" },
        "job": { "namespace": "nightly", "name": job, "facets": facets },
        "inputs": [dataset(input)],
        "outputs": [with(dataset(output["name"].as_str().unwrap()), json!({ "facets": output["facets"] }))],
    })
}
