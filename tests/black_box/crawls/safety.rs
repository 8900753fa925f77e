//! What a crawl may retire, and what it leaves alone. Cases 10 to 13 are from users of other
//! catalogs.

use super::*;

on_both_hosts!(
    case_10_a_crawl_keeps_what_people_made,
    case_11_a_new_tag_from_the_source_arrives,
    case_12_a_failed_listing_is_no_deletion,
    case_13_two_feeds_of_one_table_make_one_entry,
    only_what_was_listed_in_full_is_retired,
    losing_over_a_third_waits_for_confirmation,
    a_preview_changes_nothing_and_tells_the_truth,
    an_entry_that_cannot_be_stored_does_not_stop_the_rest,
    set_up_grants_on_the_source_and_no_wider,
    what_people_made_first_outlasts_a_source,
    an_entry_that_refuses_to_go_holds_nothing_up,
    two_servers_with_one_database_name_stay_apart,
);

const ORDERS: &str = "pg:erp.orders";

fn case_10_a_crawl_keeps_what_people_made(host: Host) {
    let server = host.start_with(&[user("olga"), term("glossary:trade.sale", "Sale", &[])]);
    let (admin, orders) = (server.admin(), [found(ORDERS, columns("id email"))]);
    let source = Source::new(&admin, "erp");
    source.crawl(&orders);
    let notes = json!({ "labels": { "tier": "one" }, "terms": ["glossary:trade.sale"],
        "columns": [{ "name": "email", "description": "Of the buyer" }] });
    admin.import(&[edit(ORDERS, notes), grant("user:olga", "owner", ORDERS)]).ok();
    let (before, confirmed) =
        (admin.entry(ORDERS), origins(&admin, ORDERS)[0]["confirmed"].clone());
    let logged = || each(&admin.get("audit?limit=1000").ok()["records"], "action");
    let logged_before = logged();

    assert_eq!(counts(&source.crawl(&orders)), [0, 0, 1, 0]);
    assert_eq!(admin.entry(ORDERS), before);
    assert_eq!(
        (before["owners"][0]["name"].as_str(), &before["labels"]["tier"]),
        (Some("olga"), &json!("one"))
    );
    assert_eq!(logged(), [vec!["crawl.end".to_owned()], logged_before].concat());
    assert_ne!(origins(&admin, ORDERS)[0]["confirmed"], confirmed);

    source.insist(&[]);
    assert!(!admin.sees(ORDERS));
    source.crawl(&orders);
    assert_eq!(
        with(admin.entry(ORDERS), json!({ "updated": 0 })),
        with(before, json!({ "updated": 0 }))
    );
}

