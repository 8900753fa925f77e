//! Upstream entries from views, source addresses and the history of jobs.

use super::usage::{JOBS, job};
use super::*;
use crate::reading::upstream;

fn raw(table: &str) -> String {
    format!("bigquery:shop.raw.{table}")
}

fn temporary(table: &str) -> Value {
    json!({"projectId": "shop", "datasetId": "_script7f", "tableId": table})
}

fn write(kind: &str, target: Value, days_ago: i64, reads: &[&str], sql: &str) -> Value {
    let mut job = job("etl", days_ago, reads);
    job["statistics"]["query"]["statementType"] = json!(kind);
    job["configuration"] = json!({"query": {"query": sql}});
    match kind {
        "CREATE_TABLE_AS_SELECT" => job["statistics"]["query"]["ddlTargetTable"] = target,
        _ => job["configuration"]["query"]["destinationTable"] = target,
    }
    job
}

#[test]
fn views_and_external_tables_name_what_they_read() {
    let google = shop(&["raw"]);
    let sql =
        "WITH e AS (SELECT * FROM raw.events_20240101 UNION ALL SELECT * FROM `raw.events_2025*`)
        SELECT * FROM e, e.items, `other-project.crm.people`, raw.INFORMATION_SCHEMA.TABLES";
    let addresses = ["gs://lake/logs/day=1/*", "gs://lake/logs/day=2/*", "gs://lake/a/people.csv"];
    let tables = [
        ("plain", json!({"type": "VIEW", "view": {"query": sql}})),
        ("odd", json!({"type": "VIEW", "view": {"query": "SELECT FROM FROM ("}})),
        ("kept", json!({"materializedView": {"query": "SELECT 1 FROM shop.raw.sales"}})),
        ("lake", json!({"externalDataConfiguration": {"sourceUris": addresses}})),
        ("managed", json!({"biglakeConfiguration": {"storageUri": "gs://lake/ice"}})),
    ];
    fill(&google, "raw", "table", &tables);
    let crawl = crawl(&google);
    let of = |table| upstream(crawl.get(&raw(table)));
    assert_eq!(of("plain"), ["bigquery:other-project.crm.people", &raw("`events_*`")]);
    assert_eq!((of("kept"), of("odd")), (vec![raw("sales")], vec![]));
    assert_eq!(of("lake"), ["gcs:lake.a.people", "gcs:lake.logs"]);
    assert_eq!(of("managed"), ["gcs:lake.ice"]);
}

#[test]
fn a_written_table_has_what_its_jobs_read_and_their_latest_statements() {
    let google = shop_with(&["sales", "daily", "copy", "typed"]);
    let daily =
        |kind, days, reads: &[&str], sql: &str| write(kind, reference("daily"), days, reads, sql);
    let mut failed = daily("INSERT", 0, &["broken"], "failed");
    failed["errorResult"] = json!({"reason": "invalidQuery"});
    let mut jobs = vec![
        failed,
        daily("DELETE", 0, &["expired"], "delete"),
        daily("INSERT", 0, &["sales"], &"long".repeat(40_000)),
        daily("MERGE", 1, &["daily", "events_20240101", "events_20240102"], "merge"),
        daily("MERGE", 2, &["daily", "events_20240101"], "merge"),
        write("SELECT", reference("copy$20240101"), 2, &["sales"], "select"),
        write("SELECT", temporary("anon1"), 2, &["sales"], "look"),
        write("INSERT", reference("typed"), 2, &["typed"], "INSERT raw.typed VALUES ('Ana')"),
    ];
    jobs.extend((3..9).map(|day| daily("UPDATE", day, &["sales"], &format!("update {day}"))));
    jobs.push(daily("CREATE_TABLE_AS_SELECT", 9, &["stock"], "create"));
    google.serve_list(JOBS, "jobs", &jobs);

    let crawl = crawl(&google);
    let daily = crawl.get(&raw("daily"));
    assert_eq!(upstream(daily), ["`events_*`", "sales", "stock"].map(raw));
    assert_eq!(daily.details.statements, ["merge", "update 3", "update 4", "update 5", "update 6"]);
    assert_eq!(upstream(crawl.get(&raw("copy"))), [raw("sales")]);
    for table in ["sales", "typed"].map(|table| crawl.get(&raw(table))) {
        assert!(table.upstream.is_empty() && table.details.statements.is_empty());
    }
}

#[test]
fn lineage_passes_through_temporary_tables_and_stops_at_views() {
    let google = shop_with(&["daily", "report"]);
    let mut script = write("SCRIPT", reference("daily"), 3, &[], "the script");
    script["jobReference"] = json!({"jobId": "nightly"});
    script["statistics"]["numChildJobs"] = json!("2");
    let mut insert = write("INSERT", reference("daily"), 2, &[], "its last statement");
    insert["statistics"]["query"]["referencedTables"] = json!([temporary("staged")]);
    let create = write("CREATE_TABLE_AS_SELECT", temporary("staged"), 3, &["sales"], "its first");
    google.serve(&format!("{JOBS}#nightly"), json!({"jobs": [insert, create]}));
    let sql = "INSERT raw.report SELECT * FROM raw.view JOIN raw.stock USING (id)";
    let mut through_view = write("INSERT", reference("report"), 4, &["sales", "stock"], sql);
    through_view["statistics"]["query"]["referencedLogicalViews"] = json!([reference("view")]);
    google.serve_list(JOBS, "jobs", &[script, through_view]);

    let crawl = crawl(&google);
    assert_eq!(upstream(crawl.get(&raw("daily"))), [raw("sales")]);
    assert_eq!(crawl.get(&raw("daily")).details.statements, ["the script"]);
    assert_eq!(upstream(crawl.get(&raw("report"))), ["stock", "view"].map(raw));
}
