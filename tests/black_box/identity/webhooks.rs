use std::process::Stdio;

use super::receiver::{Received, Receiver};
use crate::governance::{ORDERS, PAY, company, id_of, people};
use crate::harness::*;

on_both_hosts!(
    a_notification_is_signed_and_says_only_what_its_recipient_may_see,
    a_feed_is_retried_through_a_restart_and_loses_nothing,
    an_address_is_checked_and_never_shown,
    other_peoples_notifications_leave_a_webhook_at_rest,
);

fn subscribe(server: &Server, receiver: &Receiver, fields: Value) -> Value {
    let webhook = json!({ "name": "Ours", "url": format!("{}/T000/secret-path", receiver.url) });
    server.admin().post("webhooks", &with(webhook, fields)).ok()
}

fn taken(receiver: &Receiver) -> Vec<Value> {
    let taken = receiver.received().into_iter().filter(|message| message.status == 200);
    taken.map(|message| message.body.parse().unwrap()).collect()
}

/// By the standard's own library.
fn is_signed(secret: &Value, Received { headers, body, .. }: &Received) -> bool {
    let script = "import json, sys, standardwebhooks as s; \
                  s.Webhook(sys.argv[1]).verify(sys.argv[2], json.loads(sys.argv[3]))";
    let arguments = ["-c", script, secret.as_str().unwrap(), body, &json!(headers).to_string()];
    program("CAIRN_PYTHON").args(arguments).stderr(Stdio::null()).status().unwrap().success()
}

fn a_notification_is_signed_and_says_only_what_its_recipient_may_see(host: Host) {
    let (server, receiver) = (company(host), Receiver::start());
    let webhook =
        subscribe(&server, &receiver, json!({ "feed": "notifications", "recipient": "user:olga" }));
    let records =
        [with(user("ana"), json!({ "name": "<!channel>" })), grant("user:ana", "viewer", PAY)];
    server.admin().import(&records).ok();
    let [ana] = people(&server, ["ana"]);
    ana.asks_for(PAY);
    let id = ana.asks_for(ORDERS);
    wait_until("the request is sent", || !taken(&receiver).is_empty());
    let messages = taken(&receiver);
    assert_eq!(messages.len(), 1);
    assert_eq!(messages[0]["text"], "&lt;!channel&gt; asks to read orders");
    assert_eq!(messages[0]["data"]["task"], id);

    let mut message = receiver.received().remove(0);
    assert!(is_signed(&webhook["secret"], &message));
    message.body.push(' ');
    assert!(!is_signed(&webhook["secret"], &message));

    // What waits in the outbox is read again when it is sent.
    receiver.answer(500, "");
    ana.says("comment", &id, "Any news?").ok();
    let state = || server.admin().get("webhooks").ok()["webhooks"][0].clone();
    wait_until("it fails", || state()["error"] == "it answered 500");
    server.admin().import(&[with(user("olga"), json!({ "disabled": true }))]).ok();
    receiver.answer(200, "");
    wait_until("it is dropped", || state()["failures"] == 0);
    assert_eq!(taken(&receiver).len(), 1);
}

fn a_feed_is_retried_through_a_restart_and_loses_nothing(host: Host) {
    let (mut server, receiver) = (host.start(), Receiver::start());
    receiver.answer(503, "");
    subscribe(&server, &receiver, json!({ "feed": "admin_activity" }));
    let ids = Vec::from_iter((0..250).map(|number| format!("u{number}")));
    server.admin().import(&Vec::from_iter(ids.iter().map(|id| user(id)))).ok();
    wait_until("it is tried twice", || receiver.received().len() >= 2);
    let tried = receiver.received();
    assert_eq!(tried[0].headers["webhook-id"], tried[1].headers["webhook-id"]);
    server.stop();
    receiver.answer(200, "");
    server.restart();
    wait_until("all is sent", || {
        server.admin().get("webhooks").ok()["webhooks"][0]["waiting"] == 0
    });
    let records = taken(&receiver)
        .into_iter()
        .flat_map(|it| it["data"]["records"].as_array().unwrap().clone());
    let made =
        each(&records.filter(|record| record["action"] == "user.create").collect(), "target");
    assert_eq!(made, Vec::from_iter(ids.iter().map(|id| format!("user:{id}"))));
}

fn an_address_is_checked_and_never_shown(host: Host) {
    let (server, receiver) = (host.start(), Receiver::start());
    let admin = server.admin();
    for url in
        ["", "hooks", "ftp://127.0.0.1/", "http://example.invalid/", "https://a:b@example.invalid/"]
    {
        let webhook = json!({ "name": "Ours", "url": url, "feed": "data_access" });
        assert_eq!(admin.post("webhooks", &webhook).refused(400)["field"], "url");
    }
    let webhook = subscribe(&server, &receiver, json!({ "feed": "data_access" }));
    let path = format!("webhooks/{}", id_of(&webhook));
    let test = || admin.post(&format!("{path}/test"), &json!({})).ok()["error"].clone();
    assert_eq!(test(), Value::Null);
    receiver.answer(302, "");
    assert!(test().to_string().contains("redirects are not followed"));
    let renewed = admin.post(&path, &json!({ "new_secret": true })).ok();
    assert_ne!(renewed["secret"], webhook["secret"]);
    let shown = admin.get("webhooks").text + &admin.get("audit").text + &admin.export();
    assert!(!shown.contains("secret-path") && !shown.contains("whsec_"), "{shown}");
    admin.delete(&path).ok();
    assert_eq!(admin.get("webhooks").ok()["webhooks"], json!([]));
}

fn other_peoples_notifications_leave_a_webhook_at_rest(host: Host) {
    let (server, receiver) = (company(host), Receiver::start());
    subscribe(&server, &receiver, json!({ "feed": "notifications", "recipient": "user:hana" }));
    let [ana] = people(&server, ["ana"]);
    ana.asks_for(ORDERS);
    let written =
        || server.files().iter().filter_map(|it| it.metadata().ok()?.modified().ok()).max();
    wait_until("nothing more is written", || {
        let before = written();
        std::thread::sleep(std::time::Duration::from_secs(1));
        written() == before
    });
    assert_eq!(taken(&receiver).len(), 0);
}
