//! Entry types: those that are built in, and those that an admin defines.

use cairn_shared::glossary::segment_for;
use cairn_shared::problem::Problem;
use cairn_shared::record::EntryTypeRecord;
use cairn_shared::search::Facet;
use cairn_shared::types::{BUILT_IN, Types};
use leptos::prelude::*;
use serde_json::json;

use super::{catalog_types, kind_name};
use crate::edit::aspect_name;
use crate::form::{self, Form, invalid, prune};
use crate::ui::parts::{
    all, block, checkbox, heading, icon, icon_button, labelled, link, paragraph, span, when,
};
use crate::ui::{Glyph, entry_row, modal, row_link, stepping};
use crate::{api, links, session};

pub fn listing(types: &Types) -> AnyView {
    let row = |definition: &EntryTypeRecord| {
        let (name, editable) = (kind_name(&definition.id), definition.clone());
        let needs: Vec<_> =
            definition.required_aspects.iter().map(|kind| aspect_name(kind)).collect();
        let main = vec![
            row_link(links::filtered(Facet::Type, &definition.id), span("", &name)),
            when(!needs.is_empty(), || {
                paragraph("hit-place", &format!("Needs {}", needs.join(", ")))
            }),
            paragraph("hit-description", definition.description.as_deref().unwrap_or_default()),
        ];
        let edit = when(session::is_admin(), || {
            icon_button(Glyph::PENCIL, &format!("Edit {name}"), move || {
                open_form(Some(editable.clone()))
            })
        });
        entry_row(&definition.id, main, vec![edit])
    };
    let chip = |(id, name): &(&str, &str)| {
        link(
            "chip",
            links::filtered(Facet::Type, id),
            vec![icon(Glyph::of_kind(id)), span("", name)],
        )
    };
    all(vec![
        when(!types.entry_types.is_empty(), || {
            stepping("Entry types", types.entry_types.iter().map(row).collect())
        }),
        heading("section-header spaced", "Built in"),
        block("chips", BUILT_IN.iter().map(chip).collect()),
    ])
}

pub fn open_form(stored: Option<EntryTypeRecord>) {
    modal::open(if stored.is_some() { "Edit entry type" } else { "New entry type" }, move || {
        let form = Form::new(stored.as_ref().map_or(json!({}), |stored| json!(stored)));
        let (name, about) = (
            form.slot("name", "Name").required(stored.is_none()),
            form.slot("description", "Description"),
        );
        let required = form.slot("required_aspects", "Aspects that every new entry must have");
        let tick = |id: String| {
            let (name, id) = (aspect_name(&id), StoredValue::new(id));
            let is_required = move || required.texts().contains(&id.get_value());
            labelled(
                checkbox(name.clone(), is_required, move || {
                    required.include(&id.get_value(), !is_required())
                }),
                &name,
            )
        };
        let types = catalog_types();
        let ticks: Vec<_> = types
            .iter()
            .flat_map(|types| &types.aspect_types)
            .map(|kind| tick(kind.id.clone()))
            .collect();
        let rows = vec![
            name.row("", form::input(name, "text")),
            about.row("", form::input(about, "text")),
            when(!ticks.is_empty(), || required.group("", ticks)),
        ];
        form.dialog(rows, "Save", move || form.run(save(form)))
    });
}

async fn save(form: Form) -> Result<(), Problem> {
    let mut record = form.value.get_untracked();
    prune(&mut record);
    let Some(fields) = record
        .as_object_mut()
        .filter(|fields| fields.contains_key("id") || fields.contains_key("name"))
    else {
        return Err(invalid("name", "give it a name"));
    };
    if !fields.contains_key("id") {
        let id = segment_for(&form.text("name"));
        if catalog_types().is_some_and(|types| types.entry_types.iter().any(|known| known.id == id))
        {
            return Err(invalid("name", "there is a type by this name already"));
        }
        fields.insert("id".to_owned(), id.into());
    }
    fields.insert("kind".to_owned(), "entry_type".into());
    api::import(&record).await?;
    form::finish("Saved");
    Ok(())
}
