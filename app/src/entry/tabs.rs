//! The tabs of an entry. The open one is `tab` in the address; the first needs none.

use std::sync::Arc;

use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::search::{Facet, Filter, SearchPage};
use leptos::prelude::*;

use super::is_vocabulary;
use super::neighbours::Neighbours;
use super::schema::Schema;
use crate::address::{Address, use_address};
use crate::browse::{Contents, Descend};
use crate::remote::Remote;
use crate::search::HitList;
use crate::ui::{EmptyState, Glyph, Pager};
use crate::{format, keyboard, links};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Schema,
    Linked,
    Contents,
    Lineage,
}

impl Tab {
    fn key_and_title(self) -> (&'static str, &'static str) {
        match self {
            Self::Schema => ("schema", "Schema"),
            Self::Linked => ("linked", "Linked data"),
            Self::Contents => ("contents", "Contents"),
            Self::Lineage => ("lineage", "Lineage"),
        }
    }

    fn applies_to(self, entry: &Entry) -> bool {
        match self {
            Self::Schema => {
                !entry.columns.is_empty() || matches!(entry.kind.as_str(), "table" | "view")
            }
            Self::Linked => entry.kind == "term",
            Self::Contents => entry.children > 0 || entry.kind == "glossary",
            Self::Lineage => !is_vocabulary(&entry.kind),
        }
    }
}

#[component]
pub fn Tabs(entry: Arc<Entry>) -> impl IntoView {
    let address = use_address();
    let all = [Tab::Schema, Tab::Linked, Tab::Contents, Tab::Lineage];
    let tabs: Vec<_> = all.into_iter().filter(|tab| tab.applies_to(&entry)).collect();
    let offered = tabs.clone();
    let open = Memo::new(move |_| {
        let asked = offered.iter().find(|tab| tab.key_and_title().0 == address.read().param("tab"));
        asked.or(offered.first()).copied()
    });
    let tab_link = |(position, tab): (usize, Tab)| {
        let (key, title) = tab.key_and_title();
        let href = Address::new(links::entry(&entry.id))
            .and("tab", if position == 0 { "" } else { key })
            .href();
        let count = (tab == Tab::Contents).then(|| {
            view! {
                " "
                <span class="count">{format::number(entry.children)}</span>
            }
        });
        view! {
            <a href=href aria-current=move || (open.get() == Some(tab)).then_some("true")>
                {title}
                {count}
            </a>
        }
    };
    let tab_links = tabs.into_iter().enumerate().map(tab_link).collect_view();
    let panel = move || {
        let id = entry.id.clone();
        open.get().map(|tab| match tab {
            Tab::Schema => view! { <Schema entry=entry.clone() address /> }.into_any(),
            Tab::Linked => view! { <LinkedData term=id address /> }.into_any(),
            Tab::Contents => view! { <Contents parent=Signal::stored(Some(id)) address descend=Descend::Entry /> }.into_any(),
            Tab::Lineage => view! { <Neighbours id /> }.into_any(),
        })
    };
    view! {
        <div class="entry-tabs">
            <nav class="tabs" aria-label="Sections of this entry">
                {tab_links}
            </nav>
            {panel}
        </div>
    }
}

#[component]
fn LinkedData(term: EntryId, address: Memo<Address>) -> impl IntoView {
    let in_search = links::filtered(Facet::Terms, &term);
    let filter = Filter { facet: Facet::Terms, value: term.to_string() };
    let linked = Remote::<SearchPage>::new(move || {
        Some(
            Address::new("/search")
                .and("filter", &filter)
                .and("cursor", address.read().param("cursor"))
                .href(),
        )
    });
    linked.view(move |page| {
        if page.hits.is_empty() {
            return view! {
                <EmptyState
                    glyph=Glyph::TERM
                    title="No linked data"
                    text="No table or column that you can see is linked to this term."
                />
            }
            .into_any();
        }
        view! {
            <div class="toolbar">
                <p class="total grow">{format::count(page.total, "result")}</p>
                <a class="link" href=in_search.clone()>
                    "Refine in search"
                </a>
            </div>
            <div on:keydown=keyboard::step_focus>
                <HitList hits=page.hits.clone() highlight=Vec::new() />
            </div>
            <Pager
                address=address.get_untracked()
                shown=page.hits.len()
                total=page.total
                next=page.next.clone()
            />
        }
        .into_any()
    })
}
