//! An access review: the owner keeps or revokes each reader, and signs.

mod progress;
mod readers;
mod signing;

use std::sync::Arc;

use cairn_shared::access::Resource;
use cairn_shared::id::{EntryId, url_encode};
use cairn_shared::review::{Reader, Review, Signature};
use leptos::prelude::*;

use self::progress::Progress;
use crate::format;
use crate::remote::Remote;
use crate::tasks::brief_line;
use crate::ui::Glyph;
use crate::ui::parts::{
    all, block, download, folded, heading, icon, maybe, nothing, paragraph, section, when,
};

const TABLES_AT_FIRST: usize = 20;
const READERS_NAMED: usize = 12;

/// A review also closes unsigned, when nobody reads its tables any more.
pub fn review(id: &str, is_pending: bool) -> AnyView {
    let path = format!("/reviews/{}", url_encode(id));
    let progress = Progress::new(path.clone());
    let csv = format!("/api/v1{path}/csv");
    Remote::<Review>::new(move || Some(path.clone())).view(move |review| {
        untrack(|| {
            progress.start_from(&review);
            let is_open = is_pending && review.signature.is_none();
            if !is_open && review.signature.is_none() {
                return nothing();
            }
            let parts = vec![
                maybe(review.signature.as_ref().map(signed)),
                readers::readers(&review, progress, download(csv.clone(), "Export CSV")),
                tables(&review),
                when(is_open, || signing::bar(review.clone(), progress)),
            ];
            block("review", parts)
        })
    })
}

fn reads(reader: &Reader, table: &EntryId) -> bool {
    match &reader.way.on {
        Resource::Entry(on) => {
            on.system() == table.system() && table.segments().starts_with(on.segments())
        }
        _ => true,
    }
}

fn signed(Signature { by, at, note }: &Signature) -> AnyView {
    let words = vec![
        paragraph("strong", &format!("Signed by {} on {}", by.name, format::date(*at))),
        when(!note.is_empty(), || paragraph("prose", note)),
        paragraph("muted", "This record cannot change."),
    ];
    section("signature", "Signature", vec![icon(Glyph::CLIPBOARD), block("grow", words)])
}

fn tables(review: &Arc<Review>) -> AnyView {
    let (review, total) = (review.clone(), review.tables.len());
    let row = move |at: usize| {
        let reviewed = review.tables.get(at)?;
        let readers = review.readers.iter().filter(|reader| reads(reader, &reviewed.table.id));
        let named: Vec<_> =
            readers.clone().take(READERS_NAMED).map(|reader| reader.way.party.clone()).collect();
        let names = if named.is_empty() {
            "none".to_owned()
        } else {
            format::names(&named, readers.count())
        };
        let quality = reviewed.quality.as_deref().unwrap_or("unknown");
        let notes = vec![
            paragraph("", &format!("Last quality result: {quality}")),
            paragraph("", &format!("Readers: {names}")),
        ];
        Some(all(vec![brief_line(&reviewed.table), block("way-notes", notes)]))
    };
    let head = block("section-header", vec![heading("", &format::count(total, "table"))]);
    section("", "Tables", vec![head, folded("lines", total, TABLES_AT_FIRST, row)])
}
