//! Editing single fields, conflicts, history and reverting.

use crate::harness::*;

on_both_hosts!(
    an_edit_is_read_and_found_at_once_and_outlives_a_crawl,
    two_people_editing_one_field_get_a_conflict,
    a_name_or_type_that_was_only_shown_is_no_conflict,
    of_two_edits_of_a_field_the_later_wins,
    a_bad_edit_is_named_and_nothing_changes,
    a_dry_run_reports_and_changes_nothing,
    a_report_has_the_changes_that_follow_many_unchanged_entries,
    every_column_of_the_widest_table_can_be_edited_at_once,
    history_says_who_changed_what_and_can_be_reverted,
    history_is_paged_to_its_end_however_large_its_events,
    a_change_too_large_to_keep_is_still_an_event,
    an_owner_whose_grant_had_expired_is_seen_to_return,
    a_bulk_edit_can_skip_what_one_may_not_edit,
    an_entry_is_created_once,
    naming_a_steward_again_keeps_their_end,
    a_reverted_label_follows_its_source_again,
);

const ORDERS: &str = "pg:db.shop.orders";
const NET: &str = "glossary:trade.net";

fn crawl(description: &str) -> Value {
    let columns = json!([
        { "name": "total", "type": "numeric" },
        { "name": "buyer", "type": "record", "fields": [{ "name": "e.mail", "type": "text" }] },
    ]);
    let labels = json!({ "tier": "1" });
    table(ORDERS, json!({ "description": description, "labels": labels, "columns": columns }))
}

fn shop(host: Host) -> Server {
    host.start_with(&[
        with(user("sam"), json!({ "name": "Sam" })),
        user("sue"),
        user("vic"),
        crawl("Crawled"),
        term(NET, "Net", &[]),
        grant("user:sam", "steward", "pg:db.shop"),
        grant("user:sue", "steward", "pg:db.shop"),
        grant("user:vic", "viewer", "pg:db.shop"),
        grant("group:everyone", "viewer", "glossary:trade"),
    ])
}

fn describe(was: &str, value: &str) -> Value {
    with(set(ORDERS, "description", json!(value)), json!({ "was": was }))
}

fn history(caller: &Caller) -> Value {
    caller.get(&format!("{}/history", entry_path(ORDERS))).ok()["events"].take()
}

fn an_edit_is_read_and_found_at_once_and_outlives_a_crawl(host: Host) {
    let mut server = shop(host);
    let sam = server.user("sam");
    sam.edit(&[
        set(ORDERS, "description", json!("Every *checkout*")),
        set(ORDERS, "label:team", json!("tills")),
        set(ORDERS, "label:tier", Value::Null),
        set_on_column(ORDERS, &["total"], &format!("term:{NET}"), json!(true)),
        set_on_column(ORDERS, &["buyer", "e.mail"], "description", json!("Lowercased")),
        set_on_column(ORDERS, &["buyer", "e.mail"], "classification", json!("Confidential")),
    ])
    .ok();
    for query in ["checkout", "label:team:tills", "term:net", "lowercased"] {
        assert_eq!(sam.ranked(query), [ORDERS], "{query}");
    }
    server.admin().import(&[crawl("Crawled again")]).ok();
    server.restart();

    let entry = server.user("vic").entry(ORDERS);
    assert_eq!(entry["description"], "Every *checkout*");
    assert_eq!(entry["labels"], json!({ "team": "tills" }));
    assert_eq!(entry["classification"], "Confidential");
    assert_eq!(entry["columns"][0]["terms"], json!([NET]));
    assert_eq!(entry["columns"][1]["fields"][0]["description"], "Lowercased");
}

fn two_people_editing_one_field_get_a_conflict(host: Host) {
    let server = shop(host);
    let (sam, sue) = (server.user("sam"), server.user("sue"));
    sam.edit(&[describe("Crawled", "Sam's")]).ok();

    let label = with(set(ORDERS, "label:team", json!("tills")), json!({ "was": null }));
    let problem = sue.edit(&[label.clone(), describe("Crawled", "Sue's")]).refused(409);
    assert_eq!((&problem["line"], &problem["field"]), (&json!(2), &json!("description")));
    assert_eq!(sue.entry(ORDERS)["description"], "Sam's");
    assert_eq!(sue.entry(ORDERS)["labels"], json!({ "tier": "1" }));

    // Another field is no conflict, and nor is sending the same edit again.
    sue.edit(&[label]).ok();
    assert_eq!(sam.edit(&[describe("Crawled", "Sam's")]).ok()["summary"]["unchanged"], 1);

    let statuses = std::thread::scope(|scope| {
        let race = |name: &'static str| {
            let caller = server.user("sue");
            scope.spawn(move || caller.edit(&[describe("Sam's", name)]).status)
        };
        ["a", "b", "c", "d"].map(race).map(|racer| racer.join().unwrap())
    });
    assert_eq!(sorted(statuses.to_vec()), [200, 409, 409, 409]);
}

