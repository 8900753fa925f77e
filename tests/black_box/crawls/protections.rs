use super::*;

on_both_hosts!(
    a_lost_protection_is_kept_and_raised_once,
    a_protection_outlasts_its_source_and_its_table,
    row_policies_from_a_source_never_open_rows,
    details_are_for_those_who_may_see_them,
);

const STAFF: &str = "bq:hr.staff";

fn staff(name: &str, tag: &str) -> Value {
    found(STAFF, json!({ "columns": [{ "name": name, "type": "INT64", "policy_tag": tag }] }))
}

fn tag(admin: &Caller) -> Value {
    admin.entry(STAFF)["columns"][0]["policy_tag"].clone()
}

fn a_lost_protection_is_kept_and_raised_once(host: Host) {
    let server = host.start_with(&[user("olga")]);
    let (source, olga) = (Source::new(&server.admin(), "hr"), server.user("olga"));
    source.set_up(json!({ "owners": ["user:olga"] }));
    let mut classified = staff("pay", "pii.pay");
    classified["entry"]["classification"] = json!("Restricted");
    source.crawl(&[classified]);

    let lines = source.lines(&source.crawl(&[staff("Pay", "")]));
    assert!(
        lines[0]
            .contains("its classification Restricted; the policy tag pii.pay of the column Pay"),
        "{lines:?}"
    );
    assert_eq!(source.crawl(&[staff("Pay", "other")])["counts"]["problems"], 0);
    assert_eq!(
        (tag(&source.admin), &olga.entry(STAFF)["classification"]),
        (json!("pii.pay"), &json!("Restricted"))
    );
    assert_eq!(findings(&olga), ["A source dropped a protection in staff"]);

    source
        .admin
        .import(&[edit(STAFF, json!({ "columns": [{ "name": "Pay", "policy_tag": "" }] }))])
        .ok();
    source.crawl(&[staff("Pay", "")]);
    assert_eq!((tag(&source.admin), findings(&olga).len()), (Value::Null, 1));
}

fn a_protection_outlasts_its_source_and_its_table(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let [first, second] = ["first", "second"].map(|name| Source::new(&admin, name));
    second.crawl(&[staff("pay", "pii")]);
    first.crawl(&[staff("pay", "harmless")]);
    assert_eq!(tag(&admin), "pii");
    first.insist(&[]);
    first.crawl(&[staff("pay", "")]);
    second.insist(&[]);
    assert_eq!((tag(&admin), &admin.entry(STAFF)["sources"]), (json!("pii"), &json!(["first"])));
    first.insist(&[]);
    assert!(!admin.sees(STAFF));
    first.crawl(&[staff("pay", "")]);
    assert_eq!(tag(&admin), "pii");

    first.crawl(&[staff("other", "")]);
    assert_eq!(counts(&first.crawl(&[staff("other", "")])), [0, 0, 1, 0]);
    first.crawl(&[staff("pay", "")]);
    assert_eq!(tag(&admin), "pii", "it outlasts its column too");
}

fn row_policies_from_a_source_never_open_rows(host: Host) {
    let server = host.start_with(&[user("ana")]);
    let source = Source::new(&server.admin(), "hr");
    let policies = || {
        let records =
            source.admin.export().lines().map(|it| it.parse().unwrap()).collect::<Vec<Value>>();
        let records = records.iter().filter(|record| record["kind"] == "row_policy");
        Vec::from_iter(
            records.map(|it| format!("{} {}", it["id"], it["principals"]).replace('"', "")),
        )
    };
    let west =
        json!({ "id": "west", "principals": ["user:ana", "user:stranger"], "filter": "west" });
    let guarded = [with(staff("pay", ""), json!({ "row_policies": [west] }))];
    source.crawl(&guarded);
    assert_eq!(policies(), ["hr/west [user:ana]"]);
    assert!(source.lines(&source.crawl(&[staff("pay", "")]))[0].contains("the row policy west"));
    assert_eq!(policies(), ["hr/west [user:ana]"]);

    let own = json!({ "kind": "row_policy", "id": "own", "on": STAFF, "filter": "FALSE" });
    source.crawl(&guarded);
    let later =
        source.crawl(&[with(guarded[0].clone(), json!({ "details": { "sql": "SELECT 1" } }))]);
    source.admin.import(&[own]).ok();
    assert_eq!(policies(), ["hr/west []", "own []"]);
    source.act(&later, "undo");
    source.crawl(&guarded);
    assert_eq!(policies(), ["hr/west []", "own []"]);
}

fn details_are_for_those_who_may_see_them(host: Host) {
    let server = host.start_with(&["viewer", "reader", "steward", "owner"].map(user));
    let source = Source::new(&server.admin(), "hr");
    let last = "2026-03-01T10:00:00Z";
    let usage = json!({ "days": 30, "queries": 7, "users": [{ "user": "Reader", "queries": 7, "last": last }] });
    let details =
        |rows| json!({ "sql": "SELECT 'K7'", "figures": { "rows": rows, "usage": usage } });
    let mut item = with(
        found(STAFF, json!({ "classification": "Confidential" })),
        json!({ "details": details(5) }),
    );
    source.crawl(&[item.clone()]);
    let grants = ["viewer", "reader", "steward", "owner"]
        .map(|role| grant(&format!("user:{role}"), role, "bq:hr"));
    source.admin.import(&grants).ok();
    let seen_by = |user: &str| {
        let details = &origins(&server.user(user), STAFF)[0]["details"];
        let figures = &details["figures"];
        json!([details["sql"].is_string(), figures["usage"]["users"] != json!([]), figures["rows"]])
    };
    item["details"] = details(6);
    assert_eq!(counts(&source.crawl(&[item])), [0, 0, 1, 0], "new figures are no change");
    let seen = ["viewer", "reader", "steward"].map(seen_by);
    assert_eq!(seen, [json!([false, false, 6]), json!([true, false, 6]), json!([true, true, 6])]);

    source
        .admin
        .import(&[json!({ "kind": "row_policy", "id": "p", "on": STAFF, "filter": "west" })])
        .ok();
    assert_eq!(["reader", "steward"].map(|user| seen_by(user)[2].clone()), [Value::Null, json!(6)]);

    let owner = server.user("owner");
    let reviews = || each(&owner.get("tasks?kind=review").ok()["tasks"], "id");
    wait_until("a review is open", || !reviews().is_empty());
    assert_eq!(
        each(&owner.get(&format!("reviews/{}", reviews()[0])).ok()["readers"], "last_used"),
        [last]
    );
}
