//! An export of a catalog that people have edited gives the same answers in an empty one.

use crate::governance::{self, BUYERS, CARDS, PAY, SALES, delegation, people, product_path};
use crate::harness::*;

on_both_hosts!(edits_survive_an_export, a_term_stays_a_term, access_and_products_survive_an_export);

const ORDERS: &str = "pg:db.shop.orders";
const NET: &str = "glossary:co.net";
const OLD: &str = "glossary:co.old";

fn company(host: Host) -> Server {
    let fields = json!([{ "name": "days", "type": "array", "items": { "type": "int" } }]);
    let columns =
        ["net", "old_net", "total_net"].map(|name| json!({ "name": name, "type": "int" }));
    host.start_with(&[
        user("sam"),
        json!({ "kind": "aspect_type", "id": "kept", "restricted": true, "fields": fields }),
        json!({ "kind": "entry_type", "id": "report", "required_aspects": ["kept"] }),
        term(NET, "Net", &["takings"]),
        term(OLD, "Old", &[]),
        table(ORDERS, json!({ "description": "Crawled", "terms": [OLD], "columns": columns })),
        grant("user:sam", "viewer", "glossary:co"),
    ])
}

fn edits_survive_an_export(host: Host) {
    let server = company(host);
    let admin = server.admin();
    admin
        .edit(&[
            set(NET, "abbreviations", json!(["NS"])),
            set(NET, &format!("related:{OLD}"), json!(true)),
            set(OLD, "status", json!("deprecated")),
            set(OLD, "replaced_by", json!(NET)),
            set("pg:db", "label:layer", json!("gold")),
            set(ORDERS, "description", Value::Null),
            set(ORDERS, "steward:user:sam", json!(true)),
            set(ORDERS, &format!("term:{OLD}"), Value::Null),
            set_on_column(ORDERS, &["net"], &format!("term:{NET}"), json!(true)),
            set_on_column(ORDERS, &["old_net"], &format!("term:{NET}"), Value::Null),
            set_on_column(ORDERS, &["net"], "aspect:kept", json!({ "days": [30] })),
        ])
        .ok();
    admin.move_entry(OLD, "glossary:co.net.old").ok();

    // Line by line, as the smallest batches would bring it.
    let (copy, export) = (host.start(), admin.export());
    export.lines().for_each(|line| drop(copy.admin().import_text(line).ok()));
    assert_eq!(copy.admin().export(), export);
    let mut paths = [ORDERS, NET, "glossary:co.net.old"].map(entry_path).to_vec();
    paths.push(format!("{}/uses", entry_path(NET)));
    paths.extend(["types", "glossary/terms", "glossary/suggestions"].map(str::to_owned));
    paths.extend(["", "ns", "aspect:kept.days=30"].map(search_path));
    for (original, copied) in [(admin, copy.admin()), (server.user("sam"), copy.user("sam"))] {
        for path in &paths {
            assert_eq!(copied.get(path).ok(), original.get(path).ok(), "{path}");
        }
    }
}

/// Or the links to it would make an export that no catalog takes.
fn a_term_stays_a_term(host: Host) {
    let server = company(host);
    let admin = server.admin();
    admin.edit(&[set(OLD, "type", json!("category"))]).refused(400);
    admin.import(&[edit(OLD, json!({ "type": null }))]).refused(400);
    assert_eq!(admin.entry(OLD)["type"], "term");
}

fn access_and_products_survive_an_export(host: Host) {
    let server = governance::company(host);
    let [ana, uma, olga, hana, admin] = people(&server, ["ana", "uma", "olga", "hana", "admin"]);
    hana.import(&[grant("user:olga", "viewer", PAY), delegation("pg:hr")]).ok();
    let product = olga.publishes("Sales", &[BUYERS, CARDS, PAY]);
    hana.says("approve", &governance::id_of(&hana.awaits(1, "consent")[0]), "").ok();
    olga.act("approve", &[&uma.asks_for(&product), &ana.asks_for(SALES)], json!({})).ok();

    let (copy, export) = (host.start(), admin.export());
    export.lines().for_each(|line| drop(copy.admin().import_text(line).ok()));
    assert_eq!(copy.admin().export(), export);
    assert_eq!(admin.import_text(&export).ok()["updated"], 0);
    let mut paths = [CARDS, PAY, SALES].map(|id| format!("{}/access", entry_path(id))).to_vec();
    paths.extend(["products".to_owned(), product_path(&product), search_path("")]);
    for user in ["ana", "uma", "olga", "hana", "admin"] {
        let (original, copied) = (server.user(user), copy.user(user));
        for path in &paths {
            assert_eq!(copied.get(path).text, original.get(path).text, "{path} for {user}");
        }
    }
    assert!(!uma.export().contains("user:"), "a subscriber's export names nobody");

    // The copy goes on from there: new access joins no old group, and old access can be ended.
    let [ana, bo, uma, olga] = people(&copy, ["ana", "bo", "uma", "olga"]);
    olga.approve(&bo.asks_for(BUYERS)).ok();
    olga.approve(&bo.asks_for(&olga.publishes("Other", &[BUYERS]))).ok();
    assert_eq!([bo.reads(CARDS), ana.reads(CARDS), uma.reads(PAY)], [false, true, true]);
    olga.change_grants(&[governance::deleted(grant("user:ana", "reader", SALES))], false).ok();
    olga.bundle(&product, json!({ "unsubscribe": ["uma"] })).ok();
    assert_eq!([ana.reads(CARDS), uma.reads(PAY)], [false; 2]);
}
