//! The tabs of an entry. The open one is `tab` in the address; the first needs none.

use std::sync::Arc;

use cairn_shared::entry::Entry;
use cairn_shared::glossary::{TERM, is_vocabulary};
use cairn_shared::source::Origins;
use leptos::prelude::*;

use super::history::history;
use super::origins;
use super::schema::Schema;
use crate::address::{Address, use_address};
use crate::browse::{Contents, Descend};
use crate::glossary::uses;
use crate::remote::Remote;
use crate::tasks::Standing;
use crate::ui::parts::{live, maybe};
use crate::{access, format, lineage, links};

pub const ID: &str = "entry-tabs";

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Schema,
    Linked,
    Contents,
    Narrower,
    Lineage,
    Access,
    History,
    Source,
}

impl Tab {
    fn key_and_title(self) -> (&'static str, &'static str) {
        match self {
            Self::Schema => ("schema", "Schema"),
            Self::Linked => ("linked", "Linked data"),
            Self::Contents => ("contents", "Contents"),
            Self::Lineage => ("lineage", "Lineage"),
            Self::Narrower => ("terms", "Child terms"),
            Self::Access => ("access", "Access"),
            Self::History => ("history", "History"),
            Self::Source => (origins::TAB, "Source"),
        }
    }

    fn applies_to(self, entry: &Entry) -> bool {
        match self {
            Self::Schema => {
                !entry.columns.is_empty() || matches!(entry.kind.as_str(), "table" | "view")
            }
            Self::Linked => is_vocabulary(&entry.kind),
            Self::Narrower => entry.kind == TERM && entry.children > 0,
            Self::Access | Self::History => true,
            Self::Contents => {
                entry.kind != TERM && (entry.children > 0 || is_vocabulary(&entry.kind))
            }
            Self::Source => !entry.sources.is_empty(),
            Self::Lineage => !is_vocabulary(&entry.kind),
        }
    }
}

#[component]
pub fn Tabs(entry: Arc<Entry>, origins: Remote<Origins>, standing: Standing) -> impl IntoView {
    let address = use_address();
    let all = [
        Tab::Schema,
        Tab::Contents,
        Tab::Linked,
        Tab::Narrower,
        Tab::Lineage,
        Tab::Access,
        Tab::History,
        Tab::Source,
    ];
    let tabs: Vec<_> = all.into_iter().filter(|tab| tab.applies_to(&entry)).collect();
    let offered = tabs.clone();
    let open = Memo::new(move |_| {
        let asked = offered.iter().find(|tab| tab.key_and_title().0 == address.read().param("tab"));
        asked.or(offered.first()).copied()
    });
    // An import names sources too, so only the answer tells whether any of them crawls.
    let is_crawled = move || origins.value().is_some_and(|found| !found.origins.is_empty());
    let tab_link = |(position, tab): (usize, Tab)| {
        let (key, title) = tab.key_and_title();
        let href = Address::new(links::entry(&entry.id))
            .and("tab", if position == 0 { "" } else { key })
            .href();
        let count = matches!(tab, Tab::Contents | Tab::Narrower).then(|| {
            view! {
                " "
                <span class="count">{format::number(entry.children)}</span>
            }
        });
        let is_hidden = move || tab == Tab::Source && open.get() != Some(tab) && !is_crawled();
        view! {
            <a href=href hidden=is_hidden aria-current=move || (open.get() == Some(tab)).then_some("true")>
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
            Tab::Linked => uses(id, address),
            Tab::Access => access::tab(entry.clone(), standing),
            Tab::Source => origins::tab(origins),
            Tab::History => history(entry.clone(), address),
            Tab::Contents | Tab::Narrower => view! { <Contents parent=Signal::stored(Some(id)) address descend=Descend::Entry /> }.into_any(),
            Tab::Lineage => untrack(|| lineage::tab(entry.clone(), address)),
        })
    };
    view! {
        <div class="entry-tabs">
            <nav id=ID class="tabs" aria-label="Sections of this entry">
                {tab_links}
            </nav>
            {live(move || maybe(panel()))}
        </div>
    }
}
