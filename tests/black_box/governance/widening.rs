//! Widening needs the owner also where a steward or a product's owner could go round them. The
//! top-level `widening` has edits, reverts and moves.

use super::*;

on_both_hosts!(
    no_route_lets_a_steward_widen,
    a_proposal_gives_its_approver_no_new_right,
    a_product_borrows_no_other_products_tables,
    nobody_joins_or_extends_a_managed_group,
    moving_under_approved_access_needs_the_owner,
    a_product_opens_nothing_that_was_not_consented_to,
);

fn managed_group(owner: &Person, on: &str) -> String {
    let grants = owner.get(&format!("grants?on={}", encode(on))).ok();
    let grants =
        principals(&items(&grants["grants"]).iter().map(|it| it["party"].clone()).collect());
    let managed = |it: &String| it.starts_with("group:access:") || it.starts_with("group:product:");
    grants.into_iter().find(managed).expect("no managed group has a grant here")
}

#[track_caller]
fn is_refused(answer: Answer) {
    assert!((400..500).contains(&answer.status), "{answer}");
}

/// Each is refused for the steward, changing nothing, and then done by the owner.
fn no_route_lets_a_steward_widen(host: Host) {
    let server = company(host);
    let [sam, olga, admin] = people(&server, ["sam", "olga", "admin"]);
    let sheet = |caller: &Person, text: String| {
        caller.call("POST", "sheet?on_conflict=overwrite", text.as_bytes())
    };
    let revert = |caller: &Person, id: &str| {
        let history = caller.get(&format!("{}/history", entry_path(id))).ok();
        let change = &history["events"][0]["changes"][0];
        let undo = set(id, change["field"].as_str().unwrap(), change["before"].clone());
        caller.edit(&[with(undo, json!({ "was": change["after"] }))])
    };
    let column = |fields| json!({ "columns": [with(json!({ "name": "c" }), fields)] });
    let policy =
        |id: &str, filter| json!({ "kind": "row_policy", "id": "p", "on": id, "filter": filter });
    let proposal = |caller: &Person, id: &str| {
        let edits = json!({ "edits": [set(id, "classification", json!("Public"))] });
        let task = admin.post("tasks", &json!({ "on": id, "proposal": edits })).ok();
        caller.says("approve", &id_of(&task), "")
    };
    type Widening<'a> = &'a dyn Fn(&Person, &str) -> Answer;
    let widenings: [Widening; 19] = [
        &|by, id| by.edit(&[set(id, "classification", json!("Public"))]),
        &|by, id| by.import(&[edit(id, json!({ "classification": "Public" }))]),
        &|by, id| sheet(by, format!("ID,Classification\n{id},Public")),
        &|by, id| sheet(by, format!("ID,Column,Classification\n{id},c,Public")),
        &|by, id| by.import(&[edit(id, column(json!({ "classification": null })))]),
        &proposal,
        &|by, id| by.import(&[edit(id, column(json!({ "policy_tag": null })))]),
        &|by, id| by.import(&[edit(id, column(json!({ "policy_tag": "open" })))]),
        &|by, id| by.import(&[deleted(policy(id, "west"))]),
        &|by, id| by.import(&[policy(id, "true")]),
        &|by, id| by.edit(&[set(id, "owner:user:bo", json!(true))]),
        &|by, id| sheet(by, format!("ID,Stewards\n{id},bo")),
        &revert,
        &|by, id| by.import(&[grant("group:everyone", "viewer", id)]),
        &|by, id| by.import(&[until(99, grant("user:bo", "reader", id))]),
        &|by, id| by.change_grants(&[grant("user:sam", "reader", id)], false),
        &|by, id| by.change_grants(&[grant("user:sam", "owner", id)], false),
        &|by, id| by.import(&[delegation(id)]),
        &|by, id| by.move_entry(id, "pg:lab.scratch.moved"),
    ];
    for tag in ["pii", "open"] {
        let owned = grant("user:olga", "owner", &format!("policy_tag:{tag}"));
        admin.import(&[json!({ "kind": "policy_tag", "id": tag }), owned]).ok();
    }
    admin.import(&["user:sam", "user:olga"].map(|who| grant(who, "steward", "pg:lab"))).ok();
    admin.import(&[grant("user:uma", "viewer", "pg:lab")]).ok();
    for (n, widen) in widenings.into_iter().enumerate() {
        let id = &format!("{SALES}.t{n}");
        let tagged =
            json!({ "type": "text", "classification": "Confidential", "policy_tag": "pii" });
        let protected = edit(id, with(column(tagged), json!({ "classification": "Confidential" })));
        let held = [until(5, grant("user:bo", "reader", id)), grant("user:uma", "steward", id)];
        admin.import(&[&[protected, policy(id, "west")], held.as_slice()].concat()).ok();
        olga.import(&[deleted(held[1].clone())]).ok();

        let before = admin.export();
        widen(&sam, id).refused(403);
        assert_eq!(admin.export(), before, "widening {n}");
        widen(&olga, id).ok();
        assert_ne!(admin.export(), before, "widening {n} did nothing");
    }
}

