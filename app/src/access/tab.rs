//! The Access tab: the caller's own access and, for an owner, everyone's.

use std::sync::Arc;

use cairn_shared::access::{Resource, Role};
use cairn_shared::entry::Entry;
use cairn_shared::explain::{Access, Way};
use cairn_shared::glossary::is_vocabulary;
use leptos::prelude::*;

use super::grant_dialog;
use super::switches::delegation;
use super::way::{others_way, own_way};
use crate::tasks::{Standing, deciders};
use crate::ui::Glyph;
use crate::ui::parts::{
    all, block, folded, glyph_button, heading, list, live, nothing, paragraph, section, when,
};

const WAYS_AT_FIRST: usize = 25;

pub fn tab(entry: Arc<Entry>, standing: Standing) -> AnyView {
    standing.access.view(move |access| {
        let others = match &access.all {
            Some(ways) => all(vec![everyone(&entry, ways), requests(&entry, &access)]),
            None => paragraph("muted", "Only its owners see who else has access."),
        };
        block("access", vec![own(&entry, &access, standing), others])
    })
}

fn titled(title: &str, action: AnyView, content: Vec<AnyView>) -> AnyView {
    section(
        "",
        title,
        vec![block("section-header", vec![heading("", title), action]), all(content)],
    )
}

fn own(entry: &Arc<Entry>, access: &Access, standing: Standing) -> AnyView {
    let ways = list("lines", access.mine.iter().map(|way| own_way(way, entry)).collect());
    let lacks_data = Standing::applies_to(entry) && !entry.roles.contains(&Role::Reader);
    let note = format!("You cannot read the data. A request would go to {}.", deciders(access));
    let entry = entry.clone();
    titled(
        "How you have access",
        live(move || standing.ask_to_write(&entry)),
        vec![ways, when(lacks_data, || paragraph("muted", &note))],
    )
}

fn everyone(entry: &Arc<Entry>, ways: &[Way]) -> AnyView {
    let group = |title: &str, belongs: fn(Role) -> bool, none: &str| {
        let ways: Vec<_> = ways.iter().filter(|way| belongs(way.role)).cloned().collect();
        let entry = entry.clone();
        let rows = match ways.len() {
            0 => paragraph("muted", none),
            total => folded("lines", total, WAYS_AT_FIRST, move |at| {
                Some(others_way(ways.get(at)?, &entry))
            }),
        };
        section("ways-of", title, vec![paragraph("caption", title), rows])
    };
    let reads = |role: Role| role.includes(Role::Reader);
    let has_readers = !is_vocabulary(&entry.kind) || ways.iter().any(|way| reads(way.role));
    let on = Resource::Entry(entry.id.clone());
    titled(
        "Who has access",
        glyph_button("button", Glyph::PLUS, "Grant access", move || grant_dialog(Some(on.clone()))),
        vec![
            when(has_readers, || group("Can read the data", reads, "Nobody.")),
            group("Can find it", |role| role == Role::Viewer, "Only those who hold another role."),
            group("Look after it", |role| role.includes(Role::Steward), "Nobody."),
        ],
    )
}

fn requests(entry: &Entry, access: &Access) -> AnyView {
    let content = || match &access.delegated_on {
        Some(above) if *above != entry.id => {
            let text =
                format!("Stewards may decide them too. That is set on {}.", above.last_segment());
            paragraph("muted", &text)
        }
        here => delegation(&entry.id, here.is_some()),
    };
    when(!is_vocabulary(&entry.kind), || titled("Requests", nothing(), vec![content()]))
}
