//! Importing data contracts.

mod corpus;
mod faults;

use crate::harness::*;

on_both_hosts!(
    a_contract_becomes_a_draft_product,
    importing_again_keeps_what_people_did,
    what_is_hidden_is_as_if_missing,
);

pub const SAMPLE: &str = include_str!("odcs/orders.odcs.yaml");
const PRODUCT: &str = "product:web_orders";
const BASKETS: &str = "product:web_orders.baskets";
const ORDERS: &str = "postgres:shop.public.orders";
const BUYERS: &str = "postgres:shop.crm.buyers";

/// Olga owns the orders and sees Carl's buyers. Ana sees nothing.
pub fn shop() -> Vec<Value> {
    vec![
        user("olga"),
        user("carl"),
        user("ana"),
        table(ORDERS, json!({ "columns": [{ "name": "total", "type": "numeric" }] })),
        table("postgres:shop.dev.baskets", json!({})),
        table(BUYERS, json!({})),
        grant("user:olga", "owner", "postgres:shop.public"),
        grant("user:olga", "viewer", "postgres:shop"),
        grant("user:carl", "owner", BUYERS),
    ]
}

fn import(caller: &Caller, text: impl AsRef<[u8]>) -> Answer {
    caller.call("POST", "contracts", text.as_ref())
}

fn preview(caller: &Caller, text: impl AsRef<[u8]>) -> Answer {
    caller.call("POST", "contracts?dry_run=true", text.as_ref())
}

fn listing(caller: &Caller) -> Value {
    caller.get(&format!("products/{}", encode(PRODUCT))).ok()
}

#[track_caller]
fn assert_noted(report: &Value, parts: &[&str]) {
    let notes = each(&report["notes"], "text");
    for part in parts {
        assert!(notes.iter().any(|note| note.contains(part)), "{part}: {notes:#?}");
    }
}

fn a_contract_becomes_a_draft_product(host: Host) {
    let server = host.start_with(&shop());
    let (olga, carl) = (server.user("olga"), server.user("carl"));
    let before = server.admin().export();
    let previewed = preview(&olga, SAMPLE).ok();
    assert_eq!(server.admin().export(), before);
    assert_eq!(carl.get("tasks").ok()["tasks"], json!([]));

    let report = import(&olga, SAMPLE).ok();
    assert_eq!(report, previewed);
    assert_eq!((&report["product"], &report["created"]), (&json!(PRODUCT), &json!(true)));
    assert_eq!(each(&report["objects"], "id"), [ORDERS, BUYERS, BASKETS]);
    assert_eq!(each(&report["objects"], "placement"), ["bundled", "awaited", "described"]);
    assert_noted(
        &report,
        &[
            "lacks the contract's `coupon`",
            "has Confidential columns, but `postgres:shop.public.orders` is Unclassified",
            "no table `postgres:shop.public.baskets`",
            "classification `pii` of 1 column",
            "`90 min` is rounded up",
        ],
    );
    let left_out = report["left_out"].to_string();
    for part in
        ["2 quality rules", "team", "price", "approvers", "tenant", "primaryKey", "retention"]
    {
        assert!(left_out.contains(part), "{part}: {left_out}");
    }

    let listing = listing(&olga);
    assert_eq!((&listing["published"], &listing["freshness_hours"]), (&json!(false), &json!(2)));
    assert_eq!(
        listing["terms_of_use"],
        "**Usage**\n\nReport on it freely.\nName the week.\n\n**Limitations**\n\nNot for contacting \
         buyers.\n\n- privacy-statement: <https://example.com/privacy>"
    );
    assert_eq!(each(&listing["access_groups"], "name"), ["Analysts", "Loaders"]);
    assert_eq!(each(&listing["access_groups"], "role"), ["reader", "writer"]);
    for group in listing["access_groups"].as_array().unwrap() {
        assert_eq!(each(&group["tables"], "id"), [ORDERS]);
        assert_eq!(each(&group["awaited"], "id"), [BUYERS]);
    }
    assert_eq!(each(&carl.get("tasks").ok()["tasks"], "kind"), ["consent", "consent"]);

    let product = olga.entry(PRODUCT);
    assert_eq!(product["description"], "Orders of the web shop, for Zoë's team.");
    let labels =
        json!({ "domain": "sales", "contract": "7f3a-orders", "contract_version": "1.10" });
    assert_eq!(product["labels"], labels);
    assert_eq!(each(&product["owners"], "principal"), ["user:olga"]);
    let baskets = olga.entry(BASKETS);
    assert_eq!([&baskets["name"], &baskets["classification"]], ["Open baskets", "Restricted"]);
    assert_eq!(
        baskets["columns"],
        json!([
            { "name": "no", "type": "varchar(18)", "mode": "REQUIRED", "description": "Basket number" },
            { "name": "email", "type": "string", "description": "", "classification": "Restricted" },
            { "name": "lines", "type": "array<object>", "description": "",
              "fields": [{ "name": "sku", "type": "string", "description": "" }] },
        ])
    );
    assert_eq!(olga.found("column:sku"), ["Open baskets"]);
    assert_eq!(olga.entry(ORDERS)["classification"], "Unclassified");

    let settled = server.admin().export();
    assert_eq!(import(&olga, SAMPLE).ok()["created"], false);
    assert_eq!(server.admin().export(), settled);
    assert_eq!(each(&carl.get("tasks").ok()["tasks"], "kind").len(), 2);
}

