//! The search page. Its text, filters, order and page all live in the address.

mod facets;
mod field;
mod hits;
mod query;
mod resume;
mod syntax;
mod tools;

use cairn_shared::admin::SemanticState;
use cairn_shared::search::{Correction, SearchPage as Page, Sort};
use leptos::prelude::*;

use self::facets::{ActiveFilters, Facets};
pub use self::facets::{facet_glyph, facet_label, facet_title};
use self::field::SearchField;
pub use self::hits::hit_list;
use self::query::Query;
use self::syntax::SyntaxProblem;
use self::tools::Selection;
use crate::glossary::definition_card;
use crate::remote::Remote;
use crate::ui::parts::{all, live, live_text, maybe, paragraph, when};
use crate::ui::{
    Dialog, DialogHeader, EmptyState, Failure, Glyph, Icon, Pager, Skeleton, set_title,
};
use crate::{format, keyboard, links};

const SORTS: [(Sort, &str); 4] = [
    (Sort::Relevance, "Best match"),
    (Sort::Name, "Name"),
    (Sort::Newest, "Recently updated"),
    (Sort::Oldest, "Least recently updated"),
];

#[component]
pub fn SearchPage() -> impl IntoView {
    let query = Query::from_address();
    let found = Remote::<Page>::new(move || {
        Some(format!("/search?{}", query.request.read().to_query_string()))
    });
    Effect::new(move || match query.request.read().q.trim() {
        "" => set_title("Search"),
        text => set_title(text),
    });
    let selection = Selection::new(query, found);
    let sheet = RwSignal::new(false);
    let total = move || found.value().map(|page| format::count(page.total, "result"));
    // Half-typed syntax is an error for a moment; the last results stay put beneath it.
    let failure =
        Memo::new(move |_| found.problem.get().filter(|problem| problem.position.is_none()));
    let results = move || match (failure.get(), found.value()) {
        (Some(problem), _) if problem.status == 400 => view! {
            <EmptyState
                glyph=Glyph::ALERT
                title="This search cannot be run"
                text=format::capitalized(&problem.detail)
            >
                <a class="button" href=links::SEARCH>
                    "Start again"
                </a>
            </EmptyState>
        }
        .into_any(),
        (Some(problem), _) => view! { <Failure problem retry=found.retry() /> }.into_any(),
        (None, Some(page)) => untrack(|| results(&page, query, selection)),
        (None, None) => {
            live(move || when(found.problem.read().is_none(), || Skeleton().into_any()))
        }
    };
    let syntax = move || {
        let problem = found.problem.get().filter(|problem| problem.position.is_some())?;
        Some(view! { <SyntaxProblem problem text=query.request.get_untracked().q /> }.into_any())
    };
    view! {
        <div class="page search" on:keydown=keyboard::step_focus>
            <h1 class="visually-hidden">"Search"</h1>
            <SearchField query />
            <div
                class="results"
                on:click=move |event| resume::remember(&event, query)
                aria-busy=move || found.is_behind().to_string()
            >
                {live(move || maybe(syntax()))}
                <div
                    class="toolbar"
                    hidden=move || found.value().is_none() && found.problem.read().is_some()
                >
                    <p class="total grow" role="status">
                        {live_text(move || total().filter(|_| found.problem.read().is_none()).unwrap_or_default())}
                    </p>
                    {selection.tools()}
                    <button class="button open-filters" on:click=move |_| sheet.set(true)>
                        <Icon glyph=Glyph::FILTER />
                        "Filters"
                    </button>
                    <SortPicker query />
                </div>
                <ActiveFilters query found />
                {selection.bar()}
                {live(results)}
            </div>
            <aside class="search-facets" aria-label="Filters">
                <Facets query found />
            </aside>
            <Dialog open=sheet label="Filters" shape="sheet">
                <DialogHeader title="Filters" open=sheet />
                <Facets query found />
                <button class="button primary" on:click=move |_| sheet.set(false)>
                    "Show "
                    {live_text(move || total().unwrap_or_default())}
                </button>
            </Dialog>
        </div>
    }
}

fn results(page: &Page, query: Query, selection: Selection) -> AnyView {
    let note = match page.semantic {
        Some(SemanticState::Off) => {
            "Search by meaning is off, so only words and their synonyms are matched."
        }
        Some(SemanticState::Indexing) => {
            "The newest entries are still being read for meaning; their words already match."
        }
        _ => "",
    };
    let has_words = !query.request.read().q.trim().is_empty();
    all(vec![
        all(page.definitions.iter().map(definition_card).collect()),
        when(has_words && !note.is_empty(), || paragraph("semantic-note", note)),
        hits(page, query, selection),
    ])
}

fn hits(page: &Page, query: Query, selection: Selection) -> AnyView {
    if page.hits.is_empty() {
        return view! { <NoResults query /> }.into_any();
    }
    resume::restore(query);
    let correction = |Correction { typed, read_as }| {
        view! {
            "“"
            {typed}
            "” was read as "
            <strong>{read_as}</strong>
            ". "
        }
    };
    let corrections: Vec<_> = page.corrections.iter().cloned().map(correction).collect();
    view! {
        {(!corrections.is_empty()).then(|| view! { <p class="correction">{corrections}</p> })}
        {hit_list(&page.hits, &page.highlight, Some(selection))}
        <Pager
            address=query.address.get()
            shown=page.hits.len()
            total=page.total
            next=page.next.clone()
        />
    }
    .into_any()
}

#[component]
fn SortPicker(query: Query) -> impl IntoView {
    let option = move |(sort, label): (Sort, &'static str)| {
        view! {
            <option value=sort.as_str() prop:selected=move || query.request.read().sort == sort>
                {label}
            </option>
        }
    };
    let on_change =
        move |event| query.sort_by(event_target_value(&event).parse().unwrap_or_default());
    view! {
        <span class="select">
            <select class="button" aria-label="Sort by" on:change=on_change>
                {SORTS.map(option)}
            </select>
            <Icon glyph=Glyph::CHEVRON />
        </span>
    }
}

#[component]
fn NoResults(query: Query) -> impl IntoView {
    let request = query.request.get_untracked();
    if !request.filter.is_empty() {
        return view! {
            <EmptyState
                glyph=Glyph::FILTER
                title="No results with these filters"
                text="Remove a filter to widen the search."
            >
                <button class="button" on:click=move |_| query.filter_by(Vec::new())>
                    "Remove all filters"
                </button>
            </EmptyState>
        }
        .into_any();
    }
    let (title, text) = match request.q.trim() {
        "" => (
            "Nothing to search yet".to_owned(),
            "Entries appear here once they are imported and shared with you.",
        ),
        text => (
            format!("No results for “{text}”"),
            "Try fewer words or part of a name. Search covers only what has been shared with you.",
        ),
    };
    view! {
        <EmptyState glyph=Glyph::SEARCH title text>
            <a class="button" href=links::BROWSE>
                "Browse the catalog"
            </a>
        </EmptyState>
    }
    .into_any()
}
