//! Resources that others recorded, served by the stand-in and read as saved files.

use std::fs;

use cairn_shared::crawled::Crawled;
use cairn_shared::record::ColumnRecord;

use super::*;
use crate::support::{at, corpus};

/// Each file's type, top-level fields, all fields, and fields with policy tags.
const TABLES: [(&str, &str, [usize; 3]); 9] = [
    ("bigquerytable-full", "table", [9, 11, 0]),
    ("bigquerytable", "table", [14, 14, 0]),
    ("bigquerytable-nested-schema-field", "table", [8, 13, 0]),
    ("bigquerytable-view-schema", "view", [3, 3, 0]),
    ("bigquerytable-externaldata-csv", "table", [3, 3, 0]),
    ("irs-990-policy-tags.schema", "table", [8, 8, 6]),
    ("austin_311_service_requests_schema", "table", [22, 22, 0]),
    ("complete_table_schema", "table", [21, 24, 0]),
    ("multi_import_materialized_view", "view", [1, 1, 0]),
];

fn flatten(columns: &[ColumnRecord]) -> Vec<&ColumnRecord> {
    columns.iter().flat_map(|column| [column].into_iter().chain(flatten(&column.fields))).collect()
}

fn counts(found: &Crawled) -> (&str, [usize; 3]) {
    let all = flatten(&found.entry.columns);
    let tagged = all.iter().filter(|column| column.policy_tag.value().is_some()).count();
    (found.entry.kind.value().unwrap(), [found.entry.columns.len(), all.len(), tagged])
}

#[test]
fn recorded_resources_are_crawled_with_all_their_fields() {
    let Some(folder) = corpus("bigquery") else { return };
    let read = |name: &str| {
        let text = fs::read_to_string(folder.join(format!("{name}.json"))).unwrap();
        let content: Value = serde_json::from_str(&text).unwrap();
        if content.is_array() { json!({"schema": {"fields": content}}) } else { content }
    };
    let google = shop(&["basic", "raw"]);
    google.serve(&path("basic"), read("basicbigquerydataset"));
    google.serve(&path("raw"), read("fullybigquerydataset"));
    fill(&google, "raw", "table", &TABLES.map(|(name, ..)| (name, read(name))));

    let crawl = crawl(&google);
    assert_eq!((crawl.found.len(), &crawl.problems), (12, &vec![]));
    for (name, kind, expected) in TABLES {
        let found = crawl.found.iter().find(|found| found.entry.id.last_segment() == name);
        assert_eq!(counts(found.unwrap()), (kind, expected), "{name}");
    }
    assert_eq!(crawl.get("bigquery:shop.raw").details.suggested_owners, ["user@example.com"]);
    let fact = |table, name| crawl.fact(&format!("bigquery:shop.raw.{table}"), name);
    assert_eq!(fact("bigquerytable-full", "Partitioned by"), Some("day of date"));
    assert_eq!(fact("bigquerytable-full", "Clustered by"), Some("name, post_abbr"));
    assert_eq!(fact("bigquerytable-externaldata-csv", "Kind"), Some("external table"));
}

#[test]
fn a_folder_of_saved_resources_is_a_source() {
    let Some(folder) = corpus("bigquery") else { return };
    let crawl = Crawl::of(&at(&folder)).unwrap();
    let mut found: Vec<_> = crawl.found.iter().map(counts).collect();
    let mut expected = TABLES.map(|(_, kind, counts)| (kind, counts)).to_vec();
    expected.extend([("dataset", [0; 3]); 2]);
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    let tagged = crawl.get("bigquery:saved.bigquery.irs-990-policy-tags");
    assert_eq!(tagged.entry.columns[0].policy_tag.value().unwrap(), "taxonomy-1000.2001");
}

#[test]
fn one_saved_table_has_its_real_id_and_data_is_not_taken_for_one() {
    let folder = tempfile::tempdir().unwrap();
    let is_saved = || {
        let connector = cairn_connectors::open(&at(folder.path()));
        connector.is_ok_and(|connector| connector.about().kind.contains("BigQuery"))
    };
    fs::write(folder.path().join("pets.json"), r#"[{"name": "Rex", "type": "dog"}]"#).unwrap();
    assert!(!is_saved());

    let file = folder.path().join("shown.json");
    let table = json!({"kind": "bigquery#table", "tableReference": reference("sales")});
    fs::write(&file, table.to_string()).unwrap();
    let crawl = Crawl::of(&at(&file)).unwrap();
    assert_eq!(facts(&crawl, "bigquery:shop.raw.sales"), ["Row policies: not read"]);
    assert!(is_saved());

    fs::write(folder.path().join("sales.csv"), "id\n1\n").unwrap();
    assert!(!is_saved());
}
