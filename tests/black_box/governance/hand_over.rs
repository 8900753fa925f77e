//! A leaver's ownerships and tasks go to someone else in one step.

use super::*;

on_both_hosts!(
    a_leavers_place_goes_to_someone_else,
    a_hand_over_needs_someone_who_can_take_it,
    roles_through_nested_and_provider_groups_are_handed_over,
);

fn a_leavers_place_goes_to_someone_else(host: Host) {
    let server = company(host);
    let [hana, uma, ana, olga, admin] = people(&server, ["hana", "uma", "ana", "olga", "admin"]);
    admin
        .import(&[
            group("lab", json!(["user:hana"])),
            group("shared", json!(["user:hana", "user:bo"])),
            grant("group:lab", "owner", "pg:lab"),
            grant("group:shared", "owner", CARDS),
            until(50, grant("user:hana", "steward", BUYERS)),
            grant("user:hana", "reader", ORDERS),
            grant("user:ana", "viewer", PAY),
        ])
        .ok();
    let (direct, by_group, own) = (ana.asks_for(PAY), ana.asks_for(NOTES), hana.asks_for(BUYERS));
    let hand_over = |dry_run: bool| {
        let request = json!({ "to": "uma", "disable": true, "dry_run": dry_run });
        admin.post("users/hana/hand-over", &request).ok()
    };
    let before = admin.export();
    let preview = hand_over(true);
    assert_eq!(admin.export(), before);
    assert_eq!([&preview["ownerships"], &preview["stewardships"], &preview["tasks"]], [1, 1, 2]);
    assert_eq!(principals(&preview["groups"]), ["group:lab"]);

    assert_eq!(hand_over(false), preview);
    hana.get("tasks").refused(401);
    assert_eq!(uma.requests("inbox"), [direct, by_group]);
    assert_eq!(principals(&ana.entry(PAY)["owners"]), ["user:uma"]);
    assert_eq!(day_of(&uma.access(BUYERS)["mine"][0]["expires"]), 50);
    assert_eq!([uma.sees(ORDERS), uma.sees(CARDS)], [false; 2], "data and shared roles stay");
    assert_eq!(olga.task(&own)["state"], "withdrawn");
}

fn a_hand_over_needs_someone_who_can_take_it(host: Host) {
    let server = company(host);
    let [ana, olga, omar, uma, admin] = people(&server, ["ana", "olga", "omar", "uma", "admin"]);
    let hand = |from: &str, request| admin.post(&format!("users/{from}/hand-over"), &request);
    admin.import(&[disabled("bo")]).ok();
    let before = admin.export();
    for unfit in ["olga", "bo", "nobody", ""] {
        assert_eq!(hand("olga", json!({ "to": unfit })).refused(400)["field"], "to");
    }
    hand("nobody", json!({ "to": "uma" })).refused(404);
    hand("admin", json!({ "to": "uma", "disable": true })).refused(400);
    assert_eq!(admin.export(), before);

    // A task that was assigned to the leaver goes too, and a lasting role is not cut short.
    let id = ana.asks_for(ORDERS);
    omar.act("assign", &[&id], json!({ "to": "olga" })).ok();
    admin
        .import(&[until(5, grant("user:olga", "owner", NOTES)), grant("user:uma", "owner", NOTES)])
        .ok();
    hand("olga", json!({ "to": "uma" })).ok();
    assert_eq!(uma.requests("inbox"), [id]);
    assert_eq!(uma.access(NOTES)["mine"][0]["expires"], Value::Null);
    assert_eq!(olga.found(""), NOTHING);
}

fn roles_through_nested_and_provider_groups_are_handed_over(host: Host) {
    let server = company(host);
    let [uma, admin] = people(&server, ["uma", "admin"]);
    admin
        .import(&[
            group("oidc:lab", json!(["user:hana"])),
            group("inner", json!(["user:hana"])),
            group("outer", json!(["group:inner"])),
            grant("group:oidc:lab", "owner", NOTES),
            grant("group:outer", "owner", CARDS),
        ])
        .ok();
    let handed = admin.post("users/hana/hand-over", &json!({ "to": "uma", "disable": true })).ok();
    assert_eq!([&handed["ownerships"], &handed["groups"]], [&json!(3), &json!([])]);
    assert!(uma.may("owner", NOTES) && uma.may("owner", CARDS));
}
