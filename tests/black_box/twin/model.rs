//! The test's own account of who sees what. It never asks the product.

use std::collections::{BTreeMap, BTreeSet};

use crate::harness::*;

pub const USERS: [&str; 3] = ["ana", "ben", "cleo"];
pub const GROUPS: [&str; 4] = ["north", "south", "east", "west"];
pub const ASPECT_TYPES: [&str; 3] = ["care", "cost", "risk"];
pub const PAST: &str = "2020-01-01T00:00:00Z";
pub const FUTURE: &str = "2099-01-01T00:00:00Z";

#[derive(Default)]
pub struct Entry {
    /// Stays the same when it moves.
    pub key: usize,
    /// The key of each entry that has ever held it directly.
    pub parents: BTreeSet<usize>,
    /// Every record about it except deletions, oldest first.
    pub records: Vec<Value>,
    pub retired: bool,
}

impl Entry {
    /// A column that a table has now.
    pub fn first_column(&self) -> &Value {
        let crawl = self.records.iter().rfind(|record| record["source"].is_string());
        &crawl.unwrap()["columns"][0]["name"]
    }
}

/// One request by the admin.
#[derive(Clone)]
pub enum Step {
    Import(Vec<Value>),
    Edits(Vec<Value>),
    Move { from: String, to: String },
}

impl Step {
    #[track_caller]
    pub fn send(&self, admin: &Caller) {
        match self {
            Self::Import(all) | Self::Edits(all) if all.is_empty() => return,
            Self::Import(records) => admin.import(records),
            Self::Edits(edits) => admin.edit(edits),
            Self::Move { from, to } => admin.move_entry(from, to),
        }
        .ok();
    }
}

/// An entry that a user put on one of their lists.
pub struct Mark {
    pub user: &'static str,
    pub list: &'static str,
    pub key: usize,
}

/// The state that a history of steps leads to.
#[derive(Default)]
pub struct Model {
    pub entries: BTreeMap<String, Entry>,
    /// The last record about each.
    pub groups: BTreeMap<String, Value>,
    pub aspect_types: BTreeMap<String, Value>,
    pub entry_types: Vec<Value>,
    pub grants: BTreeMap<[String; 3], Value>,
    pub lineage: BTreeSet<[String; 2]>,
    /// Every step, with the keys that ids stood for at the time.
    pub log: Vec<(Step, BTreeMap<String, usize>)>,
    pub former_ids: BTreeSet<String>,
    pub marks: Vec<Mark>,
}

pub fn text(record: &Value, field: &str) -> String {
    record[field].as_str().unwrap().to_owned()
}

pub fn is_within(id: &str, ancestor: &str) -> bool {
    id.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Model {
    pub fn apply(&mut self, record: &Value) {
        let deleted = record["delete"] == true;
        match text(record, "kind").as_str() {
            "user" => {}
            "entry_type" => self.entry_types.push(record.clone()),
            "group" => drop(self.groups.insert(text(record, "id"), record.clone())),
            "aspect_type" => drop(self.aspect_types.insert(text(record, "id"), record.clone())),
            "entry" => {
                let fresh = Entry { key: self.entries.len(), ..Entry::default() };
                let entry = self.entries.entry(text(record, "id")).or_insert(fresh);
                entry.retired = deleted;
                entry.records.extend((!deleted).then(|| record.clone()));
            }
            "grant" => {
                let key = ["principal", "role", "on"].map(|field| text(record, field));
                self.grants.remove(&key);
                self.grants.extend((!deleted).then(|| (key, record.clone())));
            }
            "lineage" => {
                let edge = ["from", "to"].map(|field| text(record, field));
                self.lineage.remove(&edge);
                self.lineage.extend((!deleted).then_some(edge));
            }
            other => panic!("the model knows no record of kind {other}"),
        }
    }

    /// Notes a step down. An import's records have been applied already.
    pub fn record(&mut self, step: &Step) {
        let keys = self.entries.iter().map(|(id, entry)| (id.clone(), entry.key));
        self.log.push((step.clone(), keys.collect()));
        if let Step::Move { from, to } = step {
            self.rename(from, to);
        }
        for id in Vec::from_iter(self.entries.keys().cloned()) {
            let parent = id.rsplit_once('.').map(|(parent, _)| self.entries[parent].key);
            self.entries.get_mut(&id).unwrap().parents.extend(parent);
        }
    }

    fn rename(&mut self, from: &str, to: &str) {
        let renamed = |id: String| if is_within(&id, from) { id.replacen(from, to, 1) } else { id };
        self.former_ids.extend(self.entries.keys().filter(|id| is_within(id, from)).cloned());
        let entries = std::mem::take(&mut self.entries).into_iter();
        self.entries = entries.map(|(id, entry)| (renamed(id), entry)).collect();
        for ([principal, role, on], grant) in std::mem::take(&mut self.grants) {
            let on = renamed(on);
            self.grants.insert([principal, role, on.clone()], with(grant, json!({ "on": on })));
        }
    }

    pub fn live(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let live = self.entries.iter().filter(|(id, entry)| !entry.retired && wanted(id));
        live.map(|(id, _)| id.clone()).collect()
    }

    /// The user, and every group that they are in.
    pub fn principals(&self, user: &str) -> BTreeSet<String> {
        let mut held = BTreeSet::from([format!("user:{user}"), "group:everyone".to_owned()]);
        for _ in 0..self.groups.len() {
            for (id, group) in &self.groups {
                let mut members = group["members"].as_array().unwrap().iter();
                if members.any(|member| {
                    let principal = member.as_str().or(member["principal"].as_str()).unwrap();
                    member["expires"] != PAST && held.contains(principal)
                }) {
                    held.insert(format!("group:{id}"));
                }
            }
        }
        held
    }

    pub fn live_grants(&self) -> impl Iterator<Item = (&[String; 3], &Value)> {
        self.grants.iter().filter(|(_, grant)| grant["expires"] != PAST)
    }

    /// What the user holds a role on. Every role that the histories grant includes `viewer`.
    pub fn granted(&self, user: &str) -> Vec<&str> {
        let principals = self.principals(user);
        let own = self.live_grants().filter(|([principal, ..], _)| principals.contains(principal));
        own.map(|([_, _, on], _)| on.as_str()).collect()
    }

    pub fn visible(&self, user: &str) -> Vec<String> {
        let granted = self.granted(user);
        self.live(|id| granted.iter().any(|on| is_within(id, on)))
    }
}
