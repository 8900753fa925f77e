//! Applying edits of single fields. Each becomes a person's entry record, so it meets the same
//! checks as an import does.

use std::collections::BTreeMap;

use cairn_shared::access::{Resource, Role};
use cairn_shared::classification::Classification;
use cairn_shared::edit::{Edit, Field};
use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::record::{EntryRecord, GrantRecord, Patch};
use serde_json::{Value, json};

use super::fields::{Part, Values, column_values, entry_values, normal};
use crate::access::Target;
use crate::aspects::check_deprecations;
use crate::change::Change;
use crate::entries::Layer;
use crate::error::{Error, ErrorKind, Result};
use crate::tree::{Key, Tag};

/// The fields of an entry, or of the column that a path leads to.
fn values_at(entry: &Layer, path: &[String]) -> Option<Values> {
    let Some((first, rest)) = path.split_first() else { return Some(entry_values(entry)) };
    let outermost = entry.columns.iter().find(|column| column.name == *first)?;
    let column = rest
        .iter()
        .try_fold(outermost, |column, name| column.fields.iter().find(|c| c.name == *name));
    column.map(column_values)
}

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

/// What a person's record must say for a field to have a value, given what the sources say.
fn covering(field: &Field, value: Value, reported: &Value) -> Value {
    match field {
        // Saying what the source says takes the edit back, so its later changes show again.
        _ if value == *reported => Value::Null,
        _ if !value.is_null() => value,
        Field::Description => json!(""),
        Field::Classification => json!(Classification::Unclassified),
        Field::Synonyms | Field::Abbreviations => json!([]),
        _ => Value::Null,
    }
}

fn is_set(value: &Value) -> Result<bool> {
    match value {
        Value::Bool(set) => Ok(*set),
        Value::Null => Ok(false),
        _ => Err(Error::invalid("give true or null").in_field("value")),
    }
}

/// The entry as it is merged, and as its sources report it, before this request.
struct Before {
    merged: Layer,
    reported: Layer,
}

