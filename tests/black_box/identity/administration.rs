use crate::governance::{ORDERS, PAY, SALES, company, id_of, on_day};
use crate::harness::*;

on_both_hosts!(
    an_admin_sees_what_a_user_sees_and_changes_nothing,
    a_token_made_with_a_token_ends_with_it,
    a_person_is_invited_and_a_service_cannot_sign_in,
    users_groups_and_grants_are_listed,
);

fn an_admin_sees_what_a_user_sees_and_changes_nothing(host: Host) {
    let server = company(host);
    let (admin, ana) = (server.admin(), server.user("ana"));
    admin.import(&[grant("user:uma", "admin", "*")]).ok();
    let (uma, as_ana) = (server.browser("uma"), json!({ "user": "ana" }));
    admin.post("session/view-as", &as_ana).refused(400);
    server.browser("olga").post("session/view-as", &as_ana).refused(403);
    uma.post("session/view-as", &json!({ "user": "nobody" })).refused(400);
    uma.post("session/view-as", &as_ana).ok();
    for path in [
        "search",
        "browse",
        "export",
        "tasks",
        "products",
        "users",
        &entry_path(ORDERS),
        &entry_path(PAY),
    ] {
        assert_eq!(uma.get(path).text, ana.get(path).text, "{path}");
    }
    assert_eq!(uma.get("session").ok()["me"]["viewed_by"]["name"], "Uma");
    uma.post("tokens", &json!({})).refused(403);
    uma.post("access-requests", &json!({ "on": ORDERS, "role": "reader", "reason": "Why not" }))
        .refused(403);
    uma.delete("session/view-as").ok();
    assert!(uma.sees(PAY));
    let logged = &admin.get("audit?action=view_as").ok()["records"];
    assert_eq!(each(logged, "action"), ["view_as.end", "view_as.start"]);
    assert_eq!([&logged[1]["actor"], &logged[1]["target"]], ["uma", "user:ana"]);

    uma.post("session/view-as", &as_ana).ok();
    admin.import(&[with(grant("user:uma", "admin", "*"), json!({ "delete": true }))]).ok();
    uma.get("search").refused(401);
}

fn a_token_made_with_a_token_ends_with_it(host: Host) {
    let server = host.start_with(&[user("ana")]);
    let bearer = |made: &Value| server.bearer(made["token"].as_str().unwrap());
    let browser = server.browser("ana");
    assert_eq!(
        browser.post("tokens", &json!({ "expires": on_day(400) })).refused(400)["field"],
        "expires"
    );
    let first = browser.post("tokens", &json!({ "expires": on_day(2) })).ok();
    let second = bearer(&first).post("tokens", &json!({})).ok();
    let third = bearer(&second).post("tokens", &json!({ "user": "ana" })).ok();
    assert_eq!(third["expires"], first["expires"]);
    browser.delete("session").ok();
    assert_eq!(bearer(&third).get("session").ok()["me"]["id"], "ana");
    bearer(&third).delete(&format!("tokens/{}", id_of(&first))).ok();
    bearer(&third).get("search").refused(401);

    let admins = server.browser("admin").post("tokens", &json!({})).ok();
    let renewed = bearer(&admins).post("tokens", &json!({ "user": "admin" })).ok();
    server.admin().delete(&format!("tokens/{}", id_of(&admins))).ok();
    bearer(&renewed).get("search").refused(401);
}

fn a_person_is_invited_and_a_service_cannot_sign_in(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let invited = admin.post("users", &json!({ "id": "ana@example.com", "name": "Ana" })).ok();
    let code = invited["link"]["path"].as_str().unwrap().split_once('#').unwrap().1;
    assert_eq!(server.app().post("session", &json!({ "code": code })).ok()["me"]["name"], "Ana");
    admin.post("users", &json!({ "id": "Ana@example.com" })).refused(409);

    assert_eq!(
        admin.post("users", &json!({ "id": "loader", "service": true })).ok()["link"],
        Value::Null
    );
    let token = server.token("loader");
    server.bearer(&token).get("search").ok();
    server.app().post("session", &json!({ "token": token })).refused(403);
    admin.post("sign-in-links", &json!({ "user": "loader" })).refused(403);
    assert!(admin.export().contains(r#""id":"loader","service":true"#));
}

fn users_groups_and_grants_are_listed(host: Host) {
    let server = company(host);
    let admin = server.admin();
    assert_eq!(admin.all("users?limit=2&q=O", "users", "id"), ["bo", "olga", "omar"]);
    assert_eq!(admin.all("users?kind=admin", "users", "id"), ["admin"]);

    admin.post("groups", &json!({ "id": "staff" })).ok();
    admin.post("groups", &json!({ "id": "analysts" })).refused(409);
    admin
        .post(
            "groups/staff/members",
            &json!({ "principal": "group:analysts", "expires": on_day(1) }),
        )
        .ok();
    admin.post("groups/staff/members", &json!({ "principal": "user:uma" })).ok();
    admin.post("groups/staff/members", &json!({ "principal": "user:nobody" })).refused(400);
    assert_eq!(admin.all("groups?limit=1&member=user:ana", "groups", "id"), ["analysts", "staff"]);
    admin.post("groups/staff/members", &json!({ "principal": "user:uma", "delete": true })).ok();
    let members = admin.get("groups/staff/members").ok();
    assert_eq!(
        (&members["total"], &members["members"][0]["party"]["name"]),
        (&json!(1), &json!("analysts"))
    );
    admin.post("groups", &json!({ "id": "oidc:staff" })).ok();
    admin.post("groups/oidc:staff/members", &json!({ "principal": "user:uma" })).refused(400);

    assert_eq!(
        sorted(admin.all("grants/all?limit=1&principal=user:ana", "grants", "on")),
        ["pg:lab", "pg:shop"]
    );
    assert_eq!(
        admin.all("grants/all?on=pg:shop&role=owner&limit=2", "grants", "on"),
        [SALES, SALES, "pg:shop"]
    );
}
