use std::fs;

use cairn_connectors::open;
use cairn_shared::crawled::Listed;
use serde_json::{Value, json};

use crate::reading::{count_of_type, failure, problem_places, record};
use crate::support::{Crawl, at, corpus};

const ENTRIES: &str = "projects/p/locations/eu/entryGroups/g/entries";

fn item(name: &str, mut entry: Value) -> String {
    entry["name"] = json!(format!("{ENTRIES}/{name}"));
    json!({"entry": entry}).to_string()
}

fn crawl(lines: &[String]) -> Crawl {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("out.jsonl"), format!("\u{feff}{}", lines.join("\r\n"))).unwrap();
    Crawl::of(&at(&folder)).unwrap()
}

#[test]
fn public_files_load_with_their_known_counts() {
    let Some(folder) = corpus("dataplex/import") else { return };
    for (file, entries, types, fields) in [
        ("mysql", 10, [1, 0, 8, 0], 59),
        ("postgresql", 25, [1, 1, 15, 7], 128),
        ("snowflake", 88, [1, 6, 80, 0], 1094),
        ("sql-server", 6, [1, 2, 2, 0], 10),
    ] {
        let crawl = Crawl::of(&at(folder.join(format!("{file}.jsonl")))).unwrap();
        assert_eq!((crawl.found.len(), &crawl.listed), (entries, &Some(Listed::Everything)));
        assert_eq!(
            ["database", "schema", "table", "view"].map(|it| count_of_type(&crawl, it)),
            types
        );
        assert_eq!(crawl.found.iter().map(|it| it.entry.columns.len()).sum::<usize>(), fields);
        let mut parents = crawl.found.iter().filter_map(|found| found.entry.id.parent());
        assert!(parents.all(|parent| crawl.ids().contains(&parent.to_string())), "{file}");
    }
}

#[test]
fn ids_keep_the_tree_of_parents_in_any_order_of_lines() {
    let parent = format!("{ENTRIES}/db");
    let in_bigquery = "projects/p/locations/eu/entryGroups/@bigquery/entries/\
                       bigquery.googleapis.com/projects/shop/datasets/raw/tables/pos";
    let crawl = crawl(&[
        item("db/tables/a", json!({"parent_entry": parent})),
        item("b", json!({"parentEntry": parent, "fullyQualifiedName": "custom:elsewhere.b"})),
        String::new(),
        item(
            "db",
            json!({"fullyQualifiedName": "oracle:`db.example`.c##x", "entryType": "t/ora-database"}),
        ),
        item("alone", json!({"entry_type": "t/sensor", "entry_source": {"display_name": "Alone"}})),
        json!({"entry": {"name": in_bigquery}}).to_string(),
    ]);
    let db = "oracle:`db.example`.`c##x`";
    let expected = json!([
        {"id": "bigquery:shop.raw.pos", "secondary": true},
        {"id": "dataplex:p.eu.g.alone", "type": "sensor", "name": "Alone"},
        {"id": db, "type": "database"},
        {"id": format!("{db}.a")},
        {"id": format!("{db}.b")},
    ]);
    assert_eq!(crawl.found.iter().map(record).collect::<Value>(), expected);
}

