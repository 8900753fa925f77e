//! Requests, tasks, products, reviews and explaining access, in one small company.

mod bad_input;
mod explaining;
mod findings;
mod hand_over;
mod model;
mod notifications;
mod products;
mod questions;
mod random_catalogs;
mod requests;
mod reviews;
mod routing;
mod time;
mod walk;
mod widening;

use chrono::{DateTime, Utc};

use crate::harness::*;

pub const SHOP: &str = "pg:shop";
pub const SALES: &str = "pg:shop.sales";
/// Internal.
pub const ORDERS: &str = "pg:shop.sales.orders";
/// Confidential.
pub const BUYERS: &str = "pg:shop.sales.buyers";
/// Restricted by one column.
pub const CARDS: &str = "pg:shop.sales.cards";
/// Confidential, and hidden from all but Hana.
pub const PAY: &str = "pg:hr.staff.pay";
/// Nobody owns it.
pub const NOTES: &str = "pg:lab.scratch.notes";

/// Only a demo's clock can be moved.
const DEMO: (&str, &str) =
    ("CAIRN_DEMO_ACCOUNTS", r#"[{"user":"ana","name":"Ana","title":"","about":""}]"#);

/// Pia owns the shop. Olga and Omar own its sales, which Sam stewards. Ana and Bo, the analysts,
/// can find all that. Hana owns HR, and Uma has no grant.
pub fn company(host: Host) -> Server {
    let named = |name: &str| with(user(&name.to_lowercase()), json!({ "name": name }));
    let mut records =
        ["Pia", "Olga", "Omar", "Sam", "Ana", "Bo", "Hana", "Uma"].map(named).to_vec();
    let number = json!({ "name": "number", "type": "text", "classification": "Restricted" });
    records.extend([
        group("analysts", json!(["user:ana", "user:bo"])),
        table(ORDERS, json!({ "classification": "Internal", "columns": [{ "name": "net" }] })),
        table(BUYERS, json!({ "classification": "Confidential" })),
        table(CARDS, json!({ "columns": [number] })),
        table(PAY, json!({ "classification": "Confidential" })),
        table(NOTES, json!({})),
        grant("user:pia", "owner", SHOP),
        grant("user:olga", "owner", SALES),
        grant("user:omar", "owner", SALES),
        grant("user:sam", "steward", SALES),
        grant("user:hana", "owner", "pg:hr"),
        grant("group:analysts", "viewer", SHOP),
        grant("group:analysts", "viewer", "pg:lab"),
    ]);
    let server = host.start_with_env(&[DEMO]);
    server.admin().import(&records).ok();
    server
}

/// Restarts the company `day` days after today. Callers must be made anew.
pub fn go_to_day(server: &mut Server, day: i64) {
    server.restart_with_env(&[DEMO, ("CAIRN_DEMO_DAYS", &day.to_string())]);
}

pub fn people<const N: usize>(server: &Server, ids: [&str; N]) -> [Person; N] {
    ids.map(|id| Person(server.user(id)))
}

pub fn on_day(day: i64) -> String {
    from_now(day * 24 * 60 * 60)
}

/// How many days after today a time is, to the nearest.
#[track_caller]
pub fn day_of(time: &Value) -> i64 {
    let time: DateTime<Utc> = time.as_str().expect("a time").parse().unwrap();
    ((time - Utc::now()).num_hours() + 12).div_euclid(24)
}

pub fn until(day: i64, record: Value) -> Value {
    with(record, json!({ "expires": on_day(day) }))
}

pub fn deleted(record: Value) -> Value {
    with(record, json!({ "delete": true }))
}

pub fn disabled(id: &str) -> Value {
    with(user(id), json!({ "disabled": true }))
}

pub fn delegation(on: &str) -> Value {
    json!({ "kind": "delegation", "on": on })
}

/// Publishes a product with the one access group "Readers".
pub fn published(id: &str) -> Value {
    let groups = json!([{ "name": "Readers", "role": "reader" }]);
    json!({ "kind": "product", "id": id, "published": true, "access_groups": groups })
}

#[track_caller]
pub fn id_of(thing: &Value) -> String {
    thing["id"].as_str().unwrap_or_else(|| panic!("no id in {thing}")).to_owned()
}

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}"))
}

