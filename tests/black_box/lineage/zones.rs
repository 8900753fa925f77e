use super::*;
use crate::crawls::{Source, findings};

on_both_hosts!(
    a_flow_between_perimeters_must_be_allowed,
    gold_is_not_made_from_bronze,
    a_column_keeps_its_classification,
);

#[track_caller]
fn expect(caller: &Caller, titles: &[&str]) {
    wait_until(&format!("the findings are {titles:?}"), || sorted(findings(caller)) == titles);
}

fn perimeter(id: &str, entry: &str, flows_to: &[&str]) -> Value {
    json!({ "kind": "perimeter", "id": id, "entries": [entry], "flows_to": flows_to })
}

fn a_flow_between_perimeters_must_be_allowed(host: Host) {
    let edges = [
        ("web.log", "land.raw"),
        ("land.raw", "safe.clean"),
        ("safe.clean", "safe.mart"),
        ("safe.mart", "ops.copy"),
    ];
    let mut records =
        Vec::from(edges.map(|(from, to)| lineage(&format!("bq:{from}"), &format!("bq:{to}"))));
    records.extend([
        user("olga"),
        user("otto"),
        grant("user:olga", "owner", "*"),
        grant("user:otto", "owner", "bq:ops"),
    ]);
    let mut server = host.start_with(&records);
    let zones = [
        perimeter("landing", "bq:land", &["confidential"]),
        perimeter("confidential", "bq:safe", &[]),
    ];
    server.user("olga").import(&zones).refused(403);
    server.admin().import(&zones).ok();
    server.admin().import(&[perimeter("other", "bq:safe", &[])]).refused(400);

    // Otto owns the copy but cannot see where it comes from, so it goes to the next owner.
    let (olga, otto, leak) =
        (server.user("olga"), server.user("otto"), "Data from mart leaves its perimeter in copy");
    expect(&olga, &[leak]);
    let finding = olga.get("tasks").ok()["tasks"][0].clone();
    otto.get(&format!("tasks/{}", finding["id"].as_str().unwrap())).refused(404);
    assert_eq!(otto.get("tasks?tray=pending").ok()["tasks"], json!([]));
    assert_eq!(otto.get("notifications").ok(), json!({ "notifications": [], "inbox": 0 }));

    let accept = |note| {
        olga.post(
            "task-actions",
            &json!({ "ids": [finding["id"]], "action": "resolve", "note": note }),
        )
    };
    accept("").refused(400);
    accept("The copy is encrypted").ok();
    server.restart();
    server.admin().import(&[perimeter("landing", "bq:land", &[])]).ok();
    expect(&server.user("olga"), &["Data from raw leaves its perimeter in clean"]);
    server.admin().import(&[with(zones[0].clone(), json!({ "delete": true }))]).ok();
    expect(&server.user("olga"), &[]);
    assert!(
        server
            .admin()
            .export()
            .contains(r#"{"kind":"perimeter","id":"confidential","entries":["bq:safe"]"#)
    );
}

fn gold_is_not_made_from_bronze(host: Host) {
    let layer = |on: &str, layer: &str| edit(on, json!({ "labels": { "layer": layer } }));
    let server = host.start_with(&[layer(&id("mart"), "gold"), table(&id("raw"), json!({}))]);
    let admin = server.admin();
    admin
        .post(
            "lineage",
            &completed("load", "raw", json!({ "name": "mart", "facets": {} }), json!({})),
        )
        .ok();
    admin.import(&[layer("bigquery:shop.dw", "bronze")]).ok();
    expect(&admin, &["Gold data comes straight from bronze raw in mart"]);
    admin.import(&[layer(&id("raw"), "silver")]).ok();
    expect(&admin, &[]);
}

fn a_column_keeps_its_classification(host: Host) {
    let server = host.start();
    let (admin, source) = (server.admin(), Source::new(&server.admin(), "dw"));
    let crawl = |sql| {
        source
            .crawl(&[built("staff", "id pay", "", ""), built("export", "id amount", "staff", sql)])
    };
    let classify = |table, column| {
        admin
            .edit(&[set_on_column(&id(table), &[column], "classification", json!("Restricted"))])
            .ok();
    };
    let lowered = ["Columns from staff lose their classification in export"];
    crawl("SELECT id, pay * 12 AS amount FROM staff");
    classify("staff", "pay");
    expect(&admin, &lowered);
    let text = each(&admin.get("tasks").ok()["tasks"], "text").concat();
    assert!(text.contains("amount (Unclassified) from pay (Restricted)"), "{text}");
    crawl("SELECT id, 0 AS amount FROM staff");
    expect(&admin, &[]);
    crawl("SELECT id, pay AS amount FROM staff");
    expect(&admin, &lowered);
    classify("export", "amount");
    expect(&admin, &[]);
}
