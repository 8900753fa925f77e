//! What records mean: layers, ids, deletion, lineage, export and the audit log.

use crate::harness::*;

on_both_hosts!(
    the_example_loads_in_any_order,
    a_crawl_keeps_what_people_said,
    a_column_comes_back_with_its_notes,
    a_deleted_entry_comes_back_with_its_notes_and_grants,
    a_long_import_rewrites_and_deletes_whole_or_not_at_all,
    lines_keep_their_numbers_in_a_large_body,
    a_table_is_as_sensitive_as_its_columns,
    ids_and_column_names_are_kept_as_written,
    lineage_follows_direction_and_depth_round_a_cycle,
    an_export_rebuilds_the_catalog,
    every_change_is_audited,
);

const SALES: &str = "bigquery:shop.curated.sales";

fn the_example_loads_in_any_order(host: Host) {
    for text in [EXAMPLE.to_owned(), EXAMPLE.lines().rev().collect::<Vec<_>>().join("\n")] {
        let server = host.start();
        let admin = server.admin();
        assert_eq!(admin.import_text(&text).ok()["records"], 13);
        assert_eq!(admin.import_text(&text).ok()["unchanged"], 13);

        let sales = admin.entry(SALES);
        assert_eq!((&sales["name"], &sales["type"]), (&json!("sales"), &json!("table")));
        assert_eq!(sales["description"], "From a person");
        assert_eq!(sales["labels"], json!({ "layer": "gold" }));
        assert_eq!(sales["terms"], json!(["glossary:retail.net_sales"]));
        assert_eq!(sales["columns"][0]["fields"][0]["name"], "email");
        assert_eq!(sales["classification"], "Unclassified");
        assert_ne!(admin.entry("bigquery:shop.curated")["type"], "table");
        assert!(admin.ranked("takings").iter().any(|id| id == SALES));
        assert_eq!(admin.get("status").ok()["entries"], admin.search("")["total"]);

        let ana = server.user("ana@example.com");
        assert_eq!(ana.ranked(""), ["bigquery:shop.curated", SALES]);
        assert_eq!(ana.entry(SALES)["aspects"], json!({ "cost": { "center": "retail" } }));
        assert_eq!(ana.entry(SALES)["terms"], json!([]));
        assert_eq!(ana.found("takings"), NOTHING);
        assert!(ana.may("masked_reader", "policy_tag:pii.3_Confidential.2_Private"));
    }
}

fn a_crawl_keeps_what_people_said(host: Host) {
    let labels = json!({ "layer": "gold", "team": "bi", "old": "yes" });
    let crawl = table(SALES, json!({ "description": "crawled", "labels": labels }));
    let server = host.start_with(&[crawl.clone(), term("glossary:g.net", "Net", &[])]);
    let admin = server.admin();
    let labels = json!({ "team": "finance", "old": null });
    let note = json!({ "description": "written", "labels": labels, "terms": ["glossary:g.net"] });
    admin.import(&[edit(SALES, note)]).ok();
    assert_eq!(admin.import(&[crawl]).ok()["unchanged"], 1);

    let labels = json!({ "zone": "eu", "team": "bi", "old": "yes" });
    admin.import(&[table(SALES, json!({ "description": "recrawled", "labels": labels }))]).ok();
    let entry = admin.entry(SALES);
    assert_eq!(entry["description"], "written");
    assert_eq!(entry["labels"], json!({ "team": "finance", "zone": "eu" }));
    assert_eq!(entry["terms"], json!(["glossary:g.net"]));
    assert_eq!(admin.found("description:written"), ["sales"]);
    assert_eq!(admin.found("description:recrawled OR label=layer"), NOTHING);

    admin.import(&[edit(SALES, json!({ "description": null }))]).ok();
    assert_eq!(admin.entry(SALES)["description"], "recrawled");
}

fn a_column_comes_back_with_its_notes(host: Host) {
    let crawl = |names: &[&str]| {
        let columns = names.iter().map(|name| json!({ "name": name, "type": "STRING" }));
        table(SALES, json!({ "columns": Value::from_iter(columns) }))
    };
    let note = edit(SALES, json!({ "columns": [{ "name": "email", "description": "noted" }] }));
    let server = host.start_with(&[crawl(&["id", "email"]), note]);
    let admin = server.admin();

    admin.import(&[crawl(&["id"])]).ok();
    assert_eq!(each(&admin.entry(SALES)["columns"], "name"), ["id"]);
    assert_eq!(admin.found("column:email"), NOTHING);

    admin.import(&[crawl(&["email", "id"])]).ok();
    let email = json!({ "name": "email", "type": "STRING", "description": "noted" });
    assert_eq!(admin.entry(SALES)["columns"][0], email);
}

