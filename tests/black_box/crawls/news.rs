use super::*;

on_both_hosts!(a_new_schema_is_told_and_kept, letters_go_to_a_runner_that_may_send_them);

const ORDERS: &str = "pg:erp.t0";

fn told(caller: &Caller) -> Vec<String> {
    each(&caller.get("notifications").ok()["notifications"], "text")
}

fn erp(count: usize, names: &str) -> Vec<Value> {
    (0..count).map(|n| found(&format!("pg:erp.t{n}"), columns(names))).collect()
}

fn a_new_schema_is_told_and_kept(host: Host) {
    let server = host.start_with(&["olga", "ana", "ben", "cleo"].map(user));
    let source = Source::new(&server.admin(), "erp");
    source.set_up(
        json!({ "viewers": ["user:ana", "user:ben", "user:cleo"], "owners": ["user:olga"] }),
    );
    source.crawl(&erp(12, "id fax"));
    let [olga, ana, ben, cleo] = ["olga", "ana", "ben", "cleo"].map(|it| server.user(it));
    for follower in [&olga, &ana, &cleo] {
        follower.put(&format!("home/stars/{}", encode(ORDERS))).ok();
    }
    source.crawl(&erp(12, "id tier"));
    source.set_up(json!({ "viewers": ["user:ana", "user:ben"], "owners": ["user:olga"] }));

    assert_eq!(told(&ana), ["The schema of t0 changed: added tier; dropped fax"]);
    assert_eq!(ana.get("notifications").ok()["notifications"][0]["entry"], ORDERS);
    assert_eq!([told(&ben), told(&cleo)], [NOTHING; 2]);
    let to_the_owner = told(&olga);
    assert!(
        to_the_owner.len() == 10 && to_the_owner[0].contains("Any more changes"),
        "{to_the_owner:?}"
    );
    let event = &ben.get(&format!("{}/history", entry_path(ORDERS))).ok()["events"][0];
    assert_eq!(event["sources"], json!(["erp"]));
    assert_eq!(
        [&event["changes"][0]["column"][0], &event["changes"][1]["column"][0]],
        ["fax", "tier"]
    );
}

fn letters_go_to_a_runner_that_may_send_them(host: Host) {
    let server = host.start_with_env(&[("CAIRN_PUBLIC_URL", "https://catalog.example.com")]);
    let (admin, [olga, omar]) = (server.admin(), ["olga@example.com", "omar@example.com"]);
    let members = json!([format!("user:{olga}"), format!("user:{omar}"), "user:no-address"]);
    admin.import(&[user(olga), user(omar), user("no-address"), group("owners", members)]).ok();
    let source = Source::new(&admin, "erp");
    source.set_up(json!({ "owners": ["group:owners"] }));
    source.crawl(&erp(2, "id"));
    source.crawl(&erp(2, "id old"));

    new_runner(&admin, "crawler").post("jobs/mail", &json!({})).refused(403);
    let postman = admin.post("runners", &json!({ "name": "postman", "mail": true })).ok();
    let postman = admin.with_token(postman["token"].as_str().unwrap());
    let letters =
        |sent: Value| postman.post("jobs/mail", &json!({ "sent": sent })).ok()["letters"].clone();
    assert_eq!(letters(json!([])), json!([]), "what was there before is not sent");

    source.crawl(&erp(2, "id old new"));
    server.user(omar).put("notifications/read").ok();
    let first = letters(json!([]));
    assert_eq!(each(&first, "subject"), ["2 notifications from Cairn"]);
    let start =
        "The schema of t0 changed: added new\nhttps://catalog.example.com/entries/pg%3Aerp.t0?";
    assert!(
        first[0]["receipt"]["to"] == olga && each(&first, "text")[0].starts_with(start),
        "{first}"
    );
    assert_eq!(letters(json!([])), json!([]), "it is leased");
    assert_eq!(letters(json!([first[0]["receipt"]])), json!([]));
    source.crawl(&[erp(1, "id"), erp(2, "id old new")[1..].to_vec()].concat());
    assert_eq!(
        each(&letters(json!([])), "subject"),
        ["The schema of t0 changed: dropped old, new"; 2]
    );
}
