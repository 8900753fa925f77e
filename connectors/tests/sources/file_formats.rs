//! JSON, Avro, Parquet and workbooks, whole and damaged.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::folder::{Folder, gzip, one_file, outline};

const T: &str = "files:lake.t";

#[test]
fn json_gives_nested_columns_in_any_wrapping() {
    let rows = [
        r#"{"id":1,"buyer":{"zip":"01"},"tags":[],"odd":1,"by":{"ann@example.com":1},"grid":[[1]]}"#,
        r#"{"id":2.5,"buyer":{"seen":"2024-01-01T10:00:00Z"},"tags":["a"],"odd":{"a":1},"gap":null}"#,
    ];
    let expected = "id FLOAT64, buyer RECORD(zip STRING, seen TIMESTAMP), tags STRING[], odd JSON, \
                    by JSON, grid RECORD[](element INT64[]), gap STRING";
    for (name, content) in [
        ("t.jsonl", rows.join("\n").into_bytes()),
        ("t.NDJSON", format!("\u{feff}{}\r\n\r\n", rows.join("\r\n")).into_bytes()),
        ("t.json", format!("[\n{}\n]", rows.join(",\n")).into_bytes()),
        ("t.json.gz", gzip(rows.join("\n"))),
    ] {
        let crawl = one_file(name, content);
        assert_eq!((&*crawl.outline(T), crawl.row_count(T)), (expected, Some(2)), "{name}");
    }
}

#[test]
fn a_json_document_is_no_table() {
    for document in ["{\n  \"name\": \"app\"\n}\n", r#"{"name":"app"}"#, "[1, 2]", "[]"] {
        let crawl = one_file("t.json", document);
        assert_eq!((crawl.ids(), crawl.problems), (vec!["files:lake".to_owned()], vec![]));
    }
}

