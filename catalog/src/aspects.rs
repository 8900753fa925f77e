//! Aspect types, and checking aspects against them.

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::entry::Aspect;
use cairn_shared::record::{AspectField, AspectTypeRecord, FieldType};
use cairn_shared::{Time, limits};
use serde_json::Value;

use crate::access::Target;
use crate::change::{Change, Outcome, check_name};
use crate::error::{Error, Result};
use crate::store::params;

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

fn check_value(field: &AspectField, value: &Value) -> Result<()> {
    let (fits, expected) = match field.kind {
        FieldType::String => (value.is_string(), "text".to_owned()),
        FieldType::Int => (value.is_i64(), "a whole number".to_owned()),
        FieldType::Double => (value.is_number(), "a number".to_owned()),
        FieldType::Bool => (value.is_boolean(), "true or false".to_owned()),
        FieldType::Datetime => (
            value.as_str().is_some_and(|text| text.parse::<Time>().is_ok()),
            "a time such as 2026-03-01T00:00:00Z".to_owned(),
        ),
        FieldType::Enum => (
            value.as_str().is_some_and(|text| {
                field.values.is_empty() || field.values.iter().any(|v| v == text)
            }),
            format!("one of: {}", field.values.join(", ")),
        ),
        FieldType::Array => (value.is_array(), "a list".to_owned()),
        FieldType::Map | FieldType::Record => (value.is_object(), "an object".to_owned()),
    };
    fits.then_some(()).ok_or_else(|| Error::invalid(format!("expected {expected}, not {value}")))
}

/// A type may grow, but not in a way that would make a stored aspect invalid.
fn check_evolution(before: &AspectTypeRecord, after: &AspectTypeRecord) -> Result<()> {
    let refuse = |name: &str, what| {
        Err(Error::invalid(format!("the field `{name}` {what}")).in_field("fields"))
    };
    for old in &before.fields {
        match after.fields.iter().find(|new| new.name == old.name) {
            None => return refuse(&old.name, "cannot be removed"),
            Some(new) if new.kind != old.kind => {
                return refuse(&old.name, "cannot change its type");
            }
            Some(new) if old.values.iter().any(|value| !new.values.contains(value)) => {
                return refuse(&old.name, "cannot lose a value");
            }
            Some(_) => {}
        }
    }
    let was_required =
        |name: &str| before.fields.iter().any(|old| old.name == name && old.required);
    match after.fields.iter().find(|new| new.required && !was_required(&new.name)) {
        Some(new) => refuse(&new.name, "cannot become required once the type exists"),
        None => Ok(()),
    }
}

impl Change<'_> {
    pub(crate) fn apply_aspect_type(&mut self, mut record: AspectTypeRecord) -> Result<Outcome> {
        if !self.may(Role::Owner, &Target::AspectType(record.id.clone())) {
            self.require_admin("define aspect types")?;
        }
        check_name(&record.id).map_err(|error| error.in_field("id"))?;
        if serde_json::to_vec(&record)?.len() > limits::DEFINITION_BYTES {
            return Err(Error::invalid(format!(
                "a type has at most {} bytes",
                limits::DEFINITION_BYTES
            )));
        }
        for (index, field) in record.fields.iter().enumerate() {
            let at_name = |error: Error| error.in_field(format!("fields[{index}].name"));
            check_name(&field.name).map_err(at_name)?;
            if record.fields.iter().take(index).any(|other| other.name == field.name) {
                return Err(at_name(Error::invalid(format!("`{}` is listed twice", field.name))));
            }
        }
        let before = self.state.aspect_types.get(&record.id);
        before.map_or(Ok(()), |before| check_evolution(before, &record))?;
        let restricted = record.restricted.or(before.and_then(|before| before.restricted));
        record.restricted = restricted.filter(|&restricted| restricted);
        let outcome = Outcome::of(before, Some(&record));
        if outcome != Outcome::Unchanged {
            let definition = serde_json::to_string(&record)?;
            let row = params![&record.id, &definition];
            self.sql.execute("INSERT OR REPLACE INTO aspect_types VALUES (?, ?)", row)?;
            let detail = if record.restricted.is_some() { "restricted" } else { "not restricted" };
            self.audit(
                "aspect_type",
                outcome,
                None,
                &format!("aspect_type:{}", record.id),
                detail,
            )?;
            Arc::make_mut(&mut self.state.aspect_types).insert(record.id.clone(), record);
        }
        Ok(outcome)
    }

    /// `None` stands for removing the aspect, which needs sight of its type just as setting it does.
    pub(crate) fn check_aspect(&self, type_id: &str, aspect: Option<&Aspect>) -> Result<()> {
        let definition =
            self.state.aspect_types.get(type_id).filter(|_| self.sees_aspect_type(type_id));
        let definition =
            definition.ok_or_else(|| Error::invalid(self.unknown("aspect type").detail))?;
        let Some(aspect) = aspect else { return Ok(()) };
        if serde_json::to_vec(aspect)?.len() > ASPECT_BYTES {
            return Err(Error::invalid(format!("an aspect has at most {ASPECT_BYTES} bytes")));
        }
        if let Some(name) =
            aspect.keys().find(|name| definition.fields.iter().all(|f| f.name != **name))
        {
            let names: Vec<&str> =
                definition.fields.iter().map(|field| field.name.as_str()).collect();
            let reason = format!("the type has no such field; it has: {}", names.join(", "));
            return Err(Error::invalid(reason).in_field(name));
        }
        definition.fields.iter().try_for_each(|field| {
            match aspect.get(&field.name).filter(|value| !value.is_null()) {
                Some(value) => check_value(field, value),
                None if field.required => Err(Error::invalid("this field is required")),
                None => Ok(()),
            }
            .map_err(|error| error.in_field(&field.name))
        })
    }
}
