//! Defining aspect types, and changing them safely.

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::limits;
use cairn_shared::record::{AspectField, AspectTypeRecord, FieldType, StringFormat};
use hashbrown::HashSet;

use crate::access::Target;
use crate::change::{Change, Outcome, check_name};
use crate::error::{Error, Result};
use crate::store::params;

fn check_fields(fields: &[AspectField], level: usize) -> Result<()> {
    let mut names = HashSet::new();
    fields.iter().enumerate().try_for_each(|(index, field)| {
        let twice = || Error::invalid(format!("`{}` is listed twice", field.name));
        let named =
            check_name(&field.name).and(names.insert(&field.name).then_some(()).ok_or_else(twice));
        let checked =
            named.map_err(|error| error.in_field("name")).and_then(|()| check_field(field, level));
        checked.map_err(|error| error.in_field(format!("fields[{index}]")))
    })
}

fn is_subset(some: &[String], all: &[String]) -> bool {
    let all: HashSet<&String> = all.iter().collect();
    some.iter().all(|value| all.contains(value))
}

fn check_field(field: &AspectField, level: usize) -> Result<()> {
    use FieldType::{Array, Enum, Map, Record, String};
    let holds_items = |field: &AspectField| matches!(field.kind, Array | Map);
    let too_deep = format!("records nest at most {} levels deep", limits::ASPECT_LEVELS);
    let faults = [
        (level > limits::ASPECT_LEVELS, "type", too_deep.as_str()),
        (!field.fields.is_empty() && field.kind != Record, "fields", "only a record has fields"),
        (field.items.is_some() && !holds_items(field), "items", "only an array or a map has items"),
        (
            field.items.as_deref().is_some_and(holds_items),
            "items",
            "an item cannot be an array or a map; put that in a record",
        ),
        (field.format.is_some() && field.kind != String, "format", "only a string has a format"),
        (
            !field.values.is_empty() && !matches!(field.kind, Enum | String),
            "values",
            "only an enum or a string has values",
        ),
        (
            !is_subset(&field.deprecated_values, &field.values),
            "deprecated_values",
            "each must be one of `values`",
        ),
    ];
    if let Some((_, place, reason)) = faults.into_iter().find(|(is_faulty, ..)| *is_faulty) {
        return Err(Error::invalid(reason).in_field(place));
    }
    field
        .values
        .iter()
        .try_for_each(|value| check_name(value))
        .map_err(|error| error.in_field("values"))?;
    field
        .items
        .iter()
        .try_for_each(|item| check_field(item, level).map_err(|error| error.in_field("items")))?;
    check_fields(&field.fields, level + 1)
}

/// How a change of a field would make a stored value invalid, if it would.
fn narrowing(old: &AspectField, new: &AspectField) -> Option<&'static str> {
    let is_checked = matches!(new.format, Some(StringFormat::Url | StringFormat::Resource));
    let limits_values =
        old.values.is_empty() != new.values.is_empty() || !is_subset(&old.values, &new.values);
    let limits_content = old.items.is_some() != new.items.is_some()
        || old.fields.is_empty() != new.fields.is_empty();
    let is_required = |field: &AspectField| field.required && field.deprecated.is_none();
    match () {
        () if new.kind != old.kind || limits_content => Some("cannot change its type"),
        () if is_checked && new.format != old.format => Some("cannot take a stricter format"),
        () if old.kind == FieldType::Enum && limits_values => {
            Some("cannot lose a value; deprecate the value instead")
        }
        () if is_required(new) && !is_required(old) => Some("cannot become required"),
        () => old.items.as_ref().zip(new.items.as_ref()).and_then(|(old, new)| narrowing(old, new)),
    }
}

fn check_evolution(before: &[AspectField], after: &[AspectField]) -> Result<()> {
    let refuse = |name: &str, what| Err(Error::invalid(format!("the field `{name}` {what}")));
    for old in before {
        let Some(new) = after.iter().find(|new| new.name == old.name) else {
            return refuse(&old.name, "cannot be removed or renamed; deprecate it instead");
        };
        if let Some(what) = narrowing(old, new) {
            return refuse(&old.name, what);
        }
        let [old, new] = [old, new].map(|field| field.items.as_deref().unwrap_or(field));
        check_evolution(&old.fields, &new.fields)?;
    }
    match after.iter().find(|new| new.required && before.iter().all(|old| old.name != new.name)) {
        Some(new) => refuse(&new.name, "is new, so it cannot be required: stored aspects lack it"),
        None => Ok(()),
    }
}

impl Change<'_> {
    pub(crate) fn apply_aspect_type(&mut self, mut record: AspectTypeRecord) -> Result<Outcome> {
        if !self.may(Role::Owner, &Target::AspectType(record.id.clone())) {
            self.require_admin("define aspect types")?;
        }
        check_name(&record.id).map_err(|error| error.in_field("id"))?;
        let before = self.state.aspect_types.get(&record.id);
        let restricted = record.restricted.or(before.and_then(|before| before.restricted));
        record.restricted = restricted.filter(|&restricted| restricted);
        let definition = super::entry_types::definition_json(&record)?;
        check_fields(&record.fields, 1)?;
        let evolved =
            before.map_or(Ok(()), |before| check_evolution(&before.fields, &record.fields));
        evolved.map_err(|error| error.in_field("fields"))?;
        let outcome = Outcome::of(before, Some(&record));
        if outcome != Outcome::Unchanged {
            self.sql.execute(
                "INSERT OR REPLACE INTO aspect_types VALUES (?, ?)",
                params![&record.id, &definition],
            )?;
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
}