#[test]
fn deep_json_is_cut_at_the_catalogs_limit() {
    let deep = format!("{}1{}", r#"{"a":"#.repeat(50_000), "}".repeat(50_000));
    assert_eq!(one_file("t.jsonl", deep).outline(T).matches("a ").count(), 15);
}

fn avro_file(schema: &str) -> Vec<u8> {
    let mut file = b"Obj\x01\x02\x16avro.schema".to_vec();
    file.extend([(schema.len() * 2) as u8 | 0x80, (schema.len() >> 6) as u8]);
    file.extend(schema.bytes().chain([0; 17]));
    file
}

#[test]
fn avro_gives_types_and_docs() {
    let price = json!({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2});
    let place =
        json!({"type": "record", "name": "Place", "fields": [{"name": "zip", "type": "string"}]});
    let schema =
        json!({"type": "record", "name": "Sale", "namespace": "shop", "doc": "A sale", "fields": [
            {"name": "price", "type": price, "doc": "With tax"},
            {"name": "at", "type": ["null", {"type": "long", "logicalType": "timestamp-micros"}]},
            {"name": "from", "type": place},
            {"name": "stops", "type": {"type": "array", "items": "shop.Place"}},
            {"name": "counts", "type": {"type": "map", "values": ["int", "double"]}},
            {"name": "earlier", "type": ["null", "Sale"]},
        ]})
        .to_string();
    let expected = "price NUMERIC(9,2)!, at TIMESTAMP, from RECORD!(zip STRING!), \
                    stops RECORD[](zip STRING!), counts RECORD[](key STRING!, value FLOAT64!), \
                    earlier JSON";
    assert_eq!(outline(&cairn_readers::avro::columns(&schema).unwrap()), expected);
    let crawl = one_file("t.avro", avro_file(&schema));
    assert_eq!(crawl.outline(T), expected);
    let entry = &crawl.get(T).entry;
    assert_eq!(entry.description.value().unwrap(), "A sale");
    assert_eq!(entry.columns[0].description.value().unwrap(), "With tax");
}

#[test]
fn avro_names_cannot_multiply_without_end() {
    let doubled = (1..28).fold(json!({"type": "fixed", "name": "r0", "size": 1}), |inner, n| {
        let again = json!({"name": "b", "type": format!("r{}", n - 1)});
        json!({"type": "record", "name": format!("r{n}"), "fields": [{"name": "a", "type": inner}, again]})
    });
    let error = cairn_readers::avro::columns(&doubled.to_string()).unwrap_err();
    assert_eq!(error.to_string(), "it has more than 10000 columns");
}

/// Each sheet is its name, its state, and its rows with `|` between cells. `@` marks a date.
fn workbook(sheets: &[(&str, &str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let cell = |text: &str| match text.strip_prefix('@') {
        Some(serial) => format!(r#"<c s="1"><v>{serial}</v></c>"#),
        None if text.parse::<f64>().is_ok() && !text.starts_with('0') => {
            format!("<c><v>{text}</v></c>")
        }
        None => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{kinds}/{kind}" Target="{target}"/>"#)
    };
    let (mut listed, mut links) = (String::new(), String::new());
    for (name, state, rows) in sheets {
        let row =
            |row: &str| format!("<row>{}</row>", row.split('|').map(cell).collect::<String>());
        let rows: String = rows.lines().map(row).collect();
        let part = format!("worksheets/{name}.xml");
        add(
            &format!("xl/{part}"),
            &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
        listed += &format!(r#"<sheet name="{name}" state="{state}" r:id="{name}"/>"#);
        links += &link(name, "worksheet", &part);
    }
    let book = link("book", "officeDocument", "xl/workbook.xml");
    add("_rels/.rels", &format!("<Relationships>{book}</Relationships>"));
    add(
        "xl/workbook.xml",
        &format!(r#"<workbook xmlns:r="{kinds}"><sheets>{listed}</sheets></workbook>"#),
    );
    add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
    add(
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#,
    );
    zip.finish().unwrap().into_inner()
}

#[test]
fn each_visible_sheet_with_cells_is_a_table() {
    let rows = "|Sales\n\n|id|zip|amount|day\n|1|01234|2.5|@45322\n|2|10115|1,300.25|2024-02-15";
    let mut sheets =
        vec![("Sales", "visible", rows), ("Old", "hidden", rows), ("New", "visible", "")];
    let crawl = one_file("t.XLSX", workbook(&sheets));
    assert_eq!(crawl.outline(T), "id INT64, zip STRING, amount FLOAT64, day DATE");
    assert_eq!(crawl.row_count(T), Some(2));

    sheets.push(("Staff", "visible", "name|age\nAnn|34"));
    let crawl = one_file("t.xlsx", workbook(&sheets));
    assert_eq!(crawl.ids_of_type("table"), ["t.Sales", "t.Staff"]);
    assert_eq!(crawl.ids_of_type("folder"), ["files:lake", "t"]);
}

#[test]
fn a_damaged_file_is_a_problem_that_quotes_no_value() {
    let parquet = |footer: &[u8]| {
        [b"PAR1", footer, &u32::try_from(footer.len()).unwrap().to_le_bytes(), b"PAR1"].concat()
    };
    // A list of 16,384 groups, each the only child of the one before.
    let nested =
        [b"\x15\x02\x19\xfc\x80\x80\x01", &*b"\x48\x01a\x15\x02\x00".repeat(16_384)].concat();
    let packed = gzip(format!("a,b\n{}", "1,secret\n".repeat(999)));
    let cases: [(&str, Vec<u8>, &str); 14] = [
        ("a.csv", vec![], "it is empty"),
        ("b.csv", b"a,b\n1,\"secret\n2,3\n".into(), "never closed"),
        ("c.csv.gz", gzip("secret".repeat(400_000)), "longer than 2 MiB"),
        ("d.csv.gz", packed[..packed.len() / 2].into(), ""),
        ("e.csv", "a,secret\n".encode_utf16().flat_map(u16::to_le_bytes).collect(), "`encoding`"),
        ("f.csv", "secret,".repeat(10_001).into(), "more than 10000 columns"),
        ("g.jsonl", b"{\"a\":1}\n{\"a\":secret}".into(), "line 2"),
        ("h.jsonl", b"\"secret\"".into(), "not all JSON objects"),
        ("i.parquet", b"PAR1 secret".into(), "cut short"),
        ("j.parquet", b"PAR1\xff\xff\xff\xffPAR1".into(), "cut short"),
        ("k.parquet", parquet(&nested), "levels deep"),
        ("l.avro", b"Obj\x01\x02\xfe\xff\xff\xff\xff\xff\x7fsecret".into(), "cut short"),
        ("m.xlsx", b"secret".into(), "not an xlsx workbook"),
        ("n.xlsx", workbook(&[("S", "visible", &"secret".repeat(200_000))]), "more than 1 MiB"),
    ];
    let folder = Folder::with(&["sound.csv"]);
    cases.iter().for_each(|(name, content, _)| folder.put(name, content));
    let crawl = folder.crawl();
    assert_eq!(crawl.ids_of_type("table"), ["sound"]);
    for (name, _, words) in cases {
        let (cause, spares) = crawl.problem_at(name);
        assert!(cause.contains(words) && !cause.contains("secret"), "{name}: {cause}");
        assert_eq!(spares, format!("files:lake.{}", name.split('.').next().unwrap()));
    }
}
