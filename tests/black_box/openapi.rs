//! The OpenAPI document, and what each route does for a caller with no credential.

use crate::harness::*;

on_both_hosts!(every_route_is_documented_and_closed_to_strangers, other_paths_serve_the_app);

const OPEN: [&str; 4] =
    ["GET /healthz", "GET /api/v1/session", "POST /api/v1/session", "DELETE /api/v1/session"];

const CLOSED: [&str; 15] = [
    "GET /api/v1/audit",
    "GET /api/v1/browse",
    "GET /api/v1/check",
    "GET /api/v1/entries/{id}",
    "GET /api/v1/entries/{id}/lineage",
    "GET /api/v1/export",
    "POST /api/v1/import",
    "GET /api/v1/openapi.json",
    "GET /api/v1/search",
    "POST /api/v1/sign-in-links",
    "GET /api/v1/status",
    "GET /api/v1/suggest",
    "GET /api/v1/tokens",
    "POST /api/v1/tokens",
    "DELETE /api/v1/tokens/{id}",
];

fn every_route_is_documented_and_closed_to_strangers(host: Host) {
    let server = host.start();
    let answer = server.admin().get("openapi.json");
    let document = answer.ok();
    assert!(document["openapi"].as_str().unwrap().starts_with("3.1"));

    let mut routes = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let methods = methods.as_object().unwrap().keys();
        routes.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    assert_eq!(sorted(routes), sorted([OPEN.as_slice(), &CLOSED].concat()));
    for reference in answer.text.split(r##""$ref":"#"##).skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer} is not defined");
    }

    assert_eq!(server.anonymous().get("/healthz").status, 200);
    for (method, path) in CLOSED.map(|route| route.split_once(' ').unwrap()) {
        for stranger in [server.anonymous(), server.bearer("wrong")] {
            let answer = stranger.call(method, &path.replace("{id}", "pg:a"), b"{}");
            answer.refused(401);
            assert!(answer.header("www-authenticate").starts_with("Bearer"), "{answer}");
        }
    }
}

fn other_paths_serve_the_app(host: Host) {
    let server = host.start();
    for path in ["/", "/sign-in", "/entries/pg%3Adb.orders"] {
        let page = server.anonymous().get(path);
        assert_eq!((page.status, page.header("content-type")), (200, "text/html; charset=utf-8"));
        assert!(page.header("content-security-policy").contains("default-src 'self'"));
    }
    assert_eq!(server.anonymous().get("/assets/gone.js").status, 404);
}