fn a_name_or_type_that_was_only_shown_is_no_conflict(host: Host) {
    let server = shop(host);
    let (sam, id) = (server.user("sam"), "pg:db.shop");
    let seen = sam.entry(id);
    for field in ["name", "type"] {
        let change = |value| with(set(id, field, json!(value)), json!({ "was": seen[field] }));
        sam.edit(&[change("store")]).ok();
        sam.edit(&[change("market")]).refused(409);
        assert_eq!(sam.entry(id)[field], "store");
    }
}

fn of_two_edits_of_a_field_the_later_wins(host: Host) {
    let server = shop(host);
    let sam = server.user("sam");
    let link = |value| set(ORDERS, &format!("term:{NET}"), value);
    sam.edit(&[describe("Crawled", "First"), describe("Crawled", "Crawled")]).ok();
    assert_eq!(sam.entry(ORDERS)["description"], "Crawled");
    sam.edit(&[describe("Crawled", "First"), describe("First", "Second")]).ok();
    sam.edit(&[link(Value::Null), link(json!(true))]).ok();
    let entry = sam.entry(ORDERS);
    assert_eq!((&entry["description"], &entry["terms"]), (&json!("Second"), &json!([NET])));
}

fn a_bad_edit_is_named_and_nothing_changes(host: Host) {
    let server = shop(host);
    let (sam, before) = (server.user("sam"), server.admin().export());
    let faults = [
        (400, set(ORDERS, "description", json!(7))),
        (400, set(ORDERS, "classification", json!("Secret"))),
        (400, set(ORDERS, "label:", json!("x"))),
        (400, set(ORDERS, "label:long", json!("x".repeat(1025)))),
        (400, set(ORDERS, "aspect:unknown", json!({}))),
        (400, set(ORDERS, "term:pg:db.shop", json!(true))),
        (400, set(ORDERS, &format!("term:{NET}"), json!("yes"))),
        (400, set_on_column(ORDERS, &["buyer.e.mail"], "description", json!("x"))),
        (400, set_on_column(ORDERS, &["total"], "synonyms", json!(["sum"]))),
        (403, set(NET, "description", json!("x"))),
        (404, set("pg:db", "description", json!("hidden"))),
        (404, set("pg:db.shop.missing", "description", json!("x"))),
    ];
    for (status, fault) in faults {
        let edits = [describe("Crawled", "New"), fault, set(ORDERS, "label:a", json!("b"))];
        assert_eq!(sam.edit(&edits).refused(status)["line"], 2, "{}", edits[1]);
    }
    sam.edit(&[set(ORDERS, "colour", json!("red"))]).refused(400);
    sam.edit(&vec![describe("Crawled", "New"); 10_001]).refused(413);
    server.user("vic").edit(&[describe("Crawled", "New")]).refused(403);
    assert_eq!(server.admin().export(), before);
}

fn a_dry_run_reports_and_changes_nothing(host: Host) {
    let server = shop(host);
    let (sam, before) = (server.user("sam"), server.admin().export());
    let edits = [describe("Crawled", "Rehearsed")];
    let report = sam.post("edits", &json!({ "edits": edits, "dry_run": true })).ok();
    let change = json!({ "field": "description", "before": "Crawled", "after": "Rehearsed" });
    assert_eq!(
        report["entries"],
        json!([{ "id": ORDERS, "what": "updated", "changes": [change] }])
    );
    assert_eq!(server.admin().export(), before);
    assert_eq!(sam.found("rehearsed"), NOTHING);
    assert!(!history(&sam).to_string().contains("Rehearsed"));
    assert_eq!(sam.edit(&edits).ok(), report);
}

