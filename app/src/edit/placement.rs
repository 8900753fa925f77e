//! Moving, renaming and deleting an entry.

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::edit::{Edit, Field};
use cairn_shared::entry::Entry;
use cairn_shared::glossary::{is_vocabulary, segment_for};
use cairn_shared::id::EntryId;
use cairn_shared::problem::Problem;
use cairn_shared::record::Patch;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::apply;
use super::create::{VOCABULARY, child_id, form_at, new_id};
use crate::form::{self, Form, Source, invalid, submit_button};
use crate::ui::parts::{all, button, glyph_button, icon_button, paragraph, when};
use crate::ui::{Glyph, modal};
use crate::{address, api, links};

/// The buttons that the caller may use. A source decides where its entries stand, and whether
/// they exist.
pub fn placement_buttons(entry: &Arc<Entry>) -> AnyView {
    let is_free = entry.sources.is_empty() || is_vocabulary(&entry.kind);
    let opener = |title: String, draw: fn(Arc<Entry>) -> AnyView| {
        let entry = entry.clone();
        move || {
            let entry = entry.clone();
            modal::open(&title, move || draw(entry.clone()));
        }
    };
    let moving = opener(format!("Move or rename {}", entry.name), move_form);
    let deleting = opener(format!("Delete {}?", entry.name), delete_form);
    all(vec![
        when(is_free && entry.roles.contains(&Role::Steward), || {
            glyph_button("button", Glyph::ARROW_RIGHT, "Move or rename", moving)
        }),
        when(is_free && entry.roles.contains(&Role::Owner), || {
            icon_button(Glyph::TRASH, "Delete", deleting)
        }),
    ])
}

fn move_form(entry: Arc<Entry>) -> AnyView {
    let parent = entry.path.last().map(|parent| (parent.id.clone(), parent.name.clone()));
    let form = form_at(&parent, json!({ "name": entry.name }));
    let (name, place) = (form.slot("name", "Name").required(true), form.slot("parent", "Inside"));
    let source = if is_vocabulary(&entry.kind) { VOCABULARY } else { Source::Entries(&[]) };
    let rows = vec![
        name.row("", form::input(name, "text")),
        when(parent.is_some(), || place.row("", form::pick_one(place, source))),
        paragraph(
            "muted",
            "Its links, access and history go with it, and its old address leads to the new one.",
        ),
    ];
    form.dialog(rows, "Save", move || form.run(relocate(form, entry.clone())))
}

async fn relocate(form: Form, entry: Arc<Entry>) -> Result<(), Problem> {
    let name = form.text("name");
    if name.is_empty() {
        return Err(invalid("name", "give it a name"));
    }
    let segment =
        if name == entry.name { entry.id.last_segment().to_owned() } else { segment_for(&name) };
    let to = match form.text("parent").parse::<EntryId>() {
        Ok(parent) => child_id(&parent, segment)?,
        Err(_) if entry.path.is_empty() => new_id(entry.id.system(), vec![segment])?,
        Err(_) => return Err(invalid("parent", "choose where it goes")),
    };
    // The old id redirects, so a second attempt finds the entry wherever the first one left it.
    let now: Entry = api::get(&format!("/entries/{}", entry.id.url_segment())).await?;
    api::post::<()>(
        &format!("/entries/{}/move", now.id.url_segment()),
        &json!({ "to": to.to_string() }),
    )
    .await?;
    if name != entry.name {
        // A name that was never set follows the id.
        let is_unset = now.name == now.id.last_segment();
        let was = Patch::Value(if is_unset { to.last_segment() } else { &entry.name }.into());
        apply(vec![Edit {
            id: to.clone(),
            column: Vec::new(),
            field: Field::Name,
            value: name.into(),
            was,
        }])
        .await?;
    }
    address::replace(&links::entry(&to));
    form::finish("Saved");
    Ok(())
}

fn delete_form(entry: Arc<Entry>) -> AnyView {
    if entry.children > 0 {
        let held = crate::format::entries(entry.children);
        return paragraph(
            "",
            &format!("It still holds {held}. Move or delete what it holds first."),
        );
    }
    let form = Form::new(Value::Null);
    let warning = format!(
        "{} will leave search and every page. Its notes are kept, and come back if it is made again under this name.",
        entry.name
    );
    let delete = move || {
        let entry = entry.clone();
        form.run(async move {
            api::import(&json!({ "kind": "entry", "id": entry.id.to_string(), "delete": true }))
                .await?;
            let parent = entry.path.last().filter(|parent| parent.visible);
            address::replace(
                &parent.map_or(links::HOME.to_owned(), |parent| links::entry(&parent.id)),
            );
            form::finish(&format!("Deleted {}", entry.name));
            Ok(())
        });
    };
    let actions =
        vec![button("button", "Cancel", modal::close), submit_button("button danger", "Delete")];
    form.view(vec![paragraph("", &warning)], actions, Box::new(delete))
}
