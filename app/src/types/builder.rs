//! The form that builds an aspect type. It offers only the changes that keep stored aspects valid.

use cairn_shared::glossary::segment_for;
use cairn_shared::problem::Problem;
use cairn_shared::record::{AspectField, AspectTypeRecord, FieldType, StringFormat};
use leptos::prelude::*;
use serde_json::{Value, json};

use crate::edit::field_name;
use crate::form::{self, Form, Slot, invalid, prune};
use crate::ui::modal;
use crate::ui::parts::{all, block, checkbox, keyed, labelled, nothing, paragraph, when};
use crate::{address, api, links};

pub fn kind_label(kind: FieldType) -> &'static str {
    match kind {
        FieldType::String => "Text",
        FieldType::Int => "Whole number",
        FieldType::Double => "Number",
        FieldType::Bool => "Yes or no",
        FieldType::Datetime => "Date and time",
        FieldType::Enum => "Choice",
        FieldType::Array => "List",
        FieldType::Map => "Map",
        FieldType::Record => "Group of fields",
    }
}

pub fn open_builder(stored: Option<AspectTypeRecord>) {
    let title = if stored.is_some() { "Edit aspect type" } else { "New aspect type" };
    modal::open(title, move || {
        let blank = || json!({ "fields": [{ "type": "string" }] });
        let form = Form::new(stored.as_ref().map_or_else(blank, |stored| json!(stored)));
        let (name, about) = (
            form.slot("name", "Name").required(stored.is_none()),
            form.slot("description", "Description"),
        );
        let restricted = form.slot(
            "restricted",
            "Restricted: only those who are given access to this type see its aspects",
        );
        let rule = "What is stored must stay valid, so a field cannot be removed, retyped or made required. Deprecate it instead.";
        let fields = form.slot("fields", "Fields");
        let rows = vec![
            name.row("", form::input(name, "text")),
            about.row("", form::input(about, "text")),
            form::tick(restricted),
            when(stored.is_some(), || paragraph("form-hint", rule)),
            fields.group(
                "",
                vec![field_rows(fields, stored.as_ref().map(|stored| stored.fields.clone()))],
            ),
        ];
        let stored = stored.clone();
        form.dialog(rows, "Save", move || form.run(save(form, stored.clone())))
    });
}

/// Gives new fields their keys, and drops what a field's type has no use for.
fn complete(field: &mut Value) {
    let Some(field) = field.as_object_mut() else { return };
    let kind =
        field.get("type").and_then(Value::as_str).and_then(|kind| kind.parse::<FieldType>().ok());
    if let (None, Some(Value::String(label))) = (field.get("name"), field.get("display_name")) {
        field.insert("name".to_owned(), segment_for(label).into());
    }
    field.retain(|key, _| match (key.as_str(), kind) {
        ("format", Some(kind)) => kind == FieldType::String,
        ("values" | "deprecated_values", Some(kind)) => {
            matches!(kind, FieldType::Enum | FieldType::String)
        }
        ("items", Some(kind)) => matches!(kind, FieldType::Array | FieldType::Map),
        ("fields", Some(kind)) => kind == FieldType::Record,
        _ => true,
    });
    field.get_mut("items").into_iter().for_each(complete);
    field.get_mut("fields").and_then(Value::as_array_mut).into_iter().flatten().for_each(complete);
}

async fn save(form: Form, stored: Option<AspectTypeRecord>) -> Result<(), Problem> {
    let id =
        stored.as_ref().map_or_else(|| segment_for(&form.text("name")), |stored| stored.id.clone());
    if id.is_empty() {
        return Err(invalid("name", "give it a name"));
    }
    // An import replaces a type, whatever it was.
    let current: cairn_shared::types::Types = api::get("/types").await?;
    match current.aspect_types.iter().find(|known| known.id == id) {
        Some(_) if stored.is_none() => {
            return Err(invalid("name", "there is a type by this name already"));
        }
        now if now != stored.as_ref() => {
            return Err(invalid(
                "",
                "someone else changed this type after you opened it; reload the page to see how",
            ));
        }
        _ => {}
    }
    let mut record = form.value.try_get_untracked().unwrap_or_default();
    prune(&mut record);
    complete(&mut record);
    if let Some(fields) = record.as_object_mut() {
        fields.insert("kind".to_owned(), "aspect_type".into());
        fields.insert("id".to_owned(), id.as_str().into());
    }
    api::import(&record).await?;
    form::finish("Saved");
    if stored.is_none() {
        address::go(&links::aspect_type(&id));
    }
    Ok(())
}

