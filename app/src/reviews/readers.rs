//! A review's readers, grouped by what their access is on, each with its verdict.

use std::collections::BTreeMap;
use std::sync::Arc;

use cairn_shared::access::{Resource, Role};
use cairn_shared::review::{Reader, Review, Verdict};
use leptos::prelude::*;

use super::progress::Progress;
use super::reads;
use crate::access::{members, origin, resource_name};
use crate::format;
use crate::ui::parts::{all, block, folded, heading, paragraph, section, span, when};
use crate::ui::person;

const READERS_AT_FIRST: usize = 100;

pub fn readers(review: &Arc<Review>, progress: Progress, export: AnyView) -> AnyView {
    let mut by_place = BTreeMap::<&Resource, Vec<Reader>>::new();
    for reader in &review.readers {
        by_place.entry(&reader.way.on).or_default().push(reader.clone());
    }
    let progress = review.signature.is_none().then_some(progress);
    let group = |(on, readers): (&Resource, Vec<Reader>)| {
        let is_read = |table| readers.first().is_some_and(|reader| reads(reader, table));
        let tables: Vec<_> =
            review.tables.iter().map(|one| &one.table).filter(|table| is_read(&table.id)).collect();
        let lead = match tables.as_slice() {
            [table] if *on == Resource::Entry(table.id.clone()) => {
                format!("Can read {}", table.name)
            }
            _ => format!(
                "Can read {} through {}",
                format::count(tables.len(), "table"),
                resource_name(on)
            ),
        };
        let lead = match readers.first().map_or(0, |reader| reader.other_tables) {
            0 => lead,
            others => format!("{lead}, and {} outside this review", format::number(others)),
        };
        let total = readers.len();
        let rows = folded("lines", total, READERS_AT_FIRST, move |at| {
            Some(row(readers.get(at)?, progress))
        });
        block("ways-of", vec![paragraph("caption", &lead), rows])
    };
    let head = vec![heading("", &format::count(review.readers.len(), "reader")), export];
    section(
        "",
        "Readers",
        vec![
            block("section-header", head),
            when(review.readers.is_empty(), || paragraph("muted", "Nobody can read these tables.")),
            all(by_place.into_iter().map(group).collect()),
        ],
    )
}

/// Without `progress`, the verdict is final.
fn row(reader: &Reader, progress: Option<Progress>) -> AnyView {
    let way = &reader.way;
    let head = vec![
        person(&way.party),
        when(way.role != Role::Reader, || span("badge", &format::sentence(way.role.as_str()))),
        when(reader.self_granted, || span("badge warning", "Self-granted")),
        when(way.expires.is_none(), || span("badge warning", "No expiry")),
    ];
    let last_used = reader.last_used.map_or("unknown".to_owned(), format::day);
    let notes =
        vec![span("", &origin(way)), span("", &format!("Last used: {last_used}")), members(way)];
    let verdict = match (progress, reader.verdict) {
        (Some(progress), _) => choice(reader, progress),
        (None, Some(Verdict::Revoke)) if way.revocable => span("badge danger", "Revoked"),
        (None, Some(Verdict::Revoke)) => span("badge warning", "Asked to revoke"),
        (None, _) => span("badge good", "Kept"),
    };
    let elsewhere = format!("Revoking asks the owners of {} to end it.", resource_name(&way.on));
    let words = vec![
        block("cell", head),
        block("way-notes", notes),
        when(progress.is_some() && !way.revocable, || paragraph("way-notes", &elsewhere)),
    ];
    block("way reader", vec![block("grow", words), verdict])
}

fn choice(reader: &Reader, progress: Progress) -> AnyView {
    let option = |&verdict: &Verdict| {
        let (id, given) = (reader.id.clone(), reader.id.clone());
        view! {
            <label data-verdict=verdict.as_str()>
                <input
                    type="radio"
                    name=reader.id.clone()
                    prop:checked=move || progress.verdicts.read().get(&id) == Some(&verdict)
                    on:change=move |_| progress.give(vec![given.clone()], verdict)
                />
                {format::capitalized(verdict.as_str())}
            </label>
        }
        .into_any()
    };
    let label = format!("{} on {}", reader.way.party.name, resource_name(&reader.way.on));
    let options: Vec<_> = Verdict::ALL.iter().map(option).collect();
    view! { <div class="segmented" role="radiogroup" aria-label=label>{options}</div> }.into_any()
}
