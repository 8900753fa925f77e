//! What the admin's lists share: filters that live in the address, rows, and pages.

use leptos::prelude::*;

use crate::address::{self, Address, Draft};
use crate::ui::parts::{
    all, block, choice_link, icon, list, live, navigation, paragraph, span, text_link, when,
};
use crate::ui::{EmptyState, Glyph, Pager, first_page};

/// A call to the API with these parameters of the address, and its cursor.
pub fn request(here: &Address, path: &str, keys: &[&str]) -> Address {
    let keys = keys.iter().chain(&["cursor"]);
    keys.fold(Address::new(path), |request, key| request.and(key, here.param(key)))
}

pub fn with(here: &Address, key: &str, value: &str) -> String {
    first_page(here.clone()).set(key, value).href()
}

/// An input for one parameter of the address. `kind` is `search` or `date`.
pub fn filter(
    address: Memo<Address>,
    key: &'static str,
    label: &'static str,
    kind: &'static str,
) -> AnyView {
    let draft = Draft::new(address, key, move |text| {
        address::replace(&with(&address.get_untracked(), key, &text))
    });
    let lead = if kind == "search" { icon(Glyph::FILTER) } else { span("", label) };
    view! {
        <label class="field">
            {lead}
            <input
                type=kind
                aria-label=label
                placeholder=label
                autocomplete="off"
                prop:value=draft.text
                on:input=move |event| draft.edit(event_target_value(&event))
            />
        </label>
    }
    .into_any()
}

/// `options` are each a value and its name. "All" comes before them.
pub fn pills(
    address: Memo<Address>,
    key: &'static str,
    label: &'static str,
    options: &'static [(&str, &str)],
) -> AnyView {
    live(move || {
        let here = address.read();
        let pill = |&(value, name): &(&str, &str)| {
            choice_link(with(&here, key, value), name, here.param(key) == value)
        };
        navigation("pills", label, [("", "All")].iter().chain(options).map(pill).collect())
    })
}

/// Says what a link from another page has narrowed the list to.
pub fn narrowed(address: Memo<Address>, key: &'static str, lead: &'static str) -> AnyView {
    live(move || {
        let here = address.read();
        when(!here.param(key).is_empty(), || {
            let said = span("chip active", &format!("{lead} {}", here.param(key)));
            block("cell", vec![said, text_link("link", with(&here, key, ""), "Show all")])
        })
    })
}

pub fn toolbar(filters: Vec<AnyView>, actions: Vec<AnyView>) -> AnyView {
    block("admin-bar", vec![all(filters), block("actions", actions)])
}

/// A thing, a line about it, and what can be done with it.
pub fn row(name: Vec<AnyView>, about: &str, actions: Vec<AnyView>) -> AnyView {
    let about = when(!about.is_empty(), || paragraph("muted", about));
    all(vec![block("record", vec![block("cell", name), about]), block("actions", actions)])
}

pub fn rows(
    rows: Vec<AnyView>,
    glyph: Glyph,
    (title, text): (&'static str, &'static str),
) -> AnyView {
    match rows.is_empty() {
        true => view! { <EmptyState glyph title text /> }.into_any(),
        false => list("records", rows),
    }
}

pub fn pager(address: Memo<Address>, shown: usize, total: usize, next: Option<String>) -> AnyView {
    view! { <Pager address=address.get_untracked() shown total next /> }.into_any()
}
