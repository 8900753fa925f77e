//! What each kind of thing becomes.

use super::*;

#[test]
fn a_table_keeps_its_columns_keys_and_layout() {
    let google = shop(&["raw"]);
    let link = |to: Value, from| {
        let pair = json!({"referencingColumn": from, "referencedColumn": "id"});
        json!({"referencedTable": to, "columnReferences": [pair]})
    };
    let abroad = json!({"projectId": "crm", "datasetId": "core", "tableId": "days"});
    let sales = json!({
        "type": "TABLE", "description": "One row a sale", "location": "EU",
        "labels": {"layer": "gold", "checked": ""},
        "numRows": "12", "numBytes": "3400", "lastModifiedTime": "1790000000000",
        "expirationTime": "1800000000000",
        "encryptionConfiguration": {"kmsKeyName": "keys/sales"},
        "schema": {"fields": [
            {"name": "id", "type": "STRING", "maxLength": "8", "mode": "REQUIRED"},
            {"name": "Sold_On", "type": "DATE", "mode": "NULLABLE"},
            {"name": "lines", "type": "RECORD", "mode": "REPEATED", "fields": [
                {"name": "price", "type": "NUMERIC", "precision": "9", "scale": "2"},
                {"name": "extra", "type": "JSON", "description": "As the till sent it"},
            ]},
        ]},
        "timePartitioning": {"type": "MONTH", "field": "sold_on", "expirationMs": "7776000000"},
        "requirePartitionFilter": true,
        "clustering": {"fields": ["id", "Sold_On"]},
        "tableConstraints": {
            "primaryKey": {"columns": ["id"]},
            "foreignKeys": [link(reference("orders"), "id"), link(abroad, "Sold_On")],
        },
    });
    fill(&google, "raw", "table", &[("sales à la carte", sales)]);
    let (crawl, id) = (crawl(&google), "bigquery:shop.raw.`sales à la carte`");
    assert_eq!(
        json!(crawl.get(id).entry),
        json!({
            "id": id, "type": "table", "description": "One row a sale", "location": "EU",
            "labels": {"layer": "gold", "checked": ""},
            "columns": [
                {"name": "id", "type": "STRING(8)", "mode": "REQUIRED",
                 "labels": {"key": "primary", "references": "raw.orders.id"}},
                {"name": "Sold_On", "type": "DATE",
                 "labels": {"partition": "month", "references": "crm.core.days.id"}},
                {"name": "lines", "type": "RECORD", "mode": "REPEATED", "fields": [
                    {"name": "price", "type": "NUMERIC(9, 2)"},
                    {"name": "extra", "type": "JSON", "description": "As the till sent it"},
                ]},
            ],
        })
    );
    assert_eq!(
        facts(&crawl, id),
        [
            "Partitioned by: month of sold_on",
            "Partitions expire after: 90 days",
            "Partition filter: required",
            "Clustered by: id, Sold_On",
            "Primary key: id",
            "Encryption key: keys/sales",
            "Expires: 2027-01-15 08:00 UTC",
        ]
    );
    assert_eq!(
        json!(crawl.get(id).details.figures),
        json!({"rows": 12, "bytes": 3400, "modified": "2026-09-21T14:13:20Z"})
    );
}

