//! What stands directly below an entry, a page at a time.

use cairn_shared::browse::{BrowseNode, BrowsePage};
use cairn_shared::id::EntryId;
use leptos::prelude::*;

use crate::address::Address;
use crate::remote::Remote;
use crate::ui::markdown::plain;
use crate::ui::parts::live;
use crate::ui::{ClassificationBadge, EmptyState, Glyph, Icon, Pager};
use crate::{format, keyboard, links};

const PAGE_SIZE: usize = 100;

/// Where a row that has contents of its own leads.
#[derive(Clone, Copy, PartialEq)]
pub enum Descend {
    Browse,
    Entry,
}

pub fn browse_request(parent: Option<&EntryId>, cursor: &str, limit: usize) -> String {
    let parent = parent.map(EntryId::to_string).unwrap_or_default();
    Address::new("/browse").and("parent", parent).and("cursor", cursor).and("limit", limit).href()
}

pub fn node_glyph(node: &BrowseNode) -> Glyph {
    node.details.as_ref().map_or(Glyph::LOCK, |details| Glyph::of_kind(&details.kind))
}

#[component]
pub fn Contents(
    parent: Signal<Option<EntryId>>,
    address: Memo<Address>,
    descend: Descend,
) -> impl IntoView {
    let listing = Remote::<BrowsePage>::new(move || {
        Some(browse_request(parent.get().as_ref(), address.read().param("cursor"), PAGE_SIZE))
    });
    let is_missing =
        Memo::new(move |_| listing.problem.get().is_some_and(|problem| problem.status == 404));
    let table = move |page: &BrowsePage| {
        let mut details = page.nodes.iter().filter_map(|node| node.details.as_ref());
        let is_described = details.any(|details| !details.description.is_empty());
        let rows = page.nodes.iter().cloned().map(|node| row(node, descend)).collect_view();
        view! {
            <table
                class="table contents"
                class:undescribed=!is_described
                aria-label="Contents"
                on:keydown=keyboard::step_focus
            >
                <thead>
                    <tr>
                        <th>"Name"</th>
                        <th class="wide-only">"Type"</th>
                        <th class="wide-only">"Description"</th>
                        <th>"Classification"</th>
                        <th class="wide-only number">"Holds"</th>
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
            <Pager
                address=address.get_untracked()
                shown=page.nodes.len()
                total=page.total
                next=page.next.clone()
            />
        }
        .into_any()
    };
    live(move || match is_missing.get() {
        true => nothing_here(),
        false => listing
            .view(move |page| if page.nodes.is_empty() { nothing_here() } else { table(&page) }),
    })
}

fn nothing_here() -> AnyView {
    view! {
        <EmptyState
            glyph=Glyph::FOLDER
            title="Nothing here"
            text="There is nothing here, or nothing that has been shared with you."
        />
    }
    .into_any()
}

fn row(node: BrowseNode, descend: Descend) -> AnyView {
    let browses = node.details.is_none() || (node.children > 0 && descend == Descend::Browse);
    let href = if browses { links::browse(&node.id) } else { links::entry(&node.id) };
    let glyph = node_glyph(&node);
    let holds = match (node.children, node.details.as_ref().map_or(0, |details| details.columns)) {
        (0, 0) => String::new(),
        (0, columns) => format::count(columns, "column"),
        (children, _) => format::count(children, "item"),
    };
    let system = node.id.parent().is_none().then(|| format::system(node.id.system()));
    let (kind, description, level) = match node.details {
        Some(details) => (
            format::sentence(&details.kind),
            plain(&details.description),
            Some(details.classification),
        ),
        None => ("Name only".to_owned(), String::new(), None),
    };
    view! {
        <tr class:bare=level.is_none()>
            <td>
                <div class="cell">
                    <Icon glyph />
                    <a
                        class="row-link truncate"
                        href=href
                        title=node.name.clone()
                        data-stop
                        data-to-top
                    >
                        {node.name.clone()}
                    </a>
                    {system.map(|system| view! { <span class="badge">{system}</span> })}
                </div>
            </td>
            <td class="wide-only muted">{kind}</td>
            <td class="wide-only muted">{description}</td>
            <td>{level.map(|level| view! { <ClassificationBadge level /> })}</td>
            <td class="wide-only muted number">{holds}</td>
        </tr>
    }
    .into_any()
}
