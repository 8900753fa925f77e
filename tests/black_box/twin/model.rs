//! The test's own account of who sees what. It never asks the product.

use std::collections::{BTreeMap, BTreeSet};

use super::Tally;
use crate::harness::*;

pub const USERS: [&str; 3] = ["ana", "ben", "cleo"];
pub const GROUPS: [&str; 4] = ["north", "south", "east", "west"];
pub const ASPECT_TYPES: [&str; 3] = ["care", "cost", "risk"];
pub const PAST: &str = "2020-01-01T00:00:00Z";
pub const FUTURE: &str = "2099-01-01T00:00:00Z";

#[derive(Default)]
pub struct Entry {
    /// Every record about it except deletions, oldest first.
    pub records: Vec<Value>,
    pub retired: bool,
}

/// The state that a history of records leads to.
#[derive(Default)]
pub struct Model {
    pub entries: BTreeMap<String, Entry>,
    /// The last record about each.
    pub groups: BTreeMap<String, Value>,
    pub aspect_types: BTreeMap<String, Value>,
    pub grants: BTreeMap<[String; 3], Value>,
    pub lineage: BTreeSet<[String; 2]>,
}

fn text(record: &Value, field: &str) -> String {
    record[field].as_str().unwrap().to_owned()
}

fn is_within(id: &str, ancestor: &str) -> bool {
    id.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Model {
    pub fn apply(&mut self, record: &Value) {
        let deleted = record["delete"] == true;
        match text(record, "kind").as_str() {
            "user" => {}
            "group" => drop(self.groups.insert(text(record, "id"), record.clone())),
            "aspect_type" => drop(self.aspect_types.insert(text(record, "id"), record.clone())),
            "entry" => {
                let entry = self.entries.entry(text(record, "id")).or_default();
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

    pub fn live(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let live = self.entries.iter().filter(|(id, entry)| !entry.retired && wanted(id));
        live.map(|(id, _)| id.clone()).collect()
    }

    /// The user, and every group that they are in.
    fn principals(&self, user: &str) -> BTreeSet<String> {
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

    fn live_grants(&self) -> impl Iterator<Item = (&[String; 3], &Value)> {
        self.grants.iter().filter(|(_, grant)| grant["expires"] != PAST)
    }

    /// What the user holds a role on. Every role that the histories grant includes `viewer`.
    fn granted(&self, user: &str) -> Vec<&str> {
        let principals = self.principals(user);
        let own = self.live_grants().filter(|([principal, ..], _)| principals.contains(principal));
        own.map(|([_, _, on], _)| on.as_str()).collect()
    }

    pub fn visible(&self, user: &str) -> Vec<String> {
        let granted = self.granted(user);
        self.live(|id| granted.iter().any(|on| is_within(id, on)))
    }

    /// The imports that build a catalog of only what `user` may see.
    pub fn twin(&self, user: &str, tally: &mut Tally) -> Vec<Vec<Value>> {
        let granted = self.granted(user);
        let mut aspect_types = self.aspect_types.clone();
        aspect_types.retain(|id, record| {
            record["restricted"] == false || granted.contains(&format!("aspect_type:{id}").as_str())
        });
        let sight = Sight { entries: self.visible(user), aspect_types };

        let mut imports = vec![self.people(user)];
        imports[0].extend(sight.aspect_types.values().cloned());
        let histories = self.entries.iter().map(|(id, entry)| sight.history(id, entry, tally));
        let histories: Vec<_> = histories.collect();
        // One import holds every entry's first record, the next every second one, and so on.
        for round in 0..histories.iter().map(Vec::len).max().unwrap_or(0) {
            imports.push(histories.iter().filter_map(|all| all.get(round).cloned()).collect());
        }
        imports.push(self.links(user, &sight, tally));
        imports.retain(|import| !import.is_empty());
        imports
    }

    /// Names are no secret. The user is put straight into their groups, and nobody else in any.
    fn people(&self, user: &str) -> Vec<Value> {
        let principals = self.principals(user);
        let groups = GROUPS.map(|id| {
            let inside = principals.contains(&format!("group:{id}"));
            group(id, json!(Vec::from_iter(inside.then(|| format!("user:{user}")))))
        });
        USERS.map(crate::harness::user).into_iter().chain(groups).collect()
    }

    fn links(&self, user: &str, sight: &Sight, tally: &mut Tally) -> Vec<Value> {
        let principals = self.principals(user);
        let mut records = Vec::new();
        for ([principal, role, on], grant) in self.live_grants() {
            let aspect_type = on.strip_prefix("aspect_type:");
            let needed = match role.as_str() {
                // An entry shows the owners that it inherits, even from a hidden ancestor.
                "owner" => sight.leads_to_something(on),
                "steward" => sight.has(on),
                _ => principals.contains(principal) && (sight.has(on) || aspect_type.is_some()),
            };
            records.extend(needed.then(|| grant.clone()));
        }
        for ([principal, ..], grant) in &self.grants {
            tally.note(
                "an expired grant",
                principals.contains(principal) && grant["expires"] == PAST,
            );
        }
        for [from, to] in &self.lineage {
            tally.note("an edge with one hidden end", sight.has(from) != sight.has(to));
            records.extend((sight.has(from) && sight.has(to)).then(|| lineage(from, to)));
        }
        records
    }
}

/// What one user may see.
struct Sight {
    entries: Vec<String>,
    aspect_types: BTreeMap<String, Value>,
}

impl Sight {
    fn has(&self, id: &str) -> bool {
        self.entries.iter().any(|visible| visible == id)
    }

    fn leads_to_something(&self, id: &str) -> bool {
        self.entries.iter().any(|visible| is_within(visible, id))
    }

    fn history(&self, id: &str, entry: &Entry, tally: &mut Tally) -> Vec<Value> {
        let is_bare_name = !self.has(id) && self.leads_to_something(id);
        tally.note("a bare name", is_bare_name);
        let mut records = entry.records.clone();
        if is_bare_name {
            // Only the classification that it hands down may show.
            let kept = ["kind", "id", "source", "classification"];
            for record in &mut records {
                record.as_object_mut().unwrap().retain(|field, _| kept.contains(&field.as_str()));
            }
        } else if self.has(id) {
            let mut has_linked = false;
            records.retain_mut(|record| {
                self.strip(record, &mut has_linked, tally);
                record.as_object().unwrap().keys().any(|field| field != "kind" && field != "id")
            });
        } else {
            records.clear();
        }
        records
    }

    /// Takes hidden terms and aspects out of a record or a column, and then whatever they leave
    /// empty. Once a visible term has been linked, an empty list of terms says something.
    fn strip(&self, record: &mut Value, has_linked: &mut bool, tally: &mut Tally) {
        let fields = record.as_object_mut().unwrap();
        for (name, value) in fields.iter_mut() {
            match (name.as_str(), value) {
                ("terms" | "removed_terms", Value::Array(terms)) => terms.retain(|term| {
                    let visible = self.has(term.as_str().unwrap());
                    tally.note("a link to a hidden term", !visible);
                    tally.note("a link to a visible term", visible);
                    *has_linked |= visible;
                    visible
                }),
                ("aspects", Value::Object(aspects)) => aspects.retain(|kind, _| {
                    let known = self.aspect_types.get(kind);
                    tally.note("a hidden aspect", known.is_none());
                    let restricted = known.is_some_and(|known| known["restricted"] == true);
                    tally.note("a restricted aspect that is visible", restricted);
                    known.is_some()
                }),
                ("columns" | "fields", Value::Array(columns)) => columns.retain_mut(|column| {
                    self.strip(column, has_linked, tally);
                    column.as_object().unwrap().len() > 1
                }),
                _ => {}
            }
        }
        fields.retain(|name, value| {
            (*has_linked && name == "terms") || (*value != json!([]) && *value != json!({}))
        });
    }
}
