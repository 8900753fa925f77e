//! Zones of the catalog, and where each one's data may flow.

use std::sync::Arc;

use cairn_shared::lineage::{OUTSIDE, PerimeterRecord, Perimeters};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::listing::{rows, toolbar};
use crate::address::Address;
use crate::form::{self, Form, Slot, Source, invalid};
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, checkbox, fact, facts, glyph_button, icon, icon_button, labelled, paragraph, span,
    text_link, when,
};
use crate::ui::{Glyph, modal};
use crate::{api, links};

const ABOUT: &str =
    "Lineage that leaves a perimeter by a flow that is not allowed raises a finding.";

pub fn page(_: Memo<Address>) -> AnyView {
    let known = Remote::<Perimeters>::new(|| Some("/perimeters".to_owned()));
    let listing = known.view(|known| {
        let none = (
            "No perimeters",
            "Name zones such as landing or confidential, and say where their data may go.",
        );
        rows(known.perimeters.iter().map(|it| row(&known, it)).collect(), Glyph::SHIELD, none)
    });
    let create = glyph_button("button primary", Glyph::PLUS, "New perimeter", move || {
        if let Some(known) = untrack(|| known.value()) {
            edit(known, PerimeterRecord::default());
        }
    });
    all(vec![toolbar(vec![span("muted", ABOUT)], vec![create]), listing])
}

fn flow_name(id: &str) -> &str {
    if id == OUTSIDE { "Outside all perimeters" } else { id }
}

fn row(known: &Arc<Perimeters>, perimeter: &PerimeterRecord) -> AnyView {
    let PerimeterRecord { id, description, entries, flows_to, .. } = perimeter;
    let chips = |chips: Vec<AnyView>, none| match chips.is_empty() {
        true => span("muted", none),
        false => block("chips", chips),
    };
    let entries = entries.iter().map(|id| text_link("chip", links::entry(id), &id.to_string()));
    let flows = flows_to.iter().map(|id| span("chip", flow_name(id)));
    let record = vec![
        block("cell", vec![icon(Glyph::SHIELD), span("strong", id)]),
        when(!description.is_empty(), || paragraph("muted", description)),
        facts(vec![
            fact("Holds", chips(entries.collect(), "Nothing yet")),
            fact("May flow to", chips(flows.collect(), "Nowhere else")),
        ]),
    ];
    let (known, edited, deleted) = (known.clone(), perimeter.clone(), id.clone());
    let actions = vec![
        icon_button(Glyph::PENCIL, &format!("Edit {id}"), move || {
            edit(known.clone(), edited.clone());
        }),
        icon_button(Glyph::TRASH, &format!("Delete {id}"), move || delete(&deleted)),
    ];
    all(vec![block("record perimeter", record), block("actions", actions)])
}

fn flows(slot: Slot, known: &Perimeters, own: &str) -> AnyView {
    let others = known.perimeters.iter().map(|other| other.id.as_str()).filter(|id| *id != own);
    let flow = |id: &str| {
        let target = StoredValue::new(id.to_owned());
        let is_allowed = move || slot.texts().contains(&target.read_value());
        let toggle = move || slot.include(&target.get_value(), !untrack(is_allowed));
        labelled(checkbox(flow_name(id).to_owned(), is_allowed, toggle), flow_name(id))
    };
    slot.group("Flows within it are always allowed.", others.chain([OUTSIDE]).map(flow).collect())
}

fn edit(known: Arc<Perimeters>, perimeter: PerimeterRecord) {
    let is_new = perimeter.id.is_empty();
    let title = if is_new { "New perimeter".to_owned() } else { format!("Edit {}", perimeter.id) };
    modal::open(&title, move || {
        let (form, known) = (Form::new(json!(perimeter)), known.clone());
        let name = form.slot("id", "Name").required(true).locked(!is_new);
        let (about, entries) =
            (form.slot("description", "Description"), form.slot("entries", "Entries"));
        let held =
            "Each with all that is below it, unless another perimeter names something nearer.";
        let rows = vec![
            name.row("", form::input(name, "text")),
            about.row("", form::textarea(about)),
            entries.row(held, form::pick_many(entries, Source::Entries(&[]))),
            flows(form.slot("flows_to", "Its data may flow to"), &known, &perimeter.id),
        ];
        form.dialog(rows, if is_new { "Create" } else { "Save" }, move || {
            let id = form.text("id");
            let is_taken = is_new && known.perimeters.iter().any(|other| other.id == id);
            let list = |key| Value::from(form.slot(key, "").texts());
            let record = json!({
                "kind": "perimeter",
                "id": id,
                "description": form.text("description"),
                "entries": list("entries"),
                "flows_to": list("flows_to"),
            });
            form.run(async move {
                if id.is_empty() || is_taken {
                    return Err(invalid("id", "give it a name that no other perimeter has"));
                }
                api::import(&record).await.map(|()| form::finish("Perimeter saved"))
            });
        })
    });
}

fn delete(id: &str) {
    let record = json!({ "kind": "perimeter", "id": id, "delete": true });
    let warning = "Its entries stay, and their flows are no longer checked against it.".to_owned();
    form::confirm(&format!("Delete {id}?"), warning, "Delete", move |form| {
        let record = record.clone();
        form.run(
            async move { api::import(&record).await.map(|()| form::finish("Perimeter deleted")) },
        );
    });
}
