//! Iceberg, Delta and Parquet as other programs write them.

use serde_json::{Value, json};

use crate::folder::{Folder, gzip, one_file};
use crate::support::{Crawl, at};

#[test]
fn a_table_written_by_pyiceberg() {
    let folder = Folder::written_by("iceberg_table.py");
    let crawl = folder.crawl();
    let id = "files:lake.shop.sales";
    assert_eq!(crawl.ids(), ["files:lake", "files:lake.shop", id]);
    assert_eq!(
        crawl.outline(id),
        "id long, region string, amount decimal(9, 2), sold_at timestamptz, \
         lines list<struct>(sku string), channel string"
    );
    assert_eq!(crawl.fact(id, "Partitioned by"), Some("region, day of sold_at"));
    assert_eq!(crawl.fact(id, "Path"), Some("shop/sales"));
    let (entry, figures) = (&crawl.get(id).entry, &crawl.get(id).details.figures);
    assert_eq!(entry.description.value().unwrap(), "Every sale");
    assert_eq!(entry.columns[5].description.value().unwrap(), "Where it was sold");
    assert!(entry.columns[1].labels.contains_key("partition"));
    assert_eq!((figures.rows, figures.files), (Some(4), Some(2)));
    let operations: Vec<_> = figures.snapshots.iter().flat_map(|s| s.operation.clone()).collect();
    assert_eq!(operations, ["delete", "append", "append"]);

    let alone = Crawl::of(&at(folder.path.join("shop/sales"))).unwrap();
    assert_eq!(alone.ids(), ["files:sales", "files:sales.sales"]);

    // Its manifests are Avro files.
    let files = folder.path.join("shop/sales/metadata").read_dir().unwrap();
    let mut paths = files.map(|file| file.unwrap().path());
    let manifest = paths.find(|path| path.to_string_lossy().ends_with("-m0.avro")).unwrap();
    let outline = one_file("t.avro", std::fs::read(manifest).unwrap()).outline("files:lake.t");
    assert!(outline.starts_with("status INT64!, snapshot_id INT64,"), "{outline}");
}

pub fn iceberg_metadata(column: &str) -> Value {
    let fields = json!([{"id": 1, "name": column, "type": "int", "required": false}]);
    let summary =
        json!({"operation": "delete", "total-records": "9", "total-position-deletes": "2"});
    json!({
        "format-version": 1, "table-uuid": "d20125c8-7284-442c-9aea-15fee620737c",
        "location": "s3://lake/t", "schemas": [{"type": "struct", "fields": fields}],
        "current-schema-id": 0, "current-snapshot-id": 5,
        "snapshots": [{"snapshot-id": 5, "timestamp-ms": 1, "manifest-list": "m", "summary": summary}],
    })
}

#[test]
fn the_current_iceberg_metadata_is_chosen() {
    let folder = Folder::with(&["plain/metadata/fields.csv"]);
    let put = |path: &str, column| folder.put(path, iceberg_metadata(column).to_string());
    put("by_number/metadata/v9.metadata.json", "old");
    folder
        .put("by_number/metadata/v10.gz.metadata.json", gzip(iceberg_metadata("new").to_string()));
    put("lagging/metadata/v1.metadata.json", "old");
    put("lagging/metadata/v2.metadata.json", "new");
    folder.put("lagging/metadata/version-hint.text", "1\n");
    put("by_name/metadata/00001-a.metadata.json", "new");
    put("by_name/metadata/00002-b.metadata.json", "uncommitted");
    folder.put("by_name/metadata/version-hint.text", "00001-a");
    let crawl = folder.crawl();
    assert_eq!(
        crawl.ids_of_type("table"),
        ["by_name", "by_number", "lagging", "plain.metadata.fields"]
    );
    for name in ["by_name", "by_number", "lagging"] {
        let id = format!("files:lake.{name}");
        assert_eq!((&*crawl.outline(&id), crawl.row_count(&id)), ("new int", Some(7)), "{name}");
    }
}

#[test]
fn files_written_by_pyarrow() {
    let crawl = Folder::written_by("parquet_files.py").crawl();
    assert_eq!(crawl.problems, []);
    assert_eq!(
        crawl.outline("files:lake.kinds"),
        "day DATE, time TIME, local DATETIME, instant TIMESTAMP, key STRING, extra JSON"
    );
    let sales = "files:lake.sales";
    assert_eq!(crawl.outline(sales), "id INT64, amount FLOAT64, note STRING, day DATE");
    assert_eq!(crawl.row_count(sales), Some(3));
    for name in ["in_parts", "v2_json", "v2_parquet"] {
        let id = format!("files:lake.{name}");
        let figures = &crawl.get(&id).details.figures;
        assert_eq!(crawl.outline(&id), "id long!");
        assert_eq!(
            (figures.rows, figures.files, &*figures.snapshots[0].id),
            (Some(10), Some(2), "8")
        );
    }
}

#[test]
fn delta_rows_follow_removals_and_deletion_vectors() {
    let folder = Folder::new();
    let log = |version: u32| format!("t/_delta_log/{version:020}.json");
    let commit = |version, actions: &[Value]| {
        folder.put(&log(version), actions.iter().map(|a| format!("{a}\n")).collect::<String>());
    };
    let file = |path: &str, deleted: u32| {
        let vector = json!({"storageType": "u", "pathOrInlineDv": "v", "offset": deleted, "cardinality": deleted});
        let vector = (deleted > 0).then_some(vector);
        json!({"path": path, "size": 1, "stats": r#"{"numRecords":10}"#, "deletionVector": vector})
    };
    let schema = json!({"type": "struct", "fields": [{"name": "id", "type": "long"}]}).to_string();
    let (protocol, stated) = (json!({"minReaderVersion": 3}), json!({"schemaString": schema}));
    commit(
        0,
        &[json!({"protocol": protocol}), json!({"metaData": stated}), json!({"add": file("a", 0)})],
    );
    commit(1, &[json!({"add": file("b", 0)}), json!({"add": file("c", 0)})]);
    commit(2, &[json!({"remove": file("a", 0)}), json!({"add": file("a", 2)})]);
    commit(3, &[json!({"add": file("a", 3)}), json!({"remove": file("a", 2)})]);
    commit(4, &[json!({"remove": file("b", 0)}), json!({"commitInfo": {"operation": "DELETE"}})]);
    let crawl = folder.crawl();
    let figures = &crawl.get("files:lake.t").details.figures;
    assert_eq!((figures.rows, figures.files), (Some(17), Some(2)));
    assert_eq!(figures.snapshots[0].operation.as_deref(), Some("DELETE"));

    commit(5, &[json!({"add": {"path": "d", "size": "secret"}})]);
    let cause = format!("`{:020}.json` cannot be read: line 1 is not a Delta action", 5);
    assert_eq!(folder.crawl().problem_at("t"), (&*cause, "files:lake.t".to_owned()));
    std::fs::remove_file(folder.path.join(log(2))).unwrap();
    assert_eq!(folder.crawl().problem_at("t").0, "its log lacks version 2");
}
