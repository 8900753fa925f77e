//! Aspect types and entry types, and the built-in domain and layer.

use crate::harness::*;

on_both_hosts!(
    every_field_type_is_checked,
    a_type_changes_only_in_ways_that_keep_stored_values_valid,
    what_is_deprecated_stays_but_is_not_chosen_again,
    aspects_are_searched_by_their_types,
    a_restricted_type_has_its_own_grants,
    an_imports_summary_does_not_tell_which_columns_have_hidden_aspects,
    an_entry_type_demands_its_aspects,
    domain_and_layer_are_inherited,
);

const ORDERS: &str = "pg:db.shop.orders";

fn retention() -> Value {
    let contact = json!([{ "name": "who", "type": "string", "required": true }]);
    json!({ "kind": "aspect_type", "id": "retention", "fields": [
        { "name": "days", "type": "int", "required": true },
        { "name": "reason", "type": "string" },
        { "name": "cost", "type": "double" },
        { "name": "held", "type": "bool" },
        { "name": "reviewed", "type": "datetime" },
        { "name": "tier", "type": "enum", "values": ["hot", "cold"] },
        { "name": "policy", "type": "string", "format": "url" },
        { "name": "archive", "type": "string", "format": "resource" },
        { "name": "tiers", "type": "array", "items": { "type": "enum", "values": ["hot", "cold"] } },
        { "name": "regions", "type": "map", "items": { "type": "int" } },
        { "name": "contact", "type": "record", "fields": contact },
    ] })
}

/// The type with one of its fields changed.
fn retention_with(field: usize, changes: Value) -> Value {
    let mut record = retention();
    record["fields"][field] = with(record["fields"][field].take(), changes);
    record
}

fn full() -> Value {
    json!({
        "days": 400, "reason": "Tax law", "cost": 2.5, "held": true, "tier": "cold",
        "reviewed": "2026-03-01T00:00:00Z", "policy": "https://example.com/p", "archive": "pg:db.old",
        "tiers": ["cold"], "regions": { "eu": 30 }, "contact": { "who": "Ana" },
    })
}

fn retain(value: Value) -> [Value; 1] {
    [set(ORDERS, "aspect:retention", value)]
}

fn shop(host: Host) -> Server {
    let columns = json!([{ "name": "total", "type": "int" }]);
    host.start_with(&[
        user("sam"),
        retention(),
        table(ORDERS, json!({ "columns": columns })),
        grant("user:sam", "steward", "*"),
    ])
}

fn every_field_type_is_checked(host: Host) {
    let server = shop(host);
    let sam = server.user("sam");
    sam.edit(&retain(full())).ok();
    for (place, fault) in [
        ("days", json!({ "days": null })),
        ("days", json!({ "days": 1.5 })),
        ("days", json!({ "days": u64::MAX })),
        ("reason", json!({ "reason": 7 })),
        ("cost", json!({ "cost": "2.5" })),
        ("held", json!({ "held": "yes" })),
        ("reviewed", json!({ "reviewed": "2026-02-30T00:00:00Z" })),
        ("tier", json!({ "tier": "warm" })),
        ("policy", json!({ "policy": "javascript://alert(1)" })),
        ("archive", json!({ "archive": "no id" })),
        ("tiers.1", json!({ "tiers": ["hot", "warm"] })),
        ("regions.eu", json!({ "regions": { "eu": "long" } })),
        ("contact.who", json!({ "contact": {} })),
        ("colour", json!({ "colour": "red" })),
    ] {
        let value = with(full(), fault);
        let record = edit(ORDERS, json!({ "aspects": { "retention": value } }));
        for answer in [sam.edit(&retain(value)), sam.import(&[record])] {
            assert_eq!(answer.refused(400)["field"], format!("aspects.retention.{place}"));
        }
    }
    sam.edit(&retain(with(full(), json!({ "reason": "x".repeat(MIB / 8) })))).refused(400);
    assert_eq!(sam.entry(ORDERS)["aspects"], json!({ "retention": full() }));
    sam.edit(&retain(Value::Null)).ok();
    assert_eq!(sam.entry(ORDERS)["aspects"], json!({}));
}

