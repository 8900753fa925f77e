//! Records as plain JSON, so that the tests share no type with the product.

use chrono::{SecondsFormat, TimeDelta, Utc};

use super::{Value, json};

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// `record` with these fields added or replaced.
pub fn with(mut record: Value, fields: Value) -> Value {
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record
}

pub fn user(id: &str) -> Value {
    json!({ "kind": "user", "id": id })
}

pub fn group(id: &str, members: Value) -> Value {
    json!({ "kind": "group", "id": id, "members": members })
}

pub fn grant(principal: &str, role: &str, on: &str) -> Value {
    json!({ "kind": "grant", "principal": principal, "role": role, "on": on })
}

pub fn lineage(from: &str, to: &str) -> Value {
    json!({ "kind": "lineage", "from": from, "to": to })
}

/// What a person says of an entry.
pub fn edit(id: &str, fields: Value) -> Value {
    with(json!({ "kind": "entry", "id": id }), fields)
}

/// An edit of one field.
pub fn set(id: &str, field: &str, value: Value) -> Value {
    json!({ "id": id, "field": field, "value": value })
}

pub fn set_on_column(id: &str, column: &[&str], field: &str, value: Value) -> Value {
    with(set(id, field, value), json!({ "column": column }))
}

/// What the source `warehouse` says of a table.
pub fn table(id: &str, fields: Value) -> Value {
    with(edit(id, json!({ "source": "warehouse", "type": "table" })), fields)
}

pub fn term(id: &str, name: &str, synonyms: &[&str]) -> Value {
    edit(id, json!({ "type": "term", "name": name, "synonyms": synonyms }))
}

pub fn from_now(seconds: i64) -> String {
    (Utc::now() + TimeDelta::seconds(seconds)).to_rfc3339_opts(SecondsFormat::Secs, true)
}
