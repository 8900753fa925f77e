//! Search by meaning, with the real model. Where it cannot be had, these say "skipped".

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use crate::harness::*;

on_both_hosts!(
    tables_are_found_by_words_that_they_lack,
    what_is_exact_stays_exact,
    a_close_word_reaches_the_data_of_a_term,
    a_question_finds_data_before_terms,
    totals_facets_and_pages_agree,
    hidden_entries_move_no_score,
    vectors_follow_the_text_and_outlast_a_restart,
    vectors_can_be_given_to_another_catalog,
    keyword_search_goes_on_when_the_model_is_off,
);

fn described(id: &str, description: &str, columns: &str) -> Value {
    let columns: Vec<_> = columns.split(' ').map(|name| json!({ "name": name })).collect();
    table(&format!("pg:co.{id}"), json!({ "description": description, "columns": columns }))
}

fn company() -> Vec<Value> {
    vec![
        described("hr.employees", "Everyone on the payroll.", "employee_id name hired_on"),
        described("hr.salaries", "Yearly pay before tax.", "employee_id amount currency"),
        described("fleet.vehicles", "Our vans and trucks.", "plate make mileage"),
        described("fleet.aircraft", "", "tail_number model seats"),
        described("shop.orders", "One row for each checkout.", "order_id customer_id total"),
        described("shop.customers", "People with an account.", "customer_id name email city"),
        described("shop.refunds", "Money paid back.", "order_id amount reason"),
        described("depot.stock_level", "Units on hand.", "sku units"),
        described("depot.stock_moves", "Units in and out.", "sku units moved_at"),
        described("depot.DeliveryZone", "", "zone_id postcode"),
    ]
}

/// Waits until every entry has its vector. Returns false if there is no model.
pub fn embedded(server: &Server) -> bool {
    let state = || server.admin().get("status").ok()["semantic"].clone();
    wait_until("every entry is embedded", || state() != "indexing");
    let is_ready = state() == "ready";
    if !is_ready {
        assert!(std::env::var_os("CAIRN_MODEL_FETCHED").is_none(), "the model did not load");
        println!("skipped: the embedding model could not be fetched");
    }
    is_ready
}

fn start(host: Host, records: &[Value]) -> Option<Server> {
    let server = host.start_with_meaning();
    server.admin().import(records).ok();
    embedded(&server).then_some(server)
}

fn names(caller: &Caller, query: &str) -> Vec<String> {
    each(&caller.search(query)["hits"], "name")
}

fn vectors(server: &Server) -> Value {
    server.admin().get("vectors").ok()
}

fn tables_are_found_by_words_that_they_lack(host: Host) {
    let Some(server) = start(host, &company()) else { return };
    let admin = server.admin();
    for (query, first) in [
        ("wages", "salaries"),
        ("airplanes", "aircraft"),
        ("clients", "customers"),
        ("How many cars do we own (by make), and what's each one's age?", "vehicles"),
        (
            "Which of our clients live in the town \"Aberdeen\": the long-standing ones?",
            "customers",
        ),
    ] {
        let page = admin.search(query);
        assert_eq!(page["hits"][0]["name"], first, "{query}: {page}");
        assert_eq!(page["semantic"], "ready");
        assert!(page["hits"].as_array().unwrap().iter().all(|hit| hit["matched"] != json!([])));
        let keyword = admin.get(&format!("{}&mode=keyword", search_path(query))).ok();
        assert_eq!(keyword["total"], 0, "{query}");
    }
    let reasons = &admin.search("airplanes")["hits"][0]["matched"];
    assert_eq!(*reasons, json!([{ "in": "related", "name": "aircraft" }, { "in": "meaning" }]));
    assert!(!names(&admin, "airplanes").contains(&"refunds".to_owned()));
    for nonsense in ["xqzvk", "zxqv jkwp mnbt", "flibbertigibbet", "volcano", "☃"] {
        assert_eq!(names(&admin, nonsense), NOTHING, "{nonsense}");
    }
}

