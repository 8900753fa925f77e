//! Data products: listings, consent and subscriptions.

use super::*;

on_both_hosts!(
    the_marketplace_lists_what_is_published_and_can_be_found,
    a_listing_is_requested_while_its_tables_are_hidden,
    consent_covers_the_subscribers_and_can_be_withdrawn,
    no_table_joins_without_its_owners_consent,
    each_access_group_has_its_own_role_and_tables,
    a_product_is_as_sensitive_as_its_tables,
    deleting_a_product_ends_it_all,
    a_hidden_restricted_table_shortens_a_subscription,
);

fn first_group(caller: &Person, product: &str) -> Value {
    caller.get(&product_path(product)).ok()["access_groups"][0].clone()
}

/// Olga's product, to which Uma subscribes. Olga can find the pay table, which is Hana's.
fn subscribed(server: &Server) -> String {
    let [olga, uma, hana] = people(server, ["olga", "uma", "hana"]);
    hana.import(&[grant("user:olga", "viewer", PAY)]).ok();
    let product = olga.publishes("Sales", &[ORDERS]);
    olga.approve(&uma.asks_for(&product)).ok();
    product
}

fn the_marketplace_lists_what_is_published_and_can_be_found(host: Host) {
    let server = company(host);
    let [olga, hana, uma] = people(&server, ["olga", "hana", "uma"]);
    let draft = |owner: &Person, name, domain| {
        owner.post("products", &json!({ "name": name, "domain": domain })).ok()
    };
    let made = draft(&olga, "Daily sales", "retail");
    assert_eq!(made["published"], false);
    assert_eq!(principals(&made["owners"]), ["user:olga"]);
    let (sales, staff) = (id_of(&made), id_of(&draft(&hana, "Staff", "people")));
    let listed =
        |caller: &Person, query| caller.all(&format!("products?{query}"), "listings", "id");
    assert_eq!(listed(&olga, ""), [sales.as_str()]);

    olga.import(&[grant("group:everyone", "viewer", &sales)]).ok();
    assert_eq!(listed(&uma, ""), NOTHING);
    assert!((400..500).contains(&uma.request(&sales, json!({})).status));
    let promises = json!({ "terms_of_use": "No resale", "freshness_hours": 24 });
    olga.import(&[with(published(&sales), promises)]).ok();
    hana.import(&[published(&staff)]).ok();
    let marketplace = uma.get("products").ok();
    assert_eq!(each(&marketplace["listings"], "name"), ["Daily sales"]);
    assert_eq!(marketplace["listings"][0]["terms_of_use"], "No resale");
    assert_eq!(marketplace["listings"][0]["freshness_hours"], 24);
    assert_eq!(each(&marketplace["domains"], "value"), ["retail"]);
    let read = |id| uma.get(&product_path(id)).refused(404);
    assert_eq!(read(&staff), read("product:missing"));
    uma.request(&staff, json!({})).refused(404);

    hana.import(&[grant("group:everyone", "viewer", &staff)]).ok();
    assert_eq!(listed(&uma, "limit=1"), [sales.as_str(), &staff]);
    assert_eq!(listed(&uma, "domain=People"), [staff.as_str()]);
    assert_eq!(uma.found("type=data_product"), ["Daily sales", "Staff"]);

    // A name that is taken gives nobody a share in the product that has it.
    let again = hana.post("products", &json!({ "name": "Daily sales" }));
    assert!(again.status == 409 || id_of(&again.ok()) != sales);
    assert!(!hana.may("owner", &sales));
}

fn a_listing_is_requested_while_its_tables_are_hidden(host: Host) {
    let server = company(host);
    let [olga, uma, ana] = people(&server, ["olga", "uma", "ana"]);
    let product = olga.publishes("Sales", &[ORDERS, BUYERS]);
    assert_eq!(first_group(&uma, &product)["tables"], json!([]));
    let id = uma.asks_for(&product);
    assert_eq!(uma.task(&id)["opens"]["total"], 0);
    assert_eq!(each(&olga.task(&id)["opens"]["entries"], "id"), [BUYERS, ORDERS]);

    olga.approve(&id).ok();
    assert_eq!([ORDERS, BUYERS, CARDS].map(|id| uma.reads(id)), [true, true, false]);
    let hers = first_group(&uma, &product);
    assert_eq!(sorted(each(&hers["tables"], "id")), [BUYERS, ORDERS]);
    assert_eq!(day_of(&hers["subscription"]["expires"]), 90);
    assert_eq!(first_group(&olga, &product)["subscribers"][0]["party"]["name"], "Uma");
    assert_eq!(first_group(&ana, &product)["subscribers"], json!([]));
    assert_eq!(uma.get("session").ok()["me"]["groups"], json!(["everyone"]));

    olga.bundle(&product, json!({ "remove": [BUYERS] })).ok();
    assert_eq!([uma.reads(ORDERS), uma.sees(BUYERS)], [true, false]);
    olga.bundle(&product, json!({ "unsubscribe": ["uma"] })).ok();
    assert!(!uma.sees(ORDERS));
    assert_eq!(uma.task(&id)["request"]["active"], false);
    assert_eq!(uma.told_of(&id), ["approved", "revoked"]);
}

