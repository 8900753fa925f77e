//! OpenLineage events, and the lineage that they give.

mod bad_input;
mod corpus;
mod facets;
mod naming;
mod rights;
mod runs;

use std::collections::BTreeSet;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::harness::*;

const SHOP: &str = "bigquery:shop.data";

fn id(table: &str) -> String {
    format!("{SHOP}.{table}")
}

fn named(namespace: &str, name: &str) -> Value {
    json!({ "namespace": namespace, "name": name })
}

/// A table of the shop or, if the name has dots, of any project.
fn dataset(table: &str) -> Value {
    let prefix = if table.contains('.') { "" } else { "shop.data." };
    named("bigquery", &format!("{prefix}{table}"))
}

fn with_facets(dataset: Value, facets: Value) -> Value {
    with(dataset, json!({ "facets": facets }))
}

fn minute(minute: u32) -> String {
    format!("2026-01-01T{:02}:{:02}:00Z", minute / 60, minute % 60)
}

/// `flow` is the inputs, `>` and the outputs.
fn job_event(job: &str, at: u32, flow: &str) -> Value {
    let datasets = |names: &str| Vec::from_iter(names.split_whitespace().map(dataset));
    let (inputs, outputs) = flow.split_once('>').unwrap();
    json!({
        "eventTime": minute(at),
        "job": named("etl", job),
        "inputs": datasets(inputs),
        "outputs": datasets(outputs),
    })
}

fn event((job, run): (&str, u32), kind: &str, at: u32, flow: &str) -> Value {
    let run = json!({ "runId": format!("00000000-0000-4000-8000-{run:012}") });
    with(job_event(job, at, flow), json!({ "eventType": kind, "run": run }))
}

fn dataset_event(at: u32, dataset: Value) -> Value {
    json!({ "eventTime": minute(at), "dataset": dataset })
}

#[track_caller]
fn send(sender: &Caller, event: &Value) -> Value {
    sender.post("lineage", event).ok()
}

fn graph(caller: &Caller, id: &str) -> Value {
    caller.get(&format!("{}/lineage?direction=both&depth=10", entry_path(id))).ok()
}

fn edges(graph: &Value) -> BTreeSet<(String, String)> {
    each(&graph["edges"], "from").into_iter().zip(each(&graph["edges"], "to")).collect()
}

/// The ids of a job's inputs, and of its outputs.
fn ends(admin: &Caller, job: &str) -> [Vec<String>; 2] {
    let edges = edges(&graph(admin, job));
    let inputs = edges.iter().filter(|edge| edge.1 == job).map(|edge| edge.0.clone());
    let outputs = edges.iter().filter(|edge| edge.0 == job).map(|edge| edge.1.clone());
    [inputs.collect(), outputs.collect()]
}

/// As [`job_event`] takes it, with each table's last segment.
fn flow(admin: &Caller, job: &str) -> String {
    let short = |id: &String| id.rsplit('.').next().unwrap().to_owned();
    let ends = ends(admin, &format!("job:etl.{job}"));
    ends.map(|ids| sorted(ids.iter().map(short).collect()).join(" ")).join(">")
}

fn records(caller: &Caller, kind: &str) -> Vec<Value> {
    let export = caller.export();
    let records = export.lines().map(|line| line.parse::<Value>().unwrap());
    records.filter(|record| record["kind"] == kind).collect()
}

/// Changes with any write that a caller can tell.
fn fingerprint(admin: &Caller) -> (String, Value) {
    (admin.export(), admin.get("audit?limit=1").ok()["records"].clone())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

/// Sam stewards the shop's data, and Wes writes it. Vic can find it, and Uma has no grant.
fn shop(host: Host) -> Server {
    let mut records = ["sam", "wes", "vic", "uma"].map(user).to_vec();
    records.extend([
        table(&id("orders"), json!({})),
        table(&id("sales"), json!({})),
        table("bigquery:hr.staff.pay_bands", json!({})),
        grant("user:sam", "steward", SHOP),
        grant("user:wes", "writer", SHOP),
        grant("user:vic", "viewer", SHOP),
    ]);
    host.start_with(&records)
}
