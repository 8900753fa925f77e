//! Aspects, shown and edited as their type says.

use cairn_shared::Time;
use cairn_shared::id::EntryId;
use cairn_shared::record::{AspectField, FieldType, StringFormat};
use leptos::prelude::*;
use serde_json::Value;

use crate::form::{self, Slot, Source};
use crate::types::aspect_type;
use crate::ui::markdown::{is_safe_address, markdown};
use crate::ui::parts::{
    all, block, button, fact, facts, keyed, list, nothing, paragraph, span, text_link,
};
use crate::{format, links};

pub fn aspect_name(kind: &str) -> String {
    aspect_type(kind)
        .and_then(|definition| definition.name)
        .unwrap_or_else(|| format::sentence(kind))
}

pub fn field_name(field: &AspectField) -> String {
    field.display_name.clone().unwrap_or_else(|| format::sentence(&field.name))
}

pub fn show_aspect(kind: &str, aspect: &Value) -> AnyView {
    let fields = aspect_type(kind).map(|definition| definition.fields).unwrap_or_default();
    show(&AspectField { fields, ..AspectField::default() }, aspect)
}

fn show(field: &AspectField, value: &Value) -> AnyView {
    let untyped = AspectField::default();
    let item = field.items.as_deref().unwrap_or(&untyped);
    let text = format::value(value);
    match (value, field.format) {
        (Value::Array(items), _) => list("values", items.iter().map(|value| show(item, value)).collect()),
        (Value::Object(values), _) if field.fields.is_empty() => {
            facts(values.iter().map(|(key, value)| fact(key, show(item, value))).collect())
        }
        (Value::Object(values), _) => {
            let given = |field: &AspectField| Some(fact(&field_name(field), show(field, values.get(&field.name)?)));
            facts(field.fields.iter().filter_map(given).collect())
        }
        (Value::Bool(yes), _) => span("", if *yes { "Yes" } else { "No" }),
        (_, Some(StringFormat::RichText)) => markdown(&text),
        (_, Some(StringFormat::Url)) if is_safe_address(&text) => {
            view! { <a class="link" href=text.clone() target="_blank" rel="external noopener noreferrer">{text.clone()}</a> }.into_any()
        }
        (_, Some(StringFormat::Resource)) => match text.parse::<EntryId>() {
            Ok(id) => text_link("link", links::entry(&id), id.last_segment()),
            Err(_) => span("", &text),
        },
        _ => match text.parse::<Time>() {
            Ok(time) if field.kind == FieldType::Datetime => span("", &format::date(time)),
            _ => span("", &text),
        },
    }
}

pub fn aspect_form(slot: Slot, kind: &str) -> AnyView {
    let (kind, known) = (kind.to_owned(), kind.to_owned());
    keyed(
        move || aspect_type(&known).is_some().to_string(),
        move || {
            let Some(definition) = aspect_type(&kind) else { return nothing() };
            let about = definition.description.as_deref().map(|text| paragraph("muted", text));
            all(about.into_iter().chain(rows(slot, &definition.fields)).collect())
        },
    )
}

fn rows(record: Slot, fields: &[AspectField]) -> Vec<AnyView> {
    let row = |field: &AspectField| {
        let slot = record
            .at(&field.name, &field_name(field))
            .required(field.required && field.deprecated.is_none());
        if let Some(reason) = &field.deprecated {
            return deprecated(slot, field, reason);
        }
        let hint = field.description.as_deref().unwrap_or_default();
        match field.kind {
            FieldType::Array | FieldType::Map | FieldType::Record => {
                slot.group(hint, vec![control(slot, field)])
            }
            _ => slot.row(hint, control(slot, field)),
        }
    };
    fields.iter().map(row).collect()
}

/// A stored value can stay or go, but no new one can be given.
fn deprecated(slot: Slot, field: &AspectField, reason: &str) -> AnyView {
    let (field, hint) = (field.clone(), format!("Deprecated: {reason}"));
    let draw = move || match slot.get() {
        Value::Null => nothing(),
        value => {
            let clear = button("button quiet", "Clear", move || slot.set(Value::Null));
            slot.group(
                &hint,
                vec![block("form-item", vec![block("grow", vec![show(&field, &value)]), clear])],
            )
        }
    };
    keyed(move || slot.get().is_null().to_string(), draw)
}

fn control(slot: Slot, field: &AspectField) -> AnyView {
    let item = field.items.as_deref().cloned().unwrap_or_default();
    let draw_item = move |slot: Slot| all(vec![control(slot, &item), slot.fault()]);
    let unset = (Value::Null, "Not set".to_owned());
    match (field.kind, field.format) {
        (FieldType::String, Some(StringFormat::RichText)) => form::markdown_input(slot),
        (FieldType::String, Some(StringFormat::Url)) => form::input(slot, "url"),
        (FieldType::String, Some(StringFormat::Resource)) => {
            form::pick_one(slot, Source::Entries(&[]))
        }
        (FieldType::Enum, _) if !field.values.is_empty() => {
            let current = slot.peek();
            let offered = field.values.iter().filter_map(|value| {
                match field.deprecated_values.contains(value) {
                    false => Some((value.as_str().into(), value.clone())),
                    true => (current == **value)
                        .then(|| (current.clone(), format!("{value} (deprecated)"))),
                }
            });
            form::select(slot, [unset].into_iter().chain(offered).collect())
        }
        (FieldType::String | FieldType::Enum, _) => {
            let hints = field.values.clone();
            form::suggesting(slot, move || hints.clone())
        }
        (FieldType::Int | FieldType::Double, _) => form::input(slot, "number"),
        (FieldType::Datetime, _) => form::input(slot, "datetime-local"),
        (FieldType::Bool, _) => form::select(
            slot,
            vec![unset, (true.into(), "Yes".to_owned()), (false.into(), "No".to_owned())],
        ),
        (FieldType::Array, _) => form::items(
            slot,
            &format!("{} item", slot.label().to_lowercase()),
            0,
            Value::Null,
            move |slot, _| draw_item(slot),
        ),
        (FieldType::Record, _) if !field.fields.is_empty() => {
            block("form-rows nested", rows(slot, &field.fields))
        }
        (FieldType::Map | FieldType::Record, _) => form::map(slot, draw_item),
    }
}