/// `stored` is `None` where no aspect can have a value yet.
fn field_rows(fields: Slot, stored: Option<Vec<AspectField>>) -> AnyView {
    let fixed = stored.as_ref().map_or(0, Vec::len);
    form::items(fields, "field", fixed, json!({ "type": "string" }), move |field, at| {
        let old = stored.as_ref().and_then(|stored| stored.get(at));
        let may_require = stored.is_none() || old.is_some_and(|old| old.required);
        let (label, about) =
            (field.at("display_name", "Field name"), field.at("description", "Help text"));
        if let Some(old) = old.filter(|_| label.peek().is_null()) {
            label.set(field_name(old).into());
        }
        let deprecated = field.at("deprecated", "Deprecated because");
        let label_hint = old.map(|old| format!("Searched as {}", old.name)).unwrap_or_default();
        block(
            "form-rows field-card",
            vec![
                block(
                    "form-pair",
                    vec![
                        label.row(
                            &label_hint,
                            all(vec![form::input(label, "text"), field.at("name", "").fault()]),
                        ),
                        kind_row(field, "Type", old, true),
                    ],
                ),
                content(field, old.cloned()),
                block(
                    "form-pair",
                    vec![
                        about.row("", form::input(about, "text")),
                        when(old.is_some(), || deprecated.row("", form::input(deprecated, "text"))),
                    ],
                ),
                when(may_require, || form::tick(field.at("required", "Required"))),
            ],
        )
    })
}

fn kind_row(field: Slot, label: &str, old: Option<&AspectField>, may_hold_items: bool) -> AnyView {
    let slot = field.at("type", label).locked(old.is_some());
    let kinds = FieldType::ALL
        .iter()
        .filter(|kind| may_hold_items || !matches!(kind, FieldType::Array | FieldType::Map));
    slot.row(
        "",
        form::select(
            slot,
            kinds.map(|kind| (kind.as_str().into(), kind_label(*kind).to_owned())).collect(),
        ),
    )
}

/// What the field's type needs to be told.
fn content(field: Slot, old: Option<AspectField>) -> AnyView {
    let kind = field.at("type", "");
    let draw = move || match kind.text().parse().unwrap_or_default() {
        FieldType::String => {
            let slot = field.at("format", "Holds");
            let formats = [
                (StringFormat::RichText, "Formatted text"),
                (StringFormat::Url, "A web address"),
                (StringFormat::Resource, "A link to an entry"),
            ];
            let is_safe = |format| {
                old.as_ref().is_none_or(|old| {
                    format == StringFormat::RichText || old.format == Some(format)
                })
            };
            let formats = formats
                .into_iter()
                .filter(|(format, _)| is_safe(*format))
                .map(|(format, label)| (format.as_str().into(), label.to_owned()));
            slot.row(
                "",
                form::select(
                    slot,
                    [(Value::Null, "Plain text".to_owned())].into_iter().chain(formats).collect(),
                ),
            )
        }
        FieldType::Enum => {
            choices(field, old.as_ref().map(|old| old.values.clone()).unwrap_or_default())
        }
        FieldType::Array | FieldType::Map if old.as_ref().is_none_or(|old| old.items.is_some()) => {
            let (item, old) =
                (field.at("items", ""), old.as_ref().and_then(|old| old.items.as_deref()));
            if item.peek().is_null() {
                item.set(json!({ "type": "string" }));
            }
            all(vec![kind_row(item, "Each item is", old, false), content(item, old.cloned())])
        }
        FieldType::Record => {
            field_rows(field.at("fields", ""), old.as_ref().map(|old| old.fields.clone()))
        }
        _ => nothing(),
    };
    keyed(move || kind.text(), draw)
}

fn choices(field: Slot, stored: Vec<String>) -> AnyView {
    let (values, retired) =
        (field.at("values", "Choices"), field.at("deprecated_values", "No longer offered"));
    let tick = |value: &String| {
        let value = StoredValue::new(value.clone());
        let is_retired = move || retired.texts().contains(&value.get_value());
        let toggle = move || retired.include(&value.get_value(), !is_retired());
        labelled(
            checkbox(format!("{} is no longer offered", value.get_value()), is_retired, toggle),
            &value.get_value(),
        )
    };
    let retiring = when(!stored.is_empty(), || {
        retired.group("", vec![block("ways", stored.iter().map(tick).collect())])
    });
    all(vec![values.row("", form::words(values, stored)), retiring])
}
