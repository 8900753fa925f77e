//! Sorting, and paging to the very end.

use crate::harness::*;

on_both_hosts!(every_order_pages_to_the_end, a_change_between_pages_loses_no_other_entry);

const TABLES: usize = 1_100;

fn id(n: usize) -> String {
    format!("pg:db.t{n:04}")
}

/// Names run against ids, and times run with them in groups of 25. Several imports bring them,
/// each a slice across the whole range.
fn catalog(host: Host) -> Server {
    let server = host.start();
    for part in 0..3 {
        let records = (part..TABLES).step_by(3).map(|n| {
            let name = format!("{}{:04}", ["n", "N"][n % 2], TABLES - n);
            let updated = format!("{}-01-01T00:00:00Z", 1975 + n / 25);
            table(&id(n), json!({ "name": name, "description": "alike", "updated": updated }))
        });
        server.admin().import(&Vec::from_iter(records)).ok();
    }
    server
}

fn every_order_pages_to_the_end(host: Host) {
    let server = catalog(host);
    let admin = server.admin();
    let by_id: Vec<_> = (0..TABLES).map(id).collect();
    let by_name: Vec<_> = by_id.iter().rev().cloned().collect();
    let newest: Vec<_> = by_id.chunks(25).rev().flatten().cloned().collect();
    for (sort, expected) in
        [("relevance", &by_id), ("name", &by_name), ("oldest", &by_id), ("newest", &newest)]
    {
        for limit in [1_000, 100, 37] {
            let pages = admin.pages(&format!("search?q=alike&sort={sort}&limit={limit}"));
            assert_eq!(pages.len(), TABLES.div_ceil(limit), "{sort}, {limit} a page");
            assert!(pages.iter().all(|page| page["total"] == TABLES));
            let ids: Vec<_> = pages.iter().flat_map(|page| each(&page["hits"], "id")).collect();
            assert!(ids == *expected, "{sort}, {limit} a page: {:?}…", &ids[..5]);
        }
    }
    assert_eq!(each(&admin.get("search").ok()["hits"], "id").len(), 20);
    assert_eq!(admin.all("search?limit=500", "hits", "id").len(), TABLES + 1);
    assert!(admin.all("browse?parent=pg:db&limit=100", "nodes", "id") == by_id);
}

fn a_change_between_pages_loses_no_other_entry(host: Host) {
    let server = catalog(host);
    let admin = server.admin();
    let path = "search?q=alike&sort=oldest&limit=10";
    let cursor = encode(admin.get(path).ok()["next"].as_str().unwrap());
    admin.import(&[3, 9].map(|n| edit(&id(n), json!({ "delete": true })))).ok();
    let second = admin.get(&format!("{path}&cursor={cursor}")).ok();
    assert_eq!(each(&second["hits"], "id"), Vec::from_iter((10..20).map(id)));
}
