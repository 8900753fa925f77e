//! The OpenAPI document, and the paths outside it. `governance/walk.rs` calls each operation.

use crate::harness::*;

on_both_hosts!(the_document_is_whole, other_paths_serve_the_app);

fn the_document_is_whole(host: Host) {
    let answer = host.start().admin().get("openapi.json");
    let document = answer.ok();
    assert!(document["openapi"].as_str().unwrap().starts_with("3.1"));
    for reference in answer.text.split(r##""$ref":"#"##).skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer} is not defined");
    }

    // A generated client has one method for each.
    let paths = document["paths"].as_object().unwrap().values();
    let operations = paths.flat_map(|methods| methods.as_object().unwrap().values());
    let names = sorted(each(&operations.cloned().collect(), "operationId"));
    let repeated = Vec::from_iter(names.windows(2).filter(|pair| pair[0] == pair[1]));
    assert!(repeated.is_empty(), "operations share a name: {repeated:?}");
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
