//! Mistakes, and the stated limits of tasks and products.

use super::*;

on_both_hosts!(
    a_bad_request_names_its_field,
    bad_products_and_verdicts_are_refused,
    one_user_has_a_thousand_tasks_pending,
    a_task_has_two_hundred_comments,
);

const NOTE_BYTES: usize = 8 * 1024;

/// Refused as bad or as too large, naming the field.
#[track_caller]
fn blames(answer: Answer, field: &str) {
    let problem = answer.refused(if answer.status == 413 { 413 } else { 400 });
    assert!(problem["field"].as_str().is_some_and(|it| it.starts_with(field)), "{answer}");
}

fn a_bad_request_names_its_field(host: Host) {
    let server = company(host);
    let [ana, olga] = people(&server, ["ana", "olga"]);
    let too_long = "x".repeat(NOTE_BYTES + 1);
    for (field, values) in [
        ("role", json!(["steward", "owner", "admin", "masked_reader", "boss"])),
        ("reason", json!(["", " \n", too_long])),
        ("days", json!([0, 366, u32::MAX, -1, "30"])),
        ("on", json!(["*", "orders", "pg:a..b"])),
        ("group", json!(["Readers"])),
    ] {
        items(&values)
            .iter()
            .for_each(|it| blames(ana.request(ORDERS, json!({ field: it })), field));
    }
    for text in ["", &too_long] {
        blames(ana.post("tasks", &json!({ "on": ORDERS, "text": text })), "text");
    }
    blames(ana.post("tasks", &json!({ "on": ORDERS, "proposal": { "edits": [] } })), "proposal");
    assert_eq!(ana.get("tasks?tray=mine").ok()["tasks"], json!([]));

    let reason = format!("<script>\u{0}'; -- 売上{}", "é".repeat(4_000));
    let id = id_of(&ana.request(ORDERS, json!({ "reason": reason })).ok());
    assert_eq!(olga.task(&id)["text"], reason);
    blames(olga.says("deny", &id, &too_long), "note");
    blames(olga.says("comment", &id, ""), "note");
    blames(olga.act("assign", &[&id], json!({})), "to");
    blames(olga.act("approve", &[id.as_str(); 1_001], json!({})), "ids");
    for query in ["tasks?tray=all", "tasks?cursor=%00x", "tasks?limit=1001", "products?limit=1001"]
    {
        ana.get(query).refused(400);
    }
    assert_eq!(ana.steps(&id), ["opened"]);

    // The same task twice is decided once, or not at all.
    let twice = olga.act("approve", &[&id, &id], json!({}));
    assert_eq!(ana.steps(&id).len(), if twice.status == 204 { 2 } else { 1 }, "{twice}");
}

fn bad_products_and_verdicts_are_refused(host: Host) {
    let server = company(host);
    let [olga, admin] = people(&server, ["olga", "admin"]);
    for name in ["", " ", &"x".repeat(1_025)] {
        blames(olga.post("products", &json!({ "name": name })), "name");
    }
    for name in ["売上 `a.b`", "!!!"] {
        assert_eq!(olga.post("products", &json!({ "name": name })).ok()["name"], name);
    }
    let product = olga.publishes("Sales", &[BUYERS]);
    let groups = |count| (0..count).map(|n| json!({ "name": format!("g{n}"), "role": "reader" }));
    for (field, value) in [
        ("terms_of_use", json!("x".repeat(64 * 1024 + 1))),
        ("freshness_hours", json!(0)),
        ("access_groups", groups(21).collect()),
        ("access_groups", json!([{ "name": "", "role": "reader" }])),
        ("id", json!(ORDERS)),
    ] {
        blames(olga.import(&[with(published(&product), json!({ field: value }))]), field);
    }
    blames(olga.bundle(&product, json!({ "add": vec![ORDERS; 1_001] })), "add");
    blames(olga.bundle(&product, json!({ "add": [product] })), "add");
    blames(olga.change_grants(&vec![grant("user:bo", "viewer", ORDERS); 1_001], true), "grants");
    olga.get(&product_path(ORDERS)).refused(404);
    assert!((400..500).contains(&admin.edit(&[set(&product, "type", json!("table"))]).status));

    olga.import(&[grant("user:bo", "reader", BUYERS)]).ok();
    let review = format!("reviews/{}", id_of(&olga.awaits(1, "review")[0]));
    blames(olga.post(&review, &json!({ "note": "x".repeat(NOTE_BYTES + 1) })), "note");
    assert!(
        (400..500).contains(&olga.post(&review, &json!({ "verdicts": { "x": "keep" } })).status)
    );
}

/// Also the most that can be listed and decided at once.
fn one_user_has_a_thousand_tasks_pending(host: Host) {
    let server = company(host);
    let [ana, bo, sam] = people(&server, ["ana", "bo", "sam"]);
    let ask = |who: &Person| who.post("tasks", &json!({ "on": ORDERS, "text": "Why?" }));
    let ids = Vec::from_iter((0..1_000).map(|_| id_of(&ask(&ana).ok())));
    for one_more in [ask(&ana), ana.request(ORDERS, json!({}))] {
        assert!(
            (400..500).contains(&one_more.status) && one_more.text.contains("000"),
            "{one_more}"
        );
    }
    assert_eq!(sam.all("tasks?limit=300", "tasks", "id"), ids);
    ask(&bo).ok();
    assert_eq!(sam.get("notifications").ok()["inbox"], 1_001);

    sam.act("resolve", &Vec::from_iter(ids.iter().map(String::as_str)), json!({})).ok();
    assert!(ana.all("tasks?tray=mine&limit=300", "tasks", "id").iter().rev().eq(&ids));
    ask(&ana).ok();
}

fn a_task_has_two_hundred_comments(host: Host) {
    let server = company(host);
    let [ana, olga] = people(&server, ["ana", "olga"]);
    let (id, longest) = (ana.asks_for(ORDERS), "\"".repeat(NOTE_BYTES));
    let taken = (0..210).take_while(|_| ana.says("comment", &id, &longest).status == 204).count();
    assert!((199..=200).contains(&taken), "{taken}");
    assert!((400..500).contains(&ana.says("comment", &id, "More").status));
    olga.approve(&id).ok();
}
