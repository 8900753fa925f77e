//! What the catalog notices by itself: everyone reads sensitive data.

use super::*;

on_both_hosts!(
    a_finding_lasts_as_long_as_its_cause,
    a_finding_is_raised_however_it_came_about,
    an_accepted_finding_stays_closed,
);

const EVERYONE: &str = "group:everyone";

fn a_finding_lasts_as_long_as_its_cause(host: Host) {
    let server = company(host);
    let [olga, sam] = people(&server, ["olga", "sam"]);
    let cause = [grant(EVERYONE, "reader", BUYERS)];
    olga.import(&[grant(EVERYONE, "reader", ORDERS), grant(EVERYONE, "viewer", CARDS)]).ok();
    olga.import(&cause).ok();
    let finding = &olga.awaits(1, "finding")[0];
    let id = id_of(finding);
    assert_eq!(finding["on"]["id"], BUYERS);
    assert_eq!(olga.told_of(&id), ["opened"]);
    sam.get(&format!("tasks/{id}")).refused(404);

    olga.import(&cause.clone().map(deleted)).ok();
    wait_until("it closes", || olga.task(&id)["state"] == "done");
    olga.import(&cause).ok();
    olga.awaits(1, "finding");
}

fn a_finding_is_raised_however_it_came_about(host: Host) {
    let server = company(host);
    let [olga, hana, sam, admin] = people(&server, ["olga", "hana", "sam", "admin"]);
    let on = |owner: &Person| id_of(&owner.awaits(1, "finding")[0]["on"]);
    olga.import(&[grant(EVERYONE, "writer", ORDERS)]).ok();
    sam.edit(&[set_on_column(ORDERS, &["net"], "classification", json!("Confidential"))]).ok();
    assert_eq!(on(&olga), ORDERS);

    // A crawl brings a sensitive table into a dataset that everyone reads.
    admin.import(&[grant(EVERYONE, "reader", "pg:lab.scratch")]).ok();
    admin
        .import(&[table("pg:lab.scratch.patients", json!({ "classification": "Restricted" }))])
        .ok();
    assert!(on(&admin).starts_with("pg:lab.scratch"));

    admin.import(&[group("all", json!([EVERYONE])), grant("group:all", "reader", PAY)]).ok();
    assert_eq!(on(&hana), PAY);
}

fn an_accepted_finding_stays_closed(host: Host) {
    let server = company(host);
    let [olga, hana] = people(&server, ["olga", "hana"]);
    olga.import(&[grant(EVERYONE, "reader", BUYERS)]).ok();
    let id = id_of(&olga.awaits(1, "finding")[0]);
    assert_eq!(olga.says("resolve", &id, "").refused(400)["field"], "note");
    olga.says("resolve", &id, "Legal agreed").ok();

    // Hana's finding shows that another round has been made.
    hana.import(&[grant(EVERYONE, "reader", PAY)]).ok();
    hana.awaits(1, "finding");
    assert_eq!(olga.tasks("pending", "finding").len(), 0);
}