#[track_caller]
pub fn principals(parties: &Value) -> Vec<String> {
    sorted(each(parties, "principal"))
}

pub fn product_path(id: &str) -> String {
    format!("products/{}", encode(id))
}

/// A caller who deals in tasks.
pub struct Person(pub Caller);

impl std::ops::Deref for Person {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}

impl Person {
    /// Asks to read, unless `fields` say otherwise.
    #[track_caller]
    pub fn request(&self, on: &str, fields: Value) -> Answer {
        let usual = json!({ "on": on, "role": "reader", "reason": "For the forecast" });
        self.post("access-requests", &with(usual, fields))
    }

    /// Asks to read, and returns the task's id.
    #[track_caller]
    pub fn asks_for(&self, on: &str) -> String {
        id_of(&self.request(on, json!({})).ok())
    }

    #[track_caller]
    pub fn approve(&self, id: &str) -> Answer {
        self.post(&format!("access-requests/{id}/approve"), &json!({}))
    }

    #[track_caller]
    pub fn act(&self, action: &str, ids: &[&str], fields: Value) -> Answer {
        self.post("task-actions", &with(json!({ "action": action, "ids": ids }), fields))
    }

    #[track_caller]
    pub fn says(&self, action: &str, id: &str, note: &str) -> Answer {
        self.act(action, &[id], json!({ "note": note }))
    }

    #[track_caller]
    pub fn task(&self, id: &str) -> Value {
        self.get(&format!("tasks/{id}")).ok()
    }

    #[track_caller]
    pub fn steps(&self, id: &str) -> Vec<String> {
        each(&self.task(id)["events"], "step")
    }

    #[track_caller]
    pub fn tasks(&self, tray: &str, kind: &str) -> Vec<Value> {
        let pages = self.pages(&format!("tasks?tray={tray}&kind={kind}&limit=1000"));
        pages.iter().flat_map(|page| items(&page["tasks"])).cloned().collect()
    }

    /// The ids of the requests for access in a tray.
    #[track_caller]
    pub fn requests(&self, tray: &str) -> Vec<String> {
        self.tasks(tray, "access").iter().map(id_of).collect()
    }

    /// Waits until the catalog has put this many tasks of a kind in the inbox.
    #[track_caller]
    pub fn awaits(&self, count: usize, kind: &str) -> Vec<Value> {
        let what = format!("{count} of kind {kind} are in the inbox");
        wait_until(&what, || self.tasks("inbox", kind).len() >= count);
        let tasks = self.tasks("inbox", kind);
        assert_eq!(tasks.len(), count, "{tasks:#?}");
        tasks
    }

    /// The steps of one task that they were told of, oldest first.
    #[track_caller]
    pub fn told_of(&self, id: &str) -> Vec<String> {
        let all = self.get("notifications").ok();
        let about = items(&all["notifications"]).iter().rev().filter(|told| told["task"] == id);
        each(&about.cloned().collect(), "step")
    }

    /// False also for what is hidden from them.
    #[track_caller]
    pub fn reads(&self, id: &str) -> bool {
        self.sees(id) && self.may("reader", id)
    }

    #[track_caller]
    pub fn access(&self, id: &str) -> Value {
        self.get(&format!("{}/access", entry_path(id))).ok()
    }

    /// Takes `grant` records.
    #[track_caller]
    pub fn change_grants(&self, grants: &[Value], dry_run: bool) -> Answer {
        let mut grants = grants.to_vec();
        grants.iter_mut().for_each(|grant| drop(grant.as_object_mut().unwrap().remove("kind")));
        self.post("grant-changes", &json!({ "grants": grants, "dry_run": dry_run }))
    }

    #[track_caller]
    pub fn bundle(&self, product: &str, change: Value) -> Answer {
        self.post(&format!("{}/bundle", product_path(product)), &change)
    }

    /// Makes a product of these tables that everyone can find, and returns its id.
    #[track_caller]
    pub fn publishes(&self, name: &str, tables: &[&str]) -> String {
        let id = id_of(&self.post("products", &json!({ "name": name })).ok());
        self.bundle(&id, json!({ "add": tables, "reason": "For the listing" })).ok();
        self.import(&[published(&id), grant("group:everyone", "viewer", &id)]).ok();
        id
    }
}