fn importing_again_keeps_what_people_did(host: Host) {
    let server = host.start_with(&shop());
    let (olga, ana) = (server.user("olga"), server.user("ana"));
    let report = import(&olga, SAMPLE).ok();
    let record = json!({ "kind": "product", "id": PRODUCT, "published": true,
        "terms_of_use": "Ours", "access_groups": report["access_groups"] });
    olga.import(&[record, grant("group:everyone", "viewer", PRODUCT)]).ok();
    olga.edit(&[set_on_column(BASKETS, &["email"], "description", json!("In lower case."))]).ok();
    let asked = json!({ "on": PRODUCT, "role": "reader", "reason": "Reports" });
    let request = ana.post("access-requests", &asked).ok();
    let approval = format!("access-requests/{}/approve", request["id"].as_str().unwrap());
    olga.post(&approval, &json!({})).ok();

    let head = "apiVersion: v3.0.2\nkind: DataContract\nid: 7f3a-orders\nname: Shop orders\n";
    let second = format!(
        "{head}roles: [{{role: Loaders, access: read}}, {{role: Auditors}}]\n\
         schema: [{{name: baskets, properties: [{{name: added}}, {{name: email}}]}}]"
    );
    let report = import(&olga, &second).ok();
    assert_eq!((&report["product"], &report["published"]), (&json!(PRODUCT), &json!(true)));
    assert_noted(&report, &["`Analysts` is not in the contract", "`Loaders` stays", ORDERS]);
    let now = listing(&olga);
    assert_eq!(
        [&now["name"], &now["terms_of_use"], &now["domain"]],
        ["Shop orders", "Ours", "sales"]
    );
    assert_eq!(each(&now["access_groups"], "role"), ["reader", "writer", "reader"]);
    assert!(ana.may("reader", ORDERS));
    let columns = &olga.entry(BASKETS)["columns"];
    assert_eq!(each(columns, "name"), ["added", "email"]);
    assert_eq!(
        [&columns[1]["description"], &columns[1]["classification"]],
        ["In lower case.", "Restricted"]
    );

    let seen = import(&server.user("carl"), &second).refused(403);
    assert!(seen["detail"].as_str().unwrap().contains(PRODUCT), "{seen}");

    // Once the table is crawled, it takes the place of its description. A hand-made entry stays.
    let notes = format!("{PRODUCT}.notes");
    olga.import(&[edit(&notes, json!({ "type": "table" }))]).ok();
    server.admin().import(&[table("postgres:shop.public.baskets", json!({}))]).ok();
    let report = import(&olga, SAMPLE).ok();
    assert_eq!(each(&report["objects"], "placement"), ["bundled", "awaited", "bundled"]);
    assert!(!olga.sees(BASKETS) && olga.sees(&notes));
    assert!(ana.may("reader", "postgres:shop.public.baskets"));
}

fn what_is_hidden_is_as_if_missing(host: Host) {
    let server = host.start_with(&shop());
    let carl = server.user("carl");
    let hidden = preview(&carl, SAMPLE).ok();
    assert_eq!(each(&hidden["objects"], "placement"), ["described", "bundled", "described"]);
    server.admin().import(&[edit(ORDERS, json!({ "delete": true }))]).ok();
    assert_eq!(preview(&carl, SAMPLE).ok(), hidden);

    import(&server.user("olga"), SAMPLE.replace("Web orders", "Her orders")).ok();
    assert_eq!(preview(&carl, SAMPLE).ok(), hidden);
    import(&server.user("ana"), SAMPLE).refused(403);
}