fn case_11_a_new_tag_from_the_source_arrives(host: Host) {
    let server = host.start();
    let source = Source::new(&server.admin(), "erp");
    let tagged = |labels: &str| {
        let column = format!(r#"{{"name":"email","type":"STRING","labels":{{{labels}}}}}"#);
        source.crawl(&[found(ORDERS, json!({ "columns": [column.parse::<Value>().unwrap()] }))])
    };
    tagged(r#""contact":"""#);
    let own = json!({ "columns": [{ "name": "email", "labels": { "ours": "" } }] });
    source.admin.import(&[edit(ORDERS, own)]).ok();
    assert_eq!(counts(&tagged(r#""retain_1y":"","contact":"""#)), [0, 1, 0, 0]);
    assert_eq!(counts(&tagged(r#""contact":"","retain_1y":"""#)), [0, 0, 1, 0]);
    let labels = json!({ "contact": "", "ours": "", "retain_1y": "" });
    assert_eq!(source.admin.entry(ORDERS)["columns"][0]["labels"], labels);
}

fn case_12_a_failed_listing_is_no_deletion(host: Host) {
    let server = host.start();
    let source = Source::new(&server.admin(), "erp");
    source.crawl(&tables("pg:erp", "a b c"));
    let part = json!({ "found": tables("pg:erp", "a") });
    let failed = source.run(false, part, json!({ "failed": "The connection broke" }));
    assert_eq!(
        (&failed["state"], &failed["error"]),
        (&json!("failed"), &json!("The connection broke"))
    );
    assert_eq!(source.admin.found("type=table"), ["a", "b", "c"]);
    assert_eq!(source.lines(&source.crawl(&tables("pg:erp", "a b"))), ["retired pg:erp.c"]);
    assert_eq!(source.admin.found("type=table"), ["a", "b"]);
}

fn case_13_two_feeds_of_one_table_make_one_entry(host: Host) {
    let (server, id) = (host.start(), "pg:erp.Sales.OrderItems");
    let admin = server.admin();
    let (warehouse, dbt) = (Source::new(&admin, "warehouse"), Source::new(&admin, "dbt"));
    let described = json!({ "secondary": true, "type": "view", "description": "One row a line",
        "columns": [{ "name": "stale" }, { "name": "itemid", "type": "int", "description": "The key" }] });
    dbt.crawl(&[found(id, described)]);
    let event = json!({ "eventTime": "2026-03-01T10:00:00Z", "dataset": { "namespace": "bigquery", "name": "p.d.t",
        "facets": { "documentation": { "description": "From an event" } } } });
    admin.post("lineage", &event).ok();
    Source::new(&admin, "shop").crawl(&[found(
        "bigquery:p.d.t",
        json!({ "secondary": true, "type": "model", "description": "Ours" }),
    )]);
    assert_eq!(admin.entry("bigquery:p.d.t")["description"], "Ours");
    let joined = warehouse.crawl(&[found(id, columns("Quantity ItemId"))]);
    assert_eq!(warehouse.lines(&joined), [format!("added {id} joins what the catalog had")]);

    assert_eq!(admin.ranked("type=table"), [id]);
    let entry = admin.entry(id);
    assert_eq!(
        (&entry["description"], &entry["sources"]),
        (&json!("One row a line"), &json!(["dbt", "warehouse"]))
    );
    assert_eq!(each(&entry["columns"], "name"), ["Quantity", "ItemId"]);
    assert_eq!(
        entry["columns"][1],
        json!({ "name": "ItemId", "type": "STRING", "description": "The key" })
    );
    assert_eq!(host.start_with(&[]).admin().import_text(admin.export()).ok()["updated"], 0);

    dbt.insist(&[]);
    assert_eq!(
        (&admin.entry(id)["description"], &admin.entry(id)["sources"]),
        (&json!(""), &json!(["warehouse"]))
    );
}

fn only_what_was_listed_in_full_is_retired(host: Host) {
    let server = host.start_with(&[table("pg:erp.sales.imported", json!({}))]);
    let source = Source::new(&server.admin(), "erp");
    let all =
        [tables("pg:erp.sales", "a b c d"), tables("pg:erp.hr", "e"), tables("pg:erp.old", "f")];
    source.crawl(&all.concat());
    let within = json!({ "listed": { "within": ["pg:erp.sales"] } });
    let crawl = source.run(false, json!({ "found": tables("pg:erp.sales", "a b c") }), within);
    assert_eq!(source.lines(&crawl), ["retired pg:erp.sales.d"]);

    let problems = ["pg:erp.hr", "pg:erp.sales.c"]
        .map(|id| json!({ "place": "there", "cause": id, "spares": id }));
    let batch = json!({ "found": tables("pg:erp.sales", "a b"), "problems": problems });
    let crawl = source.run(false, batch, everything());
    assert_eq!(source.lines(&crawl)[1..], ["problem there pg:erp.sales.c", "retired pg:erp.old.f"]);
    assert_eq!(source.admin.found("type=table"), ["a", "b", "c", "e", "imported"]);
    assert!(!source.admin.sees("pg:erp.old"), "it stood only for what it held");
    let confirmed = |id| origins(&source.admin, id)[0]["confirmed"].clone();
    assert_eq!(confirmed("pg:erp.sales.a"), crawl["started"]);
    assert_ne!(confirmed("pg:erp.sales.c"), crawl["started"]);
}

fn losing_over_a_third_waits_for_confirmation(host: Host) {
    let server = host.start();
    let source = Source::new(&server.admin(), "erp");
    source.crawl(&tables("pg:erp", "a b c d e"));
    // New tables do not make up for lost ones.
    let fewer = tables("pg:erp", "a b c v w x y z");
    let (first, held) = (source.crawl(&fewer), source.crawl(&tables("pg:erp", "a b c")));
    assert_eq!((&first["state"], counts(&first)), (&json!("held"), [5, 0, 3, 2]));
    assert_eq!((&held["state"], source.admin.found("type=table").len()), (&json!("held"), 10));
    let preview = source.run(true, json!({}), everything());
    assert!(source.lines(&preview).last().unwrap().contains("would wait for confirmation"));
    source.admin.post(&format!("crawls/{}/confirm", first["id"]), &json!({})).refused(409);
    assert_eq!(counts(&source.act(&held, "confirm")), [0, 0, 3, 7]);
    assert_eq!(source.admin.found("type=table"), ["a", "b", "c"]);
}

fn a_preview_changes_nothing_and_tells_the_truth(host: Host) {
    let server = host.start();
    let source = Source::new(&server.admin(), "erp");
    source.crawl(&[tables("pg:erp", "a b c"), vec![found(ORDERS, columns("id fax"))]].concat());
    let before = source.admin.export();
    let tagged = json!({ "columns": [{ "name": "id", "type": "INT64", "policy_tag": "pii" }, { "name": "tier" }] });
    let next = [tables("pg:erp", "a b new"), vec![found(ORDERS, tagged)]].concat();
    let preview = source.run(true, json!({ "found": next }), everything());
    assert_eq!(source.admin.export(), before);
    source.admin.post(&format!("crawls/{}/undo", preview["id"]), &json!({})).refused(400);

    let real = source.crawl(&next);
    let change = "changed pg:erp.orders added tier; dropped fax; changed id from STRING to INT64";
    assert_eq!(source.lines(&real), ["added pg:erp.new", change, "retired pg:erp.c"]);
    assert_eq!((source.lines(&preview), counts(&preview)), (source.lines(&real), counts(&real)));
}

fn an_entry_that_cannot_be_stored_does_not_stop_the_rest(host: Host) {
    let server = host.start();
    let source = Source::new(&server.admin(), "erp");
    source.crawl(&[found(ORDERS, columns("id"))]);
    let wide = Vec::from_iter((0..10_001).map(|n| format!("c{n}"))).join(" ");
    let crawl = source.crawl(&[
        found(ORDERS, columns("id id")),
        found("pg:erp.wide", columns(&wide)),
        found("user:erp.x", json!({})),
        found("pg:erp.fine", json!({})),
    ]);
    assert_eq!((counts(&crawl), &crawl["counts"]["problems"]), ([1, 0, 0, 0], &json!(3)));
    assert!(source.lines(&crawl)[1].contains("`id` is listed twice"));
    assert_eq!(source.admin.found("type=table"), ["fine", "orders"]);
}

fn set_up_grants_on_the_source_and_no_wider(host: Host) {
    let server = host.start_with(&[user("ana"), user("olga"), table("bq:shop.hr.pay", json!({}))]);
    let (source, ana) = (Source::new(&server.admin(), "sales"), server.user("ana"));
    let sales =
        [vec![found("bq:shop.sales", json!({ "type": "dataset" }))], tables("bq:shop.sales", "a")];
    source.crawl(&sales.concat());
    assert_eq!(ana.found(""), NOTHING);

    let set = source.set_up(json!({ "viewers": ["group:everyone"], "owners": ["user:olga"] }));
    assert_eq!((&set["tops"], &set["entries"]), (&json!(["bq:shop.sales"]), &json!(2)));
    source.crawl(&[sales.concat(), tables("bq:shop.web", "b")].concat());
    assert_eq!(ana.found(""), ["a", "b", "sales"]);
    assert!(
        server.user("olga").may("owner", "bq:shop.web.b") && !ana.may("reader", "bq:shop.web.b")
    );

    source.admin.post("sources/sales/setup", &json!({ "viewers": ["group:nobody"] })).refused(400);
    source.set_up(json!({ "owners": ["user:olga"] }));
    assert_eq!(ana.found(""), NOTHING);

    source.admin.delete("sources/sales").ok();
    source.admin.get("sources/sales").refused(404);
    assert_eq!(source.admin.found(""), ["hr", "pay", "shop"]);
}

fn what_people_made_first_outlasts_a_source(host: Host) {
    let by_hand = [edit(ORDERS, json!({ "type": "table" })), grant("user:ana", "viewer", ORDERS)];
    let server = host.start_with(&[[user("ana"), user("ben")], by_hand].concat());
    let (source, [ana, ben]) =
        (Source::new(&server.admin(), "erp"), ["ana", "ben"].map(|it| server.user(it)));
    source.set_up(json!({ "viewers": ["user:ana", "user:ben"] }));
    let crawl = source.crawl(&[found(ORDERS, columns("id"))]);
    assert!(ben.sees(ORDERS));
    source.act(&crawl, "undo");
    assert!(ana.sees(ORDERS) && !ben.sees(ORDERS));

    source.crawl(&[found(ORDERS, columns("id"))]);
    let gone = source.insist(&[]);
    assert!(
        source.lines(&gone)[0].contains("the entry stays") && ana.sees(ORDERS) && !ben.sees(ORDERS)
    );
    source.act(&gone, "undo");
    assert!(ben.sees(ORDERS));
    source.admin.delete("sources/erp").ok();
    assert!(ana.sees(ORDERS) && !ben.sees(ORDERS));
}

fn an_entry_that_refuses_to_go_holds_nothing_up(host: Host) {
    let server = host.start();
    let source = Source::new(&server.admin(), "erp");
    source.crawl(&[
        found("glossary:trade.sale", json!({ "type": "term" })),
        found(ORDERS, json!({})),
    ]);
    source.admin.import(&[term("glossary:trade.sale.net", "Net", &[])]).ok();
    let crawl = source.insist(&[]);
    assert_eq!((&crawl["state"], &crawl["counts"]["problems"]), (&json!("done"), &json!(1)));
    assert!(source.admin.sees("glossary:trade.sale") && !source.admin.sees(ORDERS));
}

fn two_servers_with_one_database_name_stay_apart(host: Host) {
    let server = host.start();
    let root_of = |place: &str| {
        let declaration = json!({ "name": "erp", "by_place": true, "kind": "PostgreSQL",
            "place": place, "root": { "id": "postgres:erp" } });
        let name = &server.admin().post("jobs/declare", &declaration).ok()["name"];
        let job = server.admin().post("jobs/begin", &json!({ "source": name })).ok();
        [&job["source"], &job["root"]].map(|it| it.as_str().unwrap().to_owned())
    };
    let places = ["postgres://eu:5432/erp", "postgres://us:5432/erp", "postgres://eu:5432/erp"];
    assert_eq!(places.map(root_of), [["erp", "erp"], ["erp-2", "erp-2"], ["erp", "erp"]]);
}
