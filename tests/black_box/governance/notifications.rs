//! Who is told what, and what the log keeps.

use super::*;

on_both_hosts!(
    each_side_is_told_what_the_other_did,
    a_notification_goes_with_the_right_to_see_its_task,
    every_step_is_in_the_log,
);

fn unread(person: &Person) -> usize {
    let all = person.get("notifications").ok();
    items(&all["notifications"]).iter().filter(|told| told["unread"] == true).count()
}

fn each_side_is_told_what_the_other_did(host: Host) {
    let server = company(host);
    let [ana, olga, omar] = people(&server, ["ana", "olga", "omar"]);
    let id = ana.asks_for(ORDERS);
    let hers = olga.get("notifications").ok();
    assert_eq!(hers["inbox"], 1);
    let text = hers["notifications"][0]["text"].as_str().unwrap();
    assert!(text.contains("Ana") && text.contains("orders"), "{text}");
    for bystander in people(&server, ["pia", "sam", "bo", "admin"]) {
        assert_eq!(bystander.get("notifications").ok(), json!({ "notifications": [], "inbox": 0 }));
    }

    olga.put("notifications/read").ok();
    assert_eq!([unread(&olga), unread(&omar)], [0, 1]);
    olga.says("ask", &id, "Why?").ok();
    ana.says("comment", &id, "Because.").ok();
    assert_eq!(unread(&olga), 1);
    olga.approve(&id).ok();
    assert_eq!(ana.told_of(&id), ["asked", "approved"]);
    assert_eq!(olga.told_of(&id), ["opened", "commented"]);
    assert_eq!(olga.get("notifications").ok()["inbox"], 0);

    olga.change_grants(&[deleted(grant("user:ana", "reader", ORDERS))], false).ok();
    assert_eq!(ana.told_of(&id), ["asked", "approved", "revoked"]);
}

fn a_notification_goes_with_the_right_to_see_its_task(host: Host) {
    let server = company(host);
    let [ana, bo, olga, admin] = people(&server, ["ana", "bo", "olga", "admin"]);
    admin.import(&[grant("user:olga", "owner", NOTES)]).ok();
    let kept = bo.asks_for(NOTES);
    let id = ana.asks_for(ORDERS);
    (0..55).for_each(|n| drop(ana.says("comment", &id, &format!("Note {n}")).ok()));
    olga.says("deny", &id, "No").ok();
    assert_eq!(unread(&olga), 50);

    admin.import(&[deleted(grant("user:olga", "owner", SALES)), group("analysts", json!([]))]).ok();
    // Those that she may no longer see do not even use up the 50.
    assert_eq!(each(&olga.get("notifications").ok()["notifications"], "task"), [kept]);
    assert_eq!(ana.told_of(&id), NOTHING);
    assert_eq!(ana.requests("mine"), NOTHING);
    ana.get(&format!("tasks/{id}")).refused(404);
}

fn every_step_is_in_the_log(host: Host) {
    let server = company(host);
    let [ana, olga, admin] = people(&server, ["ana", "olga", "admin"]);
    let log = || items(&admin.get("audit?limit=1000").ok()["records"]).to_vec();
    let logged = |actor: &str, deed: &dyn Fn() -> Answer| {
        let before = log().len();
        let (answer, after) = (deed(), log());
        let new = &after[..after.len() - before];
        assert!(new.iter().any(|record| record["actor"] == actor), "{answer} left {new:?}");
        answer.ok()
    };
    let id = id_of(&logged("ana", &|| ana.request(ORDERS, json!({}))));
    logged("olga", &|| olga.says("ask", &id, "Why?"));
    logged("ana", &|| ana.says("comment", &id, "Because."));
    logged("olga", &|| olga.approve(&id));
    logged("ana", &|| ana.says("withdraw", &id, ""));
    logged("olga", &|| olga.import(&[delegation(SALES)]));
    let product = id_of(&logged("olga", &|| olga.post("products", &json!({ "name": "Sales" }))));
    logged("olga", &|| olga.bundle(&product, json!({ "add": [ORDERS] })));
    logged("olga", &|| olga.import(&[published(&product)]));
    logged("olga", &|| olga.change_grants(&[grant("user:olga", "reader", ORDERS)], false));
    logged("admin", &|| admin.post("users/omar/hand-over", &json!({ "to": "bo" })));
}
