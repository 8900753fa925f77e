//! Faults that people have reported of other catalogs.

use crate::harness::*;

on_both_hosts!(
    a_word_is_found_inside_a_joined_name,
    the_exact_name_comes_first,
    quotes_mean_exact,
    no_route_shows_what_a_read_refuses,
    search_shows_what_a_second_role_allows,
    lineage_does_not_reveal_a_hidden_table,
);

fn tables(names: &[&str]) -> Vec<Value> {
    names.iter().map(|name| table(&format!("pg:db.main.{name}"), json!({}))).collect()
}

fn a_word_is_found_inside_a_joined_name(host: Host) {
    let server = host.start_with(&tables(&["DeliveryZone", "delivery_zone_old", "delivery"]));
    assert_eq!(server.admin().found("zone"), ["DeliveryZone", "delivery_zone_old"]);
}

fn the_exact_name_comes_first(host: Host) {
    let mut records = tables(&["f_web_order_lines"]);
    let columns = json!([{ "name": "f_web_order_lines", "type": "text" }]);
    records.push(table("pg:db.main.audit_log", json!({ "columns": columns })));
    let notes = json!({ "description": "web order lines, ".repeat(8) });
    records.extend(
        (1..=30).map(|n| table(&format!("pg:db.main.f_web_order_notes_{n}"), notes.clone())),
    );
    let server = host.start_with(&records);

    let hits = &server.admin().search("f_web_order_lines")["hits"];
    assert_eq!(each(hits, "name")[..2], ["f_web_order_lines", "audit_log"]);
    assert_eq!(hits[1]["matched"][0], json!({ "in": "column", "name": "f_web_order_lines" }));
}

fn quotes_mean_exact(host: Host) {
    let server =
        host.start_with(&tables(&["stock_level", "stock_moves", "level_stock", "stockxlevel"]));
    assert_eq!(server.admin().found("\"stock_level\""), ["stock_level"]);
}

fn sales_and_hr(host: Host) -> Server {
    host.start_with(&[
        user("ana"),
        user("report-bot"),
        group("sellers", json!(["user:ana", "user:report-bot"])),
        table("bigquery:co.sales.cost_summary", json!({})),
        table("bigquery:co.hr.pay_bands", json!({ "labels": { "pay": "pay_bands" } })),
        lineage("bigquery:co.hr.pay_bands", "bigquery:co.sales.cost_summary"),
        grant("group:sellers", "viewer", "bigquery:co.sales"),
    ])
}

fn no_route_shows_what_a_read_refuses(host: Host) {
    let server = sales_and_hr(host);
    let routes = [
        "search?q=pay",
        "search?q=pay&mode=keyword",
        "search?q=pay+bands&mode=hybrid",
        "search?q=",
        "suggest?q=pay",
        "browse?parent=bigquery:co.hr",
        "export",
    ];
    for route in routes {
        assert!(server.admin().get(route).text.contains("pay_bands"), "{route}");
    }
    for caller in [server.user("ana"), server.user("report-bot")] {
        for route in routes {
            assert!(!caller.get(route).text.contains("pay_bands"), "{route}");
        }
        let page = caller.search("pay");
        assert_eq!(page["total"], 0);
        assert!(page["facets"].as_object().unwrap().values().all(|values| *values == json!([])));

        let hidden = caller.get(&entry_path("bigquery:co.hr.pay_bands")).refused(404);
        let missing = caller.get(&entry_path("bigquery:co.hr.no_bands")).refused(404);
        assert_eq!(hidden.to_string().replace("pay_bands", "no_bands"), missing.to_string());
    }
}

fn search_shows_what_a_second_role_allows(host: Host) {
    let server = host.start_with(&[
        user("ana"),
        group("analysts", json!(["user:ana"])),
        group("developers", json!(["user:ana"])),
        table("pg:db.prod.orders", json!({})),
        table("pg:db.dev.dev_orders", json!({})),
        grant("group:analysts", "viewer", "pg:db.prod"),
        grant("group:developers", "reader", "pg:db.dev.dev_orders"),
    ]);
    let ana = server.user("ana");
    assert!(ana.sees("pg:db.dev.dev_orders"));
    assert_eq!(ana.ranked("dev_orders")[0], "pg:db.dev.dev_orders");
}

fn lineage_does_not_reveal_a_hidden_table(host: Host) {
    let server = sales_and_hr(host);
    let path = format!("{}/lineage?direction=up", entry_path("bigquery:co.sales.cost_summary"));
    assert_eq!(
        each(&server.admin().get(&path).ok()["edges"], "from"),
        ["bigquery:co.hr.pay_bands"]
    );
    let graph = server.user("ana").get(&path).ok();
    assert_eq!(each(&graph["nodes"], "name"), ["cost_summary"]);
    assert_eq!(graph["edges"], json!([]));
}