fn consent_covers_the_subscribers_and_can_be_withdrawn(host: Host) {
    let server = company(host);
    let product = subscribed(&server);
    let [olga, uma, hana] = people(&server, ["olga", "uma", "hana"]);
    let add = json!({ "add": [PAY], "reason": "For commissions" });
    olga.bundle(&product, add.clone()).ok();
    olga.bundle(&product, add).ok();
    assert_eq!(each(&first_group(&olga, &product)["awaited"], "id"), [PAY]);
    assert_eq!(first_group(&uma, &product)["awaited"], json!([]));
    assert!(!uma.sees(PAY));
    let consent = &hana.awaits(1, "consent")[0];
    assert_eq!(consent["text"], "For commissions");
    assert_eq!(consent["opens"]["subscribers"], 1);

    hana.says("approve", &id_of(consent), "").ok();
    assert!(uma.reads(PAY) && !olga.reads(PAY));
    assert_eq!(first_group(&olga, &product)["awaited"], json!([]));

    let access = hana.access(PAY);
    let way = items(&access["all"]).iter().find(|way| way["route"] == "product").unwrap();
    assert_eq!(principals(&way["members"]), ["user:uma"]);
    assert_eq!(way["revocable"], true);
    let withdrawal = deleted(grant(way["party"]["principal"].as_str().unwrap(), "reader", PAY));
    let effects = hana.change_grants(&[withdrawal], false).ok();
    assert_eq!(principals(&effects["effects"][0]["members"]), ["user:uma"]);
    assert_eq!([uma.sees(PAY), uma.reads(ORDERS)], [false, true]);
    assert_eq!(each(&first_group(&olga, &product)["tables"], "id"), [ORDERS]);

    // Consent that was withdrawn has to be given again.
    olga.bundle(&product, json!({ "add": [PAY], "reason": "Please" })).ok();
    assert!(!uma.sees(PAY));
    hana.awaits(1, "consent");
}

fn no_table_joins_without_its_owners_consent(host: Host) {
    let server = company(host);
    let product = subscribed(&server);
    let [olga, uma, hana, ana, admin] = people(&server, ["olga", "uma", "hana", "ana", "admin"]);
    let offer = |table: &str| olga.bundle(&product, json!({ "add": [table], "reason": "Useful" }));
    let asks_consent = || {
        offer(PAY).ok();
        id_of(&hana.awaits(1, "consent")[0])
    };
    assert_eq!(offer(NOTES).refused(404), offer("pg:lab.scratch.missing").refused(404));

    let denied = asks_consent();
    olga.says("approve", &denied, "").refused(403);
    // Stewards may be given requests to decide, but consent stays the owner's.
    hana.import(&[delegation(PAY), grant("user:ana", "steward", PAY)]).ok();
    ana.says("approve", &denied, "").refused(404);
    hana.says("deny", &denied, "No").ok();

    let regretted = asks_consent();
    olga.bundle(&product, json!({ "remove": [PAY] })).ok();
    hana.says("approve", &regretted, "").refused(409);

    // A group of the same name with more rights is not the one that she was asked about.
    let outdated = asks_consent();
    let groups = |groups| [json!({ "kind": "product", "id": product, "access_groups": groups })];
    olga.import(&groups(json!([]))).ok();
    olga.import(&groups(json!([{ "name": "Readers", "role": "writer" }]))).ok();
    assert!((400..500).contains(&hana.says("approve", &outdated, "").status));
    assert_eq!(first_group(&admin, &product)["tables"], json!([]));
    assert!(!uma.sees(PAY) && !uma.sees(ORDERS));
}

