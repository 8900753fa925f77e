//! The entries one step upstream and downstream.

use cairn_shared::id::EntryId;
use cairn_shared::lineage::{Direction, Lineage, LineageNode};
use leptos::prelude::*;

use crate::remote::Remote;
use crate::ui::parts::{block, span};
use crate::ui::{Glyph, Icon, entry_row, level_badge, row_link};
use crate::{format, keyboard, links};

#[component]
pub fn Neighbours(id: EntryId) -> impl IntoView {
    view! {
        <div class="neighbours" on:keydown=keyboard::step_focus>
            <Side id=id.clone() direction=Direction::Up />
            <Side id direction=Direction::Down />
        </div>
    }
}

#[component]
fn Side(id: EntryId, direction: Direction) -> impl IntoView {
    let (glyph, title, none) = match direction {
        Direction::Up => (Glyph::ARROW_LEFT, "Upstream", "Nothing that you can see feeds it."),
        _ => (Glyph::ARROW_RIGHT, "Downstream", "Nothing that you can see is built from it."),
    };
    let request = format!("/entries/{}/lineage?direction={direction}&depth=1", id.url_segment());
    let list = Remote::<Lineage>::new(move || Some(request.clone())).view(move |lineage| {
        let rows: Vec<_> =
            lineage.nodes.iter().filter(|node| node.id != id).cloned().map(row).collect();
        match rows.is_empty() {
            true => view! { <p class="muted">{none}</p> }.into_any(),
            false => view! { <ul class="hits">{rows}</ul> }.into_any(),
        }
    });
    view! {
        <section aria-label=title>
            <h2 class="caption">
                <Icon glyph />
                {title}
            </h2>
            {list}
        </section>
    }
}

fn row(node: LineageNode) -> AnyView {
    let place = block("hit-place", vec![span("truncate", &format::place(&node.id))]);
    let main = vec![row_link(links::entry(&node.id), span("", &node.name)), place];
    entry_row(&node.kind, main, vec![level_badge(node.classification)])
}
