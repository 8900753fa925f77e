use std::io::{Cursor, Write};

use cairn_shared::sheets::{FileReport, UNPACKED_BYTES};

use super::arrange::Outline;
use super::*;

/// Tests run in their package's folder.
const CORPUS: &str = "../../shared/corpus/glossary";

const SHEET: &str = "Term,Definition,Category\nCafé,\"A, b\",Food > Drink\nTea,c,food\n";

fn concepts(bytes: &[u8]) -> Result<Vec<Concept>> {
    read(bytes, &mut Notes::default()).map(|(_, concepts)| concepts)
}

/// Each concept's path and definition, and the notes.
fn arranged(bytes: impl AsRef<[u8]>) -> (Vec<String>, FileReport) {
    let mut notes = Notes::default();
    let (format, concepts) = read(bytes.as_ref(), &mut notes).unwrap();
    let outline = Outline::new(concepts, &mut notes).unwrap();
    let (mut paths, mut shown) = (BTreeMap::<usize, String>::new(), Vec::new());
    for (index, item) in outline.in_order() {
        let above = item.parent.map(|parent| paths[&parent].clone()).unwrap_or_default();
        let path = format!("{above}/{}", item.concept.name);
        shown.push(item.concept.definition.iter().fold(path.clone(), |p, text| p + "=" + text));
        paths.insert(index, path);
    }
    (shown, notes.into_report(format, String::new()))
}

fn zipped(bytes: usize) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    archive.start_file("xl/sharedStrings.xml", options).unwrap();
    archive.write_all(&vec![b' '; bytes]).unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    let expected = ["/Food", "/Food/Drink", "/Food/Drink/Café=A, b", "/Food/Tea=c"];
    let tabs = "TERM\tdefinition\tCategory\r\nCafé\tA, b\tFood > Drink\r\nTea\tc\tfood";
    let utf16: Vec<u8> =
        format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let titled =
        "Our terms;;\n\nName;Description;Category\n;;\nCafe\u{301};A, b;Food > Drink\nTea;c;food";
    for file in [SHEET.as_bytes(), format!("\u{feff}{SHEET}").as_bytes(), &utf16, titled.as_bytes()]
    {
        assert_eq!(arranged(file).0, expected);
    }
}

#[test]
fn faults_name_their_place_and_cause() {
    let cases: [(&[u8], _, _, _); 7] = [
        (b"Term,Status\n\nA,draft\nB,fine", 4, Some("Status"), "`fine` is not a status"),
        (b"Term,Definition\nA,b, c", 2, Some("C"), "needs quotes"),
        (b"Term,Definition\n,b", 2, Some("Term"), "no name"),
        (b"Term,Definition\nA,#NAME?", 2, Some("Definition"), "apostrophe"),
        (b"Term\nA\nCaf\xe9", 3, None, "UTF-8"),
        (b"version: 1\nnodes:\n  - name: A\n    terms: 3\n", 4, None, "DataHub"),
        (b"@prefix : <urn:x> .\n:a :b :c .\n:a :b\n", 4, None, "Turtle"),
    ];
    for (file, line, column, cause) in cases {
        let Fault { place, detail, .. } = concepts(file).unwrap_err();
        assert_eq!((place.line, place.column.as_deref()), (Some(line), column), "{detail}");
        assert!(detail.contains(cause), "{detail}");
    }
}

#[test]
fn a_header_in_another_language_is_not_taken_for_dataplex() {
    let fault = concepts(b"Begriff;Definition;Synonyme;Kategorie\nUmsatz;x;;Finanzen").unwrap_err();
    assert!(fault.detail.starts_with("no header row"));
}

#[test]
fn what_is_left_out_is_told() {
    let (paths, report) = arranged("Term,Parent,Colour\nA,B,red\nB,A,\nC,A; B,\n");
    assert_eq!(paths, ["/B", "/B/A", "/B/A/C"]);
    let notes: Vec<_> = report.notes.iter().map(|note| (note.line, note.text.as_str())).collect();
    assert_eq!(
        notes,
        [
            (Some(1), "Column C (Colour) was left out."),
            (Some(3), "`B` would stand below itself, so its parent was left out."),
            (Some(4), "`C` can have one parent only, so `B` becomes a related term."),
        ]
    );
}

#[test]
fn skos_is_read_in_either_direction_and_english_first() {
    let turtle = r#"@prefix s: <http://www.w3.org/2004/02/skos/core#> .
        <a> a s:Concept; s:prefLabel "Umsatz"@de, "Sales"@en-GB; s:narrower <b> .
        <b> a s:Concept; s:prefLabel "Net"; s:definition "Less returns" ."#;
    assert_eq!(arranged(turtle).0, ["/Sales", "/Sales/Net=Less returns"]);
    assert_eq!(concepts(turtle.as_bytes()).unwrap()[0].synonyms, Some(vec!["Umsatz".to_owned()]));
}

#[test]
fn limits_hold_at_their_edge() {
    let rows = |count| (0..count).fold("Term\n".to_owned(), |rows, n| rows + &format!("t{n}\n"));
    assert_eq!(concepts(rows(FILE_ROWS).as_bytes()).unwrap().len(), FILE_ROWS);
    assert!(concepts(rows(FILE_ROWS + 1).as_bytes()).unwrap_err().is_too_large);
    assert!(concepts(&zipped(UNPACKED_BYTES)).unwrap_err().is_too_large);
    assert!(!concepts(&zipped(1_000)).unwrap_err().is_too_large);
    let lists = format!("Term,Synonyms\n{}", format!("t,{}\n", "a;".repeat(1_000)).repeat(1_000));
    assert!(concepts(lists.as_bytes()).unwrap_err().is_too_large);
}

#[test]
fn public_files_give_their_known_counts() {
    // Terms, categories, parents, related terms and synonyms.
    for (name, expected) in [
        ("chicago-crimes-terms.csv", [22, 0, 22, 10, 0]),
        ("chicago-crimes-categories.csv", [0, 5, 4, 0, 0]),
        ("datahub-business-glossary.yml", [8, 3, 8, 4, 0]),
        ("fides-data-categories.csv", [86, 0, 85, 0, 0]),
        // 4,422 broader concepts, and 5 outermost ones in one scheme.
        ("physh-skos.ttl.gz", [3_925, 1, 4_427, 783, 608]),
    ] {
        let Ok(bytes) = std::fs::read(format!("{CORPUS}/{name}")) else {
            return println!("skipped: no {CORPUS}");
        };
        let all = concepts(&bytes).unwrap();
        let sum = |count: fn(&Concept) -> usize| all.iter().map(count).sum::<usize>();
        let categories = sum(|c| usize::from(c.kind == Some(Kind::Category)));
        let parents = sum(|c| c.parents.len() + c.categories.len());
        let related = sum(|c| c.related.iter().flatten().count());
        let synonyms = sum(|c| c.synonyms.iter().flatten().count());
        assert_eq!(
            [all.len() - categories, categories, parents, related, synonyms],
            expected,
            "{name}"
        );
    }
}
