//! The browse page: the tree beside the contents of the node named by `in`.

mod contents;
mod outline;
mod tree;

use cairn_shared::id::EntryId;
use leptos::prelude::*;

pub use self::contents::{Contents, Descend, browse_request, node_glyph};
use self::outline::Outline;
use self::tree::Tree;
use crate::address::use_address;
use crate::ui::parts::{live, live_text, maybe};
use crate::ui::{Breadcrumb, Crumb, Glyph, Icon, set_title};
use crate::{format, links};

#[component]
pub fn BrowsePage() -> impl IntoView {
    let address = use_address();
    let selected = Memo::new(move |_| address.read().param("in").parse::<EntryId>().ok());
    let outline = RwSignal::new(Outline::default());
    let header = move || match selected.get() {
        Some(id) => view! { <NodeHeader id outline /> }.into_any(),
        None => {
            set_title("Browse");
            view! {
                <h1>"Browse"</h1>
                <p class="muted">"Everything that is shared with you, by system."</p>
            }
            .into_any()
        }
    };
    view! {
        <div class="browse">
            <Tree outline selected />
            <div class="page">
                <div class="browse-header">{live(header)}</div>
                <Contents parent=selected.into() address descend=Descend::Browse />
            </div>
        </div>
    }
}

/// An id's ancestors and then the id itself.
fn way_to(id: &EntryId) -> Vec<EntryId> {
    let mut ids: Vec<_> = std::iter::successors(Some(id.clone()), EntryId::parent).collect();
    ids.reverse();
    ids
}

#[component]
fn NodeHeader(id: EntryId, outline: RwSignal<Outline>) -> impl IntoView {
    set_title(id.last_segment());
    let root = Crumb { name: format::system(id.system()), href: Some(links::BROWSE.to_owned()) };
    let ancestors = id.parent().iter().flat_map(way_to).collect::<Vec<_>>();
    let crumb =
        |id: EntryId| Crumb { name: id.last_segment().to_owned(), href: Some(links::browse(&id)) };
    let crumbs = [root].into_iter().chain(ancestors.into_iter().map(crumb)).collect();
    let segment = id.last_segment().to_owned();
    let node = Memo::new(move |_| outline.read().node(&id).cloned());
    let about = move || {
        node.get().map(|node| match node.details {
            Some(details) => crate::ui::markdown::plain(&details.description),
            None => "Only the name is shown: some of what it holds is shared with you.".to_owned(),
        })
    };
    let open = move || {
        let node = node.get()?;
        let kind = node.details?.kind.replace('_', " ");
        Some(
            view! {
                <a class="button" href=links::entry(&node.id)>
                    "Open "
                    {kind}
                    <Icon glyph=Glyph::ARROW_RIGHT />
                </a>
            }
            .into_any(),
        )
    };
    view! {
        <Breadcrumb crumbs />
        <div class="title-row">
            <h1 class="grow">{live_text(move || node.get().map_or(segment.clone(), |node| node.name))}</h1>
            {live(move || maybe(open()))}
        </div>
        <p class="muted">{live_text(move || about().unwrap_or_default())}</p>
    }
}
