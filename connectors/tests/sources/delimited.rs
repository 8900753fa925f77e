//! CSV as people save it.

use std::sync::Arc;

use cairn_readers::file::StoredFile;
use cairn_readers::format::{Format, Hints};
use cairn_readers::grid::delimited::Rows;
use cairn_readers::grid::{Body, Survey};
use cairn_readers::store::local::Local;
use serde_json::json;

use crate::folder::{Folder, gzip, one_file};
use crate::support::Crawl;

const T: &str = "files:lake.t";
const CLEAN: &str = "id,größe,zip,amount,day,paid\n\
    1,Grün für Bücher,01234,1234.5,2024-01-31,true\n\
    2,\"Weiß, schön\",10115,-20.25,2024-02-15,false\n\
    3,Größer,80331,7,2024-07-03,true\n";
const SCHEMA: &str = "id INT64, größe STRING, zip STRING, amount FLOAT64, day DATE, paid BOOL";

fn separated(separator: &str) -> String {
    CLEAN.replace(',', separator)
}

fn outline(content: &str) -> String {
    one_file("t.csv", content).outline(T)
}

#[test]
fn every_way_of_saving_gives_the_same_schema() {
    let european = separated(";").replace("1234.5", "1.234,5").replace("20.25", "20,25");
    let dates = |[a, b, c]: [&str; 3]| {
        CLEAN.replace("2024-01-31", a).replace("2024-02-15", b).replace("2024-07-03", c)
    };
    let texts = [
        CLEAN.to_owned(),
        separated(";"),
        separated("\t"),
        separated("|"),
        separated(", "),
        format!("sep=:\r\n{}", separated(":")),
        european.replace("1.234", "1\u{a0}234"),
        european,
        CLEAN.replace("1234.5", "\"$1,234.50\"").replace("-20.25", "(20.25)"),
        CLEAN.replace("1234.5", "12.5%").replace(",7,", ",７,"),
        CLEAN.replace(",7,", ",n/a,").replace("2024-07-03", "NULL").replace("\n3,", "\nTotal,"),
        CLEAN.replace("true", "TRUE"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\r\n"),
        CLEAN.replace('\n', "\n\n,,,,,\n  \n"),
        format!("\u{feff}{CLEAN}"),
        format!("Sales, by month\nExported:,2024-08-01\n\n{CLEAN}"),
        format!("Order,,,Payment,,\n{CLEAN}"),
        format!("```csv\n{CLEAN}```\n"),
        format!("# A comment\n{CLEAN}\nSource: the till\nprovisional\n"),
        CLEAN.replace("paid\n", "paid\n,,,EUR,,\n"),
        CLEAN.replace("\n3,", "\nid,größe,zip,amount,day,paid\n3,"),
        dates(["31.01.2024", "15.02.2024", "03.07.2024"]),
        dates(["1/31/24", "2/15/24", "7/3/24"]),
        dates(["31 Jan 2024", "15-Feb-24", "\"July 3, 2024\""]),
    ];
    let marked = format!("\u{feff}{}", separated("\t"));
    let mut files: Vec<_> = texts.into_iter().map(|text| ("t.csv", text.into_bytes())).collect();
    files.extend([
        ("t.tsv", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("t.CSV", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("t.Csv", CLEAN.chars().map(|c| u8::try_from(c).unwrap()).collect()),
        ("t.csv.GZ", gzip(CLEAN)),
    ]);
    for (name, content) in files {
        let (crawl, shown) = (one_file(name, &content), String::from_utf8_lossy(&content));
        assert_eq!((&*crawl.outline(T), crawl.row_count(T)), (SCHEMA, Some(3)), "{name}: {shown}");
    }
}

#[test]
fn values_decide_a_type() {
    for (values, kind) in [
        ("12345678901234567890 1", "STRING"),
        ("+4915112345678 +4915187654321", "STRING"),
        ("1.2.10 1.3.11", "STRING"),
        ("10.0.0.1 10.0.0.2", "STRING"),
        ("13/01/2024 01/13/2024", "STRING"),
        ("2024-02-30 2024-01-01", "STRING"),
        ("1 true", "STRING"),
        ("NA -", "STRING"),
        ("0 -5", "INT64"),
        ("0.5 1e-3", "FLOAT64"),
        ("9:30 17:45:10", "TIME"),
        ("2024-01-01 2024-01-01T10:00", "DATETIME"),
        ("2024-01-01T10:00:00.5Z 2024-01-01T10:00:00+0530", "TIMESTAMP"),
    ] {
        let rows: String = values.split(' ').map(|value| format!("1,{value}\n")).collect();
        assert_eq!(outline(&format!("id,v\n{rows}")), format!("id INT64, v {kind}"), "{values}");
    }
}

#[test]
fn a_late_value_counts() {
    let crawl = one_file("t.csv", format!("a,b\n{}2.5,007\n", "1,1\n".repeat(50_000)));
    assert_eq!((&*crawl.outline(T), crawl.row_count(T)), ("a FLOAT64, b STRING", Some(50_001)));
}

#[test]
fn names_are_made_distinct() {
    assert_eq!(outline("a,,a,a_2\n1,2,3,4\n"), "a INT64, column_2 INT64, a_3 INT64, a_2 INT64");
    assert_eq!(outline(",price\n0,2\n1,3\n"), "column_1 INT64, price INT64");
    assert_eq!(outline("Land,2023,2024\nPeru,5,6\n"), "Land STRING, 2023 INT64, 2024 INT64");
    assert_eq!(
        outline("Full Name,Alias\nAnn Lee,Al\nBo Ray,Bee\n"),
        "Full Name STRING, Alias STRING"
    );
    assert_eq!(outline("What,Worth\nitem,price\nCup,2\nPot,3\n"), "item STRING, price INT64");
    assert_eq!(outline("email\nann@example.com\n"), "email STRING");
}

#[test]
fn data_never_becomes_a_name() {
    for content in [
        "Ann,34\nBob,51\n",
        "Ann,34",
        "jsmith,hunter_two\nbli,secret\ncwu,letmein\n",
        "jsmith,hunter\nbli,secret\n",
        "Ann,2019\nBob,35\n",
        "ann,ann@example.com\nbob,bob@example.com\n",
        "Ann,Paris\nBob,Rome\n",
        "ann,admin\nbob,admin\n",
        "Ann,A-1001\nBob,A-1002\n",
        "Staff list\nAnn,2024-01-01\nBob,2024-01-02\n",
        "Ann,\nBob,5\nCy,6\n",
    ] {
        let crawl = one_file("t.csv", content);
        assert!(crawl.outline(T).starts_with("column_1 STRING, column_2 "), "{content}");
        assert!(crawl.fact(T, "Header").unwrap().contains("header_row"));
    }
}

#[test]
fn a_header_above_text_is_known_by_its_words_or_its_form() {
    for (header, rows) in [
        ("name,city", "ana,paris"),
        ("First Name,Town", "Ana,Paris"),
        ("sku,colour", "cup,red\npot,blue"),
        ("genus,habitat", "Vulpes,Open woods"),
        ("ship_mode,pay_mode", "air,cash\nsea,card"),
    ] {
        let expected = format!("{} STRING", header.replace(',', " STRING, "));
        assert_eq!(outline(&format!("{header}\n{rows}\n")), expected);
    }
}

#[test]
fn options_replace_guesses() {
    let folder = Folder::new();
    folder.put("t.csv", "a;n\nx;1.234\n");
    folder.put("sub/odd.csv", "Ann~Paris\nBob~Rome\n");
    let guessed = folder.crawl();
    assert_eq!(guessed.outline(T), "a STRING, n FLOAT64");
    assert!(guessed.fact(T, "Ambiguous").unwrap().starts_with("n;"));

    let odd = json!({"files": "odd.*", "separator": "~", "header_row": 1});
    let told =
        Crawl::of(&folder.config(json!({"decimal_comma": true, "overrides": [odd]}))).unwrap();
    assert_eq!((&*told.outline(T), told.fact(T, "Ambiguous")), ("a STRING, n INT64", None));
    assert_eq!(told.outline("files:lake.sub.odd"), "Ann STRING, Paris STRING");

    for wrong in [json!({"seperator": ";"}), json!({"encoding": "x"}), json!({"exclude": ["["]})] {
        let error = Crawl::of(&folder.config(wrong)).unwrap_err();
        assert!(error.to_string().contains("an option is wrong"), "{error}");
    }
}

#[test]
fn rows_can_be_read_again_as_typed_values() {
    let folder = Folder::new();
    let content = "Title\nn;day;note\n1.234;13.02.2024;NA\n-;01.03.2024;007\n2,5;;\n";
    folder.put("t.csv", content);
    let store = Arc::new(Local::open(&folder.path).unwrap());
    let file = StoredFile { store, path: "t.csv".into(), bytes: content.len() as u64 };
    let hints = Hints::default();
    let body = || Body::new(Rows::open(&file, &hints, u64::MAX).unwrap(), None).unwrap();
    let columns = Survey::of(body(), &hints, true).unwrap().columns;
    let typed =
        |row| columns.iter().map(|c| format!("{:?}", c.value(&row).unwrap())).collect::<Vec<_>>();
    let rows: Vec<_> = body().map(|row| typed(row.unwrap()).join(" ")).collect();
    let expected = [
        r#"Float(1234.0) Date(2024-02-13) Text("NA")"#,
        r#"Null Date(2024-03-01) Text("007")"#,
        "Float(2.5) Null Null",
    ];
    assert_eq!(rows, expected);

    let sampled = Format::Csv.read(&file, &hints, 20).unwrap().remove(0);
    assert_eq!((sampled.fields.len(), sampled.rows), (3, None));
}
