//! Bad input gets a problem document that names its place, and changes nothing.

use crate::harness::*;

on_both_hosts!(
    a_bad_record_names_its_line_and_field,
    files_from_windows_load,
    a_bad_parameter_is_named,
    a_broken_query_is_words_or_a_pointed_error,
);

const ID: &str = "pg:db.main.t";

fn a_bad_record_names_its_line_and_field(host: Host) {
    let server = host.start();
    let admin = server.admin();
    admin.import_text(EXAMPLE).ok();
    let state = || [admin.export(), admin.get("audit").text, admin.get("search").text];
    let before = state();

    let entry = |fields| table(ID, fields);
    let ana = "user:ana@example.com";
    let records = [
        (json!({ "id": ID }), "kind"),
        (json!({ "kind": "tabel", "id": ID }), "kind"),
        (table("no_system", json!({})), "id"),
        (table("pg:a b", json!({})), "id"),
        (entry(json!({ "descripton": "x" })), "descripton"),
        (entry(json!({ "description": 5 })), "description"),
        (entry(json!({ "classification": "Secret" })), "classification"),
        (entry(json!({ "updated": "yesterday" })), "updated"),
        (entry(json!({ "labels": { "layer": 1 } })), "labels"),
        (entry(json!({ "terms": ["glossary:retail.unknown"] })), "terms"),
        (entry(json!({ "aspects": { "unknown": {} } })), "aspects"),
        (entry(json!({ "aspects": { "cost": { "center": 5 } } })), "aspects.cost.center"),
        (entry(json!({ "aspects": { "cost": { "centre": "x" } } })), "aspects.cost"),
        (entry(json!({ "columns": [{ "name": "a" }, { "name": 5 }] })), "columns[1].name"),
        (entry(json!({ "columns": [{ "name": "a", "fields": [{}] }] })), "columns[0].fields[0]"),
        (entry(json!({ "columns": [{ "name": "a", "policy_tag": "none" }] })), "columns[0]"),
        (user(""), "id"),
        (group("g", json!(["ana"])), "members"),
        (grant("user:nobody", "viewer", "*"), "principal"),
        (grant(ana, "boss", "*"), "role"),
        (grant(ana, "viewer", "pg:not.there"), "on"),
        (with(grant(ana, "viewer", "*"), json!({ "expires": "2030-13-01" })), "expires"),
    ];
    let unreadable = [&b"{\"kind\":"[..], b"[]", b"null", b"{\"kind\":\"user\",\"id\":\"\xff\"}"];
    let deep = "{\"kind\":\"entry\",\"aspects\":".to_owned() + &"{\"a\":".repeat(100_000);
    let cases = (records.iter().map(|(record, field)| (record.to_string().into_bytes(), *field)))
        .chain(unreadable.map(|line| (line.to_vec(), "")))
        .chain([(deep.into_bytes(), "")]);

    let good = lines(&[user("newcomer"), table("pg:db.main.fine", json!({}))]) + "\n";
    for (line, field) in cases {
        let answer = admin.import_text([good.as_bytes(), &line].concat());
        let problem = answer.refused(400);
        assert_eq!(problem["line"], 4, "{answer}");
        assert!(problem["field"].as_str().unwrap_or_default().starts_with(field), "{answer}");
        assert_eq!(state(), before, "{answer}");
    }
    assert_eq!(admin.import_text(&good).ok()["created"], 2);
    assert_eq!(admin.found("fine"), ["fine"]);
}

fn files_from_windows_load(host: Host) {
    let server = host.start();
    let text = format!("\u{feff}{}", EXAMPLE.trim_end().replace('\n', "\r\n \r\n"));
    assert_eq!(server.admin().import_text(text).ok()["records"], 13);
    assert_eq!(server.admin().import_text("").ok()["records"], 0);
}

fn a_bad_parameter_is_named(host: Host) {
    let server = host.start_with(&[table(ID, json!({}))]);
    let admin = server.admin();
    for (path, field) in [
        ("search?limit=1001", "limit"),
        ("search?limit=-1", "limit"),
        ("search?sort=best", "sort"),
        ("search?mode=magic", "mode"),
        ("search?filter=colour:red", "filter"),
        ("search?cursor=nonsense", "cursor"),
        ("suggest?q=a&limit=many", "limit"),
        ("browse?parent=nonsense", "parent"),
        ("audit?cursor=nonsense", "cursor"),
        ("check?role=boss&on=*", "role"),
        ("entries/pg:db.main.t/lineage?direction=sideways", "direction"),
        ("entries/pg:db.main.t/lineage?depth=101", "depth"),
    ] {
        let problem = admin.get(path).refused(400);
        assert!(
            problem["field"].as_str().is_some_and(|it| it.starts_with(field)),
            "{path}: {problem}"
        );
    }
    admin.get("entries/nonsense").refused(400);
    admin.get("entries/%FF").refused(400);
    admin.call("POST", "tokens", b"{").refused(400);
    admin.get("no-such-route").refused(404);
    admin.delete("search").refused(405);
}

fn a_broken_query_is_words_or_a_pointed_error(host: Host) {
    let server = host.start_with(&[table("pg:db.main.orders", json!({}))]);
    let admin = server.admin();
    let pieces = [
        "(",
        ")",
        "\"",
        "`",
        "-",
        "OR",
        "NOT",
        "AND",
        ":",
        "=",
        "<",
        ">=",
        "|",
        ",",
        ".",
        "*",
        "\\",
        " ",
        " ",
        "orders",
        "column:",
        "label:",
        "aspect:",
        "type=",
        "createtime>",
        "2026-99",
        "classification",
        "İ",
        "ß",
        "売",
        "\u{301}",
        "\0",
        "🦀",
        "%",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let query: String = (0..random.u8(1..7)).filter_map(|_| random.choice(pieces)).collect();
        let answer = admin.get(&search_path(&query));
        if answer.status != 200 {
            let position = answer.refused(400)["position"].as_u64().unwrap_or(0) as usize;
            assert!((1..=query.chars().count() + 1).contains(&position), "{answer}");
        }
        // Half-typed text is the normal case for suggestions.
        admin.get(&format!("suggest?q={}", encode(&query))).ok();
    }
}
