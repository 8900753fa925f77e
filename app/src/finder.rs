//! A search field with suggestions: the home page's, and quick-open's.

use cairn_shared::id::EntryId;
use cairn_shared::search::Suggestions;
use leptos::html;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use crate::address::{self, Address};
use crate::remote::Remote;
use crate::shell::{Personal, sections};
use crate::ui::parts::{all, live};
use crate::ui::{Glyph, Icon, highlighted};
use crate::{format, keyboard, links};

const SUGGESTIONS: usize = 8;

/// What Enter does when no suggestion has been picked.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Search,
    Open,
}

#[derive(Clone, PartialEq)]
struct Choice {
    href: String,
    glyph: Glyph,
    name: String,
    note: String,
    highlight: Vec<String>,
}

impl Choice {
    fn page(name: String, href: String, glyph: Glyph, note: &str) -> Self {
        Self { href, glyph, name, note: note.to_owned(), highlight: Vec::new() }
    }

    fn entry(id: &EntryId, name: &str, kind: &str) -> Self {
        Self::page(name.to_owned(), links::entry(id), Glyph::of_kind(kind), &format::place(id))
    }
}

fn choices_before_typing(personal: Personal) -> Vec<Choice> {
    let visits =
        personal.recent.get().into_iter().map(|at| Choice::entry(&at.id, &at.name, &at.kind));
    let pages =
        sections().map(|(name, href, glyph)| Choice::page(name.into(), href.into(), glyph, "Page"));
    visits.chain(pages).collect()
}

fn choices_for(text: &str, found: Option<&Suggestions>, purpose: Purpose) -> Vec<Choice> {
    let mut choices = Vec::new();
    if let Some(Suggestions { hits, highlight }) = found {
        choices.extend(hits.iter().map(|hit| Choice {
            highlight: highlight.clone(),
            ..Choice::entry(&hit.id, &hit.name, &hit.kind)
        }));
    }
    let search = format!("Search for “{text}”");
    let position = if purpose == Purpose::Search { 0 } else { choices.len() };
    choices
        .insert(position, Choice::page(search, links::search(text), Glyph::SEARCH, "All results"));
    choices
}

#[component]
pub fn Finder(
    purpose: Purpose,
    #[prop(optional)] on_choice: Option<Callback<()>>,
) -> impl IntoView {
    let (list_id, label) = match purpose {
        Purpose::Search => ("suggestions", "Search tables, columns and terms"),
        Purpose::Open => ("quick-open", "Open a table, dataset or term by name"),
    };
    let personal = Personal::current();
    let text = RwSignal::new(String::new());
    let active = RwSignal::new(0);
    let dismissed = RwSignal::new(false);
    let found = Remote::<Suggestions>::new(move || {
        let request = Address::new("/suggest").and("q", text.get()).and("limit", SUGGESTIONS);
        (!text.read().trim().is_empty()).then(|| request.href())
    });
    let choices = Memo::new(move |_| match (text.read().trim(), purpose) {
        ("", Purpose::Open) => choices_before_typing(personal),
        ("", Purpose::Search) => Vec::new(),
        (text, _) => {
            let found = found.value().filter(|_| found.problem.read().is_none());
            choices_for(text, found.as_deref(), purpose)
        }
    });
    let expanded =
        move || !choices.read().is_empty() && (purpose == Purpose::Open || !dismissed.get());
    let cursor = move || active.get().min(choices.read().len().saturating_sub(1));
    let choose = move |index: usize| {
        let href = choices.read_untracked().get(index).map(|choice| choice.href.clone());
        on_choice.inspect(|on_choice| on_choice.run(()));
        address::go(href.as_deref().unwrap_or(links::SEARCH));
    };

    // Enter can be quicker than the answer; it then means the best match for the whole text.
    let entered = RwSignal::new(false);
    Effect::new(move || {
        if entered.get() && (purpose == Purpose::Search || active.get() > 0 || !found.is_behind()) {
            entered.set(false);
            choose(untrack(cursor));
        }
    });
    let on_key = move |event: KeyboardEvent| match keyboard::plain_key(&event).as_deref() {
        Some("Enter") => {
            event.prevent_default();
            entered.set(true);
        }
        Some("Escape") => dismissed.set(true),
        Some(key @ ("ArrowDown" | "ArrowUp")) => {
            event.prevent_default();
            dismissed.set(false);
            let to = keyboard::moved(key, cursor(), choices.read().len()).unwrap_or(0);
            active.set(to);
            keyboard::reveal(format!("{list_id}-{to}"));
        }
        _ => {}
    };
    let option = move |(index, choice): (usize, Choice)| {
        view! {
            <li
                id=format!("{list_id}-{index}")
                role="option"
                aria-selected=move || (cursor() == index).to_string()
                on:mousemove=move |_| active.set(index)
                on:click=move |_| choose(index)
            >
                <Icon glyph=choice.glyph />
                <span class="truncate name">{highlighted(&choice.name, &choice.highlight)}</span>
                <span class="truncate note">{choice.note}</span>
            </li>
        }
        .into_any()
    };

    let input = NodeRef::<html::Input>::new();
    input.on_load(|input| _ = input.focus());
    view! {
        <div class="finder">
            <div class="field large">
                <Icon glyph=Glyph::SEARCH />
                <input
                    node_ref=input
                    role="combobox"
                    aria-label=label
                    placeholder=label
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    data-search
                    aria-autocomplete="list"
                    aria-controls=list_id
                    aria-expanded=move || expanded().to_string()
                    aria-activedescendant=move || {
                        expanded().then(|| format!("{list_id}-{}", cursor()))
                    }
                    on:input=move |event| {
                        text.set(event_target_value(&event));
                        active.set(0);
                        dismissed.set(false);
                    }
                    on:keydown=on_key
                    on:focus=move |_| _ = dismissed.try_set(false)
                    on:blur=move |_| _ = dismissed.try_set(true)
                />
                <kbd aria-hidden="true">{if purpose == Purpose::Open { "Esc" } else { "/" }}</kbd>
            </div>
            <ul
                id=list_id
                role="listbox"
                aria-label="Suggestions"
                hidden=move || !expanded()
                on:mousedown=|event| event.prevent_default()
            >
                {live(move || all(choices.get().into_iter().enumerate().map(option).collect()))}
            </ul>
        </div>
    }
}
