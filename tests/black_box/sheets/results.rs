use super::*;

on_both_hosts!(
    only_changed_cells_become_edits,
    a_cell_that_both_changed_is_a_conflict,
    faults_name_the_row_and_column,
    hidden_things_are_absent_and_stay_as_they_are,
    a_sheet_has_ten_thousand_rows,
);

const SALES: &str = "pg:shop.sales";

fn aspect_type(id: &str, restricted: bool) -> Value {
    let fields = json!([{ "name": "days", "type": "int" }, { "name": "why", "type": "string" }]);
    json!({ "kind": "aspect_type", "id": id, "restricted": restricted, "fields": fields })
}

/// What the steward `ana` may see.
fn visible() -> Vec<Value> {
    let columns =
        json!([{ "name": "buyer", "fields": [{ "name": "e.mail", "description": "007" }] }]);
    vec![
        user("ana"),
        aspect_type("keep", false),
        term("glossary:g.net", "Net sales", &[]),
        term("glossary:g.gross", "Gross sales", &[]),
        table(
            SALES,
            json!({
                "description": "=HYPERLINK(\"x\")\r\nSecond line ",
                "labels": { "team": "a; b", "tier": "1" },
                "terms": ["glossary:g.gross"],
                "aspects": { "keep": { "days": 30, "why": "law" } },
                "columns": columns,
            }),
        ),
        grant("user:ana", "steward", "pg:shop"),
        grant("user:ana", "viewer", "glossary:g"),
    ]
}

fn export(caller: &Caller) -> Sheet {
    Sheet::get(caller, "sheet?filter=type:table&columns=true")
}

fn import(caller: &Caller, options: &str, sheet: &Sheet) -> Answer {
    caller.call("POST", &format!("sheet?{options}"), &sheet.saved())
}

fn only_changed_cells_become_edits(host: Host) {
    let server = host.start_with(&visible());
    let (admin, ana) = (server.admin(), server.user("ana"));
    let mut sheet = export(&ana);
    assert_eq!(sheet.cell(2, "Description"), "'=HYPERLINK(\"x\")\nSecond line");
    assert_eq!(changed(&import(&ana, "", &sheet)), [0, 0]);

    admin
        .edit(&[
            set(SALES, "description", json!("A colleague's")),
            set(SALES, "label:tier", json!("2")),
            set(SALES, "aspect:keep", json!({ "days": 30, "why": "contract" })),
        ])
        .ok();
    admin.move_entry("glossary:g.gross", "glossary:g.demand").ok();
    sheet.set(2, "Labels", "tier=1; region=EU");
    sheet.set(2, "Terms", "net sales");
    sheet.set(2, "keep.days", "90");
    sheet.set(4, "Classification", "confidential");
    sheet.0[1..].reverse();
    sheet.0.iter_mut().for_each(|row| row.reverse());
    let preview = import(&ana, "dry_run=true", &sheet).ok();
    assert_eq!(admin.entry(SALES)["aspects"]["keep"]["days"], 30);
    assert_eq!(import(&ana, "", &sheet).ok(), preview);

    let sales = admin.entry(SALES);
    assert_eq!(sales["description"], "A colleague's");
    assert_eq!(sales["labels"], json!({ "tier": "2", "region": "EU" }));
    assert_eq!(sales["terms"], json!(["glossary:g.net"]));
    assert_eq!(sales["aspects"]["keep"], json!({ "days": 90, "why": "contract" }));
    let mail = &sales["columns"][0]["fields"][0];
    assert_eq!([&mail["classification"], &mail["description"]], ["Confidential", "007"]);
    assert_eq!(changed(&import(&ana, "", &sheet)), [0, 0]);
}

