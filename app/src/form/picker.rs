//! Choosing people, terms or other entries by name. The slot holds their ids.

use cairn_shared::access::Principal;
use cairn_shared::search::{Facet, Filter, Mode, SearchPage};
use cairn_shared::types::People;
use leptos::prelude::*;
use serde_json::Value;
use web_sys::KeyboardEvent;

use super::Slot;
use super::collections::token;
use crate::address::Address;
use crate::remote::Remote;
use crate::ui::Glyph;
use crate::ui::markdown::plain;
use crate::ui::parts::{all, block, icon, live, paragraph, span, when};
use crate::{format, keyboard};

const OPTIONS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    People,
    /// Of these types; of any, if there are none.
    Entries(&'static [&'static str]),
}

#[derive(Clone, PartialEq)]
struct Candidate {
    id: String,
    glyph: Glyph,
    name: String,
    note: String,
}

/// `None` while the answer to the text is on its way.
fn candidates(
    source: Source,
    text: RwSignal<String>,
    open: RwSignal<bool>,
) -> Memo<Option<Vec<Candidate>>> {
    let request = move |path| Address::new(path).and("q", text.get()).and("limit", OPTIONS);
    let people = Remote::<People>::new(move || {
        (open.get() && source == Source::People).then(|| request("/people").href())
    });
    let entries = Remote::<SearchPage>::new(move || {
        let (Source::Entries(kinds), true) = (source, open.get()) else { return None };
        let filters =
            kinds.iter().map(|kind| Filter { facet: Facet::Type, value: (*kind).to_owned() });
        Some(
            filters
                .fold(request("/search").and("mode", Mode::Keyword), |request, filter| {
                    request.and("filter", filter)
                })
                .href(),
        )
    });
    Memo::new(move |_| {
        if people.is_behind() || entries.is_behind() {
            return None;
        }
        let mut found = Vec::new();
        for party in people.value().iter().flat_map(|found| &found.people) {
            let (glyph, note) = match &party.principal {
                Principal::User(id) => (Glyph::USER, id.clone()),
                Principal::Group(_) => (Glyph::GROUP, "Group".to_owned()),
            };
            found.push(Candidate {
                id: party.principal.to_string(),
                glyph,
                name: party.name.clone(),
                note,
            });
        }
        let page = entries.value().filter(|_| entries.problem.read().is_none());
        for hit in page.iter().flat_map(|page| &page.hits) {
            let note =
                if hit.kind == "term" { plain(&hit.description) } else { format::place(&hit.id) };
            found.push(Candidate {
                id: hit.id.to_string(),
                glyph: Glyph::of_kind(&hit.kind),
                name: hit.name.clone(),
                note,
            });
        }
        Some(found)
    })
}

pub fn pick_one(slot: Slot, source: Source) -> AnyView {
    picker(slot, source, false)
}

pub fn pick_many(slot: Slot, source: Source) -> AnyView {
    picker(slot, source, true)
}

fn picker(slot: Slot, source: Source, many: bool) -> AnyView {
    let (text, open, active) =
        (RwSignal::new(String::new()), RwSignal::new(false), RwSignal::new(0));
    let answer = candidates(source, text, open);
    // The last candidates stay in sight while the next are fetched.
    let found = Memo::new(move |last: Option<&Vec<Candidate>>| {
        answer.get().or(last.cloned()).unwrap_or_default()
    });
    let put = move |id: &str, chosen: bool| match many {
        true => slot.include(id, chosen),
        false => slot.set(if chosen { id.into() } else { Value::Null }),
    };
    let choose = move |at: usize| {
        let Some(Candidate { id, name, .. }) = found.get_untracked().into_iter().nth(at) else {
            return;
        };
        slot.form.names.update(|names| _ = names.insert(id.clone(), name));
        put(&id, true);
        text.set(String::new());
        open.set(false);
    };
    let chosen = live(move || {
        let ids = if many { slot.texts() } else { vec![slot.text()] };
        let chip = |id: String| {
            let name = slot.form.names.read().get(&id).unwrap_or(&id).clone();
            let remove = move || {
                put(&id, false);
                keyboard::focus(&format!("[id='{}']", slot.id()));
            };
            token(&name, Some(remove))
        };
        all(ids.into_iter().filter(|id| !id.is_empty()).map(chip).collect())
    });
    let on_key = move |event: KeyboardEvent| {
        match keyboard::plain_key(&event).as_deref() {
            Some("Enter") if open.get() => _ = answer.get().map(|_| choose(active.get())),
            Some("Escape") if open.get() => open.set(false),
            Some("ArrowDown") if !open.get() => open.set(true),
            Some(key @ ("ArrowDown" | "ArrowUp")) => {
                active.set(keyboard::moved(key, active.get(), found.read().len()).unwrap_or(0));
            }
            _ => return,
        }
        event.prevent_default();
    };
    let option_id = move |at: usize| format!("{}-option-{at}", slot.id());
    let option = move |(at, candidate): (usize, Candidate)| {
        view! {
            <li id=option_id(at) role="option" aria-selected=(active.get() == at).to_string() on:click=move |_| choose(at)>
                {vec![icon(candidate.glyph), span("truncate name", &candidate.name), span("truncate note", &candidate.note)]}
            </li>
        }
        .into_any()
    };
    let is_expanded = move || open.get() && !found.read().is_empty();
    let input = view! {
        <input
            id=slot.id()
            role="combobox"
            placeholder=if source == Source::People { "Find a person or group" } else { "Find by name" }
            autocomplete="off"
            aria-label=slot.label()
            aria-autocomplete="list"
            aria-controls=format!("{}-options", slot.id())
            aria-expanded=move || is_expanded().to_string()
            aria-activedescendant=move || is_expanded().then(|| option_id(active.get()))
            aria-invalid=move || slot.is_faulty().then_some("true")
            prop:value=text
            on:input=move |event| {
                text.set(event_target_value(&event));
                active.set(0);
                open.set(true);
            }
            on:click=move |_| open.set(true)
            on:keydown=on_key
            on:blur=move |_| _ = open.try_set(false)
        />
    };
    let options = view! {
        <ul
            class="options"
            id=format!("{}-options", slot.id())
            role="listbox"
            aria-label="Matches"
            hidden=move || !is_expanded()
            on:mousedown=|event| event.prevent_default()
        >
            {live(move || all(found.get().into_iter().enumerate().map(option).collect()))}
        </ul>
    };
    let none = live(move || {
        when(open.get() && answer.get().is_some_and(|found| found.is_empty()), || {
            paragraph("options muted", "Nothing by that name.")
        })
    });
    block(
        "finder picker",
        vec![block("input tokens", vec![chosen, input.into_any()]), options.into_any(), none],
    )
}
