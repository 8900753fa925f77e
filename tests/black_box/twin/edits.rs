//! Random catalogs, and random things that happen to them.

use std::collections::BTreeSet;

use super::Tally;
use super::model::{ASPECT_TYPES, FUTURE, GROUPS, Model, PAST, USERS};
use super::random::Random;
use crate::harness::*;

const DATASETS: [&str; 6] = [
    "bigquery:shop.sales",
    "bigquery:shop.stock",
    "bigquery:people.payroll",
    "postgres:erp.ledger",
    "postgres:erp.customer",
    "kafka:events.daily",
];
const GLOSSARIES: [&str; 2] = ["glossary:trade", "glossary:board"];

/// Makes one record, or none if there is nothing to do it to.
type Edit = fn(&mut History) -> Option<Value>;

const EDITS: [(&str, Edit); 15] = [
    ("a new table", History::new_table),
    ("a new term", History::new_term),
    ("a crawl", History::crawl),
    ("a person's note", History::note),
    ("a person's link", History::link),
    ("a person's link on a column", History::column_link),
    ("an unlinked term", History::unlink),
    ("a deletion", History::deletion),
    ("a return from deletion", History::revival),
    ("a grant", History::grant),
    ("a revocation", History::revocation),
    ("a change of members", History::members),
    ("a change of an aspect type's restriction", History::restriction),
    ("a new edge", History::edge),
    ("a deleted edge", History::cut_edge),
];

pub struct History {
    random: Random,
    pub model: Model,
}

pub fn is_table(id: &str) -> bool {
    id.matches('.').count() == 2
}

pub fn is_term(id: &str) -> bool {
    id.starts_with("glossary:") && id.contains('.')
}

fn aspect_type(id: &str, restricted: bool) -> Value {
    let fields = json!([{ "name": "note", "type": "string" }, { "name": "rank", "type": "int" }]);
    json!({ "kind": "aspect_type", "id": id, "restricted": restricted, "fields": fields })
}

fn deleted(record: Value) -> Value {
    with(record, json!({ "delete": true }))
}

impl History {
    pub fn new(seed: u64) -> Self {
        Self { random: Random::new(seed), model: Model::default() }
    }

    pub fn first_import(&mut self) -> Vec<Value> {
        let mut records = USERS.map(user).to_vec();
        records.extend(GROUPS.map(|id| self.group(id)));
        records.extend(ASPECT_TYPES.map(|id| aspect_type(id, id != "care")));
        let projects = BTreeSet::from(DATASETS.map(|id| id.split('.').next().unwrap()));
        for id in projects.into_iter().chain(DATASETS).chain(GLOSSARIES) {
            records.push(with(self.described(id), json!({ "type": "dataset" })));
        }
        for (user, dataset) in USERS.iter().zip(DATASETS.iter().step_by(2)) {
            records.push(grant(&format!("user:{user}"), "viewer", dataset));
        }
        records.push(grant("user:ana", "viewer", GLOSSARIES[0]));
        records.push(grant("user:ben", "viewer", "aspect_type:cost"));
        records.iter().for_each(|record| self.model.apply(record));

        let plan: [(Edit, usize); 4] =
            [(Self::new_term, 10), (Self::new_table, 60), (Self::grant, 14), (Self::edge, 120)];
        for (edit, times) in plan {
            (0..times).for_each(|_| _ = self.add(edit, &mut records));
        }
        records
    }

    pub fn next_import(&mut self, tally: &mut Tally) -> Vec<Value> {
        let mut records = Vec::new();
        while records.is_empty() || !self.random.one_in(3) {
            let (name, edit) = self.random.pick(&EDITS);
            tally.note(name, self.add(edit, &mut records));
            // Order inside a request does not matter, so nothing may depend on these.
            if name == "a deletion" || name == "a return from deletion" {
                break;
            }
        }
        if records.is_empty() { self.next_import(tally) } else { records }
    }

    /// Adds a record unless the import already has one about the same thing.
    fn add(&mut self, edit: Edit, records: &mut Vec<Value>) -> bool {
        let Some(record) = edit(self) else { return false };
        let subject = |record: &Value| {
            ["kind", "id", "principal", "role", "on", "from", "to"].map(|key| record[key].clone())
        };
        let is_deletion = record["kind"] == "entry" && record["delete"] == true;
        if records.iter().any(|other| is_deletion || subject(other) == subject(&record)) {
            return false;
        }
        self.model.apply(&record);
        records.push(record);
        true
    }

    fn any(&mut self, wanted: impl Fn(&str) -> bool) -> String {
        self.random.pick(&self.model.live(wanted))
    }

    fn principal(&mut self) -> String {
        match self.random.one_in(2) {
            true => format!("user:{}", self.random.pick(&USERS)),
            false => format!("group:{}", self.random.pick(&GROUPS)),
        }
    }

    /// Groups hold groups, so some hold themselves.
    fn group(&mut self, id: &str) -> Value {
        let principals: BTreeSet<_> = (0..self.random.below(4)).map(|_| self.principal()).collect();
        let members = principals.into_iter().filter(|member| *member != format!("group:{id}"));
        let members = members.map(|principal| match self.random.below(4) {
            0 => json!({ "principal": principal, "expires": PAST }),
            1 => json!({ "principal": principal, "expires": FUTURE }),
            _ => json!(principal),
        });
        group(id, members.collect())
    }

    /// Times are given, so that the catalog and its twin have the same ones.
    fn described(&mut self, id: &str) -> Value {
        let random = &mut self.random;
        let mut record = edit(id, json!({ "description": random.words(12, " ") }));
        record["created"] = json!("2019-01-01T00:00:00Z");
        record["updated"] = json!(random.time());
        record["labels"] = json!({ random.pick(&["team", "area"]): random.word() });
        if random.one_in(3) {
            record["classification"] = json!(random.classification());
        }
        if random.one_in(3) {
            record["name"] = json!(random.words(2, " "));
        }
        record
    }

