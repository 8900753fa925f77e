//! A viewer's questions and proposals.

use super::*;

on_both_hosts!(
    a_steward_answers_a_question,
    an_approved_proposal_is_an_edit,
    a_stale_proposal_destroys_nobodys_work,
    a_viewer_proposes_a_term,
    a_proposal_names_nothing_hidden,
);

const GLOSSARY: &str = "glossary:trade";

fn propose(author: &Person, on: &str, proposal: Value) -> Answer {
    author.post("tasks", &json!({ "on": on, "text": "It would help", "proposal": proposal }))
}

fn a_steward_answers_a_question(host: Host) {
    let server = company(host);
    let [ana, bo, sam, admin] = people(&server, ["ana", "bo", "sam", "admin"]);
    let ask = |on| ana.post("tasks", &json!({ "on": on, "text": "Is VAT in it?" }));
    let asked = ask(ORDERS).ok();
    let id = id_of(&asked);
    assert_eq!([&asked["kind"], &asked["state"]], ["question", "open"]);
    assert_eq!(asked["assignees"], json!([]), "who stewards is not a viewer's to list");
    assert_eq!(id_of(&sam.tasks("inbox", "question")[0]), id);
    bo.get(&format!("tasks/{id}")).refused(404);
    assert!((400..500).contains(&sam.approve(&id).status));

    sam.says("resolve", &id, "No, it is net.").ok();
    let answered = ana.task(&id);
    assert_eq!([&answered["state"], &answered["events"][1]["note"]], ["done", "No, it is net."]);
    assert_eq!(ana.told_of(&id), ["resolved"]);
    sam.says("resolve", &id, "Again").refused(409);

    let unowned = id_of(&ask(NOTES).ok());
    assert_eq!(Vec::from_iter(admin.tasks("inbox", "question").iter().map(id_of)), [unowned]);
    assert_eq!(ask(PAY).refused(404), ask("pg:hr.staff.missing").refused(404));
}

fn an_approved_proposal_is_an_edit(host: Host) {
    let server = company(host);
    let [ana, sam] = people(&server, ["ana", "sam"]);
    let edits = json!({ "edits": [
        set(ORDERS, "description", json!("One row for each quotation")),
        set_on_column(ORDERS, &["net"], "description", json!("Without VAT")),
    ] });
    let [denied, approved] = [(); 2].map(|()| id_of(&propose(&ana, ORDERS, edits.clone()).ok()));
    sam.says("deny", &denied, "Twice").ok();
    assert_eq!(ana.found("quotation"), NOTHING);
    ana.says("approve", &approved, "").refused(403);

    sam.says("approve", &approved, "").ok();
    assert_eq!(ana.found("quotation"), ["orders"]);
    assert_eq!(ana.entry(ORDERS)["columns"][0]["description"], "Without VAT");
    let history = ana.get(&format!("{}/history", entry_path(ORDERS))).ok();
    assert_eq!(history["events"][0]["by"]["name"], "Sam");
    assert_eq!(ana.task(&approved)["state"], "approved");
}

fn a_stale_proposal_destroys_nobodys_work(host: Host) {
    let server = company(host);
    let [ana, sam, olga] = people(&server, ["ana", "sam", "olga"]);
    let hers = set(ORDERS, "description", json!("Ana's"));
    let edits = json!({ "edits": [set(ORDERS, "name", json!("Sales orders")), hers] });
    let id = id_of(&propose(&ana, ORDERS, edits).ok());
    olga.edit(&[set(ORDERS, "description", json!("Olga's"))]).ok();
    sam.says("approve", &id, "").refused(409);
    let orders = ana.entry(ORDERS);
    assert_eq!([&orders["name"], &orders["description"]], ["orders", "Olga's"]);
    assert_eq!(ana.task(&id)["state"], "open");

    let anew =
        propose(&ana, ORDERS, json!({ "edits": [set(ORDERS, "description", json!("Hers"))] }));
    assert_eq!(anew.ok()["proposal"]["edits"][0]["was"], "Olga's");
    let astray = set_on_column(ORDERS, &["gross"], "description", json!("With VAT"));
    propose(&ana, ORDERS, json!({ "edits": [astray] })).refused(400);
}

fn a_viewer_proposes_a_term(host: Host) {
    let server = company(host);
    let [ana, sam, admin] = people(&server, ["ana", "sam", "admin"]);
    let kept = with(term("glossary:trade.margin", "Margin", &[]), json!({ "description": "Old" }));
    let grants = [grant("user:ana", "viewer", GLOSSARY), grant("user:sam", "steward", GLOSSARY)];
    admin.import(&[[kept].as_slice(), &grants].concat()).ok();
    let new_term = |name| json!({ "term": { "name": name, "definition": "Sales less returns" } });
    let id = id_of(&propose(&ana, GLOSSARY, new_term("Net sales")).ok());
    assert_eq!(ana.found("type=term"), ["Margin"]);
    sam.says("approve", &id, "").ok();
    assert_eq!(ana.found("type=term returns"), ["Net sales"]);
    propose(&ana, ORDERS, new_term("Net sales")).refused(400);
    propose(&ana, GLOSSARY, new_term(" ")).refused(400);
    let reading =
        json!({ "on": "glossary:trade.margin", "role": "reader", "reason": "To read it" });
    ana.post("access-requests", &reading).refused(400);

    // A name that is taken never writes over the term that has it.
    let twice = propose(&ana, GLOSSARY, new_term("Margin"));
    if twice.status == 200 {
        assert!(sam.says("approve", &id_of(&twice.json()), "").status < 500);
    }
    assert_eq!(ana.entry("glossary:trade.margin")["description"], "Old");
}

fn a_proposal_names_nothing_hidden(host: Host) {
    let server = company(host);
    let [ana, bo, sam, admin] = people(&server, ["ana", "bo", "sam", "admin"]);
    let secret = "glossary:board.takeover";
    admin.import(&[term(secret, "Takeover", &[]), grant("user:ana", "viewer", secret)]).ok();
    let link = |term: &str| json!({ "edits": [set(ORDERS, &format!("term:{term}"), json!(true))] });
    let [hidden, missing] =
        [secret, "glossary:board.missing"].map(|id| propose(&bo, ORDERS, link(id)));
    assert!((400..500).contains(&hidden.status), "{hidden}");
    assert_eq!(hidden.text.replace("takeover", "missing"), missing.text);

    let id = id_of(&propose(&ana, ORDERS, link(secret)).ok());
    for path in [&format!("tasks/{id}"), "tasks", "notifications"] {
        let answer = sam.get(path);
        assert!(!answer.text.to_lowercase().contains("takeover"), "{answer}");
    }
    assert!(!sam.says("approve", &id, "").text.contains("takeover"));
    assert!(!admin.entry(ORDERS).to_string().contains(secret), "Sam linked what he cannot see");
}
