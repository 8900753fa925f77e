//! Tokens, one-time links and browser sessions.

use std::fs;

use crate::harness::*;

on_both_hosts!(
    a_new_catalog_opens_only_to_its_printed_link,
    a_token_acts_as_its_user_until_it_is_revoked,
    a_session_needs_the_apps_header_to_change_anything,
    disabling_a_user_ends_their_credentials,
    no_secret_is_stored,
);

/// A browser that has signed in, without the header that the app adds.
#[track_caller]
fn sign_in(server: &Server, proof: Value) -> Caller {
    server.anonymous().with_cookie_of(&server.app().post("session", &proof))
}

fn a_new_catalog_opens_only_to_its_printed_link(host: Host) {
    let mut server = host.start_as(None);
    let session = server.anonymous().get("session").ok();
    assert_eq!(session, json!({ "me": null, "demo_accounts": [] }));
    for guess in ["", "admin", ADMIN_TOKEN] {
        server.bearer(guess).get("status").refused(401);
    }
    for proof in [json!({ "demo": "admin" }), json!({ "token": "" }), json!({ "code": "" })] {
        server.app().post("session", &proof).refused(401);
    }
    let proof = json!({ "code": server.first_sign_in_code() });
    assert_eq!(sign_in(&server, proof.clone()).get("session").ok()["me"]["admin"], true);
    server.app().post("session", &proof).refused(401);

    // Whoever holds the data can get back in, by starting it with an admin token.
    server.restart();
    sign_in(&server, json!({ "code": server.link_code("admin") })).get("status").ok();
}

fn a_token_acts_as_its_user_until_it_is_revoked(host: Host) {
    let server = host.start_with(&[user("ana"), user("ben")]);
    let admin = server.admin();
    let made = admin.post("tokens", &json!({ "user": "ana", "name": "laptop" })).ok();
    let (secret, path) = (made["token"].as_str().unwrap(), made["id"].as_str().unwrap());
    let (ana, ben, path) = (server.bearer(secret), server.user("ben"), format!("tokens/{path}"));
    assert_eq!(ana.get("session").ok()["me"]["id"], "ana");
    assert_eq!(each(&ana.get("tokens").ok()["tokens"], "name"), ["laptop"]);
    assert_eq!(sorted(each(&admin.get("tokens").ok()["tokens"], "user")), ["ana", "ben"]);
    assert!(!admin.get("tokens").text.contains(secret));

    ana.post("tokens", &json!({ "user": "admin" })).refused(403);
    ana.post("sign-in-links", &json!({ "user": "admin" })).refused(403);
    assert!((400..500).contains(&admin.post("tokens", &json!({ "user": "nobody" })).status));
    ben.delete(&path).refused(404);

    let browser = sign_in(&server, json!({ "token": secret }));
    admin.delete(&path).ok();
    ana.get("search").refused(401);
    browser.get("search").refused(401);

    let brief = admin.post("tokens", &json!({ "user": "ana", "expires": from_now(6) })).ok();
    let brief = server.bearer(brief["token"].as_str().unwrap());
    brief.get("search").ok();
    std::thread::sleep(std::time::Duration::from_secs(6));
    brief.get("search").refused(401);
}

fn a_session_needs_the_apps_header_to_change_anything(host: Host) {
    let server = host.start();
    let code = server.link_code("admin");
    server.bearer(&code).get("search").refused(401);
    let proof = json!({ "code": code });
    server.anonymous().post("session", &proof).refused(403);
    let browser = sign_in(&server, proof);
    browser.get("search").ok();
    browser.import(&[user("ana")]).refused(403);
    browser.delete("session").refused(403);

    let in_app = browser.with_header("x-cairn-app", "1");
    assert_eq!(in_app.import(&[user("ana")]).ok()["created"], 1);
    in_app.delete("session").ok();
    browser.get("search").refused(401);
}

fn disabling_a_user_ends_their_credentials(host: Host) {
    let server = host.start_with(&[user("ana")]);
    let callers =
        [server.user("ana"), sign_in(&server, json!({ "code": server.link_code("ana") }))];
    let unused = server.link_code("ana");
    callers.iter().for_each(|caller| drop(caller.get("search").ok()));
    server.admin().import(&[with(user("ana"), json!({ "disabled": true }))]).ok();
    callers.iter().for_each(|caller| drop(caller.get("search").refused(401)));
    server.app().post("session", &json!({ "code": unused })).refused(401);

    // Whether or not these are accepted, the operator's token must still be an admin's.
    server.admin().import(&[with(user("admin"), json!({ "disabled": true }))]);
    server.admin().import(&[with(grant("user:admin", "admin", "*"), json!({ "delete": true }))]);
    server.admin().get("status").ok();
}

fn no_secret_is_stored(host: Host) {
    let mut server = host.start_with(&[user("a-findable-user")]);
    let secrets = [server.token("admin"), server.link_code("admin"), ADMIN_TOKEN.to_owned()];
    let mut stored = server.admin().export() + &server.admin().get("audit").text;
    server.stop();
    let files = server.files().into_iter().flat_map(|path| fs::read(path).unwrap());
    let files = String::from_utf8_lossy(&Vec::from_iter(files)).into_owned();
    assert!(files.contains("a-findable-user"));
    stored += &files;
    for secret in secrets {
        assert!(!stored.contains(&secret), "{secret}");
    }
}
