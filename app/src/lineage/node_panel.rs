//! One node: what it is, its edges, and all of its columns.

use std::sync::Arc;

use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::lineage::Direction;
use leptos::prelude::*;

use super::list::{edge_button, more};
use super::load::{Loaded, column_paths};
use super::scope::Scope;
use super::{State, side_name, tab_of};
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, button, fact, facts, folded, heading, icon, list, live, maybe, paragraph, span,
    text_link, when,
};
use crate::ui::{Glyph, level_badge, owner_of};
use crate::{address, format, links, types};

const LISTED_COLUMNS: usize = 50;
const LISTED_EDGES: usize = 5;

pub fn panel(state: State, id: &EntryId) -> AnyView {
    let request = links::entry(id);
    let content = Remote::<Entry>::new(move || Some(request.clone()))
        .view(move |entry| untrack(|| details(state, &entry)));
    super::panel(state, "Entry details", "Entry", content)
}

fn details(state: State, entry: &Entry) -> AnyView {
    let id = entry.id.clone();
    let known = vec![
        fact("Type", span("", &types::kind_name(&entry.kind))),
        fact("In", span("", &format::place(&id))),
        maybe(entry.layer.map(|it| fact("Layer", span("", &format::sentence(it.as_str()))))),
        fact("Classification", level_badge(entry.classification)),
        fact("Owner", owner_of(&entry.owners)),
    ];
    let ways = vec![
        text_link("link", tab_of(&id).href(), "Its lineage"),
        text_link("link", tab_of(&id).and("view", "impact").href(), "Its impact"),
    ];
    let name = text_link("panel-name", links::entry(&id), &entry.name);
    let edges = live(move || {
        maybe(state.loader.loaded.get().and_then(|loaded| {
            let at = loaded.graph.position(&id)?;
            Some(all([Direction::Up, Direction::Down].map(|s| edges(state, &loaded, at, s)).into()))
        }))
    });
    let columns = when(!entry.columns.is_empty(), || columns(state, entry));
    // Whoever has opened its columns in the graph has come for the rest of them.
    let is_open = state.here().all("open").any(|open| open == entry.id.to_string());
    let parts = if is_open { vec![columns, edges] } else { vec![edges, columns] };
    all(vec![name, facts(known), block("ways", ways), all(parts)])
}

fn edges(state: State, loaded: &Arc<Loaded>, at: usize, side: Direction) -> AnyView {
    let count = loaded.graph.neighbours(at, side).len();
    let lacking = loaded.graph.nodes.get(at).map_or(0, |node| node.lacking(side));
    let (more, loaded) = (more(state, loaded, at, side), loaded.clone());
    let edge = move |position: usize| {
        let graph = &loaded.graph;
        let neighbour = graph.entry(*graph.neighbours(at, side).get(position)?)?;
        Some(edge_button(state, &neighbour.name, [graph.entry(at)?, neighbour], side))
    };
    when(count + lacking > 0, || {
        let title = heading("caption", &format!("Edges {}", side_name(side)));
        block("panel-part", vec![title, folded("", count, LISTED_EDGES, edge), more])
    })
}

fn columns(state: State, entry: &Entry) -> AnyView {
    let (id, paths) = (entry.id.clone(), column_paths(&entry.columns));
    let filter = RwSignal::new(String::new());
    let field = view! {
        <label class="field">
            {icon(Glyph::FILTER)}
            <input
                type="search"
                aria-label="Filter columns"
                placeholder="Filter columns"
                autocomplete="off"
                on:input=move |event| filter.set(event_target_value(&event).trim().to_lowercase())
            />
        </label>
    };
    let column = move |path: &String| {
        let (id, column) = (id.clone(), path.clone());
        button("column-path", path, move || {
            let (here, root) = (state.here(), state.entry.read_value().id.clone());
            super::canvas::focus();
            address::go(&Scope::read(&root, &here).lit(&here, &id, &column).href());
        })
    };
    let rows = live(move || {
        let text = filter.get();
        let found: Vec<_> = paths.iter().filter(|it| it.to_lowercase().contains(&text)).collect();
        let note = match found.len() {
            0 => "No column has that in its name.".to_owned(),
            1..=LISTED_COLUMNS => String::new(),
            count => format!("The first {LISTED_COLUMNS} of {}.", format::number(count)),
        };
        let rows = found.into_iter().take(LISTED_COLUMNS).map(&column).collect();
        all(vec![list("panel-columns", rows), when(!note.is_empty(), || paragraph("muted", &note))])
    });
    block("panel-part", vec![heading("caption", "Follow a column"), field.into_any(), rows])
}
