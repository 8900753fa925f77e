//! Random catalogs, and random things that happen to them.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::Tally;
use super::fields::{self, LINK_EDITS};
use super::model::{ASPECT_TYPES, FUTURE, GROUPS, Model, PAST, Step, USERS, is_within, text};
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

const EDITS: [(&str, Edit); 16] = [
    ("a new table", History::new_table),
    ("a new term", History::new_term),
    ("a crawl", History::crawl),
    ("a person's note", History::note),
    ("a person's link", History::link),
    ("a person's link on a column", History::column_link),
    ("a term's links to others", History::relation),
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
    id.matches('.').count() == 2 && !is_term(id)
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

    pub fn first_step(&mut self) -> Step {
        let mut records = USERS.map(user).to_vec();
        records.extend(GROUPS.map(|id| self.group(id)));
        records.extend(ASPECT_TYPES.map(|id| aspect_type(id, id != "care")));
        let projects = BTreeSet::from(DATASETS.map(|id| id.split('.').next().unwrap()));
        for id in projects.into_iter().chain(DATASETS).chain(GLOSSARIES) {
            records.push(with(self.described(id), json!({ "type": "dataset" })));
        }
        for (user, dataset) in USERS.iter().zip(DATASETS.iter().step_by(2)) {
            records.push(grant(&format!("user:{user}"), "steward", dataset));
        }
        records.push(grant("user:ana", "viewer", GLOSSARIES[0]));
        records.push(grant("user:cleo", "steward", GLOSSARIES[1]));
        let required = ["cost", "risk"];
        records.push(json!({ "kind": "entry_type", "id": "report", "required_aspects": required }));
        records.push(grant("user:ben", "viewer", "aspect_type:cost"));
        records.iter().for_each(|record| self.model.apply(record));

        let plan: [(Edit, usize); 4] =
            [(Self::new_term, 16), (Self::new_table, 60), (Self::grant, 14), (Self::edge, 120)];
        for (edit, times) in plan {
            (0..times).for_each(|_| _ = self.add(edit, &mut records));
        }
        let step = Step::Import(records);
        self.model.record(&step);
        step
    }

    pub fn next_steps(&mut self, tally: &mut Tally) -> Vec<Step> {
        let steps = match self.random.below(8) {
            0 => Vec::from_iter(self.term_move(tally)),
            1 | 2 => self.field_edits(tally),
            _ => vec![Step::Import(self.next_import(tally))],
        };
        steps.iter().for_each(|step| self.model.record(step));
        steps
    }

    fn term_move(&mut self, tally: &mut Tally) -> Option<Step> {
        let from = self.any(is_term);
        let parents = self.model.live(|id| id.starts_with("glossary:") && !is_within(id, &from));
        let to = self.new_id(&parents)?;
        let holds_terms = self.model.live(|id| is_within(id, &from)).len() > 1;
        tally.note("a move of a term with its children", holds_terms);
        Some(Step::Move { from, to })
    }

    /// A plain edit takes its time from the clock, so a record then gives it a known one.
    fn field_edits(&mut self, tally: &mut Tally) -> Vec<Step> {
        let (random, live) = (&mut self.random, self.model.live(|_| true));
        let plain = fields::plain(random, &self.model, &live);
        let dated = edit(&text(&plain, "id"), json!({ "updated": random.time() }));
        let links = (0..6).map(|_| {
            let (name, edit) = random.pick(&LINK_EDITS);
            tally.note(name, true);
            edit(random, &self.model, &live)
        });
        vec![Step::Edits(links.chain([plain]).collect()), Step::Import(vec![dated])]
    }

    fn next_import(&mut self, tally: &mut Tally) -> Vec<Value> {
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

    /// Groups hold groups, so some hold themselves.
    fn group(&mut self, id: &str) -> Value {
        let principals: BTreeSet<_> =
            (0..self.random.below(4)).map(|_| self.random.principal()).collect();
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
        if random.one_in(4) {
            record["labels"]["domain"] = json!(random.word());
        }
        if random.one_in(4) {
            record["labels"]["layer"] = json!(random.layer());
        }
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
        let record = with(self.described(id), term(id, &name, &[&synonym]));
        with(record, json!({ "status": self.random.status() }))
    }

    fn new_id(&mut self, parents: &[impl Display + Clone]) -> Option<String> {
        let id = format!("{}.{}", self.random.pick(parents), self.random.words(3, "_"));
        (!self.model.entries.contains_key(&id)).then_some(id)
    }

    fn new_table(&mut self) -> Option<Value> {
        self.new_id(&DATASETS).map(|id| self.crawled(&id))
    }

    fn new_term(&mut self) -> Option<Value> {
        let id = match self.random.one_in(2) {
            true => self.new_id(&GLOSSARIES),
            false => self.new_id(&self.model.live(|id| id.starts_with("glossary:"))),
        };
        id.map(|id| self.defined(&id))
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
        let column = json!({ "name": self.model.entries[&id].first_column() });
        let links = Some(self.links()).filter(|links| *links != json!({}))?;
        Some(edit(&id, json!({ "columns": [with(column, links)] })))
    }

    fn relation(&mut self) -> Option<Value> {
        let id = self.any(is_term);
        let others = self.model.live(|other| is_term(other) && other != id);
        let (related, replacement) = (self.random.some(&others, 3), self.random.pick(&others));
        Some(edit(&id, json!({ "related": related, "replaced_by": replacement })))
    }

    fn unlink(&mut self) -> Option<Value> {
        let id = self.any(is_table);
        let linked =
            self.model.entries[&id].records.iter().find_map(|it| it["terms"][0].as_str())?;
        let live = !self.model.entries.get(linked)?.retired;
        live.then(|| edit(&id, json!({ "removed_terms": [linked] })))
    }

    fn deletion(&mut self) -> Option<Value> {
        let id = self.any(|id| is_table(id) || is_term(id));
        let is_empty = self.model.live(|other| is_within(other, &id)).len() == 1;
        is_empty.then(|| deleted(edit(&id, json!({}))))
    }

    fn revival(&mut self) -> Option<Value> {
        let id = self.model.entries.iter().find(|(_, entry)| entry.retired)?.0.clone();
        // The first in order of id lies in no other retired entry.
        Some(if is_term(&id) { self.defined(&id) } else { self.crawled(&id) })
    }

    fn grant(&mut self) -> Option<Value> {
        let role = self.random.pick(&["viewer", "viewer", "reader", "steward", "owner", "owner"]);
        let record = match self.random.below(12) {
            0 => grant(&self.random.principal(), "viewer", "aspect_type:risk"),
            1 => grant("group:everyone", "viewer", &self.any(|id| is_table(id) || is_term(id))),
            2..=4 => grant(&self.random.principal(), role, &self.any(|id| !is_table(id))),
            _ => grant(&self.random.principal(), role, &self.any(|_| true)),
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
