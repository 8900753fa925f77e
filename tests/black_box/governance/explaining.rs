//! The Access tab, and changing grants with a preview. `random_catalogs` checks who is counted.

use super::*;

on_both_hosts!(
    an_owner_sees_every_way_in_and_others_only_their_own,
    a_preview_says_what_opens_and_changes_nothing,
    revoking_ends_what_a_request_gave,
);

/// Each way as "who role on route".
fn described(ways: &Value) -> Vec<String> {
    let words = |way: &Value| {
        let parts = [&way["party"]["name"], &way["role"], &way["on"], &way["route"]];
        parts.map(|part| part.as_str().unwrap()).join(" ")
    };
    items(ways).iter().map(words).collect()
}

fn an_owner_sees_every_way_in_and_others_only_their_own(host: Host) {
    let server = company(host);
    let [ana, sam, olga] = people(&server, ["ana", "sam", "olga"]);
    olga.approve(&ana.asks_for(ORDERS)).ok();
    let hers = ana.access(ORDERS);
    let expected =
        [format!("Ana reader {ORDERS} request"), format!("analysts viewer {SHOP} grant")];
    assert_eq!(described(&hers["mine"]), expected);
    assert_eq!(hers["mine"][1]["members"], json!([]));
    assert_eq!([&hers["all"], &sam.access(ORDERS)["all"]], [&Value::Null; 2]);
    assert_eq!(ana.access(SALES)["classification"], "Restricted");

    let all = &olga.access(ORDERS)["all"];
    assert_eq!(described(all)[0], expected[0]);
    assert_eq!(day_of(&all[0]["expires"]), 90);
    for way in items(all) {
        assert_eq!(way["revocable"], way["on"] == ORDERS || way["on"] == SALES, "{way}");
    }
}

fn a_preview_says_what_opens_and_changes_nothing(host: Host) {
    let server = company(host);
    let [olga, uma, admin] = people(&server, ["olga", "uma", "admin"]);
    let mut crowd = Vec::from_iter((0..60).map(|n| user(&format!("u{n}"))));
    crowd.push(group("crowd", (0..60).map(|n| format!("user:u{n}")).collect()));
    admin.import(&crowd).ok();
    let state = || (admin.export(), admin.get("audit").text);
    let (before, change) = (state(), [until(5, grant("group:crowd", "reader", SALES))]);
    let preview = olga.change_grants(&change, true).ok();
    let effect = items(&preview["effects"]).iter().find(|it| it["role"] == "reader").unwrap();
    assert_eq!([&effect["people"], &effect["entries"]], [60, 4]);
    assert_eq!(items(&effect["members"]).len(), 50);
    assert_eq!(effect["classification"], "Restricted");
    assert_eq!(state(), before);

    let half_hers = [grant("user:uma", "reader", ORDERS), grant("user:uma", "reader", PAY)];
    assert_eq!(olga.change_grants(&half_hers, false).refused(404)["line"], 2);
    assert!(!uma.sees(ORDERS));

    assert_eq!(olga.change_grants(&change, false).ok(), preview);
    let longer = [until(9, grant("group:crowd", "reader", SALES))];
    assert_eq!(olga.change_grants(&longer, false).ok()["effects"], json!([]));
}

fn revoking_ends_what_a_request_gave(host: Host) {
    let server = company(host);
    let [ana, bo, olga] = people(&server, ["ana", "bo", "olga"]);
    let hers = ana.asks_for(ORDERS);
    olga.act("approve", &[&hers, &bo.asks_for(ORDERS)], json!({})).ok();
    let revocation = [deleted(grant("user:ana", "reader", ORDERS))];
    let preview = olga.change_grants(&revocation, true).ok();
    assert_eq!(preview["effects"][0]["gained"], false);
    assert_eq!(principals(&preview["effects"][0]["members"]), ["user:ana"]);
    assert_eq!(ana.told_of(&hers), ["approved"]);
    assert!(ana.reads(ORDERS));

    olga.change_grants(&revocation, false).ok();
    assert_eq!([ana.reads(ORDERS), bo.reads(ORDERS)], [false, true]);
    assert_eq!(ana.task(&hers)["request"]["active"], false);
}
