//! Contracts that are wrong, too large, or written in another way.

use std::io::Write;

use flate2::write::GzEncoder;

use super::*;

on_both_hosts!(
    a_fault_is_named_with_its_line,
    size_nesting_and_aliases_are_bounded,
    other_spellings_give_the_same_product,
    names_are_found_as_their_database_folds_them,
);

/// Three lines.
const HEAD: &str = "apiVersion: v3.1.0\nkind: DataContract\nid: c\n";

fn gzip(text: &str) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

fn a_fault_is_named_with_its_line(host: Host) {
    let server = host.start_with(&shop());
    let (olga, before) = (server.user("olga"), server.admin().export());
    let head = |rest: &str| format!("{HEAD}{rest}");
    let columns = |rest: &str| head(&format!("schema:\n- name: t\n  properties:\n{rest}"));
    for (text, line, saying) in [
        (String::new(), None, "empty"),
        ("name,type\norders,table\n".to_owned(), Some(1), "keys with values"),
        ("name: orders\n".to_owned(), None, "no `kind`"),
        ("dataContractSpecification: 1.1.0\n".to_owned(), None, "convert it to ODCS"),
        (HEAD.replace("v3.1.0", "v2.2.2"), Some(1), "reads ODCS v3.0 and v3.1"),
        (HEAD.replace("v3.1.0", "v3.10.0"), Some(1), "reads ODCS v3.0 and v3.1"),
        (HEAD.replace("DataContract", "DataProduct"), Some(2), "`DataContract`"),
        (HEAD.replace("id: c", "id: ' '"), None, "no `id`"),
        (head("id: d\n"), Some(4), "duplicate"),
        (head(&format!("---\n{HEAD}")), Some(5), "one contract at a time"),
        (head("name: \"a\\nb\"\n"), Some(4), "line breaks"),
        (head("name: [a]\n"), Some(4), "\"name\""),
        (head("name: a: b\n"), Some(4), "mapping values"),
        (head("description: Just text\n"), Some(4), "\"description\""),
        (head("schema:\n  name: t\n"), Some(5), "a list is expected"),
        (head("schema:\n- physicalName: t\n"), Some(5), "`name`"),
        (head("schema:\n- name: t\n- name: t\n"), Some(6), "`t` is listed twice"),
        (head("roles:\n- role: a\n- role: A\n"), Some(6), "`A` is listed twice"),
        (columns("  - name: a\n  - name: a\n"), Some(8), "`a` is listed twice"),
        (columns("  - name: a\n  - logicalType: date\n"), Some(5), "property 2"),
        (columns("  - name: a\n    required: maybe\n"), Some(8), "properties[0].required"),
    ] {
        let problem = import(&olga, &text).refused(400);
        assert_eq!(problem["line"].as_u64(), line, "{text}: {problem}");
        assert!(problem.to_string().contains(saying), "{text}: {problem}");
    }
    // The product and the first object are made by the time that the second is refused.
    let wide: String = (0..10_001).map(|n| format!("  - name: c{n}\n")).collect();
    let late =
        import(&olga, head(&format!("schema:\n- name: a\n- name: b\n  properties:\n{wide}")));
    assert_eq!(late.json()["line"], 6, "{late}");
    assert_eq!(server.admin().export(), before);
}

