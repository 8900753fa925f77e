//! Everything downstream of an entry or of one of its columns, nearest first.

use cairn_shared::entry::Entry;
use cairn_shared::lineage::{Affected, Impact, JOB};
use leptos::prelude::*;

use super::list::column_chips;
use crate::address::Address;
use crate::admin::listing::{filter, pager, request, toolbar, with};
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, choice_link, download, live, maybe, navigation, paragraph, span, when,
};
use crate::ui::{EmptyState, Glyph, entry_row, level_badge, row_link, stepping};
use crate::{format, links, types};

pub fn impact(entry: &Entry, address: Memo<Address>) -> AnyView {
    let path = links::entry(&entry.id) + "/impact";
    let csv = format!("/api/v1{path}/csv");
    let asked = move |path: &str| {
        let here = address.read();
        let column = if here.param("of").is_empty() { here.param("column") } else { "" };
        request(&here, path, &["q", "type"]).and("column", column)
    };
    let impact = Remote::<Impact>::new(move || Some(asked(&path).href()));
    let kinds = live(move || maybe(impact.value().map(|found| kinds(&found, &address.read()))));
    let export = live(move || download(asked(&csv).set("cursor", "").href(), "Export CSV"));
    let filters = vec![filter(address, "q", "Name or owner", "search"), kinds];
    let rows = impact.view(move |found| untrack(|| results(&found, address)));
    block("impact", vec![toolbar(filters, vec![export]), rows])
}

fn kinds(impact: &Impact, here: &Address) -> AnyView {
    let pill = |kind: &str, name: &str, count: usize| {
        let text = format!("{name} {}", format::number(count));
        choice_link(with(here, "type", kind), &text, here.param("type") == kind)
    };
    let mut pills = vec![pill("", "All", impact.types.iter().map(|(_, count)| count).sum())];
    pills.extend(impact.types.iter().map(|(kind, n)| pill(kind, &types::kind_name(kind), *n)));
    navigation("pills", "Types", pills)
}

fn results(impact: &Impact, address: Memo<Address>) -> AnyView {
    let here = address.get();
    if impact.entries.is_empty() {
        let (title, text) = match [here.param("q"), here.param("type")] {
            ["", ""] => ("Nothing is known to break", "Nothing that you can see is built from it."),
            _ => ("No matches", "Nothing downstream fits these filters."),
        };
        return view! { <EmptyState glyph=Glyph::TREE title text /> }.into_any();
    }
    let of_column = !here.param("column").is_empty() && here.param("of").is_empty();
    let rows = impact.entries.iter().map(|affected| row(affected, of_column)).collect();
    all(vec![
        when(impact.truncated, || paragraph("notice", "There is more than can be listed.")),
        stepping("Affected entries", rows),
        pager(address, impact.entries.len(), impact.total, impact.next.clone()),
    ])
}

fn row(affected: &Affected, of_column: bool) -> AnyView {
    let Affected { node, distance, owners, columns, possibly } = affected;
    let how = match (*possibly, columns.is_empty()) {
        (true, _) => "Possibly: the columns of an edge on the way are not known.",
        (false, true) if of_column && node.kind != JOB => "It filters or joins by the column.",
        (false, _) => "",
    };
    let owners = match owners.len() {
        0 => "No owner".to_owned(),
        count => format!("Owned by {}", format::names(owners.get(..2).unwrap_or(owners), count)),
    };
    let main = vec![
        row_link(links::entry(&node.id), span("", &node.name)),
        block(
            "hit-place",
            vec![span("truncate", &format::place(&node.id)), span("truncate", &owners)],
        ),
        column_chips(columns.iter()),
        when(!how.is_empty(), || paragraph("hit-description", how)),
    ];
    let distance = span("", &format::count(*distance as usize, "step"));
    entry_row(&node.kind, main, vec![level_badge(node.classification), distance])
}
