use crate::governance::{ORDERS, company, go_to_day, on_day};
use crate::harness::*;

on_both_hosts!(
    every_view_of_restricted_values_is_logged,
    the_logs_are_filtered_paged_and_exported,
    retention_removes_only_old_records,
);

/// Sam sees the cost of the orders, and Ana only the orders.
fn with_costs(host: Host) -> Server {
    let server = company(host);
    let fields = json!([{ "name": "center", "type": "string" }]);
    let records = [
        json!({ "kind": "aspect_type", "id": "cost", "restricted": true, "fields": fields }),
        edit(ORDERS, json!({ "aspects": { "cost": { "center": "retail" } } })),
        grant("user:sam", "viewer", "aspect_type:cost"),
    ];
    server.admin().import(&records).ok();
    server
}

fn every_view_of_restricted_values_is_logged(host: Host) {
    let server = with_costs(host);
    let (admin, sam, ana) = (server.admin(), server.user("sam"), server.user("ana"));
    let logged = |who: &str| admin.all(&format!("data-access?who={who}"), "records", "action");
    let entry = entry_path(ORDERS);
    let paths =
        [entry.clone(), format!("{entry}/history"), "export".into(), "sheet?q=orders".into()];
    for (count, path) in (1..).zip(&paths) {
        assert!(
            sam.get(path).text.contains("retail") && !ana.get(path).text.contains("retail"),
            "{path}"
        );
        assert_eq!(logged("sam").len(), count, "{path}");
    }
    let change = json!({ "edits": [set(ORDERS, "aspect:cost", json!({ "center": "web" }))], "dry_run": true });
    assert!(sam.post("edits", &change).text.contains("retail"));
    sam.search("orders");
    assert_eq!(
        logged("sam"),
        ["aspect.edit", "aspect.export", "aspect.export", "aspect.history", "aspect.read"]
    );
    assert_eq!(logged("ana"), NOTHING);

    assert_eq!(sam.ranked("aspect:cost.center=retail"), [ORDERS]);
    assert_eq!(ana.ranked("aspect:cost.center=retail"), NOTHING);
    wait_until("the refusal is logged", || !logged("ana").is_empty());
    for (outcome, who) in [("allowed", "sam"), ("refused", "ana")] {
        let records = &admin
            .get(&format!("data-access?action=aspect.search&outcome={outcome}"))
            .ok()["records"];
        assert_eq!(each(records, "actor"), [who]);
        assert_eq!(records[0]["issued_by"], "admin");
    }
}

fn the_logs_are_filtered_paged_and_exported(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let users = Vec::from_iter((0..1_200).map(|number| user(&format!("u{number}"))));
    admin.import(&[users.as_slice(), &[table("pg:db.t", json!({}))]].concat()).ok();
    admin.post("users", &json!({ "id": "=1+1", "service": true })).ok();
    let targets =
        |filter: &str| admin.all(&format!("audit?limit=500&{filter}"), "records", "target");
    assert_eq!(targets("action=user").len(), 1_201);
    assert_eq!(targets("action=user.create&target=U119").len(), 11);
    assert_eq!(targets("action=use"), NOTHING);
    assert_eq!(targets("who=u1"), NOTHING);
    assert_eq!(targets(&format!("since={}", encode(&on_day(1)))), NOTHING);
    assert_eq!(admin.get("audit?since=yesterday").refused(400)["field"], "since");

    server.user("=1+1").post("tokens", &json!({})).ok();
    let csv = admin.get("audit/export").text;
    let rows: Vec<_> =
        csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), targets("").len());
    assert_eq!(&rows[0][2], "'=1+1");
    assert_eq!(admin.get("audit/export?format=jsonl&action=user").text.lines().count(), 1_201);
}

fn retention_removes_only_old_records(host: Host) {
    let mut server = with_costs(host);
    server.user("sam").entry(ORDERS);
    let keep = |days| json!({ "admin_activity_days": days, "data_access_days": days });
    assert_eq!(
        server.admin().post("retention", &keep(1)).refused(400)["field"],
        "admin_activity_days"
    );
    go_to_day(&mut server, 20);
    server.admin().import(&[user("recent")]).ok();
    server.admin().entry(ORDERS);
    go_to_day(&mut server, 40);
    let admin = server.admin();
    let (made, readers) = (
        || admin.all("audit?action=user", "records", "target"),
        || admin.all("data-access?", "records", "actor"),
    );
    assert!(made().len() > 1);
    admin.post("retention", &keep(30)).ok();
    wait_until("old records go", || made() == ["user:recent"] && readers() == ["admin"]);
    assert_eq!(admin.get("retention").ok(), keep(30));
    assert_eq!(admin.all("audit?action=retention", "records", "detail").len(), 2);
    assert_eq!(admin.entry(ORDERS)["aspects"]["cost"]["center"], "retail");
}