fn size_nesting_and_aliases_are_bounded(host: Host) {
    let server = host.start_with(&shop());
    let olga = server.user("olga");
    let nested = |levels: usize| {
        let (open, close) =
            ("[{name: c, items: {properties: ".repeat(levels), "}}]".repeat(levels));
        format!("{HEAD}schema: [{{name: t, properties: {open}[]{close}}}]")
    };
    preview(&olga, nested(15)).ok();
    assert!(preview(&olga, nested(16)).refused(400).to_string().contains("15 levels"));

    let many = |count: usize, item: &str| -> String {
        (0..count).map(|n| format!("- {}\n", item.replace('#', &n.to_string()))).collect()
    };
    let doubling: String =
        (1..40).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let long = format!("text: &long {}\nschema:\n", "x".repeat(MIB));
    for (rest, saying) in [
        (nested(80).replace(HEAD, ""), "levels of nesting"),
        (format!("k0: &a0 [x]\n{doubling}"), "aliases repeat"),
        (long + &many(500, "{name: t#, description: *long}"), "aliases repeat"),
        (format!("k: &a x\nall:\n{}", many(10_001, "*a")), "10000 aliases"),
        (format!("schema:\n{}", many(1_001, "name: t#")), "1000 schema objects"),
        (format!("roles:\n{}", many(21, "role: r#")), "20 roles"),
        (format!("servers:\n{}", many(21, "type: s#")), "20 servers"),
        (format!("# {}", "x".repeat(2 * MIB)), "2097152 bytes"),
    ] {
        let problem = import(&olga, format!("{HEAD}{rest}")).refused(413);
        assert!(problem["detail"].as_str().unwrap().contains(saying), "{saying}: {problem}");
    }
    import(&olga, gzip(&format!("{HEAD}# {}", "x".repeat(3 * MIB)))).refused(413);

    let shared = "columns: &all\n".to_owned() + &many(20, "{name: c#, logicalType: string}");
    let largest = format!("{HEAD}{shared}schema:\n{}", many(1_000, "{name: t#, properties: *all}"));
    import(&olga, largest).ok();
    assert_eq!(olga.search("column:c19")["total"], 1_000);
}

fn other_spellings_give_the_same_product(host: Host) {
    let server = host.start_with(&shop());
    let olga = server.user("olga");
    let expected = preview(&olga, SAMPLE).ok();
    let utf16 = format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    for file in [gzip(SAMPLE), utf16, windows.into_bytes()] {
        assert_eq!(preview(&olga, file).ok(), expected);
    }
    let promised = |promises: Value| {
        let contract = json!({ "apiVersion": "v3.0.0", "kind": "DataContract", "id": 7,
            "slaProperties": promises });
        preview(&olga, contract.to_string()).ok()
    };
    let promise = |name: &str, value: Value, unit: &str| json!({ "property": name, "value": value, "unit": unit });
    let daily = promise("fy", json!(1), "day");
    assert_eq!(promised(json!([daily]))["freshness_hours"], 24);
    let latencies =
        json!([daily, promise("LY", json!("PT4H"), ""), promise("latency", json!(2), "h")]);
    assert_eq!(promised(latencies)["freshness_hours"], 4);
    let unclear = promised(json!([promise("latency", json!(5), "m")]));
    assert_eq!(unclear["freshness_hours"], Value::Null);
    assert_noted(&unclear, &["`5 m` was not taken", "named by its `id`"]);
}

fn names_are_found_as_their_database_folds_them(host: Host) {
    let cases = [
        ("type: snowflake, database: fin, schema: gl", "ledger", "snowflake:FIN.GL.LEDGER"),
        ("type: bigquery, project: p, dataset: d", "p.other.Sales", "bigquery:p.other.Sales"),
        ("type: kafka, server: events", "orders.v1", "kafka:events.`orders.v1`"),
        ("type: mysql, database: erp", "Items", "mysql:erp.Items"),
    ];
    let server = host.start_with(&cases.map(|(_, _, id)| table(id, json!({}))));
    let placed = |at: &str, name: &str| {
        let text = format!("{HEAD}servers: [{{{at}}}]\nschema: [{{name: {name}}}]");
        preview(&server.admin(), text).ok()["objects"][0].clone()
    };
    for (at, name, id) in cases {
        assert_eq!(placed(at, name)["id"], id);
    }
    // Neither another table's case, nor a whole dataset.
    assert_eq!(placed("type: mysql, database: erp", "items")["placement"], "described");
    assert_eq!(placed("type: bigquery, project: p", "other")["placement"], "described");
}