#[test]
fn aspects_get_a_type_that_fits_them_all() {
    let schema = json!({"fields": [{"name": "buyer", "dataType": "RECORD", "mode": "NULLABLE",
        "fields": [{"name": "email", "mode": "REQUIRED"}]}]});
    let first = json!({"cost": 1, "code": 7, "since": "2026-03-01T00:00:00Z", "grid": [[1], null]});
    let second = json!({"cost": 1.5, "code": "x", "team": {"size": 2}, "since": null});
    let crawl = crawl(&[
        item(
            "a",
            json!({"aspects": {
                "dataplex-types.global.schema": {"data": schema},
                "p.eu.care": {"data": first},
                "p.eu.pii@Schema.buyer.email": {"data": {"found": true}},
            }}),
        ),
        item("b", json!({"aspects": {"p.eu.care": {"data": second}}})),
    ]);
    let a = crawl.get("dataplex:p.eu.g.a");
    let care = json!({"cost": 1, "code": "7", "since": "2026-03-01T00:00:00Z", "grid": ["[1]"]});
    assert_eq!(record(a)["aspects"], json!({"care": care}));
    let email = json!({"name": "email", "mode": "REQUIRED", "aspects": {"pii": {"found": true}}});
    assert_eq!(
        record(a)["columns"],
        json!([{"name": "buyer", "type": "RECORD", "fields": [email]}])
    );
    let expected = json!([
        {"id": "care", "fields": [
            {"name": "code", "type": "string"},
            {"name": "cost", "type": "double"},
            {"name": "grid", "type": "array", "items": {"type": "string"}},
            {"name": "since", "type": "datetime"},
            {"name": "team", "type": "record", "fields": [{"name": "size", "type": "int"}]},
        ]},
        {"id": "pii", "fields": [{"name": "found", "type": "bool"}]},
    ]);
    assert_eq!(json!(a.aspect_types), expected);
}

#[test]
fn a_bad_line_is_named_and_keeps_anything_from_being_retired() {
    let own_parent = item("loop", json!({"parentEntry": format!("{ENTRIES}/loop")}));
    let good = item("a", json!({}));
    let crawl =
        crawl(&["{oops".into(), String::new(), good.clone(), good, own_parent, "{}".into()]);
    assert_eq!(crawl.ids(), ["dataplex:p.eu.g.a"]);
    assert_eq!(problem_places(&crawl), [1, 6, 4, 5].map(|line| format!("out.jsonl, line {line}")));
    assert_eq!(crawl.listed, Some(Listed::Within(Vec::new())));
}

#[test]
fn an_unusable_name_does_not_move_the_entries_below_it() {
    let child =
        json!({"parentEntry": format!("{ENTRIES}/db"), "fullyQualifiedName": "oracle:db.a"});
    let crawl = crawl(&[item("db", json!({"fullyQualifiedName": "oracle db"})), item("a", child)]);
    assert_eq!(crawl.ids(), ["oracle:db.a"]);
    assert_eq!(problem_places(&crawl), ["out.jsonl, line 1"]);
}

#[test]
fn an_empty_file_is_an_error_and_ordinary_data_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let [import, data] = ["out.jsonl", "data.jsonl"].map(|name| folder.path().join(name));
    fs::write(&import, "\n").unwrap();
    assert!(failure(&at(&import)).ends_with("out.jsonl is empty"));

    let is_import = |path| open(&at(path)).is_ok_and(|it| it.about().kind == "Dataplex import");
    let long = json!({"entry": {"name": format!("{ENTRIES}/a"), "z": "x".repeat(300_000)}});
    fs::write(&import, long.to_string()).unwrap();
    fs::write(&data, r#"{"entry": {"name": "Ana"}}"#).unwrap();
    assert_eq!([import.as_path(), &data, folder.path()].map(is_import), [true, false, false]);
}

#[test]
fn other_files_beside_import_files_are_ignored() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("out.request.json"), r#"{"import_spec": {}}"#).unwrap();
    fs::write(folder.path().join("notes.csv"), "id\n1\n").unwrap();
    fs::write(folder.path().join("out.jsonl"), "").unwrap();
    assert_eq!(open(&at(&folder)).unwrap().about().kind, "Files");
    fs::write(folder.path().join("out.jsonl"), item("a", json!({}))).unwrap();
    assert_eq!(Crawl::of(&at(&folder)).unwrap().ids(), ["dataplex:p.eu.g.a"]);

    let Some(public) = corpus("dataplex/import") else { return };
    let crawl = Crawl::of(&at(public)).unwrap();
    assert_eq!((crawl.found.len(), crawl.problems), (129, vec![]));
}
