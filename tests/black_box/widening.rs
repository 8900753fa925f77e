//! Widening needs the owner, by every route.

use crate::harness::*;

on_both_hosts!(
    only_an_owner_lowers_a_classification,
    only_the_owner_above_goes_below_what_is_inherited,
    only_an_owner_changes_owners_and_stewards,
    only_an_owner_moves_an_entry_under_other_grants,
    renaming_takes_an_id_only_where_one_may_create,
);

const PAY: &str = "custom:co.hr.pay";
const BONUS: &str = "custom:co.hr.bonus";

/// Sam stewards it all, Tess owns the two tables, and Hal owns what holds them.
fn company(host: Host) -> Server {
    let column = json!({ "name": "salary", "type": "int", "classification": "Restricted" });
    let mut records = ["sam", "tess", "hal", "ana"].map(user).to_vec();
    records.extend([
        edit("custom:co.hr", json!({ "classification": "Confidential" })),
        edit(PAY, json!({ "classification": "Restricted", "columns": [column] })),
        edit(BONUS, json!({})),
        edit("custom:co.open", json!({})),
        grant("user:sam", "steward", "custom:co"),
        grant("user:tess", "owner", PAY),
        grant("user:tess", "owner", BONUS),
        grant("user:tess", "steward", "custom:co.open"),
        grant("user:hal", "owner", "custom:co.hr"),
        grant("user:hal", "steward", "custom:co.open"),
        grant("user:ana", "viewer", "custom:co.open"),
    ]);
    host.start_with(&records)
}

fn only_an_owner_lowers_a_classification(host: Host) {
    let server = company(host);
    let (sam, tess, before) = (server.user("sam"), server.user("tess"), server.admin().export());
    for value in [json!("Confidential"), json!("Unclassified"), json!(""), Value::Null] {
        let own = set(PAY, "classification", value.clone());
        for lowering in [with(own.clone(), json!({ "column": ["salary"] })), own] {
            let edits = [lowering, set(PAY, "description", json!("Pay"))];
            assert_eq!(sam.edit(&edits).refused(403)["line"], 1);
            sam.post("edits", &json!({ "edits": edits, "dry_run": true })).refused(403);
        }
    }
    sam.import(&[edit(PAY, json!({ "classification": "Confidential" }))]).refused(403);
    assert_eq!(server.admin().export(), before);

    // Reverting one's own raise is a lowering like any other.
    sam.edit(&[set(BONUS, "classification", json!("Restricted"))]).ok();
    let revert = [with(set(BONUS, "classification", Value::Null), json!({ "was": "Restricted" }))];
    sam.edit(&revert).refused(403);
    tess.edit(&revert).ok();
    assert_eq!(sam.entry(BONUS)["classification"], "Confidential");
}

fn only_the_owner_above_goes_below_what_is_inherited(host: Host) {
    let server = company(host);
    let [sam, tess, hal] = ["sam", "tess", "hal"].map(|name| server.user(name));
    let public = |id| json!({ "id": id, "classification": "Public" });
    for caller in [&sam, &tess] {
        caller.edit(&[set(BONUS, "classification", json!("Public"))]).refused(403);
        caller.post("entries", &public("custom:co.hr.bonus.new")).refused(403);
        caller.post("entries", &public("custom:co.hr.bonus.deep.new")).refused(403);
        caller.import(&[edit("custom:co.hr.bonus.new", public(BONUS))]).refused(403);
        caller.move_entry(BONUS, "custom:co.open.bonus").refused(403);
    }
    assert!(!server.user("ana").sees("custom:co.open.bonus"));
    hal.post("entries", &public("custom:co.hr.new")).ok();
    hal.move_entry(BONUS, "custom:co.open.bonus").ok();
    assert_eq!(server.user("ana").entry("custom:co.open.bonus")["classification"], "Unclassified");
}

fn only_an_owner_changes_owners_and_stewards(host: Host) {
    let server = company(host);
    let (sam, tess) = (server.user("sam"), server.user("tess"));
    let edits = [
        set(PAY, "owner:user:sam", json!(true)),
        set(PAY, "steward:user:ana", json!(true)),
        set(PAY, "owner:user:tess", Value::Null),
    ];
    edits.chunks(1).for_each(|edit| drop(sam.edit(edit).refused(403)));
    let grants = format!("grants?on={}", encode(PAY));
    sam.get(&grants).refused(403);
    server.user("ana").get(&grants).refused(404);
    tess.edit(&[set(PAY, "owner:user:nobody", json!(true))]).refused(400);

    tess.edit(&edits).ok();
    assert_eq!(sorted(each(&sam.get(&grants).ok()["grants"], "role")), ["owner", "steward"]);
    assert_eq!(sam.entry(PAY)["own_owners"], json!(["user:sam"]));
    assert!(server.user("ana").may("steward", PAY));
    assert!(!tess.sees(PAY));
}

fn only_an_owner_moves_an_entry_under_other_grants(host: Host) {
    let server = company(host);
    let (admin, sam, ana) = (server.admin(), server.user("sam"), server.user("ana"));
    let lapsed =
        with(grant("user:ana", "viewer", "custom:co.b"), json!({ "expires": from_now(-9) }));
    admin
        .import(&[edit("custom:co.a.notes", json!({})), edit("custom:co.b", json!({})), lapsed])
        .ok();
    sam.move_entry("custom:co.a.notes", "custom:co.b.notes").ok();
    sam.move_entry("custom:co.b.notes", "custom:co.open.notes").refused(403);
    sam.move_entry("custom:co.b", "custom:co.open.b").refused(403);
    assert_eq!(ana.found("notes"), NOTHING);

    admin.import(&[grant("user:sam", "owner", "custom:co.b.notes")]).ok();
    sam.move_entry("custom:co.b.notes", "custom:co.open.notes").ok();
    assert_eq!(ana.found("notes"), ["notes"]);
    sam.move_entry("custom:co.open.notes", "custom:co.a.notes").ok();
    assert_eq!(ana.found("notes"), NOTHING);
    ana.get(&entry_path("custom:co.open.notes")).refused(404);
}

/// Or the owner of one table could sit on the id of the next one to be crawled.
fn renaming_takes_an_id_only_where_one_may_create(host: Host) {
    let server = company(host);
    server.user("tess").move_entry(BONUS, "custom:co.hr.reviews").refused(403);
    server.user("sam").move_entry("custom:co", "custom:rival").refused(403);
    server.user("sam").move_entry(BONUS, "custom:co.hr.awards").ok();
    assert!(server.user("tess").may("owner", "custom:co.hr.awards"));
}