fn what_is_exact_stays_exact(host: Host) {
    let Some(server) = start(host, &company()) else { return };
    let admin = server.admin();
    for name in ["stock_level", "stock moves", "delivery zone", "Refunds", "pg:co.hr.salaries"] {
        let squashed = |text: &str| text.to_lowercase().replace(['_', ' '], "");
        assert!(squashed(name).ends_with(&squashed(&names(&admin, name)[0])), "{name}");
    }
    assert_eq!(names(&admin, "zone")[0], "DeliveryZone");
    for misspelt in ["custmers", "show me the custmers", "custmers last month"] {
        assert_eq!(names(&admin, misspelt)[0], "customers", "{misspelt}");
    }
    assert_eq!(names(&admin, "\"stock_level\""), ["stock_level"]);
    assert_eq!(names(&admin, "inventory \"on hand\""), ["stock_level"]);
    assert_eq!(names(&admin, "how much inventory do we still have \"on hand\""), ["stock_level"]);
    assert_eq!(names(&admin, "inventory \"in the cellar\""), NOTHING);
    assert_eq!(names(&admin, "wages column:currency"), ["salaries"]);
    assert_eq!(names(&admin, "wages AND trucks"), NOTHING);
    assert!(admin.found("wages or trucks").contains(&"vehicles".to_owned()));
    for query in ["wages -salaries", "wages NOT salaries"] {
        let found = names(&admin, query);
        assert!(found[0] == "employees" && !found.contains(&"salaries".to_owned()), "{found:?}");
    }
}

fn a_close_word_reaches_the_data_of_a_term(host: Host) {
    let mut records = company();
    records.push(term("glossary:shop.order", "Order", &["purchase"]));
    records.push(edit("pg:co.shop.orders", json!({ "terms": ["glossary:shop.order"] })));
    let Some(server) = start(host, &records) else { return };
    let hit = &server.admin().search("Who bought what last month?")["hits"][0];
    assert_eq!(hit["name"], "orders");
    assert_eq!(hit["matched"][0], json!({ "in": "term", "name": "Order" }));
}

fn a_question_finds_data_before_terms(host: Host) {
    let defined = |name: &str, description: &str| {
        let id = format!("glossary:trade.{}", name.to_lowercase().replace(' ', "_"));
        with(term(&id, name, &[]), json!({ "description": description }))
    };
    let terms = [
        defined("Annual wage", "What an employee earns in a year."),
        defined("Gross wage", "What an employee earns before tax."),
    ];
    let Some(server) = start(host, &[company(), terms.to_vec()].concat()) else { return };
    assert_eq!(names(&server.admin(), "How much do our people earn?")[0], "salaries");
    assert_eq!(names(&server.admin(), "gross wage")[0], "Gross wage");
}

fn totals_facets_and_pages_agree(host: Host) {
    let Some(server) = start(host, &company()) else { return };
    let (admin, query) = (server.admin(), "money owed to staff or buyers");
    let (page, all) = (admin.search(query), admin.ranked(query));
    assert!(all.len() > 2 && page["total"] == all.len(), "{page}");
    assert_eq!(admin.all(&format!("{}&limit=2", search_path(query)), "hits", "id"), all);
    for facet in page["facets"]["type"].as_array().unwrap() {
        let kind = facet["value"].as_str().unwrap();
        let filtered = admin.get(&format!("{}&filter=type:{kind}", search_path(query))).ok();
        assert_eq!(filtered["total"], facet["count"], "{kind}");
    }
}

/// More hidden lookalikes than a search has candidates, one of them a sibling of a visible table.
fn hidden_entries_move_no_score(host: Host) {
    let visible = |table: &Value| grant("user:ana", "viewer", table["id"].as_str().unwrap());
    let mut records = company();
    records.extend(company().iter().map(visible).chain([user("ana")]));
    let Some(server) = start(host, &records) else { return };
    let ana = server.user("ana");
    let answers = || ["wages", "staff pay", "volcano"].map(|query| ana.search(query));
    let before = answers();

    let mut hidden = vec![described("hr.wages", "Staff pay.", "wage volcano")];
    hidden.extend((0..250).map(|n| described(&format!("board.wages_{n}"), "Staff pay.", "wage")));
    server.admin().import(&hidden).ok();
    assert_eq!(answers(), before, "while the hidden entries wait for their vectors");
    assert!(embedded(&server));
    assert_eq!(answers(), before);
    assert!(server.admin().search("wages")["total"].as_u64() > Some(250));
}

