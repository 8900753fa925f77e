//! The glossaries and what they hold, a level at a time.

use cairn_shared::browse::{BrowseNode, BrowsePage};
use cairn_shared::glossary::{GLOSSARY, SYSTEM, TERM};
use cairn_shared::id::EntryId;
use cairn_shared::limits::LARGEST_PAGE;
use leptos::prelude::*;

use crate::browse::{browse_request, node_glyph};
use crate::remote::Remote;
use crate::ui::Glyph;
use crate::ui::parts::{
    all, block, button, icon, keyed, list, live, nothing, span, text_link, when,
};
use crate::{keyboard, links};

pub fn tree(selected: Memo<Option<EntryId>>) -> AnyView {
    let everything = view! {
        <a href=links::GLOSSARY aria-current=move || selected.read().is_none().then_some("true") data-stop>
            {vec![icon(Glyph::TREE), span("truncate", "All terms")]}
        </a>
    };
    view! {
        <nav class="tree term-tree" aria-label="Glossaries" on:keydown=keyboard::step_focus>
            {block("branch", vec![span("twist", ""), everything.into_any()])}
            {level(None, selected)}
        </nav>
    }
    .into_any()
}

fn kind(node: &BrowseNode) -> &str {
    node.details.as_ref().map_or("", |details| &details.kind)
}

fn level(parent: Option<EntryId>, selected: Memo<Option<EntryId>>) -> AnyView {
    let request = browse_request(parent.as_ref(), "", LARGEST_PAGE);
    let listing = Remote::<BrowsePage>::new(move || Some(request.clone()));
    live(move || {
        if listing.problem.read().is_some() {
            return button("link", "Not loaded. Try again", move || listing.retry().run(()));
        }
        let Some(page) = listing.value() else { return nothing() };
        let nodes = page.nodes.iter().filter(|node| {
            parent.is_some() || node.id.system() == SYSTEM || kind(node) == GLOSSARY
        });
        let (terms, holders): (Vec<_>, Vec<_>) = nodes.partition(|node| kind(node) == TERM);
        let mut items: Vec<_> =
            holders.into_iter().chain(terms).map(|node| branch(node, selected)).collect();
        if let (Some(parent), Some(_)) = (&parent, &page.next) {
            items.push(text_link("link", links::glossary(parent), "See all from A to Z"));
        }
        list("", items)
    })
}

fn branch(node: &BrowseNode, selected: Memo<Option<EntryId>>) -> AnyView {
    let id = StoredValue::new(node.id.clone());
    let leads_to_selected = move || {
        let id = id.read_value();
        selected.get().is_some_and(|at| {
            at.system() == id.system() && at.segments().starts_with(id.segments())
        })
    };
    let chosen = RwSignal::new(None);
    let is_root = node.id.parent().is_none();
    let is_open = move || chosen.get().unwrap_or_else(|| is_root || leads_to_selected());
    let twist = view! {
        <button
            class="fold"
            aria-label=format!("Contents of {}", node.name)
            aria-expanded=move || is_open().to_string()
            on:click=move |_| chosen.set(Some(!is_open()))
        >
            {block("twist", vec![icon(Glyph::CHEVRON)])}
        </button>
    };
    let (is_term, has_children) = (kind(node) == TERM, node.children > 0);
    let link = view! {
        <a
            href=if is_term { links::entry(&node.id) } else { links::glossary(&node.id) }
            aria-current=move || (selected.get().as_ref() == Some(&id.read_value())).then_some("true")
            data-term=is_term.then(|| node.id.to_string())
            data-stop
            on:keydown=move |event| match event.key().as_str() {
                "ArrowRight" => chosen.set(Some(true)),
                "ArrowLeft" => chosen.set(Some(false)),
                _ => {}
            }
        >
            {vec![icon(node_glyph(node)), span("truncate", &node.name)]}
        </a>
    };
    let below = keyed(
        move || is_open().to_string(),
        move || when(has_children && is_open(), || level(Some(id.get_value()), selected)),
    );
    all(vec![
        block(
            "branch",
            vec![if has_children { twist.into_any() } else { span("twist", "") }, link.into_any()],
        ),
        below,
    ])
}
