//! The schema tab. `columns` in the address filters it, and `column` opens one's details.

mod fields;
mod grid;
mod inspector;
mod marks;

use std::collections::BTreeSet;
use std::sync::Arc;

use cairn_shared::entry::Entry;
use leptos::prelude::*;

use self::fields::{Fields, Shown};
use self::grid::Grid;
use self::inspector::inspector;
use crate::address::{self, Address, Draft};
use crate::ui::parts::{live, live_text, maybe};
use crate::ui::{EmptyState, Glyph, Icon};
use crate::{format, keyboard};

/// Fields are named by their position in [`Fields`].
#[derive(Clone, Copy)]
struct State {
    fields: StoredValue<Fields>,
    entry: StoredValue<Arc<Entry>>,
    words: Memo<Vec<String>>,
    folded: RwSignal<BTreeSet<usize>>,
    shown: Memo<Shown>,
    /// The field that the keyboard is on.
    cursor: RwSignal<usize>,
    /// The path of the field whose details are open.
    inspected: Draft,
}

impl State {
    fn toggle(self, at: usize) {
        self.folded.update(|folded| {
            if !folded.remove(&at) {
                folded.insert(at);
            }
        });
    }

    fn inspect(self, at: usize) {
        self.cursor.set(at);
        let path = self.fields.read_value().get(at).map(|field| field.path.clone());
        self.inspected.edit(path.unwrap_or_default());
    }

    /// Two fields can share a path (a name may hold a dot), so the cursor's is preferred.
    fn inspected_field(self) -> Option<usize> {
        let (fields, path, cursor) =
            (self.fields.read_value(), self.inspected.text.get(), self.cursor.get());
        let under_cursor = fields.get(cursor).is_some_and(|field| field.path == path);
        if under_cursor { Some(cursor) } else { fields.find(&path) }
    }
}

#[component]
pub fn Schema(entry: Arc<Entry>, address: Memo<Address>) -> impl IntoView {
    if entry.columns.is_empty() {
        return view! {
            <EmptyState
                glyph=Glyph::COLUMN
                title="No schema yet"
                text="No source has reported its columns."
            />
        }
        .into_any();
    }
    let draft = |key| {
        Draft::new(address, key, move |text| {
            address::replace(&address.get_untracked().set(key, text).href())
        })
    };
    let filter = draft("columns");
    let fields = Fields::new(entry.columns.clone(), &entry.linked_terms);
    let (total, is_nested) = (fields.count(), fields.count() > entry.columns.len());
    let fields = StoredValue::new(fields);
    let words = Memo::new(move |_| {
        filter.text.read().split_whitespace().map(str::to_lowercase).collect::<Vec<_>>()
    });
    let folded = RwSignal::new(BTreeSet::new());
    let shown = Memo::new(move |_| fields.read_value().shown(&words.read(), &folded.read()));
    let state = State {
        fields,
        entry: StoredValue::new(entry.clone()),
        words,
        folded,
        shown,
        cursor: RwSignal::new(0),
        inspected: draft("column"),
    };
    // A new filter must not find its matches inside folded records.
    Effect::new(move || {
        words.track();
        folded.set(BTreeSet::new());
    });
    if !filter.text.read_untracked().is_empty() {
        keyboard::reveal("schema-filter".to_owned());
    }

    let summary = move || match words.read().is_empty() {
        true => format::count(total, "column"),
        false => format!(
            "{} of {}",
            format::number(shown.read().matches),
            format::count(total, "column")
        ),
    };
    let is_unfolded = move || folded.read().is_empty();
    let fold_all = move |_| {
        folded.set(if is_unfolded() { fields.read_value().records() } else { BTreeSet::new() })
    };
    let is_empty = Memo::new(move |_| shown.read().rows.is_empty());
    let inspected = Memo::new(move |_| state.inspected_field());
    let body = move || match is_empty.get() {
        false => view! { <Grid state inspected /> }.into_any(),
        true => view! {
            <EmptyState
                glyph=Glyph::FILTER
                title="No column matches"
                text="The filter looks at names, types, descriptions, terms and classifications."
            >
                <button class="button" on:click=move |_| filter.edit(String::new())>
                    "Clear the filter"
                </button>
            </EmptyState>
        }
        .into_any(),
    };
    view! {
        <div class="toolbar" id="schema-filter">
            <div class="field">
                <Icon glyph=Glyph::FILTER />
                <input
                    type="search"
                    aria-label="Filter columns"
                    placeholder="Filter columns"
                    autocapitalize="off"
                    spellcheck="false"
                    prop:value=filter.text
                    on:input=move |event| filter.edit(event_target_value(&event))
                />
            </div>
            <p class="muted grow" role="status">
                {live_text(summary)}
            </p>
            {is_nested
                .then(|| {
                    view! {
                        <button class="button quiet" on:click=fold_all>
                            {live_text(move || if is_unfolded() { "Collapse all" } else { "Expand all" }.to_owned())}
                        </button>
                    }
                })}
        </div>
        {live(body)}
        {live(move || maybe(inspected.get().and_then(|at| inspector(state, at))))}
    }
    .into_any()
}
