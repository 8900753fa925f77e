//! One edge: who says so, its job and last run, its SQL and its columns.

use std::sync::Arc;

use cairn_shared::id::EntryId;
use cairn_shared::lineage::{Edge, EdgeAccount, EdgeOrigin, JOB, LastRun, LineageNode, RunState};
use leptos::prelude::*;

use super::{State, by_hand, scope};
use crate::address::Address;
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, fact, facts, folded, glyph_button, heading, icon, link, maybe, paragraph, span,
    when,
};
use crate::ui::{CopyButton, Glyph, Notice, time_ago, with_code};
use crate::{format, links};

const LISTED_PAIRS: usize = 20;

pub fn panel(state: State, from: &EntryId, to: &EntryId) -> AnyView {
    let request = Address::new(links::entry(to) + "/lineage/edge").and("from", from).href();
    let content =
        Remote::<Edge>::new(move || Some(request.clone())).view(move |edge| details(state, edge));
    super::panel(state, "Edge details", "Edge", content)
}

fn named(node: &LineageNode) -> AnyView {
    link("link", links::entry(&node.id), vec![span("", &node.name)])
}

fn details(state: State, edge: Arc<Edge>) -> AnyView {
    let ends = facts(vec![fact("From", named(&edge.from)), fact("To", named(&edge.to))]);
    let accounts = all(edge.accounts.iter().map(account).collect());
    let has_columns = edge.from.kind != JOB && edge.to.kind != JOB;
    let actions = when(edge.editable, || actions(state, &edge, has_columns));
    all(vec![ends, accounts, when(has_columns, || columns(edge.clone())), actions])
}

fn run(LastRun { state, at }: &LastRun) -> AnyView {
    let class = match state {
        RunState::Completed => "badge good",
        RunState::Running => "badge info",
        RunState::Failed => "badge danger",
        RunState::Aborted => "badge warning",
    };
    block("cell", vec![span(class, &format::sentence(state.as_str())), time_ago(*at)])
}

fn account(account: &EdgeAccount) -> AnyView {
    let origin = match (account.origin, &account.source) {
        (EdgeOrigin::Hand, _) => "Drawn by hand, or imported".to_owned(),
        (EdgeOrigin::OpenLineage, _) => "Reported through OpenLineage".to_owned(),
        (EdgeOrigin::Crawl, Some(source)) => format!("Found by crawling {source}"),
        (EdgeOrigin::Crawl, None) => "Found by a crawl".to_owned(),
    };
    let known = [
        account.job.as_ref().map(|job| fact("Job", named(job))),
        account.last_run.as_ref().map(|last| fact("Last run", run(last))),
        account.last_seen.map(|time| fact("Last seen", time_ago(time))),
    ];
    let known: Vec<_> = known.into_iter().flatten().collect();
    let withheld = "Its SQL is shown only to the readers and stewards of what it writes.";
    block(
        "panel-part",
        vec![
            heading("", &origin),
            when(!known.is_empty(), || facts(known)),
            all(account.sql.iter().map(|text| sql(text)).collect()),
            when(account.sql_withheld, || {
                block("cell muted", vec![icon(Glyph::LOCK), span("", withheld)])
            }),
        ],
    )
}

fn sql(text: &str) -> AnyView {
    let text = text.trim().to_owned();
    view! {
        <div class="edge-sql">
            <pre tabindex="0" role="group" aria-label="SQL">{text.clone()}</pre>
            <CopyButton text label="Copy SQL" />
        </div>
    }
    .into_any()
}

fn columns(edge: Arc<Edge>) -> AnyView {
    let count = edge.columns.len();
    let unresolved = edge.unresolved.as_ref().map(|why| {
        let lead = if count == 0 { "Not known" } else { "Not all are known" };
        let text = with_code(&format!("{lead}. {}", format::capitalized(why)));
        view! { <Notice>{text}</Notice> }.into_any()
    });
    let none = when(count == 0 && unresolved.is_none(), || paragraph("muted", "None are paired."));
    let pair = move |at: usize| {
        let pair = edge.columns.get(at)?;
        let to = span("column-path", &pair.to);
        Some(all(vec![span("column-path", &pair.from), span("muted", "→"), to]))
    };
    let pairs = folded("pairs", count, LISTED_PAIRS, pair);
    block("panel-part", vec![heading("", "Columns"), maybe(unresolved), none, pairs])
}

fn actions(state: State, edge: &Arc<Edge>, has_columns: bool) -> AnyView {
    // An account with a job is of the edges to and from that job, which are removed there.
    let is_drawn = edge.accounts.iter().any(|it| it.origin == EdgeOrigin::Hand && it.job.is_none());
    let (paired, removed) = (edge.clone(), edge.clone());
    let pair = glyph_button("button", Glyph::PENCIL, "Pair columns", move || {
        let known = Vec::from_iter(paired.accounts.iter().flat_map(|it| it.columns.clone()));
        by_hand::draw(&paired.to.id, Some(&paired.from), &known);
    });
    let remove = glyph_button("button danger", Glyph::TRASH, "Remove", move || {
        by_hand::remove(&removed, scope::unselected(&state.here()).href())
    });
    block("badges", vec![when(has_columns, || pair), when(is_drawn, || remove)])
}