fn a_proposal_gives_its_approver_no_new_right(host: Host) {
    let server = company(host);
    let [ana, sam, admin] = people(&server, ["ana", "sam", "admin"]);
    let before = admin.export();
    for edit in [
        set(ORDERS, "owner:user:ana", json!(true)),
        set(ORDERS, "steward:user:ana", json!(true)),
        // Whoever approves reads "a change to orders".
        set(BUYERS, "description", json!("Another entry")),
    ] {
        ana.post("tasks", &json!({ "on": ORDERS, "proposal": { "edits": [edit] } })).refused(400);
    }
    let lowering = json!({ "edits": [set(BUYERS, "classification", json!("Public"))] });
    let own = id_of(&sam.post("tasks", &json!({ "on": BUYERS, "proposal": lowering })).ok());
    sam.says("approve", &own, "").refused(403);
    assert_eq!(admin.export(), before);
}

fn a_product_borrows_no_other_products_tables(host: Host) {
    let server = company(host);
    let [olga, hana, sam, uma] = people(&server, ["olga", "hana", "sam", "uma"]);
    let staff = hana.publishes("Staff", &[PAY]);
    let theirs = managed_group(&hana, PAY);
    let product = olga.publishes("Sales", &[]);
    for taken in [theirs.trim_start_matches("group:"), &theirs, "analysts", "everyone"] {
        let groups = json!([{ "name": "Taken", "role": "reader", "group": taken }]);
        is_refused(olga.import(&[with(published(&product), json!({ "access_groups": groups }))]));
    }
    is_refused(olga.import(&[published(&staff)]));

    // A steward may start a product, but has to ask for each table.
    let his = sam.publishes("Orders", &[ORDERS]);
    sam.approve(&uma.asks_for(&his)).ok();
    olga.approve(&uma.asks_for(&product)).ok();
    assert_eq!([uma.sees(ORDERS), uma.sees(PAY)], [false; 2]);

    // Owning a product gives no way into it but by someone else's approval.
    olga.says("approve", &id_of(&olga.awaits(1, "consent")[0]), "").ok();
    sam.approve(&sam.asks_for(&his)).refused(403);
    assert_eq!([uma.reads(ORDERS), sam.reads(ORDERS)], [true, false]);
}

fn nobody_joins_or_extends_a_managed_group(host: Host) {
    let server = company(host);
    let [olga, hana, ana, admin] = people(&server, ["olga", "hana", "ana", "admin"]);
    olga.approve(&ana.asks_for(ORDERS)).ok();
    hana.publishes("Staff", &[PAY]);
    let before = admin.export();
    for managed in [managed_group(&olga, ORDERS), managed_group(&hana, PAY)] {
        is_refused(
            olga.import(&[group(managed.trim_start_matches("group:"), json!(["user:olga"]))]),
        );
        is_refused(olga.import(&[grant(&managed, "reader", BUYERS)]));
        is_refused(olga.edit(&[set(BUYERS, &format!("owner:{managed}"), json!(true))]));
        for caller in [&olga, &admin] {
            is_refused(caller.change_grants(&[grant(&managed, "reader", BUYERS)], false));
        }
    }
    assert_eq!(admin.export(), before);
}

fn moving_under_approved_access_needs_the_owner(host: Host) {
    let server = company(host);
    let [sam, olga, ana, admin] = people(&server, ["sam", "olga", "ana", "admin"]);
    let [asked, delegated, apart] =
        ["asked", "delegated", "apart"].map(|it| format!("{SALES}.{it}"));
    admin.import(&[&asked, &delegated, &apart].map(|id| edit(id, json!({ "type": "table" })))).ok();
    olga.approve(&ana.asks_for(&asked)).ok();
    olga.import(&[delegation(&delegated)]).ok();
    // Under the second, Sam could approve a request for it.
    for parent in [asked, delegated] {
        sam.move_entry(&apart, &format!("{parent}.apart")).refused(403);
    }
}

fn a_product_opens_nothing_that_was_not_consented_to(host: Host) {
    let server = company(host);
    let [olga, hana, uma, admin] = people(&server, ["olga", "hana", "uma", "admin"]);
    hana.import(&[grant("user:olga", "viewer", PAY)]).ok();
    let product = olga.publishes("Sales", &[ORDERS, PAY]);
    hana.says("approve", &id_of(&hana.awaits(1, "consent")[0]), "").ok();

    // No role on the product is a role on its tables.
    olga.import(&["reader", "owner"].map(|role| grant("user:uma", role, &product))).ok();
    assert!(!uma.sees(PAY) && !olga.reads(PAY));

    // Its owner may not make Hana's table look harmless, and so grant it for longer.
    admin.edit(&[set(PAY, "classification", json!("Restricted"))]).ok();
    olga.edit(&[set(&product, "classification", json!("Public"))]);
    let asked = uma.request(&product, json!({ "days": 365 }));
    if asked.status != 400 {
        assert_eq!(day_of(&olga.approve(&id_of(&asked.ok())).ok()["request"]["expires"]), 90);
    }
}
