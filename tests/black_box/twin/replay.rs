//! Building a user's twin: the same history, without all that is hidden from them now.

use std::collections::{BTreeMap, BTreeSet};

use super::Tally;
use super::model::{GROUPS, Model, PAST, Step, USERS, is_within, text};
use crate::harness::*;

impl Model {
    /// The steps that build a catalog of only what `user` may see.
    pub fn twin(&self, user: &str, tally: &mut Tally) -> Vec<Step> {
        let granted = self.granted(user);
        let mut aspect_types = self.aspect_types.clone();
        aspect_types.retain(|id, record| {
            record["restricted"] == false || granted.contains(&format!("aspect_type:{id}").as_str())
        });
        let visible = self.visible(user);
        let keys: BTreeSet<_> = visible.iter().map(|id| self.entries[id].key).collect();
        let holders = self.holders(&keys);

        let definitions = self.people(user).into_iter().chain(aspect_types.values().cloned());
        let entry_types = self.entry_types.iter().cloned().map(|mut record| {
            let required = record["required_aspects"].as_array_mut().unwrap();
            required.retain(|kind| aspect_types.contains_key(kind.as_str().unwrap()));
            record
        });
        let mut steps = vec![Step::Import(definitions.chain(entry_types).collect())];
        let mut linked = BTreeSet::new();
        for (step, ids) in &self.log {
            let (visible, holders, aspect_types) = (&keys, &holders, &aspect_types);
            let mut sight =
                Sight { ids, visible, holders, aspect_types, linked: &mut linked, tally };
            steps.extend(sight.step(step.clone()));
        }
        steps.push(Step::Import(self.links(user, &visible, tally)));
        steps
    }

    /// The requests that put what the user still sees on their lists.
    pub fn twin_marks(&self, user: &str, tally: &mut Tally) -> Vec<String> {
        let visible = self.visible(user);
        let own = self.marks.iter().filter(|mark| mark.user == user);
        own.filter_map(|mark| {
            let id = visible.iter().find(|id| self.entries[*id].key == mark.key);
            tally.note("a mark on what is hidden by now", id.is_none());
            Some(format!("home/{}/{}", mark.list, encode(id?)))
        })
        .collect()
    }

    /// Whatever has ever been on the way down to one of these entries.
    fn holders(&self, keys: &BTreeSet<usize>) -> BTreeSet<usize> {
        let (mut holders, mut pending) = (BTreeSet::new(), Vec::from_iter(keys.iter().copied()));
        while let Some(key) = pending.pop() {
            let entry = self.entries.values().find(|entry| entry.key == key).unwrap();
            pending.extend(entry.parents.iter().filter(|parent| holders.insert(**parent)));
        }
        holders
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

    fn links(&self, user: &str, visible: &[String], tally: &mut Tally) -> Vec<Value> {
        let principals = self.principals(user);
        let mut records = Vec::new();
        for ([principal, role, on], grant) in self.live_grants() {
            let is_own = principals.contains(principal)
                && (visible.contains(on) || on.starts_with("aspect_type:"));
            // An entry shows the owners that it inherits, even from a hidden ancestor.
            let is_shown = role == "owner" && visible.iter().any(|id| is_within(id, on));
            records.extend((is_own || is_shown).then(|| grant.clone()));
        }
        for ([principal, ..], grant) in &self.grants {
            let is_over = principals.contains(principal) && grant["expires"] == PAST;
            tally.note("an expired grant", is_over);
        }
        for [from, to] in &self.lineage {
            let ends = [from, to].map(|end| visible.contains(end));
            tally.note("an edge with one hidden end", ends[0] != ends[1]);
            records.extend((ends == [true, true]).then(|| lineage(from, to)));
        }
        records
    }
}

/// What one user may see now, by the ids of one moment in the past.
struct Sight<'a> {
    ids: &'a BTreeMap<String, usize>,
    visible: &'a BTreeSet<usize>,
    holders: &'a BTreeSet<usize>,
    aspect_types: &'a BTreeMap<String, Value>,
    /// The entries that have linked to a visible term. For them, "no terms" says something.
    linked: &'a mut BTreeSet<usize>,
    tally: &'a mut Tally,
}

