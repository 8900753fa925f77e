//! Who gets a request, and who may decide it.

use super::*;

on_both_hosts!(
    a_request_goes_to_the_nearest_owners,
    nobody_approves_their_own_request,
    owners_who_cannot_act_are_passed_over,
    stewards_decide_only_while_the_owner_delegates,
    a_task_is_assigned_only_to_someone_who_may_decide_it,
    a_task_is_hidden_from_those_who_have_no_part_in_it,
);

fn assignees(author: &Person, id: &str) -> Vec<String> {
    principals(&author.task(id)["assignees"])
}

fn a_request_goes_to_the_nearest_owners(host: Host) {
    let server = company(host);
    let [ana, olga, pia, hana, admin] = people(&server, ["ana", "olga", "pia", "hana", "admin"]);
    let (owned, unowned) = (ana.asks_for(ORDERS), ana.asks_for(NOTES));
    assert_eq!(assignees(&ana, &owned), ["user:olga", "user:omar"]);
    assert_eq!(principals(&ana.access(ORDERS)["approvers"]), ["user:olga", "user:omar"]);
    assert_eq!(assignees(&ana, &unowned), NOTHING);
    assert_eq!(admin.requests("inbox"), [unowned.as_str()]);
    assert_eq!(pia.requests("inbox"), NOTHING);
    assert_eq!(pia.requests("pending"), [owned.as_str()]);

    // It follows the grants, with nothing to hand on.
    admin.import(&[grant("user:hana", "owner", ORDERS), grant("user:hana", "owner", NOTES)]).ok();
    assert_eq!(hana.requests("inbox"), [owned.as_str(), &unowned]);
    assert_eq!([olga.requests("inbox"), admin.requests("inbox")].concat(), NOTHING);
    admin.import(&[deleted(grant("user:hana", "owner", ORDERS))]).ok();
    hana.approve(&owned).refused(404);
    pia.approve(&owned).ok();
    admin.approve(&unowned).ok();
    assert!(ana.reads(ORDERS) && ana.reads(NOTES));
}

fn nobody_approves_their_own_request(host: Host) {
    let server = company(host);
    let [olga, omar, pia, hana, admin] = people(&server, ["olga", "omar", "pia", "hana", "admin"]);
    for (author, on, goes_to) in [
        (&olga, ORDERS, vec!["user:omar"]),
        (&hana, PAY, vec![]),
        (&admin, ORDERS, vec!["user:olga", "user:omar"]),
        (&admin, NOTES, vec![]),
    ] {
        let id = author.asks_for(on);
        assert_eq!(assignees(author, &id), goes_to);
        assert!(!items(&author.task(&id)["actions"]).contains(&json!("approve")));
        assert!(!author.requests("inbox").contains(&id));
        author.approve(&id).refused(403);
        author.act("approve", &[&id], json!({})).refused(403);
        assert!(!author.reads(on));
    }

    // Nor through a group of which they are the only member.
    let keepers = |members| group("keepers", members);
    admin.import(&[keepers(json!(["user:omar"])), grant("group:keepers", "owner", BUYERS)]).ok();
    let id = omar.asks_for(BUYERS);
    assert_eq!(assignees(&omar, &id), ["user:olga"]);
    admin.import(&[keepers(json!(["user:omar", "user:pia"]))]).ok();
    assert_eq!(assignees(&omar, &id), ["group:keepers"]);
    assert!(pia.requests("inbox").contains(&id) && !omar.requests("inbox").contains(&id));
    omar.approve(&id).refused(403);
}

fn owners_who_cannot_act_are_passed_over(host: Host) {
    let server = company(host);
    let [ana, pia, admin] = people(&server, ["ana", "pia", "admin"]);
    let id = ana.asks_for(ORDERS);
    let lapsed = json!([{ "principal": "user:hana", "expires": on_day(-1) }, "group:former"]);
    admin
        .import(&[
            group("former", lapsed),
            grant("group:former", "owner", ORDERS),
            until(-1, grant("user:omar", "owner", SALES)),
        ])
        .ok();
    assert_eq!(assignees(&ana, &id), ["user:olga"]);
    admin.import(&[disabled("olga")]).ok();
    assert_eq!(assignees(&ana, &id), ["user:pia"]);
    assert_eq!(pia.requests("inbox"), [id.as_str()]);
    admin.import(&[disabled("pia")]).ok();
    assert_eq!(admin.requests("inbox"), [id]);
}

fn stewards_decide_only_while_the_owner_delegates(host: Host) {
    let server = company(host);
    let [ana, bo, sam, olga] = people(&server, ["ana", "bo", "sam", "olga"]);
    let (first, second) = (ana.asks_for(ORDERS), bo.asks_for(ORDERS));
    sam.approve(&first).refused(404);
    sam.import(&[delegation(SALES)]).refused(403);

    olga.import(&[delegation(SALES)]).ok();
    assert_eq!(olga.access(ORDERS)["delegated_on"], SALES);
    assert_eq!(sam.requests("inbox"), [first.as_str(), &second]);
    assert_eq!(olga.requests("inbox"), sam.requests("inbox"));
    sam.approve(&first).ok();
    sam.approve(&sam.asks_for(ORDERS)).refused(403);
    sam.import(&[grant("user:bo", "reader", ORDERS)]).refused(403);
    sam.import(&[deleted(delegation(SALES))]).refused(403);

    olga.import(&[deleted(delegation(SALES))]).ok();
    sam.approve(&second).refused(404);
    assert_eq!([ana.reads(ORDERS), bo.reads(ORDERS)], [true, false]);
}

fn a_task_is_assigned_only_to_someone_who_may_decide_it(host: Host) {
    let server = company(host);
    let [ana, olga, pia, admin] = people(&server, ["ana", "olga", "pia", "admin"]);
    let id = ana.asks_for(ORDERS);
    for unfit in ["ana", "sam", "uma", "nobody"] {
        assert_eq!(olga.act("assign", &[&id], json!({ "to": unfit })).refused(400)["field"], "to");
    }
    ana.act("assign", &[&id], json!({ "to": "pia" })).refused(403);
    olga.act("assign", &[&id], json!({ "to": "pia" })).ok();
    assert_eq!(pia.requests("inbox"), [id.as_str()]);
    assert_eq!(pia.told_of(&id), ["assigned"]);
    assert_eq!(olga.requests("inbox"), NOTHING);

    admin.import(&[deleted(grant("user:pia", "owner", SHOP))]).ok();
    assert_eq!(olga.requests("inbox"), [id.as_str()], "it is never left with nobody");
    pia.approve(&id).refused(404);
}

fn a_task_is_hidden_from_those_who_have_no_part_in_it(host: Host) {
    let server = company(host);
    let [ana] = people(&server, ["ana"]);
    let id = ana.asks_for(ORDERS);
    for other in people(&server, ["bo", "sam", "hana", "uma"]) {
        let answers = |id: &str| {
            let tries = [
                other.get(&format!("tasks/{id}")),
                other.get(&format!("reviews/{id}")),
                other.approve(id),
                other.says("comment", id, "Hello"),
                other.says("withdraw", id, ""),
            ];
            tries.map(|answer| answer.refused(404))
        };
        assert_eq!(answers(&id), answers("missing"));
        for tray in ["inbox", "mine", "pending", "closed"] {
            assert_eq!(other.requests(tray), NOTHING);
        }
    }
    let for_hidden = |on| ana.request(on, json!({ "days": 200 })).refused(404);
    assert_eq!(for_hidden(PAY), for_hidden("pg:hr.staff.missing"));
}