fn a_type_changes_only_in_ways_that_keep_stored_values_valid(host: Host) {
    let server = shop(host);
    let admin = server.admin();
    let adding = |field| {
        let mut record = retention();
        record["fields"].as_array_mut().unwrap().push(field);
        record
    };
    for unsafe_change in [
        with(retention(), json!({ "fields": [] })),
        retention_with(0, json!({ "name": "weeks" })),
        retention_with(0, json!({ "type": "string" })),
        retention_with(1, json!({ "required": true })),
        retention_with(1, json!({ "format": "url" })),
        retention_with(5, json!({ "values": ["hot"] })),
        retention_with(8, json!({ "items": { "type": "enum", "values": ["hot"] } })),
        retention_with(9, json!({ "items": { "type": "bool" } })),
        retention_with(10, json!({ "fields": [{ "name": "who", "type": "int" }] })),
        adding(json!({ "name": "new", "type": "int", "required": true })),
        adding(json!({ "name": "days", "type": "int" })),
    ] {
        admin.import(&[unsafe_change]).refused(400);
    }
    let mut wider = adding(json!({ "name": "new", "type": "int" }));
    wider["fields"][0] = json!({ "name": "days", "type": "int", "display_name": "Days kept" });
    wider["fields"][5]["values"] = json!(["hot", "warm", "cold"]);
    server.user("sam").import(std::slice::from_ref(&wider)).refused(403);
    admin.import(std::slice::from_ref(&wider)).ok();
    admin.edit(&retain(json!({ "tier": "warm", "new": 1 }))).ok();
    assert_eq!(admin.get("types").ok()["aspect_types"][0]["fields"], wider["fields"]);
}

fn what_is_deprecated_stays_but_is_not_chosen_again(host: Host) {
    let server = shop(host);
    let (admin, sam) = (server.admin(), server.user("sam"));
    sam.edit(&retain(json!({ "days": 1, "reason": "Old", "tiers": ["cold"] }))).ok();
    let mut record = retention_with(1, json!({ "deprecated": "Use the policy" }));
    record["fields"][8]["items"]["deprecated_values"] = json!(["cold", "hot"]);
    admin.import(&[record]).ok();

    sam.edit(&retain(json!({ "days": 2, "reason": "Old", "tiers": ["cold"] }))).ok();
    for fault in [json!({ "days": 2, "reason": "New" }), json!({ "days": 2, "tiers": ["hot"] })] {
        let new = json!({ "id": "pg:db.shop.new", "aspects": { "retention": fault } });
        for answer in [sam.edit(&retain(fault)), sam.post("entries", &new)] {
            assert!(answer.refused(400).to_string().contains("deprecated"), "{answer}");
        }
    }
    let copy = host.start();
    copy.admin().import_text(admin.export()).ok();
    assert_eq!(copy.admin().entry(ORDERS)["aspects"]["retention"]["reason"], "Old");
}

fn aspects_are_searched_by_their_types(host: Host) {
    let server = shop(host);
    let sam = server.user("sam");
    let short = json!({ "days": 9, "cost": 10, "held": false, "reviewed": "2024-01-01T00:00:00Z" });
    sam.edit(&[
        set_on_column(ORDERS, &["total"], "aspect:retention", full()),
        set("pg:db.shop", "aspect:retention", short),
    ])
    .ok();
    let cases: [(_, &[&str]); 12] = [
        ("days>90", &["orders"]),
        ("days<90", &["shop"]),
        ("days>=9", &["orders", "shop"]),
        ("days=40", &[]),
        ("cost>9.5", &["shop"]),
        ("held=true", &["orders"]),
        ("held=false", &["shop"]),
        ("reviewed>2025-06-01", &["orders"]),
        ("tier=COLD", &["orders"]),
        ("tiers=cold", &["orders"]),
        ("reason:tax", &["orders"]),
        ("reason=tax", &[]),
    ];
    for (test, found) in cases {
        assert_eq!(sam.found(&format!("aspect:retention.{test}")), found, "{test}");
    }
    sam.edit(&[set("pg:db.shop", "aspect:retention", json!({ "days": 91 }))]).ok();
    assert_eq!(sam.found("aspect:retention.days>90"), ["orders", "shop"]);
}