fn a_deleted_entry_comes_back_with_its_notes_and_grants(host: Host) {
    let server = host.start_with(&[
        user("ana"),
        table(SALES, json!({})),
        edit(SALES, json!({ "description": "noted" })),
        grant("user:ana", "viewer", SALES),
    ]);
    let (admin, ana) = (server.admin(), server.user("ana"));
    assert_eq!(admin.import(&[edit(SALES, json!({ "delete": true }))]).ok()["deleted"], 1);
    assert!(!admin.sees(SALES) && !ana.sees(SALES));
    assert_eq!(ana.get("browse").ok()["total"], 0);

    admin.import(&[table(SALES, json!({}))]).ok();
    assert_eq!(ana.entry(SALES)["description"], "noted");
}

/// Long enough to be indexed on a second thread.
fn a_long_import_rewrites_and_deletes_whole_or_not_at_all(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let id = |number| format!("pg:db.t{number}");
    let said = |word| move |number| table(&id(number), json!({ "description": word }));
    let totals = || ["walnut", "quince"].map(|word| admin.search(word)["total"].clone());
    admin.import(&Vec::from_iter((0..300).map(said("walnut")))).ok();

    let deleted = (200..290).map(|number| edit(&id(number), json!({ "delete": true })));
    let records = Vec::from_iter((0..200).map(said("quince")).chain(deleted));
    let fault = grant("user:nobody", "viewer", "pg:db.missing");
    admin.import(&[records.as_slice(), &[fault]].concat()).refused(400);
    assert_eq!(totals(), [300, 0]);
    admin.import(&records).ok();
    assert_eq!(totals(), [10, 200]);
}

/// A large body is read in pieces, and some of these lines are longer than a piece.
fn lines_keep_their_numbers_in_a_large_body(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let words = |number: usize| "é ".repeat(number * number * 37 % 90_000) + "end";
    let line = |n| table(&format!("pg:db.t{n}"), json!({ "description": words(n) })).to_string();
    let text = format!("\u{feff}{}", Vec::from_iter((0..50).map(line)).join("\r\n\n"));
    assert_eq!(admin.import_text(format!("{text}\n{{")).refused(400)["line"], 100);
    assert_eq!(admin.import_text(&text).ok()["records"], 50);
    assert!((0..50).all(|n| admin.entry(&format!("pg:db.t{n}"))["description"] == words(n)));
}

fn a_table_is_as_sensitive_as_its_columns(host: Host) {
    let nested =
        json!([{ "name": "a", "fields": [{ "name": "b", "classification": "Restricted" }] }]);
    let server = host.start_with(&[
        table("pg:db.one.nested", json!({ "classification": "Public", "columns": nested })),
        edit("pg:db.two", json!({ "classification": "Confidential" })),
        table("pg:db.two.heir", json!({})),
    ]);
    let admin = server.admin();
    assert_eq!(admin.entry("pg:db.one.nested")["classification"], "Restricted");
    assert_eq!(admin.entry("pg:db.two.heir")["classification"], "Confidential");
    assert_eq!(admin.found("type=table classification=Confidential"), ["heir"]);

    admin.import(&[edit("pg:db.two", json!({ "classification": "Restricted" }))]).ok();
    assert_eq!(admin.found("type=table classification=Restricted"), ["heir", "nested"]);
}

fn ids_and_column_names_are_kept_as_written(host: Host) {
    let ids = ["pg:erp.Orders", "pg:erp.orders", "pg:erp.`order.v2`", "pg:erp.`a``b/c 100%?#`"];
    let columns = json!([{ "name": "Buyer.E mail ", "type": "struct<A: int>" }]);
    let server = host.start_with(&ids.map(|id| table(id, json!({ "columns": columns }))));
    let admin = server.admin();
    for id in ids {
        let entry = admin.entry(id);
        assert_eq!(entry["id"], id);
        assert_eq!(each(&entry["columns"], "name"), ["Buyer.E mail "]);
        assert_eq!(each(&entry["columns"], "type"), ["struct<A: int>"]);
        assert_eq!(admin.ranked(id)[0], id);
    }
    assert_eq!(admin.entry("pg:erp.`order.v2`")["name"], "order.v2");
    assert_eq!(admin.entry("pg:`erp`.`orders`"), admin.entry("pg:erp.orders"));
    admin.get(&entry_path("pg:erp.ORDERS")).refused(404);
}

