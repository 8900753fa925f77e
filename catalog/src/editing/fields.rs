//! An entry as a flat list of fields, which is what edits set and what history compares.

use std::collections::BTreeMap;

use cairn_shared::classification::Classification;
use cairn_shared::edit::{Field, FieldChange};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::entries::{Column, Layer, Notes};
use crate::error::Result;
use crate::state::State;
use crate::tree::Key;

/// A [`Field`] with its link, if it is one, by key. The value of `replaced_by` is a key too.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    Field(Field),
    Term(Key),
    Related(Key),
}

pub(super) type Values = BTreeMap<Part, Value>;

/// Every way of saying "none" becomes null.
pub(super) fn normal(value: Value) -> Value {
    let is_none = value == "" || value == false || value.as_array().is_some_and(Vec::is_empty);
    if is_none { Value::Null } else { value }
}

fn values(notes: &Notes, own: impl IntoIterator<Item = (Field, Value)>) -> Values {
    let classification =
        notes.classification.filter(|&level| level != Classification::Unclassified);
    let own = own
        .into_iter()
        .chain([(Field::Classification, json!(classification))])
        .map(|(field, value)| (field, normal(value)));
    let labels = notes.labels().map(|(key, value)| (Field::Label(key.clone()), json!(value)));
    let aspects =
        notes.aspects().map(|(kind, aspect)| (Field::Aspect(kind.clone()), json!(aspect)));
    let fields = own.chain(labels).chain(aspects).filter(|(_, value)| !value.is_null());
    let terms = notes.terms.iter().map(|&term| (Part::Term(term), Value::Bool(true)));
    fields.map(|(field, value)| (Part::Field(field), value)).chain(terms).collect()
}

pub(super) fn entry_values(entry: &Layer) -> Values {
    let own = [
        (Field::Name, json!(entry.name)),
        (Field::Type, json!(entry.kind)),
        (Field::Description, json!(entry.description)),
        (Field::Synonyms, json!(entry.synonyms)),
        (Field::Abbreviations, json!(entry.abbreviations)),
        (Field::Status, json!(entry.status)),
        (Field::ReplacedBy, json!(entry.replaced_by)),
    ];
    let mut values = values(&entry.notes, own);
    values.extend(
        entry.related.iter().flatten().map(|&term| (Part::Related(term), Value::Bool(true))),
    );
    values
}

pub(super) fn column_values(column: &Column) -> Values {
    values(
        &column.notes,
        [(Field::Type, json!(column.kind)), (Field::Description, json!(column.description))],
    )
}

/// One field's change, as history stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Difference {
    pub column: Vec<String>,
    pub part: Part,
    pub before: Value,
    pub after: Value,
}

impl Difference {
    pub fn of_field(field: Field, before: Value, after: Value) -> Self {
        Self { column: Vec::new(), part: Part::Field(field), before, after }
    }

    /// Whether it only stands for changes that were too large to keep.
    pub(super) fn marks_a_cut(&self) -> bool {
        self.before == self.after
    }

    /// Whether some who see the entry may not see this.
    fn is_link(&self) -> bool {
        matches!(
            self.part,
            Part::Term(_) | Part::Related(_) | Part::Field(Field::Aspect(_) | Field::ReplacedBy)
        )
    }
}

struct Comparison {
    found: Vec<Difference>,
    /// How many more bytes to keep of those that are no links. Links are all kept, or the cut would count them.
    room: usize,
    is_cut: bool,
}

impl Comparison {
    fn values(&mut self, column: &[String], mut before: Values, after: Values) {
        let changed: Vec<_> = after
            .into_iter()
            .map(|(part, after)| (before.remove(&part).unwrap_or_default(), part, after))
            .collect();
        let removed = before.into_iter().map(|(part, before)| (before, part, Value::Null));
        for (before, part, after) in
            changed.into_iter().chain(removed).filter(|(before, _, after)| before != after)
        {
            let difference = Difference { column: column.to_vec(), part, before, after };
            let text_bytes = |value: &Value| value.as_str().map_or(64, str::len);
            let place_bytes = 128 + column.iter().map(String::len).sum::<usize>();
            let left = self.room.checked_sub(
                place_bytes + text_bytes(&difference.before) + text_bytes(&difference.after),
            );
            if difference.is_link() || left.inspect(|&left| self.room = left).is_some() {
                self.found.push(difference);
            } else if !std::mem::replace(&mut self.is_cut, true) {
                self.found.push(Difference {
                    before: Value::Null,
                    after: Value::Null,
                    ..difference
                });
            }
        }
    }