fn a_report_has_the_changes_that_follow_many_unchanged_entries(host: Host) {
    let ids = Vec::from_iter((0..2_100).map(|n| format!("pg:db.many.t{n:04}")));
    let labelled = |(n, id): (usize, &String)| {
        table(id, json!({ "labels": { "state": if n < 1_050 { "done" } else { "due" } } }))
    };
    let server = host.start_with(&Vec::from_iter(ids.iter().enumerate().map(labelled)));
    let edits = Vec::from_iter(ids.iter().map(|id| set(id, "label:state", json!("done"))));
    let report = server.admin().edit(&edits).ok();
    assert_eq!([&report["summary"]["unchanged"], &report["summary"]["updated"]], [1_050, 1_050]);
    assert_eq!(each(&report["entries"], "id"), ids[1_050..2_050]);
    for entry in report["entries"].as_array().unwrap() {
        assert_eq!(each(&entry["changes"], "before"), ["due"], "{entry}");
    }
}

/// Work that grew with edits times columns would outlast the client's patience here.
fn every_column_of_the_widest_table_can_be_edited_at_once(host: Host) {
    let names = Vec::from_iter((0..10_000).map(|n| format!("c{n}")));
    let columns = Vec::from_iter(names.iter().map(|name| json!({ "name": name, "type": "text" })));
    let wide = |source| table(ORDERS, json!({ "source": source, "columns": columns }));
    let server = host.start_with(&[wide("warehouse"), wide("dbt")]);
    let note = |name: &String| set_on_column(ORDERS, &[name], "description", json!(name));
    server.admin().edit(&Vec::from_iter(names.iter().map(note))).ok();
    assert_eq!(each(&server.admin().entry(ORDERS)["columns"], "description"), names);
}

fn history_says_who_changed_what_and_can_be_reverted(host: Host) {
    let server = shop(host);
    let (sam, sue, vic) = (server.user("sam"), server.user("sue"), server.user("vic"));
    server.admin().import(&[crawl("Recrawled")]).ok();
    let (start, original) = (from_now(-1), vic.entry(ORDERS));
    sam.edit(&[
        describe("Recrawled", "Sam's"),
        set(ORDERS, "label:tier", Value::Null),
        set_on_column(ORDERS, &["total"], &format!("term:{NET}"), json!(true)),
    ])
    .ok();

    let events = history(&vic);
    assert_eq!(each(&events, "what"), ["updated", "updated", "created"]);
    assert_eq!(events[0]["by"]["name"], "Sam");
    assert!((start..from_now(2)).contains(&each(&events, "at")[0]), "{events}");
    assert_eq!(events[1]["sources"], json!(["warehouse"]));
    assert_eq!(each(&events[1]["changes"], "after"), ["Recrawled"]);

    let undo = events[0]["changes"].as_array().unwrap().iter().map(|change| {
        let edit = set(ORDERS, change["field"].as_str().unwrap(), change["before"].clone());
        let column = change.get("column").cloned().unwrap_or(json!([]));
        with(edit, json!({ "was": change["after"], "column": column }))
    });
    let undo = Vec::from_iter(undo);
    assert_eq!(undo.len(), 3);
    sue.edit(&[describe("Sam's", "Sue's")]).ok();
    sam.edit(&undo).refused(409);
    sue.edit(&[describe("Sue's", "Sam's")]).ok();
    vic.edit(&undo).refused(403);
    sam.edit(&undo).ok();
    assert_eq!(with(vic.entry(ORDERS), json!({ "updated": original["updated"] })), original);

    // The edit is gone, not covered by a copy of what the source said.
    server.admin().import(&[crawl("Latest")]).ok();
    assert_eq!(vic.entry(ORDERS)["description"], "Latest");
}

fn history_is_paged_to_its_end_however_large_its_events(host: Host) {
    let server = shop(host);
    let (sam, path) = (server.user("sam"), format!("{}/history", entry_path(ORDERS)));
    for n in 0..12 {
        sam.edit(&[set(ORDERS, "description", json!(format!("{n}{}", "-".repeat(MIB / 4))))]).ok();
    }
    for limit in [1, 5, 1_000] {
        let pages = sam.pages(&format!("{path}?limit={limit}"));
        assert!(pages.iter().all(|page| page.to_string().len() < 3 * MIB));
        let events = pages.iter().flat_map(|page| page["events"].as_array().unwrap());
        let numbers = events.filter_map(|event| event["changes"][0]["after"].as_str());
        let numbers = numbers.map(|text| text.trim_end_matches('-').parse::<u32>().unwrap());
        assert!(numbers.eq((0..12).rev()), "pages of {limit}");
    }
    sam.get(&format!("{path}?cursor=!")).refused(400);
}

