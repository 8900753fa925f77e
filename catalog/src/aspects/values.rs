//! Whether an aspect fits its type.

use cairn_shared::Time;
use cairn_shared::entry::Aspect;
use cairn_shared::id::EntryId;
use cairn_shared::record::{AspectField, FieldType, StringFormat};
use hashbrown::{HashMap, HashSet};
use serde_json::Value;

use crate::change::Change;
use crate::error::{Error, Result};
use crate::text::head;

/// Google's limit for one aspect.
const ASPECT_BYTES: usize = 120 * 1024;

/// Calls `each` with every text, number and boolean in a value, as text.
pub(crate) fn each_scalar(value: &Value, each: &mut impl FnMut(&str)) {
    match value {
        Value::Null => {}
        Value::String(text) => each(text),
        Value::Bool(_) | Value::Number(_) => each(&value.to_string()),
        Value::Array(items) => items.iter().for_each(|item| each_scalar(item, each)),
        Value::Object(fields) => fields.values().for_each(|item| each_scalar(item, each)),
    }
}

/// The items of a list or map, each with its place.
fn items(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect()
        }
        Value::Object(items) => {
            items.iter().map(|(key, item)| (head(key, 64).to_owned(), item)).collect()
        }
        _ => Vec::new(),
    }
}

fn check_value(field: &AspectField, value: &Value) -> Result<()> {
    let text = |test: &dyn Fn(&str) -> bool| value.as_str().is_some_and(test);
    let is_address = |url: &str| {
        url.split_once("://").is_some_and(|(scheme, _)| matches!(scheme, "http" | "https"))
    };
    let (fits, expected) = match (field.kind, field.format) {
        (FieldType::String, Some(StringFormat::Url)) => {
            (text(&is_address), "an address that starts with https:// or http://")
        }
        (FieldType::String, Some(StringFormat::Resource)) => {
            (text(&|id| id.parse::<EntryId>().is_ok()), "an entry's id")
        }
        (FieldType::String, _) => (value.is_string(), "text"),
        (FieldType::Int, _) => (value.is_i64(), "a whole number"),
        (FieldType::Double, _) => (value.is_number(), "a number"),
        (FieldType::Bool, _) => (value.is_boolean(), "true or false"),
        (FieldType::Datetime, _) => {
            (text(&|time| time.parse::<Time>().is_ok()), "a time such as 2026-03-01T00:00:00Z")
        }
        (FieldType::Enum, _) => (
            text(&|word| field.values.is_empty() || field.values.iter().any(|v| v == word)),
            "one of: ",
        ),
        (FieldType::Array, _) => (value.is_array(), "a list"),
        (FieldType::Map | FieldType::Record, _) => (value.is_object(), "an object"),
    };
    match (&field.items, value) {
        _ if !fits => {
            let is_enum = field.kind == FieldType::Enum;
            let choices = if is_enum { field.values.join(", ") } else { String::new() };
            Err(Error::invalid(format!("expected {expected}{choices}, not {value}")))
        }
        (Some(kind), _) => items(value)
            .into_iter()
            .try_for_each(|(at, item)| check_value(kind, item).map_err(|e| e.in_field(at))),
        (None, Value::Object(record)) if !field.fields.is_empty() => {
            check_record(&field.fields, record)
        }
        (None, _) => Ok(()),
    }
}

fn check_record(fields: &[AspectField], record: &Aspect) -> Result<()> {
    if let Some(name) = record.keys().find(|name| fields.iter().all(|field| field.name != **name)) {
        let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        let reason = format!("the type has no such field; it has: {}", names.join(", "));
        return Err(Error::invalid(reason).in_field(head(name, 64)));
    }
    fields.iter().try_for_each(|field| {
        match record.get(&field.name).filter(|value| !value.is_null()) {
            Some(value) => check_value(field, value),
            None if field.required && field.deprecated.is_none() => {
                Err(Error::invalid("this field is required"))
            }
            None => Ok(()),
        }
        .map_err(|error| error.in_field(&field.name))
    })
}

fn check_deprecations(
    fields: &[AspectField],
    before: Option<&Aspect>,
    after: &Aspect,
) -> Result<()> {
    fields.iter().try_for_each(|field| {
        let [before, after] = [before, Some(after)].map(|record| {
            record.and_then(|record| record.get(&field.name)).unwrap_or(&Value::Null)
        });
        check_use(field, before, after).map_err(|error| error.in_field(&field.name))
    })
}

fn check_use(field: &AspectField, before: &Value, after: &Value) -> Result<()> {
    if after.is_null() || after == before {
        return Ok(());
    }
    if let Some(reason) = &field.deprecated {
        return Err(Error::invalid(format!("this field is deprecated: {reason}")));
    }
    if field.deprecated_values.iter().any(|value| after == value) {
        return Err(Error::invalid(format!("the value {after} is deprecated")));
    }
    let Some(kind) = &field.items else {
        let check = |after| check_deprecations(&field.fields, before.as_object(), after);
        return after.as_object().map_or(Ok(()), check);
    };
    let by_place: HashMap<String, &Value> = items(before).into_iter().collect();
    let kept: HashSet<&Value> = by_place.values().copied().collect();
    let mut added = items(after).into_iter().filter(|(_, item)| !kept.contains(item));
    added.try_for_each(|(at, item)| {
        let old = by_place.get(&at).copied().unwrap_or(&Value::Null);
        check_use(kind, old, item).map_err(|error| error.in_field(at))
    })
}

impl Change<'_> {
    /// The fields of a type that the caller sees.
    pub(crate) fn aspect_fields(&self, type_id: &str) -> Result<&[AspectField]> {
        let definition =
            self.state.aspect_types.get(type_id).filter(|_| self.sees_aspect_type(type_id));
        Ok(&definition.ok_or_else(|| Error::invalid(self.unknown("aspect type").detail))?.fields)
    }

    /// `None` stands for removing the aspect, which needs sight of its type just as setting it does.
    pub(crate) fn check_aspect(&self, type_id: &str, aspect: Option<&Aspect>) -> Result<()> {
        let fields = self.aspect_fields(type_id)?;
        let Some(aspect) = aspect else { return Ok(()) };
        if serde_json::to_vec(aspect)?.len() > ASPECT_BYTES {
            return Err(Error::invalid(format!("an aspect has at most {ASPECT_BYTES} bytes")));
        }
        check_record(fields, aspect)
    }

    /// Also refuses the new use of a deprecated field or value. Imports may use them, since they
    /// restore what was stored.
    pub(crate) fn check_edited_aspect(
        &self,
        type_id: &str,
        before: Option<&Aspect>,
        after: &Aspect,
    ) -> Result<()> {
        self.check_aspect(type_id, Some(after))
            .and_then(|()| check_deprecations(self.aspect_fields(type_id)?, before, after))
            .map_err(|error| error.in_field(type_id).in_field("aspects"))
    }
}
