//! Access reviews, from opening to the signed record.

use std::collections::BTreeSet;

use super::*;

on_both_hosts!(
    an_owner_keeps_or_revokes_each_reader_and_signs,
    a_review_says_what_else_a_revocation_closes,
    many_reviews_open_once_each,
    a_signed_review_never_changes,
    a_reader_from_above_is_referred_to_the_owner_above,
    a_table_with_its_own_owner_has_its_own_review,
    reviews_come_round_by_classification,
    a_review_exports_as_csv_with_formulas_as_text,
    joining_a_reading_group_oneself_is_flagged,
    what_a_contract_only_describes_is_not_reviewed,
);

fn read(owner: &Person, id: &str) -> Value {
    owner.get(&format!("reviews/{id}")).ok()
}

#[track_caller]
fn reader(review: &Value, principal: &str) -> Value {
    let mut readers = items(&review["readers"]).iter();
    let found = readers.find(|reader| reader["way"]["party"]["principal"] == principal);
    found.unwrap_or_else(|| panic!("{principal} is not in {review}")).clone()
}

/// Gives these verdicts, by principal.
fn judge(owner: &Person, id: &str, verdicts: &[(&str, &str)], sign: bool) -> Answer {
    let review = read(owner, id);
    let verdicts = verdicts.iter().map(|(who, verdict)| (id_of(&reader(&review, who)), *verdict));
    let body = json!({ "verdicts": verdicts.collect::<Value>(), "sign": sign, "note": "Checked" });
    owner.post(&format!("reviews/{id}"), &body)
}

fn an_owner_keeps_or_revokes_each_reader_and_signs(host: Host) {
    let server = company(host);
    let [olga, omar, ana, bo, uma, sam] =
        people(&server, ["olga", "omar", "ana", "bo", "uma", "sam"]);
    let request = ana.asks_for(BUYERS);
    olga.approve(&request).ok();
    olga.import(&[grant("user:olga", "reader", BUYERS), grant("user:bo", "writer", BUYERS)]).ok();
    olga.import(&[grant("user:sam", "reader", ORDERS)]).ok();
    olga.approve(&uma.asks_for(&olga.publishes("Buyers", &[BUYERS]))).ok();
    let task = &olga.awaits(1, "review")[0];
    let id = id_of(task);
    assert_eq!([&task["on"]["id"], &task["author"]], [&json!(SALES), &Value::Null]);
    assert_eq!(day_of(&task["due"]), 30);
    sam.get(&format!("reviews/{id}")).refused(404);

    let review = read(&olga, &id);
    assert_eq!(review["classification"], "Confidential");
    assert_eq!(items(&review["tables"]).len(), 1);
    assert_eq!(review["tables"][0]["table"]["id"], BUYERS);
    assert_eq!(review["tables"][0]["quality"], Value::Null);
    let readers = items(&review["readers"]);
    assert_eq!(readers.len(), 4, "{review}");
    assert!(readers.iter().all(|reader| reader["last_used"].is_null()));
    let flagged = readers.iter().filter(|reader| reader["self_granted"] == true);
    assert_eq!(Vec::from_iter(flagged.map(|reader| &reader["way"]["party"]["name"])), ["Olga"]);
    let product = readers.iter().find(|reader| reader["way"]["route"] == "product").unwrap();
    let product = product["way"]["party"]["principal"].as_str().unwrap();

    judge(&olga, &id, &[("user:ana", "revoke"), (product, "revoke")], false).ok();
    assert!(ana.reads(BUYERS), "verdicts take effect on signing");
    judge(&omar, &id, &[("user:bo", "revoke")], true).refused(409);
    for closing in ["approve", "deny", "resolve", "withdraw"] {
        assert!((400..500).contains(&olga.says(closing, &id, "Skip it").status));
    }
    judge(&omar, &id, &[("user:bo", "revoke"), ("user:olga", "keep")], true).ok();
    assert_eq!([&ana, &bo, &uma, &olga].map(|it| it.reads(BUYERS)), [false, false, false, true]);
    assert_eq!(ana.told_of(&request), ["approved", "revoked"]);
    assert_eq!(olga.task(&id)["state"], "done");
    assert_eq!(read(&olga, &id)["signature"]["by"]["name"], "Omar");
}

fn a_review_says_what_else_a_revocation_closes(host: Host) {
    let server = company(host);
    let [olga, ana] = people(&server, ["olga", "ana"]);
    olga.import(&[grant("user:bo", "reader", BUYERS)]).ok();
    olga.approve(&ana.asks_for(SALES)).ok();
    let mut reviews = olga.awaits(2, "review").into_iter().map(|task| read(&olga, &id_of(&task)));
    let review = reviews.find(|review| review["classification"] == "Confidential").unwrap();
    let others = ["user:ana", "user:bo"].map(|who| reader(&review, who)["other_tables"].clone());
    assert_eq!(others, [2, 0]);
}

