//! Requests, grants, reviews and products from the command line.

use super::*;
use crate::odcs;

on_both_hosts!(
    a_request_is_asked_back_approved_and_given_up,
    grants_are_previewed_explained_and_reviewed,
    a_contract_is_imported_listed_and_shown,
    a_large_file_loads_with_its_products_first,
    the_log_is_filtered_and_exported,
);

const PAY: &str = "pg:hr.pay";

fn hr() -> Vec<Value> {
    vec![
        with(user("olga"), json!({ "name": "Olga" })),
        with(user("ana"), json!({ "name": "Ana\u{202e}" })),
        user("ben"),
        group("team", json!(["user:ana", "user:ben"])),
        table(PAY, json!({ "classification": "Restricted" })),
        grant("user:olga", "owner", "pg:hr"),
        grant("group:team", "viewer", "pg:hr"),
    ]
}

fn shell_of(server: &Server, user: &str) -> Shell {
    Shell { token: server.token(user), ..Shell::new(server.url()) }
}

#[track_caller]
fn assert_says(output: &str, parts: &[&str]) {
    let squeezed = output.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(squeezed.contains(part), "{part:?} is not in:\n{output}");
    }
    assert!(!output.contains(['\x1b', '\u{202e}']), "{output:?}");
}

fn a_request_is_asked_back_approved_and_given_up(host: Host) {
    let server = host.start_with(&hr());
    let [olga, ana, ben] = ["olga", "ana", "ben"].map(|user| shell_of(&server, user));
    ana.fails("request pg:hr.pay", 2, &["--reason"]);
    ana.fails("request pg:hr.none --reason audit", 1, &["pg:hr.none", "no such entry"]);
    ana.fails("request pg:hr.pay --reason audit --days 400", 1, &["days", "90"]);
    assert_says(&ana.run("request pg:hr.pay --reason audit --days 20"), &["is with Olga"]);
    let id = &each(&ana.json("tasks --tray mine")["tasks"], "id")[0];
    let other = ben.json("request pg:hr --role writer --reason loading");
    let other = other["id"].as_str().unwrap();

    assert_says(&olga.run("tasks"), &[&format!("{id} access open Restricted"), other]);
    assert_eq!(each(&olga.json("tasks --on pg:hr")["tasks"], "id"), [other]);
    assert_eq!(each(&olga.json("tasks --kind access -n 1")["tasks"], "id").len(), 1);
    let shown = olga.run(&format!("tasks {id}"));
    assert_says(
        &shown,
        &["reader for 20 days", "\naudit\n", "opens 1 table", "Restricted pg:hr.pay"],
    );
    ben.fails(&format!("tasks {id}"), 1, &["no such task"]);
    ana.fails(&format!("approve {id}"), 1, &[&format!("task {id}")]);

    assert_says(&olga.run(&format!("comment {id} Which? --ask")), &["waiting"]);
    assert_says(&ana.run(&format!("comment {id} Yearly")), &["open"]);
    assert_says(&olga.run(&format!("deny {other} --reason Never")), &["denied"]);
    assert_says(&ben.run(&format!("tasks {other}")), &["denied by Olga\n Never"]);
    olga.fails(
        &format!("approve {id} {other}"),
        1,
        &[&format!("task {other}"), "Nothing was done"],
    );
    assert!(!server.user("ana").may("reader", PAY));

    let approved = &olga.json(&format!("approve {id} --days 2"))["tasks"][0];
    assert_eq!(approved["state"], "approved");
    assert!(approved["request"]["expires"].as_str().unwrap() < from_now(3 * 86_400).as_str());
    assert!(server.user("ana").may("reader", PAY));
    assert_says(&ana.run(&format!("tasks {id}")), &["in force until"]);
    ana.run(&format!("withdraw {id}"));
    assert!(!server.user("ana").may("reader", PAY));
    assert_eq!(ana.run("tasks"), "");

    let question = server.user("ana").post("tasks", &json!({ "on": PAY, "text": "Gross?" })).ok();
    let closed = olga.run(&format!("resolve {} --note Net", question["id"].as_str().unwrap()));
    assert_says(&closed, &["done"]);
}

