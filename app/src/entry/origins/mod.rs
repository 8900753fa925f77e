//! What the crawled sources say of an entry beyond its fields.

mod figures;
mod tab;
mod verdict;

use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::source::{Origin, Origins};
use leptos::prelude::*;

pub use self::tab::tab;
pub use self::verdict::tests_verdict;
use crate::address::Address;
use crate::links;
use crate::remote::Remote;
use crate::ui::parts::{all, icon, link, live, span};
use crate::ui::{Glyph, time_ago};

pub const TAB: &str = "source";

pub fn follow(entry: Remote<Entry>) -> Remote<Origins> {
    Remote::new(move || {
        let entry = entry.value().filter(|entry| !entry.sources.is_empty())?;
        Some(format!("/entries/{}/origins", entry.id.url_segment()))
    })
}

fn tab_address(id: &EntryId) -> String {
    Address::new(links::entry(id)).and("tab", TAB).href()
}

fn confirmation(origin: &Origin) -> AnyView {
    match origin.confirmed {
        Some(at) => all(vec![span("", &format!("Confirmed by {} ", origin.source)), time_ago(at)]),
        None => span("", &format!("Not confirmed lately by {}", origin.source)),
    }
}

/// For the head of the page: when each source last found the entry.
pub fn confirmations(id: &EntryId, origins: Remote<Origins>) -> AnyView {
    let href = tab_address(id);
    let line = move |origin: &Origin| {
        let words = view! { <span>{confirmation(origin)}</span> }.into_any();
        link("confirmed", href.clone(), vec![icon(Glyph::PLUG), words])
    };
    live(move || all(origins.value().iter().flat_map(|it| &it.origins).map(&line).collect()))
}
