//! Thousands of real tables, where the public corpus stands beside the repository.

use std::fs::File;
use std::io::{BufRead, BufReader};

use flate2::read::GzDecoder;

use crate::harness::*;

on_both_hosts!(a_tables_name_puts_it_first);

/// Tests run in their package's folder.
const CORPUS: &str = "../../shared/corpus/real-catalog/tables.jsonl.gz";

fn path(real: &Value) -> Vec<&str> {
    real["path"].as_array().unwrap().iter().map(|part| part.as_str().unwrap()).collect()
}

fn record(real: &Value) -> Value {
    let quoted: Vec<_> =
        path(real).iter().map(|part| format!("`{}`", part.replace('`', "``"))).collect();
    let id = format!("{}:{}", real["system"].as_str().unwrap(), quoted.join("."));
    table(&id, json!({ "description": real["description"], "columns": real["columns"] }))
}

fn a_tables_name_puts_it_first(host: Host) {
    let Ok(file) = File::open(CORPUS) else { return println!("skipped: no {CORPUS}") };
    let lines = BufReader::new(GzDecoder::new(file)).lines();
    let tables: Vec<Value> = lines.map(|line| line.unwrap().parse().unwrap()).collect();
    let server = host.start();
    let admin = server.admin();
    for batch in tables.chunks(400) {
        admin.import(&Vec::from_iter(batch.iter().map(record))).ok();
    }
    server.settled();
    assert_eq!(admin.search("type=table")["total"], tables.len());

    type Spelling = fn(&[&str]) -> String;
    let spellings: [(&str, Spelling); 4] = [
        ("as written", |path| path[path.len() - 1].to_owned()),
        ("in lower case", |path| path[path.len() - 1].to_lowercase()),
        ("in upper case", |path| path[path.len() - 1].to_uppercase()),
        ("dotted", |path| path.join(".")),
    ];
    for (spelling, spell) in spellings {
        let mut missed = Vec::new();
        for path in tables.iter().map(path) {
            let query = spell(&path);
            let page = admin.get(&format!("{}&limit=1", search_path(&query))).json();
            let first = &page["hits"][0];
            // A dotted name has a namesake only if the whole path is the same.
            let shown = first[if spelling == "dotted" { "id" } else { "name" }].as_str();
            let shown = shown.unwrap_or_default().replace('`', "");
            let name = shown.split_once(':').map_or(shown.as_str(), |(_, path)| path);
            missed.extend((name.to_lowercase() != query.to_lowercase()).then_some(query));
        }
        let share = 100.0 * (tables.len() - missed.len()) as f64 / tables.len() as f64;
        println!("{host:?}, name {spelling}: first for {share:.2}% of {} tables", tables.len());
        assert!(share >= 99.0, "missed {:?}", &missed[..missed.len().min(20)]);
    }
}
