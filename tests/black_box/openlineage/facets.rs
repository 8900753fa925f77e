//! What events say of datasets and their columns.

use super::*;
use crate::crawls::{columns, origins};

on_both_hosts!(
    the_newest_schema_describes_a_table_below_its_source,
    a_schema_lowers_no_protection,
    quality_is_shown_without_values,
    a_drop_deletes_no_work,
    columns_and_sql_are_kept_with_the_run,
);

fn schema(names: &str) -> Value {
    json!({ "schema": { "fields": columns(names)["columns"] } })
}

fn column_names(admin: &Caller, table: &str) -> Vec<String> {
    each(&admin.entry(&id(table))["columns"], "name")
}

fn the_newest_schema_describes_a_table_below_its_source(host: Host) {
    let server = shop(host);
    let (admin, sam) = (server.admin(), server.user("sam"));
    let buyer = json!({ "name": "buyer", "fields": [{ "name": "email", "type": "text" }] });
    let net = json!({ "name": "NET", "type": "float", "description": "After tax" });
    let facets = json!({
        "schema": { "fields": [buyer, net, net, { "name": "" }] },
        "documentation": { "description": "From the job" },
    });
    let crawled = with(columns("net"), json!({ "description": "Crawled" }));
    admin.import(&[table(&id("sales"), crawled), grant("user:sam", "viewer", "bigquery:hr")]).ok();
    for table in ["new", "sales"] {
        send(&sam, &dataset_event(2, with_facets(dataset(table), facets.clone())));
    }
    send(&sam, &dataset_event(1, with_facets(dataset("new"), schema("late"))));
    let (new, sales) = (admin.entry(&id("new")), admin.entry(&id("sales")));
    assert_eq!(column_names(&admin, "new"), ["buyer", "NET"]);
    assert_eq!(new["columns"][0]["fields"][0]["name"], "email");
    assert_eq!([&new["description"], &sales["description"]], ["From the job", "Crawled"]);
    assert_eq!(column_names(&admin, "sales"), ["net"]);
    let net = &sales["columns"][0];
    assert_eq!([&net["type"], &net["description"]], ["STRING", "After tax"]);

    let before = admin.entry("bigquery:hr.staff.pay_bands");
    let inputs = json!({ "inputs": [with_facets(dataset("hr.staff.pay_bands"), facets)] });
    send(&sam, &with(job_event("j", 3, "> sales"), inputs));
    assert_eq!(admin.entry("bigquery:hr.staff.pay_bands"), before);
}

fn a_schema_lowers_no_protection(host: Host) {
    let server = shop(host);
    let (admin, wes) = (server.admin(), server.user("wes"));
    send(&wes, &dataset_event(1, with_facets(dataset("sales"), schema("card net"))));
    let restricted = set_on_column(&id("sales"), &["card"], "classification", json!("Restricted"));
    admin.edit(&[restricted]).ok();
    for (at, names, expected) in [(2, "CARD net", ["card", "net"]), (3, "tax", ["tax", "card"])] {
        send(&wes, &dataset_event(at, with_facets(dataset("sales"), schema(names))));
        assert_eq!(column_names(&admin, "sales"), expected);
        assert_eq!(admin.found("classification=Restricted"), ["sales"]);
    }
}

fn quality_is_shown_without_values(host: Host) {
    let server = shop(host);
    let tested = |at, rows: u32| {
        let assertions = json!([
            { "assertion": "not_null", "column": "id", "success": true },
            { "assertion": "max", "name": "small", "success": false, "actual": "98765" },
            { "assertion": "unique", "success": false, "severity": "warn" },
        ]);
        let values = json!({ "id": { "min": 98765, "max": 98765, "quantiles": { "0.5": 98765 } } });
        let facets = json!({ "inputFacets": {
            "dataQualityAssertions": { "assertions": assertions },
            "dataQualityMetrics": { "rowCount": rows, "bytes": 20, "columnMetrics": values },
        }});
        let inputs = json!({ "inputs": [with(dataset("orders"), facets)] });
        with(event(("test", at), "COMPLETE", at, ">"), inputs)
    };
    for (user, at, rows) in [("wes", 2, 10), ("wes", 1, 11), ("vic", 3, 12)] {
        send(&server.user(user), &tested(at, rows));
    }
    let origins = origins(&server.user("vic"), &id("orders"));
    let (origin, figures) = (&origins[0], &origins[0]["details"]["figures"]);
    assert_eq!([&origin["kind"], &origin["confirmed"]], ["OpenLineage", &minute(2)]);
    assert_eq!([&figures["rows"], &figures["bytes"]], [10, 20]);
    assert_eq!(each(&figures["tests"], "name"), ["not_null", "small", "unique"]);
    assert_eq!(each(&figures["tests"], "outcome"), ["passed", "failed", "warned"]);
    assert!(!origins.to_string().contains("98765"));
}

fn a_drop_deletes_no_work(host: Host) {
    let server = shop(host);
    let sam = server.user("sam");
    for table in ["noted", "plain", "spare"] {
        send(&sam, &dataset_event(1, dataset(table)));
    }
    sam.edit(&[set(&id("noted"), "description", json!("By hand"))]).ok();
    send(&sam, &job_event("j", 1, "spare > sales"));
    send(&sam, &job_event("j", 2, "> sales"));
    let dropped = json!({ "lifecycleStateChange": { "lifecycleStateChange": "DROP" } });
    for table in ["noted", "plain", "orders", "never"] {
        send(&sam, &dataset_event(3, with_facets(dataset(table), dropped.clone())));
    }
    send(&sam, &dataset_event(2, dataset("plain")));
    assert_eq!(sam.found("type=table"), ["noted", "orders", "sales", "spare"]);
}

fn columns_and_sql_are_kept_with_the_run(host: Host) {
    let server = shop(host);
    let admin = server.admin();
    let field = |name: &str, ways: Value| {
        with(dataset("orders"), json!({ "field": name, "transformations": ways }))
    };
    let indirect = |subtype: &str| json!([{ "type": "INDIRECT", "subtype": subtype }]);
    let inputs = [
        field("net", json!([])),
        field("day", indirect("JOIN")),
        field("ok", indirect("CONDITIONAL")),
    ];
    let mut event = event(("j", 1), "COMPLETE", 1, "orders > sales");
    event["job"]["facets"] = json!({ "sql": { "query": "SELECT 'K7'", "dialect": "bigquery" } });
    event["outputs"][0]["facets"] = json!({ "columnLineage": {
        "fields": { "total": { "inputFields": inputs } },
        "dataset": [field("region", Value::Null)],
    }});
    send(&server.user("wes"), &event);
    let run = &records(&admin, "job_runs")[0]["history"]["runs"][0];
    let column =
        |from, to: Option<&str>| json!({ "input": 0, "from": from, "output": 1, "to": to });
    let total = Some("total");
    let expected =
        [column("day", None), column("net", total), column("ok", total), column("region", None)];
    assert_eq!(run["flow"]["columns"], json!(expected));
    assert_eq!(run["sql"], json!(["SELECT 'K7'"]));

    admin.import(&[grant("user:vic", "viewer", "*")]).ok();
    assert!(!server.user("vic").export().contains("K7"));
    assert_eq!(admin.ranked("K7"), NOTHING);
}