/// More than one slice of a round.
fn many_reviews_open_once_each(host: Host) {
    let server = company(host);
    let [hana, admin] = people(&server, ["hana", "admin"]);
    let secret = |n| table(&format!("pg:hr.d{n}.pay"), json!({ "classification": "Confidential" }));
    admin.import(&Vec::from_iter((0..44).map(secret))).ok();
    let reading = grant("user:uma", "reader", "pg:hr");
    hana.import(std::slice::from_ref(&reading)).ok();
    let on: BTreeSet<_> = hana.awaits(45, "review").iter().map(|it| it["on"].to_string()).collect();
    assert_eq!(on.len(), 45);
    hana.import(&[with(reading, json!({ "delete": true }))]).ok();
    wait_until("all have closed", || hana.tasks("inbox", "review").is_empty());
    assert_eq!(hana.tasks("closed", "review").len(), 45);
}

fn a_signed_review_never_changes(host: Host) {
    let mut server = company(host);
    let [olga, admin] = people(&server, ["olga", "admin"]);
    olga.import(&[grant("group:analysts", "reader", BUYERS)]).ok();
    let id = id_of(&olga.awaits(1, "review")[0]);
    judge(&olga, &id, &[("group:analysts", "keep")], false).ok();

    // Nobody signs for a reader whom they have not seen.
    olga.import(&[grant("user:uma", "reader", BUYERS)]).ok();
    judge(&olga, &id, &[], true).refused(409);
    judge(&olga, &id, &[("user:uma", "revoke")], true).ok();
    let record = |olga: &Person| (read(olga, &id), olga.get(&format!("reviews/{id}/csv")).text);
    let signed = record(&olga);
    assert_eq!(reader(&signed.0, "user:uma")["verdict"], "revoke");
    assert_eq!(
        principals(&reader(&signed.0, "group:analysts")["way"]["members"]),
        ["user:ana", "user:bo"]
    );

    for signer in [&olga, &admin] {
        judge(signer, &id, &[("user:uma", "keep")], false).refused(409);
        judge(signer, &id, &[], true).refused(409);
    }
    admin
        .import(&[
            with(user("olga"), json!({ "name": "Olga Married" })),
            group("analysts", json!(["user:hana"])),
            edit(BUYERS, json!({ "name": "Clients", "classification": "Public" })),
            edit(SALES, json!({ "name": "Trade" })),
            table("pg:shop.sales.leads", json!({ "classification": "Confidential" })),
        ])
        .ok();
    assert_eq!(record(&olga), signed);
    admin.import(&[deleted(edit(BUYERS, json!({})))]).ok();
    go_to_day(&mut server, 400);
    assert_eq!(record(&people(&server, ["olga"])[0]), signed);
}

fn a_reader_from_above_is_referred_to_the_owner_above(host: Host) {
    let server = company(host);
    let [olga, pia, uma, admin] = people(&server, ["olga", "pia", "uma", "admin"]);
    admin.import(&[deleted(edit(CARDS, json!({}))), grant("user:uma", "reader", SHOP)]).ok();
    let id = id_of(&olga.awaits(1, "review")[0]);
    assert_eq!(reader(&read(&olga, &id), "user:uma")["way"]["revocable"], false);
    judge(&olga, &id, &[("user:uma", "revoke")], true).ok();
    assert!(uma.reads(BUYERS), "Olga does not own the shop");
    let inbox = pia.get("tasks").ok();
    assert_eq!(items(&inbox["tasks"]).len(), 1);
    assert_eq!(inbox["tasks"][0]["on"]["id"], SHOP);
    assert!(inbox.to_string().contains("Uma"), "{inbox}");
}

fn a_table_with_its_own_owner_has_its_own_review(host: Host) {
    let server = company(host);
    let [olga, hana, admin] = people(&server, ["olga", "hana", "admin"]);
    let (leads, unowned) = ("pg:shop.sales.leads", "pg:lab.scratch.patients");
    admin
        .import(&[
            table(leads, json!({ "classification": "Confidential" })),
            table(unowned, json!({ "classification": "Restricted" })),
            grant("user:hana", "owner", leads),
            until(9, grant("user:uma", "reader", SALES)),
            until(9, grant("user:uma", "reader", unowned)),
        ])
        .ok();
    let tables = |owner: &Person, count| {
        let reviews = owner.awaits(count, "review").into_iter().map(|it| read(owner, &id_of(&it)));
        let tables = reviews.flat_map(|review| items(&review["tables"]).to_vec());
        sorted(tables.map(|listed| id_of(&listed["table"])).collect())
    };
    assert_eq!(tables(&olga, 2), [BUYERS, CARDS]);
    assert_eq!(tables(&hana, 1), [leads], "the pay table has no reader to review");
    assert_eq!(tables(&admin, 1), [unowned]);
}

