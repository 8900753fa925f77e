//! Asking for access, and deciding.

use std::sync::Barrier;
use std::thread;

use super::*;

on_both_hosts!(
    an_approved_request_gives_access_through_a_group,
    a_denied_request_gives_a_reason_and_nothing_else,
    the_owner_sees_exactly_what_would_open,
    an_owner_may_approve_for_less_time_but_not_for_more,
    restricted_data_is_never_granted_without_an_end,
    an_owner_asks_back_and_the_author_answers,
    the_author_withdraws_and_renews,
    many_are_decided_whole_or_not_at_all,
    two_owners_deciding_at_once_give_one_outcome,
    a_request_follows_its_entry,
    a_denial_needs_no_body,
);

fn an_approved_request_gives_access_through_a_group(host: Host) {
    let mut server = company(host);
    let [ana, bo, olga, admin] = people(&server, ["ana", "bo", "olga", "admin"]);
    let id = ana.asks_for(ORDERS);
    assert_eq!(ana.asks_for(ORDERS), id, "asking again gives the pending request");
    assert!(!ana.reads(ORDERS));
    assert_eq!(olga.requests("inbox"), [id.as_str()]);

    let approved = olga.approve(&id).ok();
    assert_eq!(approved["state"], "approved");
    assert_eq!(approved["request"]["active"], true);
    assert_eq!(day_of(&approved["request"]["expires"]), 90);
    assert_eq!([ana.reads(ORDERS), ana.reads(BUYERS), bo.reads(ORDERS)], [true, false, false]);
    assert!(!ana.may("writer", ORDERS));
    assert_eq!(olga.requests("inbox"), NOTHING);
    assert_eq!(olga.requests("closed"), [id.as_str()]);
    assert_eq!(ana.requests("mine"), [id.as_str()]);
    olga.approve(&id).refused(409);

    // The group is the catalog's own business.
    assert!(admin.export().contains(r#""principal":"group:access:"#));
    assert_eq!(ana.get("session").ok()["me"]["groups"], json!(["analysts", "everyone"]));
    assert!(!admin.get("people?q=access").text.contains("access:"));

    server.crash();
    go_to_day(&mut server, 0);
    let [ana] = people(&server, ["ana"]);
    assert!(ana.reads(ORDERS));
    assert_eq!(ana.steps(&id), ["opened", "approved"]);
}

fn a_denied_request_gives_a_reason_and_nothing_else(host: Host) {
    let server = company(host);
    let [ana, olga] = people(&server, ["ana", "olga"]);
    let (first, why) = (ana.asks_for(ORDERS), "Use the <b>monthly</b> view");
    olga.post(&format!("access-requests/{first}/deny"), &json!({ "reason": why })).ok();
    let denied = ana.task(&first);
    assert_eq!(denied["state"], "denied");
    assert_eq!(denied["assignees"], json!([]));
    assert_eq!(denied["events"][1]["note"], why);
    assert_eq!(denied["events"][1]["by"]["name"], "Olga");
    olga.approve(&first).refused(409);
    assert!(!ana.reads(ORDERS));

    let second = ana.asks_for(ORDERS);
    olga.post(&format!("access-requests/{second}/deny"), &json!({})).ok();
    assert_eq!(ana.requests("mine"), [second, first]);
}

fn the_owner_sees_exactly_what_would_open(host: Host) {
    let server = company(host);
    let [ana, olga] = people(&server, ["ana", "olga"]);
    let id = ana.asks_for(SALES);
    let listed = &olga.tasks("inbox", "access")[0];
    assert_eq!([&listed["author"]["name"], &listed["text"]], ["Ana", "For the forecast"]);
    assert_eq!(listed["on"]["id"], SALES);
    let opens = &listed["opens"];
    assert_eq!(each(&opens["entries"], "id"), [CARDS, BUYERS, ORDERS]);
    assert_eq!([&opens["total"], &opens["most_days"]], [3, 90]);
    assert_eq!(opens["classification"], "Restricted");

    // It is what would open now, not what would have when she asked.
    let more = (0..7).map(|n| table(&format!("{SALES}.extra{n}"), json!({})));
    server.admin().import(&more.chain([deleted(edit(CARDS, json!({})))]).collect::<Vec<_>>()).ok();
    let (short, whole) = (&olga.tasks("inbox", "access")[0]["opens"], &olga.task(&id)["opens"]);
    assert_eq!([&short["total"], &whole["total"]], [9, 9]);
    assert_eq!([short, whole].map(|opens| items(&opens["entries"]).len()), [5, 9]);
    assert_eq!(short["classification"], "Confidential");
}

fn an_owner_may_approve_for_less_time_but_not_for_more(host: Host) {
    let server = company(host);
    let [ana, bo, olga] = people(&server, ["ana", "bo", "olga"]);
    let [hers, his] = [&ana, &bo].map(|it| id_of(&it.request(ORDERS, json!({ "days": 20 })).ok()));
    olga.post(&format!("access-requests/{hers}/approve"), &json!({ "days": 0 })).refused(400);
    olga.post(&format!("access-requests/{hers}/approve"), &json!({ "days": 5 })).ok();
    olga.act("approve", &[&his], json!({ "days": 300 })).ok();
    let (hers, his) = (&ana.task(&hers)["request"], &bo.task(&his)["request"]);
    assert_eq!(hers["days"], 20);
    assert_eq!([day_of(&hers["expires"]), day_of(&his["expires"])], [5, 20]);
}

fn restricted_data_is_never_granted_without_an_end(host: Host) {
    let server = company(host);
    let [ana, bo, olga, sam, admin] = people(&server, ["ana", "bo", "olga", "sam", "admin"]);
    for on in [CARDS, SALES] {
        assert_eq!(ana.request(on, json!({ "days": 91 })).refused(400)["field"], "days");
        for lasting in ["reader", "writer"].map(|role| [grant("user:bo", role, on)]) {
            assert_eq!(olga.import(&lasting).refused(400)["field"], "expires");
            olga.change_grants(&lasting, false).refused(400);
            admin.change_grants(&lasting, false).refused(400);
        }
    }
    assert!(!bo.reads(CARDS));
    assert_eq!(day_of(&olga.approve(&ana.asks_for(CARDS)).ok()["request"]["expires"]), 30);
    olga.import(&[until(10, grant("user:bo", "reader", CARDS))]).ok();
    olga.import(&[grant("user:bo", "reader", CARDS)]).refused(400);
    olga.import(&[grant("user:uma", "viewer", CARDS)]).ok();

    // What became Restricted while a request waited is granted as Restricted.
    let id = id_of(&bo.request(ORDERS, json!({ "days": 365 })).ok());
    sam.edit(&[set(ORDERS, "classification", json!("Restricted"))]).ok();
    assert_eq!(day_of(&olga.approve(&id).ok()["request"]["expires"]), 90);

    // Order inside a request does not matter.
    let raise = edit(BUYERS, json!({ "classification": "Restricted" }));
    olga.import(&[grant("user:uma", "reader", BUYERS), raise]).refused(400);
}

fn an_owner_asks_back_and_the_author_answers(host: Host) {
    let server = company(host);
    let [ana, olga] = people(&server, ["ana", "olga"]);
    let id = ana.asks_for(ORDERS);
    assert_eq!(olga.says("ask", &id, " ").refused(400)["field"], "note");
    ana.says("ask", &id, "May I?").refused(403);
    olga.says("ask", &id, "Which forecast?").ok();
    assert_eq!(ana.task(&id)["state"], "waiting");
    assert_eq!(ana.requests("inbox"), [id.as_str()], "it waits for her now");
    assert_eq!(olga.requests("inbox"), NOTHING);
    assert_eq!(olga.requests("pending"), [id.as_str()]);

    olga.says("comment", &id, "There are two.").ok();
    assert_eq!(ana.task(&id)["state"], "waiting");
    ana.says("comment", &id, "Next year's.").ok();
    assert_eq!(olga.requests("inbox"), [id.as_str()]);
    assert_eq!(ana.requests("inbox"), NOTHING);
    olga.approve(&id).ok();
    assert_eq!(ana.steps(&id), ["opened", "asked", "commented", "commented", "approved"]);
}

fn the_author_withdraws_and_renews(host: Host) {
    let server = company(host);
    let [ana, olga] = people(&server, ["ana", "olga"]);
    let regretted = ana.asks_for(ORDERS);
    olga.says("withdraw", &regretted, "").refused(403);
    ana.says("withdraw", &regretted, "").ok();
    assert_eq!(olga.requests("inbox"), NOTHING);
    olga.approve(&regretted).refused(409);

    let for_days = |days: u32| id_of(&ana.request(ORDERS, json!({ "days": days })).ok());
    let ends = || {
        let mine = ana.access(ORDERS)["mine"].clone();
        day_of(&items(&mine).iter().find(|way| way["role"] == "reader").unwrap()["expires"])
    };
    olga.approve(&for_days(10)).ok();
    olga.says("deny", &for_days(300), "Too long").ok();
    assert_eq!(ends(), 10, "a denied renewal takes nothing away");
    let renewal = for_days(40);
    olga.approve(&renewal).ok();
    assert_eq!(ends(), 40);
    let shorter = for_days(3);
    olga.approve(&shorter).ok();
    assert_eq!(ends(), 40, "nor does an approved one");

    let active = ana.tasks("mine", "access").into_iter().find(|it| it["request"]["active"] == true);
    ana.says("withdraw", &id_of(&active.unwrap()), "").ok();
    assert!(!ana.reads(ORDERS));
    assert!(ana.tasks("mine", "access").iter().all(|task| task["request"]["active"] == false));
}

fn many_are_decided_whole_or_not_at_all(host: Host) {
    let server = company(host);
    let [ana, bo, olga] = people(&server, ["ana", "bo", "olga"]);
    let (first, second) = (ana.asks_for(ORDERS), bo.asks_for(CARDS));
    let (closed, own, not_hers) = (bo.asks_for(ORDERS), olga.asks_for(BUYERS), ana.asks_for(NOTES));
    bo.says("withdraw", &closed, "").ok();
    for (bad, status) in [(&*closed, 409), (&own, 403), (&not_hers, 404), ("missing", 404)] {
        assert_eq!(
            olga.act("approve", &[&first, &second, bad], json!({})).refused(status)["line"],
            3
        );
        assert!(!ana.reads(ORDERS) && !bo.reads(CARDS));
        assert_eq!(ana.told_of(&first), NOTHING);
    }
    assert_eq!(olga.requests("inbox"), [first.as_str(), &second]);

    let third = bo.asks_for(ORDERS);
    olga.act("approve", &[&first, &second, &third], json!({ "days": 60 })).ok();
    let ends = [&first, &second, &third].map(|id| day_of(&olga.task(id)["request"]["expires"]));
    assert_eq!(ends, [60, 30, 60]);
    assert!(ana.reads(ORDERS) && bo.reads(CARDS) && bo.reads(ORDERS));
}

fn two_owners_deciding_at_once_give_one_outcome(host: Host) {
    let server = company(host);
    let [ana, olga, omar] = people(&server, ["ana", "olga", "omar"]);
    let tables = Vec::from_iter((0..12).map(|n| format!("{SALES}.t{n}")));
    server.admin().import(&Vec::from_iter(tables.iter().map(|id| table(id, json!({}))))).ok();
    for on in &tables {
        let (id, start) = (ana.asks_for(on), Barrier::new(2));
        let decide = |owner: &Person, action| {
            start.wait();
            owner.post(&format!("access-requests/{id}/{action}"), &json!({})).status
        };
        let statuses = thread::scope(|scope| {
            let approval = scope.spawn(|| decide(&olga, "approve"));
            [decide(&omar, "deny"), approval.join().unwrap()]
        });
        assert_eq!(sorted(statuses.to_vec()), [200, 409]);
        let outcome = if statuses[1] == 200 { "approved" } else { "denied" };
        assert_eq!(ana.steps(&id), ["opened", outcome]);
        assert_eq!(ana.told_of(&id), [outcome]);
        assert_eq!(ana.reads(on), outcome == "approved");
    }
}

fn a_request_follows_its_entry(host: Host) {
    let server = company(host);
    let [ana, bo, olga, hana, admin] = people(&server, ["ana", "bo", "olga", "hana", "admin"]);
    let (old, new) = ("pg:shop.sales.model", "pg:shop.sales.forecast");
    admin.import(&[edit(old, json!({ "type": "table" }))]).ok();
    olga.approve(&ana.asks_for(old)).ok();
    let waiting = bo.asks_for(old);
    admin.move_entry(old, new).ok();
    assert_eq!(olga.task(&waiting)["on"]["id"], new);

    // Another entry takes the old id, and shares nothing with the first.
    admin.import(&[edit(old, json!({ "type": "table" }))]).ok();
    assert_eq!([ana.reads(new), ana.reads(old)], [true, false]);
    olga.approve(&bo.asks_for(old)).ok();
    assert_eq!([ana.reads(old), bo.reads(old), bo.reads(new)], [false, true, false]);

    admin.move_entry(new, "pg:hr.staff.forecast").ok();
    olga.approve(&waiting).refused(404);
    assert_eq!(hana.requests("inbox"), [waiting.as_str()]);
    admin.import(&[deleted(edit("pg:hr.staff.forecast", json!({})))]).ok();
    hana.approve(&waiting).refused(404);
    assert_eq!(hana.get("notifications").ok()["inbox"], hana.tasks("inbox", "review").len());
}

fn a_denial_needs_no_body(host: Host) {
    let server = company(host);
    let [olga, ana] = people(&server, ["olga", "ana"]);
    let id = ana.asks_for(ORDERS);
    olga.call("POST", &format!("access-requests/{id}/deny"), b"").ok();
    assert_eq!(ana.task(&id)["state"], "denied");
}