fn grants_are_previewed_explained_and_reviewed(host: Host) {
    let server = host.start_with(&hr());
    let [olga, ana] = ["olga", "ana"].map(|user| shell_of(&server, user));
    let give = "grant group:team reader pg:hr.pay";
    olga.fails(give, 1, &["Restricted"]);
    olga.fails("grant team reader pg:hr.pay", 2, &["group:ID"]);
    ana.fails(&format!("{give} --days 9"), 1, &["owner"]);
    let previewed = olga.run(&format!("{give} --days 9 --dry-run"));
    assert_says(&previewed, &["gain reader pg:hr.pay 1 Restricted 2", "dry run"]);
    assert!(!server.user("ana").may("reader", PAY));
    assert_eq!(olga.json(&format!("{give} --days 9"))["effects"][0]["people"], 2);
    assert!(server.user("ana").may("reader", PAY));

    let all = ["group:team reader pg:hr.pay grant", "team (2 people)", "user:olga owner pg:hr"];
    assert_says(&olga.run("access pg:hr.pay"), &all);
    let own = ana.run("access pg:hr.pay");
    assert_says(&own, &[all[0], "only owners", "goes to Olga"]);
    assert!(!own.contains("user:olga"), "{own}");

    let reviews = || each(&olga.json("tasks --kind review")["tasks"], "id");
    wait_until("a review opens", || !reviews().is_empty());
    let review = format!("review {}", reviews()[0]);
    assert_says(&olga.run(&review), &["Signed not yet", "pg:hr.pay Restricted unknown", all[1]]);
    assert_eq!(olga.json(&review)["readers"][0]["way"]["people"], 2);
    let csv = olga.run(&format!("{review} --csv"));
    assert!(csv.lines().skip(1).any(|row| row.contains(PAY) && row.contains("team")), "{csv}");
    olga.run(&format!("{review} --csv --output review.csv"));
    assert_eq!(olga.read("review.csv"), csv.as_bytes());
    olga.fails(&format!("{review} --output review.csv"), 2, &["--csv"]);
    ana.fails(&review, 1, &["no such"]);

    assert_says(&olga.run("revoke group:team reader pg:hr.pay --dry-run"), &["lose reader"]);
    assert!(server.user("ana").may("reader", PAY));
    olga.run("revoke group:team reader pg:hr.pay");
    assert!(!server.user("ana").may("reader", PAY));
}

fn a_contract_is_imported_listed_and_shown(host: Host) {
    let server = host.start_with(&odcs::shop());
    let olga = shell_of(&server, "olga");
    olga.write("orders.yaml", odcs::SAMPLE);
    olga.write("old.yaml", odcs::SAMPLE.replace("v3.1.0", "v2.2.0"));
    olga.fails("product import old.yaml", 1, &["old.yaml: line 1: apiVersion:"]);
    olga.fails("product import none.yaml", 1, &["cannot read none.yaml"]);
    let previewed = olga.run("product import orders.yaml --dry-run");
    assert_says(
        &previewed,
        &["(new, draft)", "buyers 0 awaited", "Not taken:\n 2 quality", "dry run"],
    );
    assert_eq!(olga.run("product list"), "");

    assert_eq!(olga.json("product import orders.yaml")["product"], "product:web_orders");
    assert_says(&olga.run("product list --domain sales"), &["product:web_orders sales draft"]);
    assert_eq!(olga.json("product list --domain other")["listings"], json!([]));
    let parts = [
        "never older than 2 hours",
        "Not for contacting buyers.",
        "Access group Loaders (writer)",
        "table postgres:shop.public.orders",
        "awaiting consent postgres:shop.crm.buyers",
    ];
    assert_says(&olga.run("product show product:web_orders"), &parts);
    shell_of(&server, "ana").fails("product show product:web_orders", 1, &["no such"]);
}

fn a_large_file_loads_with_its_products_first(host: Host) {
    let source = host.start_with(&odcs::shop());
    let olga = source.user("olga");
    olga.call("POST", "contracts", odcs::SAMPLE.as_bytes()).ok();
    olga.import(&[json!({ "kind": "delegation", "on": "postgres:shop.public" })]).ok();
    let exported = source.admin().export();
    // Backwards, with a request's worth of other records between the products and their grants.
    let is_governance = |line: &&str| {
        ["product", "delegation"]
            .contains(&line.parse::<Value>().unwrap()["kind"].as_str().unwrap())
    };
    let (first, rest): (Vec<_>, Vec<_>) = exported.lines().rev().partition(is_governance);
    assert_eq!(first.len(), 2);
    let filler = lines(&vec![grant("user:carl", "owner", "postgres:shop.crm.buyers"); 10_000]);

    let copy = host.start();
    let shell = Shell::new(copy.url());
    shell.write("all.jsonl", format!("{}\n{filler}{}", first.join("\n"), rest.join("\n")));
    shell.run("import all.jsonl");
    assert_eq!(sorted(copy.admin().export().lines().collect()), sorted(exported.lines().collect()));
}

fn the_log_is_filtered_and_exported(host: Host) {
    let server = host.start_with(&hr());
    let [admin, olga] = ["admin", "olga"].map(|user| shell_of(&server, user));
    olga.run("grant user:ben steward pg:hr.pay");
    olga.fails("log audit", 1, &["admin"]);
    assert_says(&admin.run("log audit --who olga"), &["olga grant.create pg:hr.pay"]);
    assert_eq!(each(&admin.json("log audit --action grant")["records"], "action").len(), 4);
    assert_eq!(admin.run("log audit --action grant --csv").lines().count(), 5);
    assert_eq!(admin.json("log audit --since 2999-01-01")["records"], json!([]));
}
