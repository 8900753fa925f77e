//! An entry's page.

mod answers;
mod details;
mod neighbours;
mod schema;
mod tabs;

use std::sync::Arc;

use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::search::Facet;
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::answers::Answers;
use self::details::Details;
use self::tabs::Tabs;
use crate::remote::Remote;
use crate::shell::{Recent, Visit};
use crate::ui::{Breadcrumb, CopyButton, Crumb, KindIcon, NotFound, set_title};
use crate::{format, links};

/// A description past either limit is folded, to keep the schema within reach.
const FOLD_CHARS: usize = 600;
const FOLD_LINES: usize = 6;

#[component]
pub fn EntryPage() -> impl IntoView {
    let params = use_params_map();
    let id = Memo::new(move |_| params.read().get_str("id")?.parse::<EntryId>().ok());
    move || match id.get() {
        Some(id) => view! { <LoadedEntry id /> }.into_any(),
        None => NotFound().into_any(),
    }
}

#[component]
fn LoadedEntry(id: EntryId) -> impl IntoView {
    let request = format!("/entries/{}", id.url_segment());
    let entry = Remote::<Entry>::new(move || Some(request.clone()));
    let recent = Recent::current();
    let is_missing =
        Memo::new(move |_| entry.problem.get().is_some_and(|problem| problem.status == 404));
    move || {
        if is_missing.get() {
            recent.forget(&id);
            return NotFound().into_any();
        }
        let page = entry.view(move |entry| {
            recent.add(Visit {
                id: entry.id.clone(),
                name: entry.name.clone(),
                kind: entry.kind.clone(),
            });
            view! { <EntryView entry /> }.into_any()
        });
        view! { <div class="page">{page}</div> }.into_any()
    }
}

/// Whether entries of this type are words, which hold no data.
pub fn is_vocabulary(kind: &str) -> bool {
    matches!(kind, "term" | "glossary")
}

#[component]
fn EntryView(entry: Arc<Entry>) -> impl IntoView {
    set_title(&entry.name);
    let system = Crumb {
        name: format::system(&entry.system),
        href: Some(links::filtered(Facet::System, &entry.system)),
    };
    let ancestors = entry.path.iter().map(|ancestor| Crumb {
        name: ancestor.name.clone(),
        href: ancestor.visible.then(|| links::entry(&ancestor.id)),
    });
    let crumbs = [system].into_iter().chain(ancestors).collect();
    let id = entry.id.to_string();
    view! {
        <article class="entry">
            <div class="entry-header">
                <Breadcrumb crumbs />
                <div class="title-row">
                    <KindIcon kind=entry.kind.clone() />
                    <h1>{entry.name.clone()}</h1>
                    <span class="badge">{format::sentence(&entry.kind)}</span>
                </div>
                <p class="entry-id">
                    <code>{id.clone()}</code>
                    <CopyButton text=id label="Copy id" />
                </p>
            </div>
            <Answers entry=entry.clone() />
            <Description text=entry.description.clone() />
            <Details entry=entry.clone() />
            <Tabs entry />
        </article>
    }
}

#[component]
fn Description(text: String) -> impl IntoView {
    if text.trim().is_empty() {
        return view! { <p class="description muted">"No description yet."</p> }.into_any();
    }
    let is_long = text.chars().count() > FOLD_CHARS || text.lines().count() > FOLD_LINES;
    let folded = RwSignal::new(is_long);
    let toggle = is_long.then(|| {
        view! {
            <button class="link" on:click=move |_| folded.update(|folded| *folded = !*folded)>
                {move || if folded.get() { "Show all" } else { "Show less" }}
            </button>
        }
    });
    view! {
        <div class="description">
            <p class="prose" class:folded=folded>
                {text}
            </p>
            {toggle}
        </div>
    }
    .into_any()
}