fn a_cell_that_both_changed_is_a_conflict(host: Host) {
    let server = host.start_with(&visible());
    let ana = server.user("ana");
    let mut sheet = export(&ana);
    sheet.set(2, "Description", "Mine");
    sheet.set(2, "Domain", "retail");
    server.admin().edit(&[set(SALES, "description", json!("Theirs"))]).ok();
    let now = || ["description", "domain"].map(|field| ana.entry(SALES)[field].clone());

    let conflict = json!({ "line": 2, "id": SALES, "field": "description", "yours": "Mine", "theirs": "Theirs" });
    assert_eq!(import(&ana, "dry_run=true", &sheet).ok()["conflicts"], json!([conflict]));
    assert_eq!(place(&import(&ana, "", &sheet).refused(409)), (2, "description"));
    assert_eq!(now(), [json!("Theirs"), Value::Null]);
    // Without its last column, a sheet cannot tell whose value is the newer.
    let mut bare = sheet.clone();
    bare.0.iter_mut().for_each(|row| drop(row.pop()));
    import(&ana, "", &bare).refused(409);

    import(&ana, "on_conflict=skip", &sheet).ok();
    assert_eq!(now(), ["Theirs", "retail"]);
    import(&ana, "on_conflict=overwrite", &sheet).ok();
    assert_eq!(now(), ["Mine", "retail"]);
}

fn faults_name_the_row_and_column(host: Host) {
    let server = host.start_with(&visible());
    let ana = server.user("ana");
    let exported = export(&ana);
    for (row, title, text, status, blamed) in [
        (2, "keep.days", "many", 400, "keep.days"),
        (3, "Terms", "Unheard of", 400, "Terms"),
        (2, "Stewards", "nobody", 400, "Stewards"),
        (2, "Owners", "ana", 403, "Owners"),
        (3, "Column", "buyer.`e.mail`", 400, "As exported (do not edit)"),
        (4, "As exported (do not edit)", "v1AAAAAAAA", 400, "As exported (do not edit)"),
    ] {
        let mut sheet = exported.clone();
        sheet.set(2, "Name", "Changed");
        sheet.set(row, title, text);
        assert_eq!(place(&import(&ana, "", &sheet).refused(status)), (row as u64, blamed));
    }
    assert_eq!(export(&ana), exported);
}

fn hidden_things_are_absent_and_stay_as_they_are(host: Host) {
    let (server, twin) = (host.start_with(&visible()), host.start_with(&visible()));
    let secrets = json!({ "terms": ["glossary:hr.pay"], "aspects": { "cost": { "days": 1 } } });
    server
        .admin()
        .import(&[
            aspect_type("cost", true),
            term("glossary:hr.pay", "Pay", &[]),
            table("pg:hr.pay_bands", json!({})),
            edit(SALES, secrets),
        ])
        .ok();
    let (ana, alone) = (server.user("ana"), twin.user("ana"));
    let mut sheet = export(&ana);
    assert_eq!(sheet, export(&alone));
    for file in [
        "ID,Name\npg:hr.pay_bands,x",
        "ID,Terms\npg:shop.sales,Pay",
        "ID,Name,cost.days\npg:shop.sales,,2",
    ] {
        let answer = |caller: &Caller| caller.call("POST", "sheet", file.as_bytes()).text;
        assert_eq!(answer(&ana), answer(&alone));
    }
    sheet.set(2, "Terms", "");
    import(&ana, "", &sheet).ok();
    assert_eq!(server.admin().entry(SALES)["terms"], json!(["glossary:hr.pay"]));
}

fn a_sheet_has_ten_thousand_rows(host: Host) {
    let wide = |n| {
        let columns: Vec<_> = (1..100).map(|c| json!({ "name": format!("c{c}") })).collect();
        table(&format!("pg:db.t{n}"), json!({ "columns": columns }))
    };
    let server = host.start_with(&(0..100).map(wide).collect::<Vec<_>>());
    let admin = server.admin();
    let mut sheet = export(&admin);
    (2..=10_001).for_each(|row| sheet.set(row, "Description", &format!("Row {row}")));
    assert_eq!(changed(&import(&admin, "", &sheet)), [0, 100]);
    assert_eq!(export(&admin).cell(10_001, "Description"), "Row 10001");

    sheet.0.push(sheet.0[1].clone());
    import(&admin, "", &sheet).refused(413);
    admin.import(&[table("pg:db.one_more", json!({}))]).ok();
    admin.get("sheet?filter=type:table&columns=true").refused(413);
}
