//! `dataform/compiled.json` is what `npx @dataform/cli@3.5.0 compile --json` prints in that folder.

use cairn_shared::crawled::Listed;
use serde_json::{Value, json};

use crate::reading::{problem_places, record, upstream};
use crate::support::{Crawl, at};

const COMPILED: &str = include_str!("dataform/compiled.json");

fn crawl(content: impl AsRef<[u8]>) -> Crawl {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("shop.json"), content).unwrap();
    Crawl::of(&at(folder.path().join("shop.json"))).unwrap()
}

#[test]
fn actions_describe_bigquerys_tables() {
    let crawl = crawl(COMPILED);
    let found = crawl.found.iter().map(|it| json!([it.entry.id, it.entry.kind, upstream(it)]));
    let expected = json!([
        ["bigquery:shop.marts.clean_orders", "view", ["bigquery:shop-raw.pos.orders"]],
        ["bigquery:shop.marts.forecast", "table", ["bigquery:shop.marts.sales"]],
        ["bigquery:shop.marts.report", "table", ["bigquery:shop.marts.forecast"]],
        ["bigquery:shop.marts.sales", "table", ["bigquery:shop.marts.clean_orders"]],
        ["bigquery:shop.marts.totals", "materialized_view", ["bigquery:shop.marts.sales"]],
        ["bigquery:shop-raw.pos.orders", "table", []],
    ]);
    assert_eq!(found.collect::<Value>(), expected);
    assert_eq!(crawl.listed, Some(Listed::Everything));
    let sales = crawl.get("bigquery:shop.marts.sales");
    let email = json!({"name": "email", "description": "Where to write", "labels": {"pii": ""}});
    let expected = json!({
        "secondary": true, "id": "bigquery:shop.marts.sales", "type": "table",
        "description": "One row a sale", "labels": {"daily": "", "layer": "gold"},
        "columns": [
            {"name": "id", "description": "The receipt's number"},
            {"name": "buyer", "description": "Who paid", "fields": [email]},
        ],
    });
    assert_eq!(record(sales), expected);
    assert_eq!(sales.details.sql.as_deref(), Some("SELECT * FROM `shop.marts.clean_orders`"));
    assert_eq!(sales.details.figures.tests.len(), 3);
    assert_eq!(crawl.fact("bigquery:shop.marts.sales", "Dataform action"), Some("incremental"));
}

#[test]
fn output_that_powershell_redirected_reads_the_same() {
    let text = format!("\u{feff}{}", COMPILED.replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(crawl(utf16).found, crawl(COMPILED).found);
}

#[test]
fn a_file_that_did_not_compile_keeps_anything_from_being_retired() {
    let mut graph: Value = serde_json::from_str(COMPILED).unwrap();
    graph["graphErrors"] = json!({"compilationErrors": [{"fileName": "a.sqlx", "message": "No"}]});
    let crawl = crawl(graph.to_string());
    assert_eq!((problem_places(&crawl), crawl.found.len()), (vec!["a.sqlx"], 6));
    assert_eq!(crawl.listed, Some(Listed::Within(Vec::new())));
}