fn each_access_group_has_its_own_role_and_tables(host: Host) {
    let server = company(host);
    let product = subscribed(&server);
    let [olga, uma, ana] = people(&server, ["olga", "uma", "ana"]);
    let define = |groups: &[(&str, &str)]| {
        let groups = groups.iter().map(|(name, role)| json!({ "name": name, "role": role }));
        olga.import(&[with(
            published(&product),
            json!({ "access_groups": Vec::from_iter(groups) }),
        )])
    };
    define(&[("Readers", "writer")]).refused(400);
    define(&[("Readers", "reader"), ("Readers", "reader")]).refused(400);
    define(&[("Readers", "reader"), ("Bosses", "owner")]).refused(400);
    define(&[("Loaders", "writer"), ("Readers", "reader")]).ok();
    olga.bundle(&product, json!({ "group": "Loaders", "add": [BUYERS] })).ok();
    olga.bundle(&product, json!({ "group": "Others", "add": [BUYERS] })).refused(400);

    ana.request(&product, json!({ "role": "reader", "group": "Loaders" })).refused(400);
    let loading = ana.request(&product, json!({ "role": "writer" })).ok();
    assert_eq!(loading["request"]["group"], "Loaders");
    olga.approve(&id_of(&loading)).ok();
    assert_eq!([ana.may("writer", BUYERS), ana.reads(ORDERS)], [true, false]);
    assert_eq!([uma.sees(BUYERS), uma.reads(ORDERS)], [false, true]);

    define(&[("Loaders", "writer")]).ok();
    assert_eq!([uma.sees(ORDERS), ana.may("writer", BUYERS)], [false, true]);
}

fn a_product_is_as_sensitive_as_its_tables(host: Host) {
    let server = company(host);
    let [olga, uma, ana, sam] = people(&server, ["olga", "uma", "ana", "sam"]);
    let product = olga.publishes("Sales", &[ORDERS, CARDS]);
    assert_eq!(uma.get(&product_path(&product)).ok()["classification"], "Restricted");
    uma.request(&product, json!({ "days": 91 })).refused(400);
    assert_eq!(day_of(&olga.approve(&uma.asks_for(&product)).ok()["request"]["expires"]), 30);

    // The 90 days hold also when a table becomes Restricted later, and the listing does not say so.
    let later = olga.publishes("Buyers", &[BUYERS]);
    sam.edit(&[set(BUYERS, "classification", json!("Restricted"))]).ok();
    let asked = ana.request(&later, json!({ "days": 365 }));
    if asked.status != 400 {
        assert_eq!(day_of(&olga.approve(&id_of(&asked.ok())).ok()["request"]["expires"]), 90);
    }
}

fn deleting_a_product_ends_it_all(host: Host) {
    let server = company(host);
    let product = subscribed(&server);
    let [olga, uma, hana, ana, admin] = people(&server, ["olga", "uma", "hana", "ana", "admin"]);
    olga.bundle(&product, json!({ "add": [PAY], "reason": "Useful" })).ok();
    let (consent, waiting) = (id_of(&hana.awaits(1, "consent")[0]), ana.asks_for(&product));
    olga.import(&[deleted(edit(&product, json!({})))]).ok();
    assert!(!uma.sees(ORDERS));
    assert_eq!(uma.get("products").ok()["listings"], json!([]));
    assert!((400..500).contains(&hana.says("approve", &consent, "").status));
    assert!((400..500).contains(&olga.approve(&waiting).status));
    assert_eq!(hana.tasks("inbox", "consent").len() + olga.requests("inbox").len(), 0);
    assert!(!admin.export().contains("group:product:"));

    // An entry that is brought back has its grants again, but a product not its subscribers.
    admin.import(&[edit(&product, json!({ "type": "data_product" })), published(&product)]).ok();
    assert!(!uma.sees(ORDERS));
    assert_eq!(first_group(&admin, &product)["tables"], json!([]));
}

fn a_hidden_restricted_table_shortens_a_subscription(host: Host) {
    let server = company(host);
    let [olga, hana, uma] = people(&server, ["olga", "hana", "uma"]);
    let product = olga.publishes("Sales", &[ORDERS]);
    olga.import(&[grant("user:hana", "owner", &product)]).ok();
    olga.edit(&[set(ORDERS, "classification", json!("Restricted"))]).ok();
    let id = id_of(&uma.request(&product, json!({ "days": 365 })).ok());
    hana.approve(&id).ok();
    assert_eq!(day_of(&uma.task(&id)["request"]["expires"]), 90);
}