fn a_restricted_type_has_its_own_grants(host: Host) {
    let server = shop(host);
    let (admin, sam) = (server.admin(), server.user("sam"));
    admin.import(&[with(retention(), json!({ "restricted": true }))]).ok();
    admin.edit(&retain(full())).ok();
    let open = [with(retention(), json!({ "restricted": false }))];
    let paths = ["types", "search?q=aspect:retention", "export"].map(str::to_owned);
    let paths = [paths.as_slice(), &[format!("{}/history", entry_path(ORDERS))]].concat();
    for path in &paths {
        assert_ne!(sam.get(path).text, admin.get(path).text, "{path}");
        assert!(!sam.get(path).text.contains(r#""days""#), "{path}");
    }
    let unknown = sam.edit(&[set(ORDERS, "aspect:unknown", Value::Null)]).refused(400);
    assert_eq!(sam.edit(&retain(Value::Null)).refused(400), unknown);

    admin.import(&[grant("user:sam", "viewer", "aspect_type:retention")]).ok();
    assert_eq!(sam.entry(ORDERS)["aspects"]["retention"], full());
    sam.import(&open).refused(403);
    admin.import(&[grant("user:sam", "owner", "aspect_type:retention")]).ok();
    assert_eq!(sam.get("types").ok()["owned"], json!(["retention"]));
    sam.import(&open).ok();
}

fn an_imports_summary_does_not_tell_which_columns_have_hidden_aspects(host: Host) {
    let server = shop(host);
    let (admin, sam) = (server.admin(), server.user("sam"));
    let mention = [edit(ORDERS, json!({ "columns": [{ "name": "total" }] }))];
    let without = sam.import(&mention).ok();
    admin.import(&[with(retention(), json!({ "restricted": true }))]).ok();
    admin.edit(&[set_on_column(ORDERS, &["total"], "aspect:retention", full())]).ok();
    assert_eq!(sam.import(&mention).ok(), without);
}

fn an_entry_type_demands_its_aspects(host: Host) {
    let server = shop(host);
    let (admin, sam) = (server.admin(), server.user("sam"));
    let report = json!({ "kind": "entry_type", "id": "report", "required_aspects": ["retention"] });
    sam.post("entries", &json!({ "id": "bi:old", "type": "report" })).ok();
    sam.import(std::slice::from_ref(&report)).refused(403);
    admin.import(&[with(report.clone(), json!({ "required_aspects": ["unknown"] }))]).refused(400);
    admin.import(&[report]).ok();
    assert_eq!(each(&sam.get("types").ok()["entry_types"], "id"), ["report"]);

    let new = json!({ "id": "bi:new", "type": "report" });
    assert_eq!(sam.post("entries", &new).refused(400)["field"], "aspects.retention");
    sam.post("entries", &with(new, json!({ "aspects": { "retention": { "days": 1 } } }))).ok();
    sam.edit(&[set("bi:new", "aspect:retention", Value::Null)]).refused(400);
    sam.edit(&[set("pg:db.shop", "type", json!("report"))]).refused(400);
    sam.edit(&[set("bi:old", "description", json!("Older than the rule"))]).ok();
    let crawled = json!({ "type": "report", "aspects": { "retention": { "days": 1 } } });
    admin.import(&[table("bi:crawled", crawled)]).ok();
    sam.edit(&[set("bi:crawled", "aspect:retention", Value::Null)]).refused(400);
    assert_eq!(sam.found("type=report"), ["crawled", "new", "old"]);

    let copy = host.start();
    copy.admin().import_text(admin.export()).ok();
    assert_eq!(copy.admin().get("types").ok(), admin.get("types").ok());
}

fn domain_and_layer_are_inherited(host: Host) {
    let server = host.start_with(&[
        user("ana"),
        edit("pg:db", json!({ "labels": { "domain": "Sales", "layer": "bronze" } })),
        edit("pg:db.shop", json!({ "labels": { "layer": "gold" } })),
        table(ORDERS, json!({})),
        table("pg:db.shop.pay", json!({ "labels": { "domain": "People" } })),
        grant("user:ana", "viewer", "pg:db.shop"),
    ]);
    let ana = server.user("ana");
    let filtered = |filter| sorted(ana.all(&format!("search?filter={filter}"), "hits", "name"));
    assert_eq!([&ana.entry(ORDERS)["domain"], &ana.entry(ORDERS)["layer"]], ["Sales", "gold"]);
    let facets = &ana.search("")["facets"];
    assert_eq!(facets["layer"], json!([{ "value": "gold", "count": 3 }]));
    assert_eq!(each(&facets["domain"], "value"), ["Sales", "People"]);
    assert_eq!(filtered("domain:Sales"), ["orders", "shop"]);

    let edits = [
        set("pg:db", "label:domain", json!("Trade")),
        set("pg:db.shop", "label:layer", Value::Null),
    ];
    server.admin().edit(&edits).ok();
    assert_eq!(filtered("domain:Sales"), NOTHING);
    assert_eq!(filtered("domain:Trade&filter=layer:bronze"), ["orders", "shop"]);
}