fn lineage_follows_direction_and_depth_round_a_cycle(host: Host) {
    let ring = ["pg:d.a", "pg:d.j1", "pg:d.b", "pg:d.j2", "pg:d.c", "pg:d.j3", "pg:d.a"];
    let mut records: Vec<_> = ring.windows(2).map(|pair| lineage(pair[0], pair[1])).collect();
    records.extend([1, 3, 5].map(|job| edit(ring[job], json!({ "type": "job" }))));
    let server = host.start_with(&records);
    let walk = |id: &str, how: &str| {
        let graph = server.admin().get(&format!("{}/lineage?{how}", entry_path(id))).ok();
        (sorted(each(&graph["nodes"], "name")).join(" "), each(&graph["edges"], "from").len())
    };
    assert_eq!(walk("pg:d.a", "direction=down&depth=1"), ("a b j1".to_owned(), 2));
    assert_eq!(walk("pg:d.a", "direction=up&depth=1"), ("a c j3".to_owned(), 2));
    for id in ring {
        assert_eq!(walk(id, "direction=both&depth=10"), ("a b c j1 j2 j3".to_owned(), 6));
    }
}

fn an_export_rebuilds_the_catalog(host: Host) {
    let original = host.start();
    original.admin().import_text(EXAMPLE).ok();
    let member = json!([{ "principal": "user:ana@example.com", "expires": from_now(9_999) }]);
    let more = [
        group("controllers", member),
        grant("group:controllers", "owner", "files:lake"),
        table(SALES, json!({ "source": "dbt", "labels": { "layer": "silver", "gone": "x" } })),
        edit(SALES, json!({ "labels": { "gone": null } })),
        table("pg:db.retired", json!({})),
        grant("group:finance", "viewer", "pg:db.retired"),
    ];
    original.admin().import(&more).ok();
    original.admin().import(&[edit("pg:db.retired", json!({ "delete": true }))]).ok();

    let export = original.admin().export();
    let (whole, piecemeal) = (host.start(), host.start());
    whole.admin().import_text(&export).ok();
    // This works only if definitions stand before their uses.
    export.lines().for_each(|line| drop(piecemeal.admin().import_text(line).ok()));

    let answers = |server: &Server| {
        // Which layer said what shows only at the next crawl.
        let crawl = json!({ "description": "new", "updated": "2031-01-01T00:00:00Z" });
        server.admin().import(&[table(SALES, crawl)]).ok();
        let mut paths = ["search?q=", "search?q=takings", "browse"].map(str::to_owned).to_vec();
        for id in server.admin().ranked("") {
            paths.extend([entry_path(&id), format!("{}/lineage", entry_path(&id))]);
        }
        let callers = [server.admin(), server.user("ana@example.com")];
        Vec::from_iter(paths.iter().flat_map(|path| callers.each_ref().map(|it| it.get(path).text)))
    };
    assert_eq!(whole.admin().export(), export);
    let expected = answers(&original);
    for copy in [whole, piecemeal] {
        let got = answers(&copy);
        assert_eq!(got.len(), expected.len());
        got.iter().zip(&expected).for_each(|(got, expected)| assert_eq!(got, expected));
    }
}

fn every_change_is_audited(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let log = || admin.all("audit?limit=7", "records", "action");
    for line in EXAMPLE.lines() {
        let before = log().len();
        admin.import_text(line).ok();
        let after = log().len();
        assert!(after > before, "no audit record for {line}");
        admin.import_text(line).ok();
        assert_eq!(log().len(), after, "an audit record for no change: {line}");
    }

    admin.import(&[grant("user:ana@example.com", "steward", SALES)]).ok();
    let before = log().len();
    let ana = server.user("ana@example.com");
    assert_eq!(log().len(), before + 1, "making a token is a change");
    ana.import(&[edit(SALES, json!({ "description": "by Ana" }))]).ok();
    let newest = &admin.get("audit").ok()["records"][0];
    let facts = ["actor", "issued_by", "target"].map(|field| newest[field].as_str());
    assert_eq!(facts, ["ana@example.com", "admin", SALES].map(Some));
    ana.get("audit").refused(403);
}