    fn columns(&mut self, path: &mut Vec<String>, before: &[Column], after: &[Column]) {
        let mut unmatched: HashMap<&str, &Column> =
            before.iter().map(|c| (c.name.as_str(), c)).collect();
        let present: Vec<_> = after
            .iter()
            .map(|new| (&new.name, unmatched.remove(new.name.as_str()), Some(new)))
            .collect();
        let gone = before.iter().filter(|old| unmatched.contains_key(old.name.as_str()));
        for (name, old, new) in
            present.into_iter().chain(gone.map(|old| (&old.name, Some(old), None)))
        {
            if old != new {
                path.push(name.clone());
                self.values(
                    path,
                    old.map(column_values).unwrap_or_default(),
                    new.map(column_values).unwrap_or_default(),
                );
                self.columns(
                    path,
                    old.map_or(&[], |old| &old.fields),
                    new.map_or(&[], |new| &new.fields),
                );
                path.pop();
            }
        }
    }
}

/// How two merged entries differ, keeping about `bytes` of differences besides those in links.
pub(crate) fn differences(before: &Layer, after: &Layer, bytes: usize) -> Vec<Difference> {
    let mut comparison = Comparison { found: Vec::new(), room: bytes, is_cut: false };
    comparison.values(&[], entry_values(before), entry_values(after));
    comparison.columns(&mut Vec::new(), &before.columns, &after.columns);
    comparison.found
}

/// What someone may see of the things that a field can name.
pub(super) struct Audience<'a> {
    pub state: &'a State,
    pub sees: &'a dyn Fn(Key) -> bool,
    pub sees_aspect_type: &'a dyn Fn(&str) -> bool,
}

impl Audience<'_> {
    /// The value of `replaced_by` as an id, and that term's name.
    pub fn replacement(&self, stored: &Value) -> Result<(Value, Option<String>)> {
        let term = stored.as_u64().map(|key| key as Key).filter(|&key| (self.sees)(key));
        let id = term.map(|key| self.state.tree.id(key)).transpose()?;
        Ok((json!(id), term.map(|key| self.state.tree.node(key).name().to_owned())))
    }

    fn shown(
        &self,
        Difference { column, part, mut before, mut after }: Difference,
    ) -> Result<Option<FieldChange>> {
        let tree = &self.state.tree;
        let term_name = |key| Some(tree.node(key).name().to_owned());
        let (field, name) = match part {
            Part::Term(key) | Part::Related(key) if !(self.sees)(key) => return Ok(None),
            Part::Field(Field::Aspect(kind)) if !(self.sees_aspect_type)(&kind) => return Ok(None),
            Part::Term(key) => (Field::Term(tree.id(key)?), term_name(key)),
            Part::Related(key) => (Field::Related(tree.id(key)?), term_name(key)),
            Part::Field(Field::ReplacedBy) => {
                let name;
                ((before, _), (after, name)) =
                    (self.replacement(&before)?, self.replacement(&after)?);
                (Field::ReplacedBy, name)
            }
            Part::Field(field) => {
                let name = match &field {
                    Field::Owner(who) | Field::Steward(who) => {
                        Some(self.state.people.name(who).to_owned())
                    }
                    Field::Aspect(kind) => {
                        self.state.aspect_types.get(kind).and_then(|kind| kind.name.clone())
                    }
                    _ => None,
                };
                (field, name)
            }
        };
        Ok((before != after).then_some(FieldChange { column, field, name, before, after }))
    }

    /// The differences that they may see, in an order that does not depend on keys.
    pub fn changes(&self, differences: Vec<Difference>) -> Result<Vec<FieldChange>> {
        let shown =
            differences.into_iter().filter_map(|difference| self.shown(difference).transpose());
        let mut changes = shown.collect::<Result<Vec<_>>>()?;
        changes.sort_by(|a, b| (&a.column, &a.field).cmp(&(&b.column, &b.field)));
        Ok(changes)
    }
}