fn reviews_come_round_by_classification(host: Host) {
    let mut server = company(host);
    server.admin().import(&[grant("user:uma", "reader", SALES)]).ok();
    let mut sign_on_day = |day, count| {
        go_to_day(&mut server, day);
        let [olga] = people(&server, ["olga"]);
        let signed = olga.awaits(count, "review").into_iter().map(|task| {
            judge(&olga, &id_of(&task), &[("user:uma", "keep")], true).ok();
            read(&olga, &id_of(&task))["classification"].as_str().unwrap().to_owned()
        });
        sorted(signed.collect())
    };
    assert_eq!(sign_on_day(0, 2), ["Confidential", "Restricted"]);
    assert_eq!(sign_on_day(93, 1), ["Restricted"]);

    go_to_day(&mut server, 186);
    let [olga] = people(&server, ["olga"]);
    let open = olga.awaits(2, "review");
    assert!(open.iter().all(|task| task["overdue"] == false));
    assert_eq!(olga.tasks("closed", "review").len(), 3);

    // One that is never signed grows overdue, and gets no second beside it.
    go_to_day(&mut server, 400);
    let [olga] = people(&server, ["olga"]);
    wait_until("Olga is reminded", || {
        open.iter().all(|it| olga.told_of(&id_of(it)) == ["escalated"])
    });
    assert!(olga.awaits(2, "review").iter().all(|task| task["overdue"] == true));
}

fn a_review_exports_as_csv_with_formulas_as_text(host: Host) {
    let server = company(host);
    let [olga, admin] = people(&server, ["olga", "admin"]);
    let (formula, leads) = ("=HYPERLINK(\"x\",\"a, b\")", "pg:shop.sales.leads");
    admin
        .import(&[
            deleted(edit(CARDS, json!({}))),
            with(user("uma"), json!({ "name": formula })),
            table(leads, json!({ "name": "+leads", "classification": "Confidential" })),
            grant("user:uma", "reader", SALES),
            grant("user:bo", "reader", leads),
        ])
        .ok();
    let id = id_of(&olga.awaits(1, "review")[0]);
    judge(&olga, &id, &[("user:uma", "keep"), ("user:bo", "revoke")], true).ok();

    let answer = olga.get(&format!("reviews/{id}/csv"));
    assert_eq!(answer.header("content-type"), "text/csv; charset=utf-8");
    let rows = csv::Reader::from_reader(answer.text.as_bytes()).into_deserialize();
    let rows: Vec<Vec<String>> = rows.map(Result::unwrap).collect();
    let with_cell = |text: &str| rows.iter().filter(|row| row.iter().any(|it| it == text)).count();
    assert_eq!(rows.len(), 3, "a row for each reader of each table: {answer}");
    assert_eq!([with_cell(BUYERS), with_cell(leads)], [1, 2]);
    assert_eq!([with_cell("keep"), with_cell("revoke"), with_cell("unknown")], [2, 1, 3]);
    assert_eq!(with_cell(&format!("'{formula}")), 2);
    assert!(!rows.concat().iter().any(|cell| cell.starts_with(['=', '+', '@'])), "{answer}");
    assert!(answer.text.contains("Olga") && !answer.text.contains("unused"), "{answer}");
}

fn joining_a_reading_group_oneself_is_flagged(host: Host) {
    let server = company(host);
    let [olga, admin] = people(&server, ["olga", "admin"]);
    admin
        .import(&[group("inner", json!(["user:bo"])), group("outer", json!(["group:inner"]))])
        .ok();
    olga.import(&[grant("group:outer", "reader", BUYERS)]).ok();
    let id = id_of(&olga.awaits(1, "review")[0]);
    let is_flagged = || reader(&read(&olga, &id), "group:outer")["self_granted"] == true;
    assert!(!is_flagged());
    admin.post("groups/inner/members", &json!({ "principal": "user:admin" })).ok();
    assert!(is_flagged());
}

fn what_a_contract_only_describes_is_not_reviewed(host: Host) {
    let server = company(host);
    let [olga, uma] = people(&server, ["olga", "uma"]);
    let product = olga.publishes("Sales", &[BUYERS]);
    olga.import(&[edit(&format!("{product}.described"), json!({ "type": "table" }))]).ok();
    olga.approve(&uma.asks_for(&product)).ok();
    assert_eq!(olga.awaits(1, "review")[0]["on"]["id"], SALES);
}
