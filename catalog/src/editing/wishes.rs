//! Edits of single fields, gathered into one person's record.

use std::collections::BTreeMap;

use cairn_shared::edit::Field;
use cairn_shared::id::EntryId;
use cairn_shared::record::EntryRecord;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};

/// What the record must say of an entry or a column. Of two wishes for a field, the later counts.
#[derive(Default)]
pub(super) struct Wishes<'a> {
    fields: BTreeMap<&'a Field, Value>,
    columns: BTreeMap<&'a str, Wishes<'a>>,
}

impl<'a> Wishes<'a> {
    pub fn add(&mut self, column: &'a [String], field: &'a Field, value: Value) {
        let place = column.iter().fold(self, |outer, name| outer.columns.entry(name).or_default());
        place.fields.insert(field, value);
    }

    /// The record still names the column, so that one with nothing left to say is dropped.
    pub fn retract(&mut self, column: &'a [String], field: &Field) {
        let place = column.iter().fold(self, |outer, name| outer.columns.entry(name).or_default());
        place.fields.remove(field);
    }

    /// `related` has the terms that people have related the entry to so far.
    pub fn into_record(self, id: &EntryId, mut related: Vec<EntryId>) -> Result<EntryRecord> {
        related.retain(|term| !self.fields.contains_key(&Field::Related(term.clone())));
        let mut record = self.into_json("columns", related);
        record.insert("id".to_owned(), json!(id));
        serde_json::from_value(Value::Object(record)).map_err(Error::invalid)
    }

    fn into_json(self, list: &str, mut related: Vec<EntryId>) -> Map<String, Value> {
        let (mut said, mut labels, mut aspects) = (Map::new(), Map::new(), Map::new());
        let (mut added, mut removed, mut relates) = (Vec::new(), Vec::new(), false);
        for (field, value) in self.fields {
            match field {
                Field::Label(key) => drop(labels.insert(key.clone(), value)),
                Field::Aspect(kind) => drop(aspects.insert(kind.clone(), value)),
                Field::Term(term) if value.is_null() => removed.push(term),
                Field::Term(term) => added.push(term),
                Field::Related(term) => {
                    relates = true;
                    related.extend((!value.is_null()).then(|| term.clone()));
                }
                plain => drop(said.insert(plain.to_string(), value)),
            }
        }
        let column = |(name, wishes): (&str, Self)| {
            let mut column = wishes.into_json("fields", Vec::new());
            column.insert("name".to_owned(), json!(name));
            Value::Object(column)
        };
        let groups = [
            ("labels", Value::Object(labels)),
            ("aspects", Value::Object(aspects)),
            ("added_terms", json!(added)),
            ("removed_terms", json!(removed)),
            (list, self.columns.into_iter().map(column).collect()),
        ];
        let groups = groups.into_iter().chain(relates.then(|| ("related", json!(related))));
        said.extend(groups.map(|(name, value)| (name.to_owned(), value)));
        said
    }
}
