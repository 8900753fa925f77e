use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use super::provider::Provider;
use super::receiver::Receiver;
use crate::harness::*;

on_both_hosts!(
    groups_follow_the_provider_and_stay_apart_from_local_ones,
    an_address_must_be_verified_and_stays_with_its_account,
    a_code_works_once_and_only_in_its_own_browser,
    the_verifier_is_sent_and_a_forged_token_is_refused,
);

fn parameter(url: &str, name: &str) -> String {
    let value = url.split(['?', '&']).find_map(|pair| pair.strip_prefix(&format!("{name}=")));
    percent_encoding::percent_decode_str(value.expect(url)).decode_utf8_lossy().into_owned()
}

/// A browser on its way to the provider, and the address there.
fn leave(server: &Server, return_to: &str) -> (Caller, String) {
    let app = server.app().with_header("origin", server.url());
    let answer = app.post("session/provider", &json!({ "return_to": return_to }));
    let url = answer.ok()["url"].as_str().unwrap().to_owned();
    (app.with_cookie_of(&answer), url)
}

fn proof(back: &str) -> Value {
    json!({ "provider": { "code": parameter(back, "code"), "state": parameter(back, "state") } })
}

fn arrive(server: &Server, provider: &Provider, subject: &str) -> Answer {
    let (browser, url) = leave(server, "/search?q=a");
    browser.post("session", &proof(&provider.authorize(&url, subject)))
}

fn claims(email: &str, groups: &[&str]) -> Value {
    json!({ "email": email, "email_verified": true, "name": "Ana Ortiz", "groups": groups })
}

fn groups_follow_the_provider_and_stay_apart_from_local_ones(host: Host) {
    let provider = Provider::start();
    let server = host.start_with_env(&provider.settings());
    let records = [
        group("finance", json!([])),
        group("oidc:finance", json!([])),
        table("pg:db.local", json!({})),
        table("pg:db.theirs", json!({})),
        grant("group:finance", "viewer", "pg:db.local"),
        grant("group:oidc:finance", "viewer", "pg:db.theirs"),
    ];
    server.admin().import(&records).ok();
    provider.set_claims("s1", claims("Ana@Example.com", &["finance", "everyone"]));
    let answer = arrive(&server, &provider, "s1");
    let (session, ana) = (answer.ok(), server.app().with_cookie_of(&answer));
    assert_eq!([&session["me"]["id"], &session["me"]["name"]], ["ana@example.com", "Ana Ortiz"]);
    assert_eq!(session["return_to"], "/search?q=a");
    assert_eq!(ana.ranked(""), ["pg:db.theirs"]);

    provider.set_claims("s1", claims("renamed@example.com", &[]));
    assert_eq!(arrive(&server, &provider, "s1").ok()["me"]["id"], "ana@example.com");
    assert_eq!(ana.ranked(""), NOTHING);

    server.admin().import(&[with(user("ana@example.com"), json!({ "disabled": true }))]).ok();
    ana.get("search").refused(401);
    assert!(
        arrive(&server, &provider, "s1").refused(401)["detail"].to_string().contains("disabled")
    );
}

fn an_address_must_be_verified_and_stays_with_its_account(host: Host) {
    let provider = Provider::start();
    let mut server = host.start_with_env(&provider.settings());
    server.admin().import(&[user("ana@example.com")]).ok();
    provider.set_claims("unsure", json!({ "email": "ana@example.com" }));
    provider.set_claims("bold", claims("admin", &[]));
    for subject in ["unsure", "bold"] {
        let me = &arrive(&server, &provider, subject).ok()["me"];
        assert!(me["id"].as_str().unwrap().starts_with("oidc:") && me["admin"] == false, "{me}");
    }
    for subject in ["first", "second"] {
        provider.set_claims(subject, claims("ana@example.com", &[]));
    }
    assert_eq!(arrive(&server, &provider, "first").ok()["me"]["id"], "ana@example.com");
    arrive(&server, &provider, "second").refused(401);
    let former = server.user("ana@example.com");
    server.admin().delete("users/ana%40example.com/identity").ok();
    former.get("search").refused(401);
    assert_eq!(arrive(&server, &provider, "second").ok()["me"]["id"], "ana@example.com");

    provider.set_claims("new", claims("new@example.com", &[]));
    server.restart_with_env(&[("CAIRN_OIDC_SIGN_UP", "off")]);
    arrive(&server, &provider, "new").refused(401);
    arrive(&server, &provider, "second").ok();
    server.restart_with_env(&[("CAIRN_OIDC_DOMAINS", "example.org")]);
    arrive(&server, &provider, "second").refused(401);
}

fn a_code_works_once_and_only_in_its_own_browser(host: Host) {
    let provider = Provider::start();
    let server = host.start_with_env(&provider.settings());
    let ((mine, url), (other, other_url)) =
        (leave(&server, "//example.invalid"), leave(&server, "/"));
    let back = provider.authorize(&url, "s1");
    assert!(back.starts_with(&format!("{}/sign-in?", server.url())), "{back}");
    server.app().post("session", &proof(&back)).refused(401);
    other.post("session", &proof(&back)).refused(401);
    assert_eq!(mine.post("session", &proof(&back)).ok()["return_to"], "/");
    mine.post("session", &proof(&back)).refused(401);

    // A stolen code with the thief's own state: only the nonce tells.
    let stolen = parameter(&provider.authorize(&url, "s1"), "code");
    let swapped =
        json!({ "provider": { "code": stolen, "state": parameter(&other_url, "state") } });
    assert!(other.post("session", &swapped).refused(401)["detail"].to_string().contains("nonce"));
}

/// The mock checks no PKCE and makes no bad tokens, so a stand-in hands out its keys.
fn the_verifier_is_sent_and_a_forged_token_is_refused(host: Host) {
    let (provider, stand_in) = (Provider::start(), Receiver::start());
    let (issuer, keys) = (stand_in.url.as_str(), format!("{}/jwks", provider.url));
    let server =
        host.start_with_env(&[("CAIRN_OIDC_ISSUER", issuer), ("CAIRN_OIDC_CLIENT_ID", "cairn")]);
    let metadata = json!({ "issuer": issuer, "authorization_endpoint": issuer, "token_endpoint": issuer, "jwks_uri": keys });
    stand_in.answer(200, &metadata.to_string());
    let (browser, url) = leave(&server, "/");
    let proof = json!({ "provider": { "code": "c", "state": parameter(&url, "state") } });
    let claims = json!({ "iss": issuer, "aud": "cairn", "sub": "s", "exp": 4_000_000_000_u32, "nonce": parameter(&url, "nonce") });
    for algorithm in ["none", "HS256", "RS256"] {
        let parts = [json!({ "alg": algorithm }).to_string(), claims.to_string(), "x".repeat(256)];
        let token = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join(".");
        stand_in.answer(200, &json!({ "id_token": token }).to_string());
        let refusal = browser.post("session", &proof).refused(401);
        assert!(refusal["detail"].to_string().contains("ID token was refused"), "{refusal}");
    }
    let verifier = parameter(&stand_in.received().pop().unwrap().body, "code_verifier");
    assert_eq!(
        parameter(&url, "code_challenge"),
        BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier))
    );
    assert_eq!(parameter(&url, "code_challenge_method"), "S256");

    stand_in.answer(503, "");
    browser.post("session", &proof).refused(502);
}