fn a_change_too_large_to_keep_is_still_an_event(host: Host) {
    let server = shop(host);
    let sam = server.user("sam");
    sam.edit(&[describe("Crawled", &"-".repeat(3 * MIB))]).ok();
    let events = history(&sam);
    assert_eq!(each(&events, "what"), ["updated", "created"]);
    assert_eq!(events[0]["by"]["name"], "Sam");
}

fn an_owner_whose_grant_had_expired_is_seen_to_return(host: Host) {
    let server = shop(host);
    let admin = server.admin();
    admin
        .import(&[with(grant("user:sam", "owner", ORDERS), json!({ "expires": from_now(-9) }))])
        .ok();
    assert_eq!(each(&history(&admin), "what"), ["created"]);

    let report = admin.edit(&[set(ORDERS, "owner:user:sam", json!(true))]).ok();
    let change = json!({ "field": "owner:user:sam", "name": "Sam", "before": null, "after": true });
    assert_eq!(report["entries"][0]["changes"], json!([change]));
    assert_eq!(history(&admin)[0]["changes"], json!([change]));
    assert!(server.user("sam").may("owner", ORDERS));
}

fn a_bulk_edit_can_skip_what_one_may_not_edit(host: Host) {
    let server = shop(host);
    let sam = server.user("sam");
    let label = |ids: &[&str]| {
        let edits = Vec::from_iter(ids.iter().map(|id| set(id, "label:team", json!("tills"))));
        sam.post("edits", &json!({ "edits": edits, "skip_forbidden": true }))
    };
    label(&[ORDERS, "pg:db"]).refused(404);
    let report = label(&[NET, ORDERS, NET]).ok();
    assert_eq!([&report["skipped"], &report["summary"]["updated"]], [1, 1]);
    assert_eq!(sam.ranked("label:team"), [ORDERS]);
    for (user, may_edit) in [("admin", true), ("sam", true), ("vic", false)] {
        assert_eq!(server.user(user).get("session").ok()["me"]["steward"], may_edit, "{user}");
    }
}

fn an_entry_is_created_once(host: Host) {
    let server = shop(host);
    let sam = server.user("sam");
    let feature = json!({ "id": "pg:db.shop.churn.recency", "type": "feature", "terms": [NET] });
    server.user("vic").post("entries", &feature).refused(403);
    sam.post("entries", &json!({ "id": "pg:db.other.churn" })).refused(404);
    sam.post("entries", &with(feature.clone(), json!({ "source": "dbt" }))).refused(403);
    sam.post("entries", &with(feature.clone(), json!({ "delete": true }))).refused(400);

    let answer = sam.post("entries", &feature);
    assert_eq!((answer.status, answer.json()), (201, sam.entry("pg:db.shop.churn.recency")));
    assert_eq!(sam.found("type=feature term:net"), ["recency"]);
    assert!(sam.sees("pg:db.shop.churn"));
    sam.post("entries", &feature).refused(409);
    sam.post("entries", &json!({ "id": ORDERS, "description": "Mine" })).refused(409);
}

fn naming_a_steward_again_keeps_their_end(host: Host) {
    let server = shop(host);
    let admin = server.admin();
    admin
        .import(&[with(grant("user:vic", "steward", ORDERS), json!({ "expires": from_now(3600) }))])
        .ok();
    let before = admin.export();
    admin.edit(&[set(ORDERS, "steward:user:vic", json!(true))]).ok();
    assert_eq!(admin.export(), before);
}

fn a_reverted_label_follows_its_source_again(host: Host) {
    let server = shop(host);
    let (sam, before) = (server.user("sam"), server.admin().export());
    let label = |tier: &str, team: Value| {
        let on_column = set_on_column(ORDERS, &["total"], "label:team", team.clone());
        sam.edit(&[
            set(ORDERS, "label:tier", json!(tier)),
            set(ORDERS, "label:team", team),
            on_column,
        ])
        .ok()
    };
    label("9", json!("tills"));
    label("1", Value::Null);
    assert_eq!(server.admin().export().matches("labels").count(), before.matches("labels").count());
    let labels = json!({ "tier": "2", "team": "web" });
    server.admin().import(&[with(crawl("Crawled"), json!({ "labels": labels }))]).ok();
    assert_eq!(sam.entry(ORDERS)["labels"], labels);
}
