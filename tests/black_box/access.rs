//! Roles, the right that each record needs, and grants that end.

use std::thread::sleep;
use std::time::Duration;

use crate::harness::*;

on_both_hosts!(
    each_role_gives_what_it_says,
    check_names_the_grant_and_keeps_others_rights_private,
    each_record_needs_its_right,
    widening_needs_the_owner,
    a_record_cannot_tell_hidden_from_missing,
    an_edit_keeps_the_links_that_its_author_cannot_see,
    access_ends_on_the_next_request,
);

const DATASET: &str = "pg:db.sales";
const ORDERS: &str = "pg:db.sales.orders";
const ROLES: [&str; 5] = ["viewer", "reader", "writer", "steward", "owner"];

/// Each role has a user of its name, who holds it on the dataset.
fn catalog(host: Host) -> Server {
    let columns = json!([
        { "name": "email", "classification": "Confidential", "policy_tag": "pii.email" },
    ]);
    let cost = json!([{ "name": "center", "type": "string" }]);
    let mut records = vec![
        user("stranger"),
        group("team", json!([])),
        json!({ "kind": "policy_tag", "id": "pii.email" }),
        json!({ "kind": "aspect_type", "id": "cost", "restricted": true, "fields": cost }),
        table(ORDERS, json!({ "classification": "Internal", "columns": columns })),
        table("pg:db.sales.items", json!({})),
        table("pg:db.hr.secret", json!({})),
        term("glossary:board.secret", "Secret", &[]),
        json!({ "kind": "row_policy", "id": "west", "on": ORDERS, "filter": "west" }),
    ];
    for role in ROLES {
        records.extend([user(role), grant(&format!("user:{role}"), role, DATASET)]);
    }
    host.start_with(&records)
}

fn each_role_gives_what_it_says(host: Host) {
    let server = catalog(host);
    for (holder, gives) in [
        ("viewer", "viewer"),
        ("reader", "viewer reader"),
        ("writer", "viewer reader writer"),
        ("steward", "viewer steward"),
        ("owner", "viewer steward owner"),
        ("admin", "viewer steward owner"),
    ] {
        let caller = server.user(holder);
        let held = Vec::from_iter(ROLES.into_iter().filter(|role| caller.may(role, ORDERS)));
        assert_eq!(held.join(" "), gives, "{holder}");
    }
    assert_eq!(server.user("stranger").found(""), NOTHING);
    assert!(!server.user("owner").sees("pg:db"));
    assert_eq!(server.admin().entry(ORDERS)["owners"][0]["principal"], "user:owner");
    server.user("owner").get("status").refused(403);
}

fn check_names_the_grant_and_keeps_others_rights_private(host: Host) {
    let server = catalog(host);
    let about_reader = format!("check?role=reader&on={ORDERS}&user=reader");
    let because = json!({ "principal": "user:reader", "role": "reader", "on": DATASET });
    for asker in ["admin", "owner", "reader"] {
        let answer = server.user(asker).get(&about_reader).ok();
        assert_eq!(answer, json!({ "allowed": true, "because": because }));
    }
    server.user("steward").get(&about_reader).refused(403);
    server.user("stranger").get(&about_reader).refused(404);
    let about_self = |on| server.user("stranger").get(&format!("check?role=viewer&on={on}"));
    assert_eq!(about_self(ORDERS).refused(404), about_self("pg:db.missing").refused(404));
}

/// Each record is refused for all below `least`, changing nothing, and accepted from `least`.
#[track_caller]
fn assert_needs(server: &Server, least: &str, records: &[Value]) {
    let ladder = ["viewer", "writer", "steward", "owner"];
    let below = ladder.into_iter().take_while(|role| *role != least).map(|role| server.user(role));
    let below: Vec<_> = below.collect();
    for record in records.chunks(1) {
        let before = server.admin().export();
        for caller in &below {
            assert_eq!(caller.import(record).refused(403)["line"], 1);
        }
        assert_eq!(server.admin().export(), before);
        server.user(least).import(record).ok();
        assert_ne!(server.admin().export(), before, "{record:?} did nothing");
    }
}

fn each_record_needs_its_right(host: Host) {
    let server = catalog(host);
    let stewards_work = [
        edit(ORDERS, json!({ "description": "edited" })),
        edit(ORDERS, json!({ "classification": "Restricted" })),
        edit("pg:db.sales.new", json!({ "type": "view" })),
        lineage("pg:db.sales.items", ORDERS),
    ];
    assert_needs(&server, "steward", &stewards_work);
    let owners_work = [
        with(grant("group:team", "reader", ORDERS), json!({ "expires": from_now(3600) })),
        grant("group:team", "steward", ORDERS),
        with(grant("group:team", "reader", ORDERS), json!({ "delete": true })),
        edit("pg:db.sales.items", json!({ "delete": true })),
    ];
    assert_needs(&server, "owner", &owners_work);
    let admins_work = [
        user("newcomer"),
        group("team", json!(["user:owner"])),
        json!({ "kind": "aspect_type", "id": "care" }),
        json!({ "kind": "policy_tag", "id": "pii.phone" }),
        edit("pg:db.sales.crawled", json!({ "source": "warehouse" })),
        grant("user:stranger", "viewer", "*"),
        grant("user:owner", "admin", "*"),
    ];
    assert_needs(&server, "admin", &admins_work);
}

