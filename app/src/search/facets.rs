//! Facets to tick, and the chips of those that are ticked.

use cairn_shared::search::{Facet, FacetValue, Filter, SearchPage};
use leptos::prelude::*;

use super::query::Query;
use crate::format;
use crate::remote::Remote;
use crate::ui::parts::{all, live, live_text};
use crate::ui::{Glyph, Icon};

const FOLDED_VALUES: usize = 5;
const ORDER: [Facet; 8] = [
    Facet::Type,
    Facet::Terms,
    Facet::Domain,
    Facet::Layer,
    Facet::System,
    Facet::Classification,
    Facet::Owner,
    Facet::Labels,
];

pub fn facet_title(facet: Facet) -> &'static str {
    match facet {
        Facet::Type => "Type",
        Facet::System => "System",
        Facet::Classification => "Classification",
        Facet::Owner => "Owner",
        Facet::Labels => "Label",
        Facet::Terms => "Business term",
        Facet::Domain => "Domain",
        Facet::Layer => "Layer",
    }
}

pub fn facet_glyph(facet: Facet) -> Glyph {
    match facet {
        Facet::Type => Glyph::BOX,
        Facet::System => Glyph::SERVER,
        Facet::Classification => Glyph::SHIELD,
        Facet::Owner => Glyph::USER,
        Facet::Labels => Glyph::TAG,
        Facet::Terms => Glyph::TERM,
        Facet::Domain => Glyph::FOLDER,
        Facet::Layer => Glyph::LAYERS,
    }
}

pub fn facet_label(facet: Facet, value: &str, name: Option<&str>) -> String {
    match facet {
        Facet::Type => format::sentence(value),
        Facet::Domain | Facet::Layer => format::capitalized(value),
        Facet::System => format::system(value),
        Facet::Labels => value.replacen('=', ": ", 1),
        _ => name.unwrap_or(value).to_owned(),
    }
}

fn values_of(found: Remote<SearchPage>, facet: Facet) -> Vec<FacetValue> {
    let mut values =
        found.value().and_then(|page| page.facets.get(&facet).cloned()).unwrap_or_default();
    let has_own_facet = |label: &str| {
        label.split_once('=').is_some_and(|(key, value)| format::is_built_in_label(key, value))
    };
    values.retain(|value| facet != Facet::Labels || !has_own_facet(&value.value));
    values
}

#[component]
pub fn Facets(query: Query, found: Remote<SearchPage>) -> impl IntoView {
    let groups = ORDER.iter().map(|&facet| view! { <FacetGroup facet query found /> });
    view! { <div class="facets">{groups.collect_view()}</div> }
}

#[component]
fn FacetGroup(facet: Facet, query: Query, found: Remote<SearchPage>) -> impl IntoView {
    let values = Memo::new(move |_| values_of(found, facet));
    let unfolded = RwSignal::new(false);
    let is_ticked = move |value: &str| {
        query
            .request
            .read()
            .filter
            .iter()
            .any(|filter| filter.facet == facet && filter.value == value)
    };
    let shown = move || {
        let all = values.get().into_iter().enumerate();
        let shown = all.filter(|(rank, value)| {
            *rank < FOLDED_VALUES || unfolded.get() || is_ticked(&value.value)
        });
        shown.map(|(_, value)| value).collect::<Vec<_>>()
    };
    // Keyed, so that a checkbox keeps the focus while the counts around it change.
    let checkbox = move |FacetValue { value, name, .. }| {
        let label = facet_label(facet, &value, name.as_deref());
        let term = (facet == Facet::Terms).then(|| value.clone());
        let filter = StoredValue::new(Filter { facet, value });
        let count = move || {
            let values = values.read();
            let current = values.iter().find(|current| current.value == filter.read_value().value);
            current.map(|current| format::number(current.count)).unwrap_or_default()
        };
        view! {
            <label title=term.is_none().then(|| label.clone()) data-term=term.clone()>
                <input
                    type="checkbox"
                    prop:checked=move || is_ticked(&filter.read_value().value)
                    on:change=move |_| query.toggle(&filter.get_value())
                />
                <span class="truncate grow">{label.clone()}</span>
                " "
                <span class="count">{live_text(count)}</span>
            </label>
        }
    };
    view! {
        <fieldset hidden=move || values.read().is_empty()>
            <legend class="caption">{facet_title(facet)}</legend>
            <For each=shown key=|value| value.value.clone() children=checkbox />
            <button
                class="more"
                hidden=move || { values.read().len() <= FOLDED_VALUES }
                on:click=move |_| unfolded.update(|unfolded| *unfolded = !*unfolded)
            >
                {live_text(move || if unfolded.get() { "Show fewer" } else { "Show more" }.to_owned())}
            </button>
        </fieldset>
    }
}

#[component]
pub fn ActiveFilters(query: Query, found: Remote<SearchPage>) -> impl IntoView {
    let chip = move |filter: Filter| {
        let known =
            values_of(found, filter.facet).into_iter().find(|known| known.value == filter.value);
        let label =
            facet_label(filter.facet, &filter.value, known.and_then(|known| known.name).as_deref());
        let title = facet_title(filter.facet);
        let term = (filter.facet == Facet::Terms).then(|| filter.value.clone());
        view! {
            <button
                class="chip active"
                data-term=term
                aria-label=format!("Remove filter {title} {label}")
                on:click=move |_| query.toggle(&filter)
            >
                <span class="muted">{title}</span>
                " "
                <span class="truncate">{label.clone()}</span>
                <Icon glyph=Glyph::CLOSE />
            </button>
        }
        .into_any()
    };
    view! {
        <div class="chips active-filters" hidden=move || query.request.read().filter.is_empty()>
            {live(move || all(query.request.get().filter.into_iter().map(chip).collect()))}
            <button class="button quiet" on:click=move |_| query.filter_by(Vec::new())>
                "Clear"
            </button>
        </div>
    }
}
