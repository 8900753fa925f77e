//! Judging one edit against the entry as it stands: whether it changes anything, whether it
//! conflicts, and what a person's record must say to bring it about.

use cairn_shared::classification::Classification;
use cairn_shared::edit::{Edit, Field};
use cairn_shared::record::Patch;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use serde_json::{Value, json};

use super::fields::{Part, Values, column_values, entry_values, normal};
use crate::change::Change;
use crate::entries::{Column, Layer};
use crate::error::{Error, ErrorKind, Result};
use crate::tree::Key;

/// A value in the form in which it is compared. A label may be empty text.
fn comparable(field: &Field, value: &Value) -> Value {
    let text = value.as_str().unwrap_or_default();
    match field {
        Field::Label(_) => value.clone(),
        Field::Classification => match text.parse() {
            Ok(Classification::Unclassified) => Value::Null,
            Ok(level) => json!(level),
            Err(_) => normal(value.clone()),
        },
        _ => normal(value.clone()),
    }
}

fn only_a_source_can_remove() -> Error {
    Error::invalid("a source reports this, and only that source can take it away").in_field("value")
}

fn no_such_column(Edit { id, column, .. }: &Edit) -> Error {
    Error::invalid(format!("`{id}` has no column `{}`", column.join("."))).in_field("column")
}

/// What a person's record must say for a field to have a value, given what the sources say.
fn covering(field: &Field, value: Value, reported: &Value) -> Result<Value> {
    Ok(match field {
        Field::Label(_) | Field::Aspect(_) => value,
        // Saying what the source says takes the edit back, so its later changes show again.
        _ if value == *reported => Value::Null,
        _ if !value.is_null() => value,
        Field::Description => json!(""),
        Field::Classification => json!(Classification::Unclassified),
        Field::Synonyms | Field::Abbreviations => json!([]),
        Field::Status | Field::ReplacedBy => return Err(only_a_source_can_remove()),
        _ => Value::Null,
    })
}

pub(super) fn is_set(value: &Value) -> Result<bool> {
    match value {
        Value::Bool(set) => Ok(*set),
        Value::Null => Ok(false),
        _ => Err(Error::invalid("give true or null").in_field("value")),
    }
}

/// The fields of a layer as the caller sees them, worked out once for each place that is edited.
struct Places<'a> {
    columns: HashMap<Vec<&'a str>, &'a Column>,
    values: HashMap<&'a [String], Values>,
}

impl<'a> Places<'a> {
    fn new(change: &Change<'_>, layer: &'a Layer) -> Result<Self> {
        let mut own = entry_values(layer);
        if let Some(term) = own.get_mut(&Part::Field(Field::ReplacedBy)) {
            *term = change.with_audience(|audience| audience.replacement(term))?.0;
        }
        let values = [(&[][..], own)].into_iter().collect();
        Ok(Self { columns: layer.columns_with_paths().collect(), values })
    }

    /// `None` if there is no such column.
    fn get(&mut self, path: &'a [String], part: &Part) -> Option<&Value> {
        let values = match self.values.entry(path) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let path: Vec<&str> = path.iter().map(String::as_str).collect();
                slot.insert(column_values(self.columns.get(&path)?))
            }
        };
        Some(values.get(part).unwrap_or(&Value::Null))
    }
}

impl Change<'_> {
    /// Fills in each missing `was` of edits that are applied later, so that whoever approves them
    /// sees what they replace, and they overwrite nothing newer.
    pub(crate) fn note_replaced(&self, key: Key, edits: &mut [Edit]) -> Result<()> {
        let layers = self.draft(key)?.layers;
        let (merged, given) = (layers.merged(), edits.to_vec());
        let mut places = Places::new(self, &merged)?;
        for ((line, given), edit) in (1..).zip(&given).zip(edits) {
            let now = places.get(&given.column, &Part::Field(given.field.clone()));
            let now = now.ok_or_else(|| no_such_column(given).on_line(line))?;
            if edit.was.is_absent() && !matches!(edit.field, Field::Term(_)) {
                edit.was = if now.is_null() { Patch::Null } else { Patch::Value(now.clone()) };
            }
        }
        Ok(())
    }
}

pub(super) struct Judge<'a> {
    change: &'a Change<'a>,
    key: Key,
    merged: Places<'a>,
    reported: Places<'a>,
    /// The values that the request's earlier edits gave.
    pending: HashMap<(&'a [String], &'a Field), Value>,
}

impl<'a> Judge<'a> {
    pub fn new(
        change: &'a Change<'a>,
        key: Key,
        merged: &'a Layer,
        reported: &'a Layer,
    ) -> Result<Self> {
        let (merged, reported) = (Places::new(change, merged)?, Places::new(change, reported)?);
        Ok(Self { change, key, merged, reported, pending: HashMap::new() })
    }

    /// Whether the request leaves a label or an aspect as the sources have it.
    pub fn is_echo(&mut self, Edit { column, field, .. }: &'a Edit) -> bool {
        let given = self.pending.get(&(column.as_slice(), field));
        let reported = self.reported.get(column, &Part::Field(field.clone()));
        matches!(field, Field::Label(_) | Field::Aspect(_))
            && given == Some(reported.unwrap_or(&Value::Null))
    }

    /// What the record must say of the edit's field, or `None` if it has that value already.
    pub fn wish(&mut self, edit: &'a Edit) -> Result<Option<Value>> {
        let (change, Edit { id, column, field, .. }) = (self.change, edit);
        let part = match field {
            Field::Related(term) => Part::Related(change.existing(term)?),
            _ => Part::Field(field.clone()),
        };
        let stored = self.merged.get(column, &part).ok_or_else(|| no_such_column(edit))?;
        let reported = self.reported.get(column, &part).unwrap_or(&Value::Null);
        let current = self.pending.get(&(column.as_slice(), field)).unwrap_or(stored);
        let value = match field {
            // Even without a link to remove, this rejects the term as a suggestion.
            Field::Term(_) => return Ok(Some(json!(is_set(&edit.value)?.then_some(true)))),
            Field::Related(_) => json!(is_set(&edit.value)?.then_some(true)),
            _ => comparable(field, &edit.value),
        };
        if let Field::Aspect(kind) = field {
            change.aspect_fields(kind).map_err(|error| error.in_field("field"))?;
        }
        if value == *current {
            return Ok(None);
        }
        if !edit.was.is_absent() && !matches!(field, Field::Related(_)) {
            let was = comparable(field, edit.was.value().unwrap_or(&Value::Null));
            // An entry that was given no name or type still shows one.
            let tree = &change.state.tree;
            let is_default = stored.is_null()
                && match field {
                    Field::Name => was == tree.node(self.key).name(),
                    Field::Type => column.is_empty() && was == tree.kind(self.key),
                    _ => false,
                };
            if was != *stored && was != *current && !is_default {
                let reason = format!("someone else changed this in `{id}` after you read it");
                return Err(Error::new(ErrorKind::Conflict, reason).in_field(field));
            }
        }
        let wish = match field {
            Field::Related(_) if value.is_null() && !reported.is_null() => {
                return Err(only_a_source_can_remove());
            }
            Field::Related(_) => value.clone(),
            _ => covering(field, value.clone(), reported)?,
        };
        if let (Field::Aspect(kind), Value::Object(aspect)) = (field, &value) {
            change.check_edited_aspect(kind, stored.as_object(), aspect)?;
        }
        self.pending.insert((column, field), value);
        Ok(Some(wish))
    }
}
