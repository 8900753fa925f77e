//! Each stated limit, from just below and just above, and those of Cloudflare that local workerd
//! does not enforce.

use crate::harness::*;

on_both_hosts!(
    a_query_has_2000_characters_and_32_levels,
    an_entry_has_10000_columns_and_15_levels,
    an_entry_has_8_mib,
    a_request_has_10000_records,
    a_request_has_16_mib,
);

const ID: &str = "pg:db.main.big";
const ROW_BYTES: i64 = 2_000_000;
/// Of the isolate's 128 MB, JavaScript and the request's own body need some too.
const WASM_BYTES: u64 = 96_000_000;

/// Random words: they compress badly, and nearly every one is new to the index.
fn noise(bytes: usize, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..bytes).map(|at| if at % 9 == 8 { ' ' } else { random.lowercase() }).collect()
}

/// `record`, with a description that makes its JSON exactly `bytes` long.
fn padded(record: Value, bytes: usize) -> Value {
    let empty = with(record, json!({ "description": "" })).to_string();
    with(empty.parse().unwrap(), json!({ "description": noise(bytes - empty.len(), 0) }))
}

fn columns(count: usize, description_bytes: usize) -> Value {
    let column = |n: usize| {
        let description = noise(description_bytes, n as u64 + 1);
        json!({ "name": format!("c{n}"), "type": "text", "description": description })
    };
    (0..count).map(column).collect()
}

#[track_caller]
fn assert_fits_cloudflare(mut server: Server) {
    server.admin().export();
    let status = server.settled();
    if server.host == Host::Edge {
        let memory = status["wasm_memory_bytes"].as_u64().unwrap();
        println!("wasm memory: {:.1} MB", memory as f64 / 1e6);
        assert!(memory < WASM_BYTES, "{memory} bytes of wasm memory");
    }
    let database = server.database();
    let largest = "SELECT max(mx_payload) FROM dbstat";
    let largest: i64 = database.query_one(largest, [], |row| row.get(0)).unwrap();
    assert!((1..=ROW_BYTES).contains(&largest), "a row of {largest} bytes");
}

fn a_query_has_2000_characters_and_32_levels(host: Host) {
    let server = host.start_with(&[table(ID, json!({}))]);
    let admin = server.admin();
    for long in ["é".repeat(2_000), noise(2_000, 1), "a OR ".repeat(399) + "bigly"] {
        admin.search(&long);
        admin.get(&format!("suggest?q={}", encode(&long))).ok();
        admin.get(&search_path(&format!("{long}x"))).refused(400);
    }
    let nested = |levels| format!("{}big{}", "(".repeat(levels), ")".repeat(levels));
    assert_eq!(admin.found(&nested(32)), ["big"]);
    assert_eq!(admin.get(&search_path(&nested(33))).refused(400)["position"], 33);
    for deep in ["(".repeat(2_000), "-".repeat(1_999) + "a", "NOT ".repeat(499) + "a"] {
        assert!(admin.get(&search_path(&deep)).status < 500);
    }
}

fn an_entry_has_10000_columns_and_15_levels(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let import = |columns: Value| admin.import(&[table(ID, json!({ "columns": columns }))]);
    let nested = |levels| {
        (1..levels).fold(
            json!([{ "name": "deepest" }]),
            |inner, _| json!([{ "name": "a", "fields": inner }]),
        )
    };
    import(nested(15)).ok();
    assert_eq!(admin.found("deepest"), ["big"]);
    assert_eq!(import(nested(16)).refused(400)["line"], 1);

    import(columns(10_001, 0)).refused(400);
    import(json!([{ "name": "outer", "fields": columns(10_000, 0) }])).refused(400);
    import(columns(10_000, 40)).ok();
    assert_eq!(each(&admin.entry(ID)["columns"], "name").len(), 10_000);
    assert_eq!(admin.search("c9999")["hits"][0]["matched"][0]["name"], "c9999");
    // The limit is on the entry, whichever layers its columns come from.
    let other = json!({ "source": "other", "columns": [{ "name": "one_more" }] });
    admin.import(&[table(ID, other)]).refused(400);
    assert_fits_cloudflare(server);
}

fn an_entry_has_8_mib(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let wide = table(ID, json!({ "columns": columns(10_000, 780) }));
    let long = table("pg:db.main.long", json!({}));
    assert_eq!(admin.import(&[padded(wide.clone(), 8 * MIB + 1)]).refused(400)["line"], 1);

    let largest = [wide, long].map(|record| padded(record, 8 * MIB - 1));
    admin.import(&largest).ok();
    for record in &largest {
        let entry = admin.entry(record["id"].as_str().unwrap());
        assert!(entry["description"] == record["description"]);
        assert!(entry["columns"][9_999] == record["columns"][9_999]);
    }
    assert_eq!(admin.found("c9999"), ["big"]);
    assert_eq!(admin.import(&largest).ok()["unchanged"], 2);
    assert_fits_cloudflare(server);
}

fn a_request_has_10000_records(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let records: Vec<_> = (0..=10_000).map(|n| table(&format!("pg:db.t{n}"), json!({}))).collect();
    admin.import(&records).refused(413);
    assert_eq!(admin.search("")["total"], 0);
    admin.import(&records[1..]).ok();
    assert_eq!(admin.search("type=table")["total"], 10_000);
    assert_fits_cloudflare(server);
}

fn a_request_has_16_mib(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let record = |n| {
        let record = table(&format!("pg:db.t{n}"), json!({ "columns": columns(24, 30) }));
        padded(record, 16 * MIB / 8_192 - 1)
    };
    let full = lines(&Vec::from_iter((0..8_192).map(record)));
    assert_eq!(full.len(), 16 * MIB);
    admin.import_text(format!("{full}\n")).refused(413);
    server.bearer("wrong").import_text(&full).refused(401);
    assert_eq!(admin.search("")["total"], 0);
    admin.import_text(&full).ok();
    assert_eq!(admin.search("column:c23")["total"], 8_192);
    assert_fits_cloudflare(server);
}
