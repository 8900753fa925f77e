use super::*;
use crate::crawls::Source;

on_both_hosts!(
    case_7_a_hidden_table_leaves_no_trace,
    case_8_sql_is_for_readers_and_stewards,
    a_wide_fan_out_is_folded,
    an_edge_lasts_while_anyone_says_so,
    impact_is_paged_filtered_and_exported,
);

fn case_7_a_hidden_table_leaves_no_trace(host: Host) {
    let server = host.start_with(&[user("ana")]);
    Source::new(&server.admin(), "dw").crawl(&[
        built("staff", "band", "", ""),
        built("pay_bands", "band", "staff", "SELECT band FROM staff"),
        built("cost_summary", "band", "pay_bands", "SELECT * FROM pay_bands"),
    ]);
    let event = completed(
        "load_pay_bands",
        "pay_bands",
        json!({ "name": "cost_summary", "facets": {} }),
        json!({}),
    );
    server.admin().post("lineage", &event).ok();
    server
        .admin()
        .import(&["staff", "cost_summary"].map(|it| grant("user:ana", "viewer", &id(it))))
        .ok();
    let ana = server.user("ana");
    for (name, other) in [("cost_summary", "staff"), ("staff", "cost_summary")] {
        for rest in [
            "lineage?depth=9",
            "lineage?fold=0",
            "lineage/columns?column=band",
            "impact",
            "impact/csv",
        ] {
            let (shown, whole) = (read(&ana, name, rest), read(&server.admin(), name, rest));
            assert_eq!(shown.status, 200, "{shown}");
            assert!(
                ["pay_bands", "more_", other].iter().all(|it| !shown.text.contains(it)),
                "{shown}"
            );
            assert!(
                shown.text != whole.text || rest.starts_with("impact") && name != "staff",
                "{whole}"
            );
        }
    }
    let edge = |from: &str| {
        read(&ana, "cost_summary", &format!("lineage/edge?from={}", id(from))).refused(404)
    };
    assert_eq!(edge("pay_bands"), edge("never_was"));
}

fn case_8_sql_is_for_readers_and_stewards(host: Host) {
    let server = host.start_with(&["viewer", "reader", "steward"].map(user));
    let (admin, sql) = (server.admin(), "SELECT id FROM shop.dw.orders WHERE discount_code = 'K7'");
    let event = completed(
        "split",
        "orders",
        json!({ "name": "orders_eu", "facets": {} }),
        json!({ "sql": { "query": sql } }),
    );
    Source::new(&admin, "dw").crawl(&[
        built("orders", "id discount_code", "", ""),
        built("orders_eu", "id", "orders", sql),
    ]);
    admin.post("lineage", &event).ok();
    let grants = ["viewer", "reader", "steward"]
        .map(|role| grant(&format!("user:{role}"), role, &id("orders_eu")));
    admin
        .import(&[grants.as_slice(), &[grant("group:everyone", "reader", &id("orders"))]].concat())
        .ok();

    let edge = format!("lineage/edge?from={}", id("orders"));
    for (role, may) in [("viewer", false), ("reader", true), ("steward", true)] {
        let caller = server.user(role);
        assert_eq!(arrows(&read(&caller, "orders_eu", "lineage").ok()), ["orders>orders_eu"]);
        let edge = read(&caller, "orders_eu", &edge).ok();
        assert_eq!(each(&edge["accounts"], "origin"), ["crawl", "openlineage"]);
        for account in items(&edge["accounts"]) {
            let shown = json!([account["sql"], account["sql_withheld"], account["job"]]);
            assert_eq!(shown, json!([Vec::from_iter(may.then_some(sql)), !may, null]));
        }
        let elsewhere =
            ["lineage", "origins", "history"].map(|it| read(&caller, "orders_eu", it).text);
        assert_eq!(elsewhere.concat().contains("K7"), may);
        assert!(!caller.export().contains("K7") && caller.found("K7").is_empty());
    }
    let whole = read(&admin, "orders_eu", &edge).ok();
    assert_eq!(
        [&whole["accounts"][1]["job"]["name"], &whole["accounts"][1]["last_run"]["state"]],
        ["split", "completed"]
    );

    let mut wider = event;
    wider["outputs"][0]["name"] = json!("shop.dw.orders_us");
    admin.post("lineage", &wider).ok();
    let accounts = read(&server.user("reader"), "orders_eu", &edge).ok()["accounts"].clone();
    assert_eq!([&accounts[0]["sql_withheld"], &accounts[1]["sql_withheld"]], [false, true]);
}