#[test]
fn views_snapshots_and_outside_tables_say_what_they_are() {
    let google = shop(&["raw"]);
    let refreshed = json!({"query": "SELECT 2", "refreshIntervalMs": "1800000"});
    let outside = json!({
        "sourceUris": ["gs://lake/logs/*"], "sourceFormat": "PARQUET", "connectionId": "shop.eu.c",
        "hivePartitioningOptions": {"fields": ["day"]},
    });
    let managed = json!({"storageUri": "gs://lake/ice", "tableFormat": "ICEBERG"});
    let ranges = json!({"field": "n", "range": {"start": "-10", "end": "90", "interval": "10"}});
    let base = json!({"baseTableReference": reference("managed")});
    let tables = [
        ("plain", json!({"type": "VIEW", "view": {"query": "SELECT 1"}, "numRows": "0"})),
        ("kept", json!({"type": "MATERIALIZED_VIEW", "materializedView": refreshed})),
        ("lake", json!({"type": "EXTERNAL", "externalDataConfiguration": outside})),
        ("managed", json!({"type": "TABLE", "biglakeConfiguration": managed})),
        (
            "copy",
            json!({"type": "SNAPSHOT", "snapshotDefinition": base, "rangePartitioning": ranges}),
        ),
    ];
    fill(&google, "raw", "table", &tables);
    let crawl = crawl(&google);
    let get = |name| crawl.get(&format!("bigquery:shop.raw.{name}"));
    let facts = |name| facts(&crawl, &format!("bigquery:shop.raw.{name}")).join("; ");

    for (view, sql) in [("plain", "SELECT 1"), ("kept", "SELECT 2")] {
        assert_eq!(get(view).entry.kind.value().unwrap(), "view");
        assert_eq!(get(view).details.sql.as_deref(), Some(sql));
    }
    assert_eq!(get("plain").details.figures.rows, None);
    assert_eq!(facts("kept"), "Kind: materialized view; Refreshed: at most every 30 minutes");
    assert_eq!(
        facts("lake"),
        "Kind: BigLake table; Partitioned by: day; Stored at: gs://lake/logs/*; \
         Format: PARQUET; Connection: shop.eu.c"
    );
    assert_eq!(
        facts("managed"),
        "Kind: managed BigLake table; Stored at: gs://lake/ice; Format: ICEBERG"
    );
    assert_eq!(facts("copy"), "Kind: snapshot; Partitioned by: n, from -10 to 90 in steps of 10");
    assert_eq!(json!(get("copy").upstream), json!(["bigquery:shop.raw.managed"]));
    let asked =
        |name| google.calls_to(&path(&format!("raw/tables/{name}/rowAccessPolicies"))).len();
    assert_eq!(["plain", "kept", "lake"].map(asked), [0, 0, 1]);
}

#[test]
fn models_and_routines_are_entries_even_under_a_table_s_name() {
    let google = shop_with(&["tax"]);
    let field = |name, kind| json!({"name": name, "type": {"typeKind": kind}});
    let churn = json!({
        "modelType": "LOGISTIC_REGRESSION",
        "featureColumns": [field("visits", "INT64")], "labelColumns": [field("left", "BOOL")],
    });
    fill(&google, "raw", "model", &[("churn", churn)]);
    let line = json!({"typeKind": "STRUCT", "structType": {"fields": [field("net", "NUMERIC")]}});
    let tax = json!({
        "routineType": "SCALAR_FUNCTION", "language": "SQL", "definitionBody": "net * 0.2",
        "arguments": [
            {"name": "lines", "dataType": {"typeKind": "ARRAY", "arrayElementType": line}},
            {"name": "rate", "argumentKind": "ANY_TYPE"},
        ],
        "returnType": {"typeKind": "NUMERIC"},
    });
    let recent = json!({"returnTableType": {"columns": [field("day", "DATE")]}});
    fill(&google, "raw", "routine", &[("tax", tax), ("recent", recent)]);
    let crawl = crawl(&google);

    let kinds = crawl.found.iter().map(|found| found.entry.kind.value().unwrap().as_str());
    assert_eq!(
        Vec::from_iter(kinds),
        ["project", "dataset", "model", "routine", "table", "routine"]
    );
    assert_eq!(crawl.columns("bigquery:shop.raw.churn"), ["visits INT64", "left BOOL"]);
    assert_eq!(facts(&crawl, "bigquery:shop.raw.churn"), ["Kind: logistic regression"]);
    assert_eq!(crawl.columns("bigquery:shop.raw.recent"), ["day DATE"]);
    let tax = "bigquery:shop.raw.`tax()`";
    assert_eq!(crawl.get(tax).details.sql.as_deref(), Some("net * 0.2"));
    assert_eq!(
        crawl.fact(tax, "Arguments"),
        Some("lines ARRAY<STRUCT<net NUMERIC>>, rate ANY TYPE")
    );
}

#[test]
fn a_dataset_suggests_its_owners() {
    let google = shop(&["raw"]);
    let access = json!([
        {"role": "OWNER", "specialGroup": "projectOwners"},
        {"role": "OWNER", "userByEmail": "ana@example.com"},
        {"role": "roles/bigquery.dataOwner", "groupByEmail": "finance@example.com"},
        {"role": "READER", "userByEmail": "bo@example.com"},
    ]);
    google.serve(&path("raw"), json!({"access": access, "defaultTableExpirationMs": "3600000"}));
    let (crawl, id) = (crawl(&google), "bigquery:shop.raw");
    assert_eq!(crawl.get(id).details.suggested_owners, ["ana@example.com", "finance@example.com"]);
    assert_eq!(facts(&crawl, id), ["New tables expire after: 1 hour"]);
}
