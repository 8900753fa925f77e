//! An entry's page. A glossary, a category and a term are entries too.

mod answers;
mod description;
mod details;
mod history;
mod origins;
mod schema;
mod tabs;

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::entry::Entry;
use cairn_shared::glossary::{SYSTEM, TERM, is_vocabulary};
use cairn_shared::id::EntryId;
use cairn_shared::search::Facet;
use cairn_shared::source::Origins;
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::description::{Writing, description};
use self::tabs::Tabs;
use crate::edit::create::create_button;
use crate::edit::placement::placement_buttons;
use crate::edit::{Part, Subject, edit_button};
use crate::glossary::create_buttons;
use crate::products::Panel;
use crate::remote::Remote;
use crate::shell::Personal;
use crate::tasks::Standing;
use crate::types::kind_name;
use crate::ui::parts::{block, live, span, text_link, when};
use crate::ui::{Breadcrumb, CopyButton, Crumb, KindIcon, NotFound, modal, set_title};
use crate::{address, format, keyboard, links};

#[component]
pub fn EntryPage() -> impl IntoView {
    let params = use_params_map();
    let id = Memo::new(move |_| params.read().get_str("id")?.parse::<EntryId>().ok());
    live(move || match id.get() {
        Some(id) => view! { <LoadedEntry id /> }.into_any(),
        None => NotFound().into_any(),
    })
}

#[component]
fn LoadedEntry(id: EntryId) -> impl IntoView {
    let request = format!("/entries/{}", id.url_segment());
    let entry = Remote::<Entry>::new(move || Some(request.clone()));
    let (personal, writing) = (Personal::current(), Writing::new());
    let (standing, product) = (Standing::on(&id), Panel::new(move || entry.value()));
    let origins = origins::follow(entry);
    let is_missing =
        Memo::new(move |_| entry.problem.get().is_some_and(|problem| problem.status == 404));
    let address = address::use_address();
    let found = Memo::new(move |_| entry.value().map(|entry| entry.id.clone()));
    Effect::new(move || match found.get() {
        // The API answers an old id with the entry that has moved.
        Some(now) if now != id => {
            address::replace(
                &(links::entry(&now) + &window().location().search().unwrap_or_default()),
            );
        }
        Some(now) => {
            personal.visit(&now);
            // On a phone the tabs are several screens down.
            if !address.read_untracked().param("tab").is_empty() {
                keyboard::reveal(tabs::ID.to_owned());
            }
        }
        None => {}
    });
    live(move || {
        if is_missing.get() {
            personal.reload();
            return NotFound().into_any();
        }
        block(
            "page",
            vec![entry.view(move |entry| {
                untrack(|| entry_view(entry, origins, personal, writing, standing, product))
            })],
        )
    })
}

fn crumbs(entry: &Entry) -> Vec<Crumb> {
    let in_glossary = entry.system == SYSTEM;
    let root = if in_glossary {
        links::GLOSSARY.to_owned()
    } else {
        links::filtered(Facet::System, &entry.system)
    };
    let ancestors = entry.path.iter().map(|ancestor| Crumb {
        name: ancestor.name.clone(),
        href: ancestor.visible.then(|| links::entry(&ancestor.id)),
    });
    [Crumb { name: format::system(&entry.system), href: Some(root) }]
        .into_iter()
        .chain(ancestors)
        .collect()
}

fn actions(entry: &Arc<Entry>, personal: Personal, standing: Standing) -> AnyView {
    let is_words = is_vocabulary(&entry.kind);
    let holds_entries =
        !is_words && entry.columns.is_empty() && entry.roles.contains(&Role::Steward);
    block(
        "actions",
        vec![
            when(is_words && entry.kind != TERM, || {
                text_link("button", links::glossary(&entry.id), "Terms from A to Z")
            }),
            when(is_words, || create_buttons(entry)),
            when(holds_entries, || {
                create_button("button", None, Some((entry.id.clone(), entry.name.clone())))
            }),
            placement_buttons(entry),
            personal.star_button(entry),
            standing.action(entry),
        ],
    )
}

fn entry_view(
    entry: Arc<Entry>,
    origins: Remote<Origins>,
    personal: Personal,
    writing: Writing,
    standing: Standing,
    product: Panel,
) -> AnyView {
    set_title(&entry.name);
    modal::refocus();
    let (id, kind, subject) = (entry.id.to_string(), entry.kind.clone(), Subject::of(&entry));
    view! {
        <article class="entry">
            <div class="entry-header">
                <Breadcrumb crumbs=crumbs(&entry) />
                <div class="title-row">
                    <KindIcon kind=entry.kind.clone() />
                    <h1>{entry.name.clone()}</h1>
                    {live(move || span("badge", &kind_name(&kind)))}
                    {when(!is_vocabulary(&entry.kind), || edit_button(&subject, "name", vec![Part::Name]))}
                    {actions(&entry, personal, standing)}
                </div>
                <div class="entry-byline">
                    <p class="entry-id">
                        <code>{id.clone()}</code>
                        <CopyButton text=id label="Copy id" />
                    </p>
                    {origins::confirmations(&entry.id, origins)}
                </div>
            </div>
            {answers::answers(&subject, origins)}
            {description(subject, writing)}
            {product.view(&entry)}
            {details::details(&entry)}
            <Tabs entry origins standing />
        </article>
    }
    .into_any()
}