fn a_wide_fan_out_is_folded(host: Host) {
    let mut edges = Vec::from_iter((0..30).map(|n| lineage(&id("hub"), &id(&format!("t{n:02}")))));
    edges.extend([lineage(&id("t00"), &id("end")), lineage(&id("side"), &id("t01"))]);
    let graph = read(&host.start_with(&edges).admin(), "hub", "lineage?depth=1&fold=2").ok();
    let more =
        items(&graph["nodes"]).iter().map(|it| json!([it["name"], it["more_up"], it["more_down"]]));
    assert_eq!(
        json!(Vec::from_iter(more)),
        json!([["hub", null, 28], ["t00", null, 1], ["t01", 1, null]])
    );
}

fn an_edge_lasts_while_anyone_says_so(host: Host) {
    let server = host.start();
    let (admin, source) = (server.admin(), Source::new(&server.admin(), "dw"));
    let crawl = |from| source.crawl(&[built("a", "x", "", ""), built("b", "y", from, "")]);
    let edge = || read(&admin, "b", &format!("lineage/edge?from={}", id("a")));
    let started = crawl("a")["started"].clone();
    assert_eq!(edge().ok()["accounts"][0]["last_seen"], started);
    assert!(edge().ok()["unresolved"].is_string());

    let pairs = json!([{ "from": "x", "to": "y" }]);
    let drawn = with(lineage(&id("a"), &id("b")), json!({ "columns": pairs }));
    admin.import(std::slice::from_ref(&drawn)).ok();
    assert_eq!(each(&edge().ok()["accounts"], "origin"), ["hand", "crawl"]);
    crawl("");
    assert_eq!((&edge().ok()["columns"], &edge().ok()["unresolved"]), (&pairs, &Value::Null));
    assert!(admin.export().lines().any(|line| line.parse::<Value>().unwrap() == drawn));
    admin.import(&[with(drawn, json!({ "delete": true }))]).ok();
    edge().refused(404);
}

fn impact_is_paged_filtered_and_exported(host: Host) {
    let edges = ["src>job", "job>b", "src>a", "a>c", "b>c", "c>src", "c>board"]
        .map(|it| it.split_once('>').unwrap());
    let mut records = Vec::from(edges.map(|(from, to)| lineage(&id(from), &id(to))));
    records.extend([
        edit(&id("job"), json!({ "type": "job" })),
        edit(&id("board"), json!({ "type": "dashboard", "name": "=Board" })),
        with(user("olga"), json!({ "name": "Olga Ortiz" })),
        grant("user:olga", "owner", &id("board")),
    ]);
    let server = host.start_with(&records);
    let (admin, path) = (server.admin(), format!("{}/impact", entry_path(&id("src"))));
    let listed = |query: &str| {
        let pages = admin.pages(&format!("{path}?limit=2&{query}"));
        let all = pages.iter().flat_map(|page| items(&page["entries"]));
        Vec::from_iter(all.map(|it| format!("{}{}", short(&it["id"]), it["distance"]))).join(" ")
    };
    assert_eq!(listed(""), "a1 b1 job1 c2 board3");
    assert_eq!(
        ["q=ortiz", "type=dashboard", "depth=1"].map(listed),
        ["board3", "board3", "a1 b1 job1"]
    );
    assert_eq!(admin.get(&path).ok()["types"], json!([["dashboard", 1], ["job", 1], ["table", 3]]));
    let csv = admin.get(&format!("{path}/csv?type=dashboard")).text.replace('"', "");
    assert_eq!(
        csv.lines().nth(1),
        Some("bigquery:shop.dw.board,'=Board,dashboard,3,Olga Ortiz,Unclassified,,yes")
    );
}