impl Change<'_> {
    pub(crate) fn edit(&mut self, edits: &[Edit]) -> Result<()> {
        if edits.len() > limits::IMPORT_RECORDS {
            return Err(Error::new(
                ErrorKind::TooLarge,
                format!("a request has at most {} edits", limits::IMPORT_RECORDS),
            ));
        }
        let mut by_entry: BTreeMap<(usize, Key), Vec<(usize, Edit)>> = BTreeMap::new();
        for (number, edit) in (1..).zip(edits) {
            for (key, edit) in self.route(edit).map_err(|error| error.on_line(number))? {
                by_entry.entry((edit.id.segments().len(), key)).or_default().push((number, edit));
            }
        }
        by_entry.into_iter().try_for_each(|((_, key), edits)| self.edit_entry(key, &edits))
    }

    /// Applies an edit of a grant at once, and says which entries any other edit is for.
    fn route(&mut self, edit: &Edit) -> Result<Vec<(Key, Edit)>> {
        let key = self.existing(&edit.id).map_err(|_| Error::not_found("entry").in_field("id"))?;
        self.require(Role::Steward, &Target::Entry(key), format_args!("edit `{}`", edit.id))?;
        let is_for_columns = matches!(
            edit.field,
            Field::Type
                | Field::Description
                | Field::Classification
                | Field::Label(_)
                | Field::Aspect(_)
                | Field::Term(_)
        );
        if !edit.column.is_empty() && !is_for_columns {
            return Err(
                Error::invalid(format!("a column has no `{}`", edit.field)).in_field("field")
            );
        }
        match &edit.field {
            Field::Owner(principal) | Field::Steward(principal) => {
                let role =
                    if matches!(edit.field, Field::Owner(_)) { Role::Owner } else { Role::Steward };
                let (principal, on, delete) =
                    (principal.clone(), Resource::Entry(edit.id.clone()), !is_set(&edit.value)?);
                self.apply_grant(GrantRecord { principal, role, on, expires: None, delete })?;
                Ok(Vec::new())
            }
            // Two terms are related whichever names the other, so both must stop.
            Field::Related(other) if !is_set(&edit.value)? => {
                let (tree, other_key) = (&self.state.tree, self.existing(other)?);
                let link = tree.tags.find(&Tag::Related(key));
                let mut routed = vec![(key, edit.clone())];
                if link.is_some_and(|link| tree.node(other_key).tags().contains(&link)) {
                    self.require(
                        Role::Steward,
                        &Target::Entry(other_key),
                        format_args!("edit `{other}`"),
                    )?;
                    routed.push((
                        other_key,
                        Edit {
                            id: other.clone(),
                            field: Field::Related(edit.id.clone()),
                            ..edit.clone()
                        },
                    ));
                }
                Ok(routed)
            }
            _ => Ok(vec![(key, edit.clone())]),
        }
    }

    fn edit_entry(&mut self, key: Key, edits: &[(usize, Edit)]) -> Result<()> {
        let mut draft = self.draft(key)?;
        let before = Before {
            merged: draft.layers.merged().into_owned(),
            reported: draft.layers.reported().into_owned(),
        };
        let visible = before.merged.related.iter().flatten().filter(|&&term| self.sees(term));
        let mut related =
            visible.map(|&term| self.state.tree.id(term)).collect::<Result<Vec<_>>>()?;
        for (number, edit) in edits {
            let mut apply = || {
                if let Some(record) = self.record_for(edit, &before, &mut related)? {
                    self.apply_entry(&mut draft, record)?;
                }
                draft.linked.drain(..).try_for_each(|term| self.require_term(term))
            };
            apply().map_err(|error| error.on_line(*number))?;
        }
        self.save(draft)
            .map(drop)
            .map_err(|error| error.on_line(edits.last().map_or(1, |(number, _)| *number)))
    }

    /// `None` if the field has that value already.
    fn record_for(
        &self,
        edit: &Edit,
        before: &Before,
        related: &mut Vec<EntryId>,
    ) -> Result<Option<EntryRecord>> {
        let no_column = || {
            Error::invalid(format!("`{}` has no column `{}`", edit.id, edit.column.join(".")))
                .in_field("column")
        };
        let merged = values_at(&before.merged, &edit.column).ok_or_else(no_column)?;
        let said = match &edit.field {
            Field::Term(term) if is_set(&edit.value)? => json!({ "added_terms": [term] }),
            Field::Term(term) => json!({ "removed_terms": [term] }),
            Field::Related(term) => {
                let is_related = is_set(&edit.value)?;
                if related.contains(term) == is_related {
                    return Ok(None);
                }
                related.retain(|other| other != term);
                related.extend(is_related.then(|| term.clone()));
                json!({ "related": related })
            }
            field => {
                let reported = values_at(&before.reported, &edit.column).unwrap_or_default();
                let (current, reported) =
                    (self.value_of(field, &merged)?, self.value_of(field, &reported)?);
                let value = comparable(field, &edit.value);
                if value == current {
                    return Ok(None);
                }
                if matches!(&edit.was, Patch::Null | Patch::Value(_))
                    && comparable(field, edit.was.value().unwrap_or(&Value::Null)) != current
                {
                    let reason =
                        format!("someone else changed this in `{}` after you read it", edit.id);
                    return Err(Error::new(ErrorKind::Conflict, reason).in_field(field));
                }
                match field {
                    Field::Label(key) => json!({ "labels": { key: value } }),
                    Field::Aspect(kind) => {
                        check_deprecations(self.aspect_fields(kind)?, &current, &value)
                            .map_err(|e| e.in_field(kind).in_field("aspects"))?;
                        json!({ "aspects": { kind: value } })
                    }
                    _ => json!({ field.to_string(): covering(field, value, &reported) }),
                }
            }
        };
        let with = |mut object: Value, key: &str, value: Value| {
            object.as_object_mut().map(|fields| fields.insert(key.to_owned(), value));
            object
        };
        let nested = edit.column.iter().enumerate().rev().fold(said, |inner, (depth, name)| {
            json!({ if depth == 0 { "columns" } else { "fields" }: [with(inner, "name", json!(name))] })
        });
        let record = serde_json::from_value(with(nested, "id", json!(edit.id)));
        record.map(Some).map_err(|error| Error::invalid(error).in_field(&edit.field))
    }

    /// A field's value as the caller sees it.
    fn value_of(&self, field: &Field, values: &Values) -> Result<Value> {
        let stored = values.get(&Part::Field(field.clone())).cloned().unwrap_or_default();
        match field {
            Field::Aspect(kind) => {
                self.aspect_fields(kind).map(|_| stored).map_err(|error| error.in_field("field"))
            }
            Field::ReplacedBy => {
                self.with_audience(|audience| Ok(audience.replacement(&stored)?.0))
            }
            _ => Ok(stored),
        }
    }

    /// Makes an entry, which must not exist yet.
    pub(crate) fn create(&mut self, record: EntryRecord) -> Result<()> {
        let mut made = Vec::new();
        let key = self.reserve(&record.id, &mut made).map_err(|error| error.in_field("id"))?;
        if !made.contains(&key) {
            return Err(Error::new(ErrorKind::Conflict, format!("`{}` exists already", record.id))
                .in_field("id"));
        }
        let mut draft = self.draft(key)?;
        self.apply_entry(&mut draft, record)?;
        let linked = std::mem::take(&mut draft.linked);
        self.save(draft)?;
        self.save_implied(&made)?;
        linked.into_iter().try_for_each(|term| self.require_term(term))
    }
}