    fn terms(&mut self) -> Vec<String> {
        self.random.some(&self.model.live(is_term), 2)
    }

    fn links(&mut self) -> Value {
        let mut links = json!({});
        if self.random.one_in(2) {
            links["terms"] = json!(self.terms());
        }
        for kind in self.random.some(&ASPECT_TYPES, 2) {
            let (note, rank) = (self.random.words(3, " "), self.random.below(5));
            links["aspects"][kind] = json!({ "note": note, "rank": rank });
        }
        links
    }

    fn columns(&mut self, nested: bool) -> Value {
        let count = 1 + self.random.below(4);
        let names: BTreeSet<_> = (0..count).map(|_| self.random.words(2, "_")).collect();
        let columns = names.into_iter().map(|name| {
            let description = self.random.words(4, " ");
            let mut column = json!({ "name": name, "type": "STRING", "description": description });
            match self.random.below(8) {
                0 if !nested => column["fields"] = self.columns(true),
                1 => column["classification"] = json!(self.random.classification()),
                2 | 3 => column = with(column, self.links()),
                _ => {}
            }
            column
        });
        columns.collect()
    }

    fn crawled(&mut self, id: &str) -> Value {
        let source = self.random.pick(&["warehouse", "warehouse", "dbt"]);
        let kind = self.random.pick(&["table", "table", "view"]);
        let record = with(self.described(id), self.links());
        with(record, json!({ "source": source, "type": kind, "columns": self.columns(false) }))
    }

    fn defined(&mut self, id: &str) -> Value {
        let (name, synonym) = (self.random.words(2, " "), self.random.word());
        with(self.described(id), term(id, &name, &[&synonym]))
    }

    fn new_id(&mut self, parents: &[&str]) -> Option<String> {
        let id = format!("{}.{}", self.random.pick(parents), self.random.words(3, "_"));
        (!self.model.entries.contains_key(&id)).then_some(id)
    }

    fn new_table(&mut self) -> Option<Value> {
        self.new_id(&DATASETS).map(|id| self.crawled(&id))
    }

    fn new_term(&mut self) -> Option<Value> {
        self.new_id(&GLOSSARIES).map(|id| self.defined(&id))
    }

    fn crawl(&mut self) -> Option<Value> {
        let id = self.any(is_table);
        Some(self.crawled(&id))
    }

    fn note(&mut self) -> Option<Value> {
        let id = self.any(|_| true);
        Some(self.described(&id))
    }

    /// It gives no time: one that moved would betray a hidden link.
    fn link(&mut self) -> Option<Value> {
        Some(edit(&self.any(is_table), self.links()))
    }

    fn column_link(&mut self) -> Option<Value> {
        let id = self.any(is_table);
        let crawl = self.model.entries[&id].records.iter().rfind(|it| it["source"].is_string())?;
        let column = json!({ "name": crawl["columns"][0]["name"] });
        let links = Some(self.links()).filter(|links| *links != json!({}))?;
        Some(edit(&id, json!({ "columns": [with(column, links)] })))
    }

    fn unlink(&mut self) -> Option<Value> {
        let id = self.any(is_table);
        let linked =
            self.model.entries[&id].records.iter().find_map(|it| it["terms"][0].as_str())?;
        let live = !self.model.entries[linked].retired;
        live.then(|| edit(&id, json!({ "removed_terms": [linked] })))
    }

    fn deletion(&mut self) -> Option<Value> {
        Some(deleted(edit(&self.any(|id| is_table(id) || is_term(id)), json!({}))))
    }

    fn revival(&mut self) -> Option<Value> {
        let id = self.model.entries.iter().find(|(_, entry)| entry.retired)?.0.clone();
        Some(if is_term(&id) { self.defined(&id) } else { self.crawled(&id) })
    }

    fn grant(&mut self) -> Option<Value> {
        let role = self.random.pick(&["viewer", "viewer", "reader", "steward", "owner", "owner"]);
        let record = match self.random.below(12) {
            0 => grant(&self.principal(), "viewer", "aspect_type:risk"),
            1 => grant("group:everyone", "viewer", &self.any(|id| is_table(id) || is_term(id))),
            2..=4 => grant(&self.principal(), role, &self.any(|id| !is_table(id))),
            _ => grant(&self.principal(), role, &self.any(|_| true)),
        };
        Some(match self.random.below(4) {
            0 => with(record, json!({ "expires": PAST })),
            1 => with(record, json!({ "expires": FUTURE })),
            _ => record,
        })
    }

    fn is_retired(&self, id: &str) -> bool {
        self.model.entries.get(id).is_some_and(|entry| entry.retired)
    }

    fn revocation(&mut self) -> Option<Value> {
        let [principal, role, on] = self.random.pick(&Vec::from_iter(self.model.grants.keys()));
        (!self.is_retired(on)).then(|| deleted(grant(principal, role, on)))
    }

    fn members(&mut self) -> Option<Value> {
        let id = self.random.pick(&GROUPS);
        Some(self.group(id))
    }

    fn restriction(&mut self) -> Option<Value> {
        Some(aspect_type("risk", self.model.aspect_types["risk"]["restricted"] == false))
    }

    fn edge(&mut self) -> Option<Value> {
        let (from, to) = (self.any(is_table), self.any(is_table));
        (from != to).then(|| lineage(&from, &to))
    }

    fn cut_edge(&mut self) -> Option<Value> {
        let [from, to] = self.random.pick(&Vec::from_iter(&self.model.lineage));
        (!self.is_retired(from) && !self.is_retired(to)).then(|| deleted(lineage(from, to)))
    }
}