impl Sight<'_> {
    fn has(&self, id: &str) -> bool {
        self.ids.get(id).is_some_and(|key| self.visible.contains(key))
    }

    fn is_bare_name(&self, id: &str) -> bool {
        !self.has(id) && self.holders.contains(&self.ids[id])
    }

    fn step(&mut self, mut step: Step) -> Option<Step> {
        match &mut step {
            Step::Import(records) => records.retain_mut(|record| self.keeps_record(record)),
            Step::Edits(edits) => edits.retain_mut(|edit| self.keeps_edit(edit)),
            Step::Move { from, .. } if self.has(from) || self.is_bare_name(from) => {}
            Step::Move { .. } => return None,
        }
        Some(step)
    }

    fn keeps_record(&mut self, record: &mut Value) -> bool {
        if record["kind"] == "grant" {
            // An entry's history shows its owners and stewards come and go.
            let is_shown = record["role"] == "owner" || record["role"] == "steward";
            return is_shown && self.has(&text(record, "on"));
        }
        if record["kind"] != "entry" {
            return false;
        }
        let id = text(record, "id");
        self.tally.note("a bare name", self.is_bare_name(&id));
        if self.is_bare_name(&id) {
            // Only what it hands down may show.
            let kept = ["kind", "id", "delete", "classification", "labels"];
            record.as_object_mut().unwrap().retain(|field, _| kept.contains(&field.as_str()));
            if let Some(Value::Object(labels)) = record.get_mut("labels") {
                labels.retain(|key, _| key == "domain" || key == "layer");
            }
            return true;
        }
        if self.has(&id) {
            self.strip(self.ids[&id], record);
        }
        self.has(&id) && record.as_object().unwrap().len() > 2
    }

    fn keeps_edit(&mut self, edit: &mut Value) -> bool {
        let (id, field) = (text(edit, "id"), text(edit, "field"));
        if !self.has(&id) {
            let is_handed_down = ["classification", "label:domain", "label:layer"];
            return self.is_bare_name(&id) && is_handed_down.contains(&field.as_str());
        }
        let key = self.ids[&id];
        match field.split_once(':') {
            Some(("term" | "related", term)) => self.keeps_link(key, term),
            Some(("aspect", kind)) => self.keeps_aspect(kind),
            None if field == "replaced_by" => {
                self.strip_replacement(key, &mut edit["value"]);
                true
            }
            _ => true,
        }
    }

    fn keeps_link(&mut self, key: usize, term: &str) -> bool {
        let visible = self.has(term);
        self.tally.note("a link to a hidden term", !visible);
        self.tally.note("a link to a visible term", visible);
        self.linked.extend(visible.then_some(key));
        visible
    }

    fn keeps_aspect(&mut self, kind: &str) -> bool {
        let known = self.aspect_types.get(kind);
        self.tally.note("a hidden aspect", known.is_none());
        let restricted = known.is_some_and(|known| known["restricted"] == true);
        self.tally.note("a restricted aspect that is visible", restricted);
        known.is_some()
    }

    /// A hidden term that replaces a visible one reads as none.
    fn strip_replacement(&mut self, key: usize, term: &mut Value) {
        let is_hidden = term.as_str().is_some_and(|term| !self.keeps_link(key, term));
        self.tally.note("a hidden replacement", is_hidden);
        if is_hidden {
            *term = Value::Null;
        }
    }

    /// Takes hidden terms and aspects out of a record or a column, and then whatever they leave
    /// empty.
    fn strip(&mut self, key: usize, record: &mut Value) {
        let fields = record.as_object_mut().unwrap();
        for (name, value) in fields.iter_mut() {
            match (name.as_str(), value) {
                ("terms" | "removed_terms" | "related", Value::Array(terms)) => {
                    terms.retain(|term| self.keeps_link(key, term.as_str().unwrap()));
                }
                ("replaced_by", term) => self.strip_replacement(key, term),
                ("aspects", Value::Object(aspects)) => {
                    aspects.retain(|kind, _| self.keeps_aspect(kind));
                }
                ("columns" | "fields", Value::Array(columns)) => columns.retain_mut(|column| {
                    self.strip(key, column);
                    column.as_object().unwrap().len() > 1
                }),
                _ => {}
            }
        }
        let has_linked = self.linked.contains(&key);
        fields.retain(|name, value| {
            (has_linked && ["terms", "related", "replaced_by"].contains(&name.as_str()))
                || ![json!([]), json!({}), Value::Null].contains(value)
        });
    }
}