fn widening_needs_the_owner(host: Host) {
    let server = catalog(host);
    let column = |fields| json!({ "columns": [with(json!({ "name": "email" }), fields)] });
    server.admin().import(&[edit(DATASET, json!({ "classification": "Confidential" }))]).ok();
    let steward = server.user("steward");
    steward.import(&[edit(ORDERS, json!({ "classification": "Restricted" }))]).ok();
    let widenings = [
        // Taking back a person's word lowers it to the source's.
        edit(ORDERS, json!({ "classification": null })),
        edit(ORDERS, column(json!({ "classification": "Internal" }))),
        edit(ORDERS, json!({ "classification": "Public" })),
        // It has none of its own, but inherits a higher one.
        edit("pg:db.sales.items", json!({ "classification": "Public" })),
        edit(DATASET, json!({ "classification": "Internal" })),
        json!({ "kind": "row_policy", "id": "west", "on": ORDERS, "delete": true }),
    ];
    assert_needs(&server, "owner", &widenings);

    // A right that a request would give does not count for that request.
    let grab = [grant("user:steward", "owner", ORDERS), edit(ORDERS, json!({ "delete": true }))];
    steward.import(&grab).refused(403);
    let owner = server.user("owner");
    assert!(owner.import(&[grant("user:owner", "admin", DATASET)]).status >= 400);
    assert!(owner.import(&[grant("user:owner", "viewer", "aspect_type:cost")]).status >= 400);

    server.admin().import(&[edit(ORDERS, column(json!({ "policy_tag": "pii" })))]).ok();
    steward.import(&[edit(ORDERS, column(json!({ "policy_tag": null })))]).refused(403);
}

fn a_record_cannot_tell_hidden_from_missing(host: Host) {
    let server = catalog(host);
    let owner = server.user("owner");
    for record in [
        edit("pg:db.hr.secret", json!({ "description": "x" })),
        edit("pg:db.hr.secret", json!({ "delete": true })),
        edit("pg:db.hr.secret.below", json!({})),
        edit(ORDERS, json!({ "terms": ["glossary:board.secret"] })),
        edit(ORDERS, json!({ "aspects": { "cost": { "center": 1 } } })),
        grant("user:owner", "viewer", "pg:db.hr.secret"),
        grant("user:owner", "viewer", "aspect_type:cost"),
        lineage("pg:db.hr.secret", ORDERS),
        lineage(ORDERS, "pg:db.hr.secret"),
    ] {
        let renamed = |text: &str| text.replace("secret", "absent").replace("cost", "fame");
        let hidden = owner.import_text(record.to_string());
        let missing = owner.import_text(renamed(&record.to_string()));
        assert!((400..500).contains(&hidden.status), "{hidden}");
        assert_eq!((hidden.status, renamed(&hidden.text)), (missing.status, missing.text));
    }
}

fn an_edit_keeps_the_links_that_its_author_cannot_see(host: Host) {
    let server = catalog(host);
    let links =
        json!({ "terms": ["glossary:board.secret"], "aspects": { "cost": { "center": "a" } } });
    server.admin().import(&[edit(ORDERS, links.clone())]).ok();
    server.user("steward").import(&[edit(ORDERS, json!({ "terms": [], "name": "Orders" }))]).ok();
    let orders = server.admin().entry(ORDERS);
    assert_eq!((&orders["terms"], &orders["aspects"]), (&links["terms"], &links["aspects"]));
}

fn access_ends_on_the_next_request(host: Host) {
    const SECONDS: i64 = 8;
    let server = catalog(host);
    let (admin, stranger) = (server.admin(), server.user("stranger"));
    let direct = grant("user:stranger", "viewer", ORDERS);
    let nested = [
        group("inner", json!(["user:stranger", "group:team"])),
        group("team", json!(["group:inner"])),
        grant("group:team", "viewer", ORDERS),
    ];
    for (giving, taking) in [
        (vec![direct.clone()], with(direct.clone(), json!({ "delete": true }))),
        (vec![direct.clone()], with(direct.clone(), json!({ "expires": from_now(-1) }))),
        (nested.to_vec(), group("inner", json!([]))),
        (nested.to_vec(), json!({ "kind": "group", "id": "inner", "delete": true })),
    ] {
        admin.import(&giving).ok();
        assert!(stranger.sees(ORDERS));
        admin.import(&[taking]).ok();
        assert!(!stranger.sees(ORDERS));
    }

    // Nothing is written when these run out, so no cache is told.
    let expires = from_now(SECONDS);
    let passing = [
        group("team", json!([{ "principal": "user:stranger", "expires": expires }])),
        with(grant("user:viewer", "owner", "pg:db.hr"), json!({ "expires": expires })),
    ];
    let viewer = server.user("viewer");
    admin.import(&passing).ok();
    let rights = || {
        let is_listed_owner = !admin.found("owner:viewer").is_empty();
        [stranger.sees(ORDERS), viewer.sees("pg:db.hr.secret"), is_listed_owner]
    };
    assert_eq!(rights(), [true; 3]);
    sleep(Duration::from_secs(SECONDS.unsigned_abs()));
    assert_eq!(rights(), [false; 3]);
}
