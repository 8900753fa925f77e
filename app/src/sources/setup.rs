//! Setting a source up: who may find its entries, who owns them, and where its runner may write.

use cairn_shared::access::{EVERYONE, Party, Principal};
use cairn_shared::id::EntryId;
use cairn_shared::source::Source;
use leptos::prelude::*;
use serde_json::json;

use super::api_path;
use crate::api;
use crate::form::{self, Form, Slot};
use crate::ui::modal;
use crate::ui::parts::{all, block, checkbox, labelled, paragraph, span, when};

/// As many as the API names.
const TOPS_NAMED: usize = 20;

pub fn open(source: &Source) {
    let source = source.clone();
    modal::open(&format!("Set up {}", source.name), move || setup_form(&source));
}

/// A checkbox for whether a list holds `item`.
fn member(slot: Slot, item: String, label: &str) -> AnyView {
    let item = StoredValue::new(item);
    let is_held = move || item.try_get_value().is_some_and(|item| slot.texts().contains(&item));
    let toggle = move || slot.include(&item.get_value(), !untrack(is_held));
    labelled(checkbox(label.to_owned(), is_held, toggle), label)
}

fn reach(tops: &[EntryId]) -> AnyView {
    let text = match tops.len() {
        0 => "The grants go on its outermost entries, as crawls add them, and cover all below.",
        TOPS_NAMED.. => "The grants go on its outermost entries, and cover all below. The first:",
        _ => "The grants go on its outermost entries, and cover all below them:",
    };
    let chip = |id: &EntryId| block("chip", vec![span("truncate", &id.to_string())]);
    let chips = when(!tops.is_empty(), || block("chips", tops.iter().map(chip).collect()));
    block("form-row nested", vec![paragraph("form-hint", text), chips])
}

fn setup_form(source: &Source) -> AnyView {
    let ids = |parties: &[Party]| Vec::from_iter(parties.iter().map(|it| it.principal.to_string()));
    let wanted = Vec::from_iter(source.wanted.iter().map(EntryId::to_string));
    let form = Form::new(
        json!({ "viewers": ids(&source.viewers), "owners": ids(&source.owners), "approve": wanted }),
    );
    let everyone = Principal::Group(EVERYONE.to_owned()).to_string();
    form.names.update(|names| {
        names.insert(everyone.clone(), "Everyone".to_owned());
        for party in source.viewers.iter().chain(&source.owners) {
            names.insert(party.principal.to_string(), party.name.clone());
        }
    });
    let viewers = form.slot("viewers", "Who may find its entries");
    let owners = form.slot("owners", "Who owns them");
    let approve = form.slot("approve", "Where its runner may write");
    let finders = vec![
        form::pick_many(viewers, form::Source::People),
        member(viewers, everyone, "Everyone who can sign in"),
    ];
    let areas = when(!wanted.is_empty(), || {
        approve.group(
            "It asks to add, change and retire entries at and below these. Approving starts a crawl.",
            wanted.iter().map(|area| member(approve, area.clone(), area)).collect(),
        )
    });
    let rows = vec![
        viewers.row("They see names, columns and descriptions, not the data.", all(finders)),
        owners.row("They decide who gets access.", form::pick_many(owners, form::Source::People)),
        areas,
        reach(&source.tops),
    ];
    let path = api_path(&source.name, "/setup");
    form.dialog(rows, "Save", move || {
        let (path, setup) = (path.clone(), form.value.get_untracked());
        form.run(async move {
            api::post::<Source>(&path, &setup).await.map(|_| form::finish("Set-up saved"))
        });
    })
}
