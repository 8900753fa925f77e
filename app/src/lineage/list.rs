//! The graph as two lists, for phones and screen readers.

use std::sync::Arc;

use cairn_shared::lineage::{Direction, LineageNode};
use leptos::prelude::*;

use super::canvas::{about, fold_label};
use super::graph::Reach;
use super::load::Loaded;
use super::scope::Selection;
use super::{State, side_name};
use crate::ui::parts::{all, block, button, heading, live, maybe, paragraph, section, span, when};
use crate::ui::{entry_row, level_badge, row_link, stepping};
use crate::{address, format, links};

pub fn lists(state: State) -> AnyView {
    live(move || {
        maybe(state.loader.loaded.get().map(|loaded| {
            let sides = [Direction::Up, Direction::Down].into_iter();
            let asked =
                sides.filter(|side| [*side, Direction::Both].contains(&loaded.scope.direction));
            block("lineage-lists", asked.map(|side| side_list(state, &loaded, side)).collect())
        }))
    })
}

/// A button that loads the neighbours that a node lacks on one side, if it lacks any.
pub fn more(state: State, loaded: &Arc<Loaded>, at: usize, side: Direction) -> AnyView {
    let Some(node) = loaded.graph.nodes.get(at) else { return all(Vec::new()) };
    let (id, shown, loaded) = (node.entry.id.clone(), node.neighbours(side).len(), loaded.clone());
    let label = format!("{} {}", fold_label(node.lacking(side)), side_name(side));
    when(node.lacking(side) > 0, || {
        button("link", &label, move || {
            address::go(&loaded.scope.expanded(&state.here(), &id, side, shown).href());
        })
    })
}

/// Opens the edge between a node and its neighbour on that side.
pub fn edge_button(
    state: State,
    label: &str,
    [node, neighbour]: [&LineageNode; 2],
    side: Direction,
) -> AnyView {
    let (from, to) = if side == Direction::Up { (neighbour, node) } else { (node, neighbour) };
    let edge = Selection::Edge(from.id.clone(), to.id.clone());
    button("link", label, move || state.select(&edge))
}

pub fn column_chips<'a>(columns: impl Iterator<Item = &'a String>) -> AnyView {
    let chip = |column: &String| block("chip", vec![span("column-path truncate", column)]);
    block("chips", columns.map(chip).collect())
}

fn side_list(state: State, loaded: &Arc<Loaded>, side: Direction) -> AnyView {
    let (title, none) = match side {
        Direction::Up => ("Upstream", "Nothing that you can see feeds it."),
        _ => ("Downstream", "Nothing that you can see is built from it."),
    };
    let (graph, trace) = (&loaded.graph, loaded.trace.as_ref());
    let lit = loaded.scope.column.as_ref().and_then(|(id, _)| graph.position(id));
    let followed = |from, to| trace.is_none_or(|trace| trace.strands.contains_key(&(from, to)));
    let reached = graph.reach(lit.unwrap_or(loaded.root), side, &followed);
    let rows: Vec<_> = reached.iter().filter_map(|it| row(state, loaded, it, side)).collect();
    let rows = if rows.is_empty() { paragraph("muted", none) } else { stepping(title, rows) };
    let more = when(trace.is_none(), || more(state, loaded, loaded.root, side));
    section("", title, vec![heading("caption", title), rows, block("ways", vec![more])])
}

fn row(state: State, loaded: &Arc<Loaded>, reach: &Reach, side: Direction) -> Option<AnyView> {
    let (entry, nearer) = (loaded.graph.entry(reach.node)?, loaded.graph.entry(reach.by)?);
    let trace = loaded.trace.as_ref();
    let verb = if side == Direction::Up { "Feeds" } else { "From" };
    let ways = vec![
        edge_button(state, &format!("{verb} {}", nearer.name), [nearer, entry], side),
        when(trace.is_none(), || more(state, loaded, reach.node, side)),
    ];
    let main = vec![
        row_link(links::entry(&entry.id), span("", &entry.name)),
        block("hit-place", vec![span("truncate", &about(entry))]),
        column_chips(trace.and_then(|trace| trace.columns.get(&reach.node)).into_iter().flatten()),
        block("ways", ways),
    ];
    let distance = span("", &format::count(reach.distance as usize, "step"));
    Some(entry_row(&entry.kind, main, vec![level_badge(entry.classification), distance]))
}
