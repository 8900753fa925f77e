//! Random edits of single fields: those that make history, and those that a user only tries.

use super::edits::{is_table, is_term};
use super::model::{ASPECT_TYPES, Model};
use super::random::Random;
use crate::harness::*;

/// Makes one edit among these entries.
pub type FieldEdit = fn(&mut Random, &Model, &[String]) -> Value;

/// Edits of what may be hidden. They must leave the entry's time alone.
pub const LINK_EDITS: [(&str, FieldEdit); 4] = [
    ("an edit of a term link", term_link),
    ("an edit of an aspect", aspect),
    ("an edit of related terms", related),
    ("an edit of a replacement", replacement),
];

fn any(random: &mut Random, ids: &[String], wanted: fn(&str) -> bool) -> String {
    random.pick(&Vec::from_iter(ids.iter().filter(|id| wanted(id)))).clone()
}

fn or_none(random: &mut Random, value: Value) -> Value {
    if random.one_in(3) { Value::Null } else { value }
}

/// Sets a field of a table or of one of its columns.
fn on_table(random: &mut Random, model: &Model, id: &str, field: &str, value: Value) -> Value {
    let edit = set(id, field, or_none(random, value));
    let column = json!({ "column": [model.entries[id].first_column()] });
    if random.one_in(2) { edit } else { with(edit, column) }
}

fn term_link(random: &mut Random, model: &Model, ids: &[String]) -> Value {
    let (id, term) = (any(random, ids, is_table), any(random, ids, is_term));
    on_table(random, model, &id, &format!("term:{term}"), json!(true))
}

fn aspect(random: &mut Random, model: &Model, ids: &[String]) -> Value {
    let (id, kind) = (any(random, ids, is_table), random.pick(&ASPECT_TYPES));
    let value = json!({ "note": random.word(), "rank": random.below(5) });
    on_table(random, model, &id, &format!("aspect:{kind}"), value)
}

fn two_terms(random: &mut Random, ids: &[String]) -> [String; 2] {
    let first = any(random, ids, is_term);
    let others = Vec::from_iter(ids.iter().filter(|id| **id != first).cloned());
    [first, any(random, &others, is_term)]
}

fn related(random: &mut Random, _: &Model, ids: &[String]) -> Value {
    let [id, other] = two_terms(random, ids);
    set(&id, &format!("related:{other}"), or_none(random, json!(true)))
}

fn replacement(random: &mut Random, _: &Model, ids: &[String]) -> Value {
    let [id, other] = two_terms(random, ids);
    set(&id, "replaced_by", or_none(random, json!(other)))
}

/// An edit of what all who see the entry see.
pub fn plain(random: &mut Random, _: &Model, ids: &[String]) -> Value {
    let choices = [
        ("name", json!(random.words(2, " "))),
        ("description", json!(random.words(6, " "))),
        ("classification", json!(random.classification())),
        ("abbreviations", json!([random.word()])),
        ("status", json!(random.status())),
        ("label:domain", json!(random.word())),
        ("label:layer", json!(random.layer())),
    ];
    let (field, value) = random.pick(&choices);
    set(&random.pick(ids), field, or_none(random, value))
}

fn holder(random: &mut Random, _: &Model, ids: &[String]) -> Value {
    let field = format!("{}:{}", random.pick(&["owner", "steward"]), random.principal());
    set(&random.pick(ids), &field, or_none(random, json!(true)))
}

/// Any edit of anything, hidden or retired too.
pub fn attempt(random: &mut Random, model: &Model) -> Value {
    let ids = Vec::from_iter(model.entries.keys().cloned());
    let edits = [LINK_EDITS.map(|(_, edit)| edit).as_slice(), &[plain, holder]].concat();
    random.pick(&edits)(random, model, &ids)
}