fn vectors_follow_the_text_and_outlast_a_restart(host: Host) {
    let Some(mut server) = start(host, &company()) else { return };
    let (id, before) = ("pg:co.shop.refunds", vectors(&server));
    server.admin().import(&[edit(id, json!({ "labels": { "tier": "one" } }))]).ok();
    assert_eq!(vectors(&server), before, "a label is not embedded");

    assert_eq!(names(&server.admin(), "sick pets"), NOTHING);
    let description = "Visits of dogs and cats to the veterinarian.";
    server.admin().import(&[edit(id, json!({ "description": description }))]).ok();
    server.restart();
    assert!(embedded(&server));
    assert_eq!(names(&server.admin(), "sick pets")[0], "refunds");

    let answer = server.admin().search("wages");
    server.restart();
    assert_eq!(server.admin().search("wages"), answer);
}

fn vectors_can_be_given_to_another_catalog(host: Host) {
    let Some(first) = start(host, &company()) else { return };
    let mut records = company();
    records[0]["description"] = json!("Other text.");
    let second = host.start_with(&[records, vec![user("ana")]].concat());

    let page = vectors(&first);
    let count = page["vectors"].as_array().unwrap().len();
    second.user("ana").get("vectors").refused(403);
    second.user("ana").post("vectors", &page).refused(403);
    let mut short = page.clone();
    short["vectors"][3]["vector"] = json!("AAAA");
    assert_eq!(second.admin().post("vectors", &short).refused(400)["field"], "vectors[3]");

    let summary = second.admin().post("vectors", &page).ok();
    assert_eq!(summary, json!({ "stored": count - 1, "skipped": 1 }));
    let is_unchanged = |vector: &&Value| vector["id"] != "pg:co.hr.employees";
    let expected: Vec<_> =
        page["vectors"].as_array().unwrap().iter().filter(is_unchanged).collect();
    assert_eq!(vectors(&second)["vectors"], json!(expected));
}

fn keyword_search_goes_on_when_the_model_is_off(host: Host) {
    let server = host.start_with(&company());
    assert_eq!(server.admin().get("status").ok()["semantic"], "off");
    let page = server.admin().search("trucks");
    assert_eq!((&page["semantic"], &page["total"]), (&json!("off"), &json!(1)));
    assert_eq!(names(&server.admin(), "wages"), NOTHING);
}

#[test]
fn a_folder_that_lacks_the_model_turns_it_off() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Host::Native.command(&folder.path().join("data"));
    command.envs(["CAIRN_MODEL_DIR", "XDG_CACHE_HOME", "HOME"].map(|name| (name, folder.path())));
    command.env_remove("CAIRN_SEMANTIC").env("CAIRN_ADMIN_TOKEN", ADMIN_TOKEN);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let after = |marker: &str, output: &mut dyn Read| {
        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        lines.find_map(|line| Some(line.split_once(marker)?.1.to_owned())).unwrap_or_default()
    };
    let url = after("running at ", child.stdout.as_mut().unwrap());
    let reason = after("Search by meaning is off", child.stderr.as_mut().unwrap());
    let admin = Caller::new(&url).with_header("authorization", &format!("Bearer {ADMIN_TOKEN}"));
    let (imported, page) = (admin.import(&company()), admin.get("search?q=trucks"));
    child.kill().unwrap();
    child.wait().unwrap();

    assert!(reason.contains("vocab.txt"), "{reason}");
    imported.ok();
    assert_eq!((&page.ok()["semantic"], &page.ok()["total"]), (&json!("off"), &json!(1)));
}
