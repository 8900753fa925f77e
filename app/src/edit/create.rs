//! Making an entry by hand: a glossary, a category, a term, or one of any other type.

use cairn_shared::entry::Entry;
use cairn_shared::glossary::{
    CATEGORY, GLOSSARY, SYSTEM, TERM, TermStatus, is_vocabulary, segment_for,
};
use cairn_shared::id::EntryId;
use cairn_shared::problem::Problem;
use cairn_shared::types::BUILT_IN;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::Part;
use crate::form::{self, Form, Source, invalid, prune};
use crate::types::catalog_types;
use crate::ui::parts::{all, glyph_button, heading, keyed, when};
use crate::ui::{Glyph, modal};
use crate::{access, address, api, links, session};

/// What can hold a term.
pub const VOCABULARY: Source = Source::Entries(&[GLOSSARY, CATEGORY, TERM]);
/// The system of hand-made entries that stand in no other.
const OWN_SYSTEM: &str = "custom";

/// An entry that is named, and what to call it.
pub type Parent = Option<(EntryId, String)>;

pub fn child_id(parent: &EntryId, segment: String) -> Result<EntryId, Problem> {
    new_id(parent.system(), [parent.segments(), &[segment]].concat())
}

pub fn new_id(system: &str, segments: Vec<String>) -> Result<EntryId, Problem> {
    EntryId::new(system, segments).map_err(|error| invalid("name", &error.to_string()))
}

/// Starts a form at a parent.
pub fn form_at(parent: &Parent, value: Value) -> Form {
    let form = Form::new(value);
    if let Some((id, name)) = parent {
        form.slot("parent", "").set(id.to_string().into());
        form.names.update(|names| _ = names.insert(id.to_string(), name.clone()));
    }
    form
}

/// Without `kind`, the form asks for one.
pub fn create_button(class: &'static str, kind: Option<&'static str>, parent: Parent) -> AnyView {
    let title = format!("New {}", kind.unwrap_or("entry"));
    glyph_button(class, Glyph::PLUS, &title.clone(), move || {
        let parent = parent.clone();
        modal::open(&title, move || create_form(kind, &parent));
    })
}

fn required_aspects(kind: &str) -> Vec<Part> {
    let types = catalog_types();
    let definition =
        types.iter().flat_map(|types| &types.entry_types).find(|known| known.id == kind);
    definition.iter().flat_map(|known| known.required_aspects.clone()).map(Part::Aspect).collect()
}

fn kinds() -> Vec<(Value, String)> {
    let custom = catalog_types().map(|types| types.entry_types.clone()).unwrap_or_default();
    let built_in = BUILT_IN
        .iter()
        .filter(|(id, _)| !is_vocabulary(id) && custom.iter().all(|known| known.id != *id));
    let built_in = built_in.map(|(id, name)| (Value::from(*id), (*name).to_owned()));
    let custom =
        custom.iter().map(|known| (known.id.as_str().into(), crate::types::kind_name(&known.id)));
    custom.chain(built_in).collect()
}

fn create_form(kind: Option<&'static str>, parent: &Parent) -> AnyView {
    let status = (kind == Some(TERM)).then_some(TermStatus::Draft.as_str());
    let form = form_at(parent, json!({ "type": kind.unwrap_or("model"), "status": status }));
    let is_rootable = kind.is_none() && session::is_admin();
    let (name, kind_slot) = (form.slot("name", "Name").required(true), form.slot("type", "Type"));
    let place = form.slot("parent", "Inside").required(!is_rootable);
    let place_row = || match kind {
        Some(_) => place.row("", form::pick_one(place, VOCABULARY)),
        None => place.row(
            "It takes its owners and its access from there.",
            form::pick_one(place, Source::Entries(&[])),
        ),
    };
    let parts = match kind {
        Some(TERM) => vec![Part::Definition, Part::Synonyms, Part::Abbreviations, Part::Status],
        _ => vec![Part::Description],
    };
    let aspects = move || {
        let aspect =
            |part: &Part| all(vec![heading("form-heading", &part.label()), part.row(form)]);
        all(required_aspects(&kind_slot.text()).iter().map(aspect).collect())
    };
    let rows = vec![
        name.row("", form::input(name, "text")),
        when(kind.is_none(), || kind_slot.row("", form::select(kind_slot, kinds()))),
        when(kind != Some(GLOSSARY), place_row),
        all(parts.iter().map(|part| part.row(form)).collect()),
        keyed(move || kind_slot.text(), aspects),
        when(kind == Some(GLOSSARY), || form::tick(form.slot("findable", access::FINDABLE))),
    ];
    form.dialog(rows, "Create", move || form.run(create(form, is_rootable)))
}

async fn create(form: Form, is_rootable: bool) -> Result<(), Problem> {
    let (name, kind) = (form.text("name"), form.text("type"));
    if name.is_empty() {
        return Err(invalid("name", "give it a name"));
    }
    let id = match form.text("parent").parse::<EntryId>() {
        Ok(parent) => child_id(&parent, segment_for(&name))?,
        Err(_) if kind == GLOSSARY => new_id(SYSTEM, vec![segment_for(&name)])?,
        Err(_) if is_rootable => new_id(OWN_SYSTEM, vec![segment_for(&name)])?,
        Err(_) => return Err(invalid("parent", "choose where it goes")),
    };
    let mut aspects = serde_json::Map::new();
    for part in required_aspects(&kind) {
        part.tidy(form);
        if let Part::Aspect(kind) = &part {
            aspects.insert(kind.clone(), part.slot(form).peek());
        }
    }
    let mut record = form.value.get_untracked();
    prune(&mut record);
    if let Some(fields) = record.as_object_mut() {
        fields.remove("parent");
        fields.remove("findable");
        fields.insert("id".to_owned(), id.to_string().into());
        fields.insert("name".to_owned(), name.clone().into());
        fields.insert("aspects".to_owned(), aspects.into());
    }
    let entry: Entry =
        api::post("/entries", &record).await.map_err(|problem| match problem.status {
            409 => invalid("name", "something by this name is there already"),
            _ => problem,
        })?;
    let mut message = format!("Created {name}");
    // It exists by now, so the form must not be sent again; its page offers the same switch.
    if form.slot("findable", "").peek() == true && access::set_findable(&id, true).await.is_err() {
        message += ", but it could not be shared";
    }
    form::finish(&message);
    address::go(&links::entry(&entry.id));
    Ok(())
}
