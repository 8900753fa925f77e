//! The OpenAPI document, and what each route does for a caller with no credential.

use crate::harness::*;

on_both_hosts!(every_route_is_documented_and_closed_to_strangers, other_paths_serve_the_app);

const OPEN: [&str; 4] =
    ["GET /healthz", "GET /api/v1/session", "POST /api/v1/session", "DELETE /api/v1/session"];

const CLOSED: &[&str] = &[
    "GET /api/v1/audit",
    "GET /api/v1/browse",
    "GET /api/v1/check",
    "POST /api/v1/edits",
    "POST /api/v1/entries",
    "GET /api/v1/entries/{id}",
    "GET /api/v1/entries/{id}/history",
    "GET /api/v1/entries/{id}/lineage",
    "POST /api/v1/entries/{id}/move",
    "GET /api/v1/entries/{id}/uses",
    "GET /api/v1/export",
    "GET /api/v1/glossary/export",
    "POST /api/v1/glossary/import",
    "GET /api/v1/glossary/suggestions",
    "GET /api/v1/glossary/terms",
    "GET /api/v1/grants",
    "GET /api/v1/home",
    "PUT /api/v1/home/recent/{id}",
    "POST /api/v1/home/searches",
    "DELETE /api/v1/home/searches/{id}",
    "PUT /api/v1/home/stars/{id}",
    "DELETE /api/v1/home/stars/{id}",
    "POST /api/v1/import",
    "GET /api/v1/openapi.json",
    "GET /api/v1/people",
    "GET /api/v1/search",
    "GET /api/v1/sheet",
    "POST /api/v1/sheet",
    "POST /api/v1/sign-in-links",
    "GET /api/v1/status",
    "GET /api/v1/suggest",
    "GET /api/v1/tokens",
    "POST /api/v1/tokens",
    "DELETE /api/v1/tokens/{id}",
    "GET /api/v1/types",
    "GET /api/v1/vectors",
    "POST /api/v1/vectors",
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
    assert_eq!(sorted(routes), sorted([OPEN.as_slice(), CLOSED].concat()));
    for reference in answer.text.split(r##""$ref":"#"##).skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer} is not defined");
    }

    assert_eq!(server.anonymous().get("/healthz").status, 200);
    for (method, path) in CLOSED.iter().map(|route| route.split_once(' ').unwrap()) {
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
