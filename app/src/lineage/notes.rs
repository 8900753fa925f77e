//! What is said above the graph: the lit column, where its path is not known, and what is missing.

use cairn_shared::id::EntryId;
use leptos::prelude::*;

use super::load::Loaded;
use super::scope::{self, Selection};
use super::trace::Trace;
use super::{State, tab_of};
use crate::ui::parts::{
    all, block, button, disclosure, folded, live, maybe, paragraph, span, text_link, when,
};
use crate::ui::problem_notice;
use crate::{address, format};

pub fn notes(state: State) -> AnyView {
    let loader = state.loader;
    let problem = live(move || {
        let problem = loader.problem.get().filter(|_| loader.loaded.read().is_some());
        let retry = || button("link", "Try again", move || loader.retry.notify());
        maybe(problem.map(|problem| block("cell", vec![problem_notice(&problem), retry()])))
    });
    let about = live(move || {
        maybe(loader.loaded.get().map(|loaded| {
            let lit = loaded.scope.column.as_ref().zip(loaded.trace.as_ref());
            let is_cut = loaded.graph.truncated || lit.is_some_and(|(_, trace)| trace.truncated);
            let cut = "There is more than is shown here. Impact lists what is downstream.";
            all(vec![
                maybe(lit.map(|((id, column), trace)| path(state, &loaded, trace, id, column))),
                when(is_cut, || paragraph("muted", cut)),
            ])
        }))
    });
    view! { <div class="lineage-notes" aria-live="polite">{vec![problem, about]}</div> }.into_any()
}

fn path(state: State, loaded: &Loaded, trace: &Trace, id: &EntryId, column: &str) -> AnyView {
    let graph = &loaded.graph;
    let holder = graph.position(id).and_then(|at| graph.entry(at)).map_or("", |it| &it.name);
    let tables = trace.columns.keys().filter_map(|&at| graph.nodes.get(at));
    let said = match tables.filter(|node| !node.is_job()).count() {
        0 | 1 => "has no known path".to_owned(),
        count => format!("has a path through {}", format::entries(count)),
    };
    let impact = tab_of(id).and("view", "impact").and("column", column).href();
    let line = vec![
        span("column-path strong", &format!("{holder}.{column}")),
        span("muted grow", &said),
        text_link("link", impact, "What breaks if I drop it?"),
        button("link", "Clear", move || address::go(&scope::unlit(&state.here()).href())),
    ];
    let gaps = trace.unresolved.iter().filter_map(|(from, to, why)| {
        Some((graph.entry(*from)?.clone(), graph.entry(*to)?.clone(), format::capitalized(why)))
    });
    let gaps: Vec<_> = gaps.collect();
    let summary = format!(
        "The column may also take {}, drawn dashed, whose columns are not all known",
        format::count(gaps.len(), "edge")
    );
    let count = gaps.len();
    let gap = move |at: usize| {
        let (from, to, why) = gaps.get(at)?;
        let edge = Selection::Edge(from.id.clone(), to.id.clone());
        let name = format!("{} → {}", from.name, to.name);
        Some(all(vec![button("link", &name, move || state.select(&edge)), span("muted", why)]))
    };
    let gaps = when(count > 0, || disclosure(&summary, folded("gaps", count, 5, gap)));
    all(vec![block("ways", line), gaps])
}
