//! Expiry, reminders and escalation.

use super::*;

on_both_hosts!(
    access_ends_when_it_was_said_to,
    a_request_is_recalled_and_then_goes_up,
    a_reverted_owner_keeps_their_end,
    only_a_demos_clock_can_be_moved,
);

fn access_ends_when_it_was_said_to(host: Host) {
    let mut server = company(host);
    let [ana, bo, uma, olga] = people(&server, ["ana", "bo", "uma", "olga"]);
    let product = olga.publishes("Sales", &[BUYERS]);
    let ask = |who: &Person, on, days: u32| id_of(&who.request(on, json!({ "days": days })).ok());
    let (renewed, ending) = (ask(&bo, ORDERS, 20), ask(&ana, ORDERS, 20));
    olga.act("approve", &[&renewed, &ending, &ask(&uma, &product, 20)], json!({})).ok();
    olga.approve(&ask(&bo, ORDERS, 60)).ok();

    go_to_day(&mut server, 14);
    let [ana, bo, uma] = people(&server, ["ana", "bo", "uma"]);
    assert!(ana.reads(ORDERS) && uma.reads(BUYERS));
    wait_until("Ana is warned", || ana.told_of(&ending) == ["approved", "expiring"]);
    assert_eq!(bo.told_of(&renewed), ["approved"], "what was renewed does not end");

    go_to_day(&mut server, 21);
    let [ana, bo, uma, olga] = people(&server, ["ana", "bo", "uma", "olga"]);
    assert_eq!([ana.reads(ORDERS), bo.reads(ORDERS), uma.sees(BUYERS)], [false, true, false]);
    assert_eq!(ana.task(&ending)["request"]["active"], false);
    assert_eq!(ana.told_of(&ending), ["approved", "expiring"]);
    let access = olga.access(ORDERS);
    let readers = items(&access["all"]).iter().filter(|way| way["role"] == "reader");
    assert_eq!(Vec::from_iter(readers.map(|way| &way["party"]["name"])), ["Bo"]);
    assert_eq!(
        olga.get(&product_path(&product)).ok()["access_groups"][0]["subscribers"],
        json!([])
    );

    let again = olga.approve(&ana.asks_for(ORDERS)).ok();
    assert_eq!(day_of(&again["request"]["expires"]), 21 + 90);
    assert!(ana.reads(ORDERS));
    assert_eq!(ana.task(&ending)["request"]["active"], false, "that one stays ended");
}

fn a_request_is_recalled_and_then_goes_up(host: Host) {
    let mut server = company(host);
    let [ana, olga] = people(&server, ["ana", "olga"]);
    let decided = ana.asks_for(BUYERS);
    olga.says("deny", &decided, "No").ok();
    let old = ana.asks_for(ORDERS);

    go_to_day(&mut server, 2);
    let young = people(&server, ["bo"])[0].asks_for(ORDERS);

    go_to_day(&mut server, 4);
    let [olga, pia] = people(&server, ["olga", "pia"]);
    wait_until("Olga is reminded", || olga.told_of(&old) == ["opened", "reminded"]);
    assert_eq!([olga.told_of(&young), olga.told_of(&decided)], [["opened"]; 2]);
    assert_eq!(olga.task(&old)["overdue"], false);
    assert_eq!(pia.requests("inbox"), NOTHING);

    go_to_day(&mut server, 8);
    let [ana, olga, pia] = people(&server, ["ana", "olga", "pia"]);
    wait_until("Pia is told", || pia.told_of(&old) == ["escalated"]);
    assert_eq!(pia.requests("inbox"), [old.as_str()]);
    assert_eq!(olga.requests("inbox"), [old.as_str(), &young]);
    let task = ana.task(&old);
    assert_eq!([&task["overdue"], &task["escalated"]], [true, true]);
    assert_eq!(principals(&task["assignees"]), ["user:olga", "user:omar", "user:pia"]);

    // A long silence brings one more word, not one for each week missed.
    let told = olga.told_of(&old).len();
    go_to_day(&mut server, 40);
    let [olga, pia] = people(&server, ["olga", "pia"]);
    wait_until("both have gone up", || pia.requests("inbox").len() == 2);
    wait_until("Olga is told again", || olga.told_of(&old).len() > told);
    pia.approve(&young).ok();
    assert_eq!(olga.told_of(&old).len(), told + 1);
}

fn a_reverted_owner_keeps_their_end(host: Host) {
    let server = company(host);
    let [olga] = people(&server, ["olga"]);
    let end = "2099-01-01T00:00:00Z";
    olga.import(&[with(grant("user:bo", "owner", ORDERS), json!({ "expires": end }))]).ok();
    let removed = olga.edit(&[set(ORDERS, "owner:user:bo", Value::Null)]).ok();
    let history = olga.get(&format!("{}/history", entry_path(ORDERS))).ok();
    let before = &history["events"][0]["changes"][0]["before"];
    assert_eq!(before, end, "{removed}");
    olga.edit(&[set(ORDERS, "owner:user:bo", before.clone())]).ok();
    let access = olga.access(ORDERS);
    let way = items(&access["all"]).iter().find(|way| way["party"]["principal"] == "user:bo");
    assert_eq!(way.unwrap()["expires"], end);
    olga.edit(&[set(ORDERS, "owner:user:ana", json!("2020-01-01T00:00:00Z"))]).refused(400);
}

fn only_a_demos_clock_can_be_moved(host: Host) {
    let records =
        [user("ana"), table(ORDERS, json!({})), until(5, grant("user:ana", "reader", SHOP))];
    let mut server = host.start_with(&records);
    go_to_day(&mut server, 10);
    assert!(people(&server, ["ana"])[0].reads(ORDERS));
}
