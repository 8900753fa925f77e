//! A list of search hits.

use cairn_shared::classification::Classification;
use cairn_shared::glossary::is_vocabulary;
use cairn_shared::id::EntryId;
use cairn_shared::search::{Hit, Match, Place};
use leptos::prelude::*;

use super::tools::Selection;
use crate::ui::markdown::plain;
use crate::ui::parts::{block, icon, link, maybe, span, when};
use crate::ui::{Glyph, When, entry_row, highlighted, level_badge, owner_of, row_link, row_with};
use crate::{format, links};

const MATCHES_SHOWN: usize = 3;

pub fn hit_list(hits: &[Hit], highlight: &[String], selection: Option<Selection>) -> AnyView {
    let rows: Vec<_> = hits.iter().map(|hit| row(hit, highlight, selection)).collect();
    view! { <ol class="hits" aria-label="Results">{rows}</ol> }.into_any()
}

fn marked(text: &str, words: &[String]) -> AnyView {
    view! { <span class="truncate">{highlighted(text, words)}</span> }.into_any()
}

fn row(hit: &Hit, words: &[String], selection: Option<Selection>) -> AnyView {
    let reasons = hit.matched.iter().filter_map(|matched| reason(&hit.id, matched, words));
    let reasons: Vec<_> = reasons.take(MATCHES_SHOWN).collect();
    let shape = match hit.columns {
        0 => format::sentence(&hit.kind),
        columns => {
            format!("{} · {}", format::sentence(&hit.kind), format::count(columns, "column"))
        }
    };
    let is_in_path = hit.matched.iter().any(|matched| matched.place == Place::Path);
    let place = marked(&format::place(&hit.id), if is_in_path { words } else { &[] });
    let updated = maybe(hit.updated.map(|time| view! { <When time /> }.into_any()));
    let main = vec![
        row_link(links::entry(&hit.id), highlighted(&hit.name, words)),
        block("hit-place", vec![place, span("", &shape), updated]),
        when(!hit.description.is_empty(), || {
            block("hit-description", vec![highlighted(&plain(&hit.description), words)])
        }),
        when(!reasons.is_empty(), || block("chips", reasons)),
    ];
    let has_level = hit.classification != Classification::Unclassified || !is_vocabulary(&hit.kind);
    let facts = vec![when(has_level, || level_badge(hit.classification)), owner_of(&hit.owners)];
    match selection {
        Some(selection) => row_with(selection.lead(hit), main, facts),
        None => entry_row(&hit.kind, main, facts),
    }
}

/// Says where a hit matched, unless its row shows that anyway.
fn reason(id: &EntryId, matched: &Match, words: &[String]) -> Option<AnyView> {
    let (glyph, label) = match matched.place {
        Place::Name | Place::Description | Place::Path | Place::Type => return None,
        Place::Column => (Glyph::COLUMN, "Column"),
        Place::ColumnDescription => (Glyph::COLUMN, "Description of column"),
        Place::Synonym => (Glyph::TERM, "Synonym"),
        Place::Term => (Glyph::TERM, "Term"),
        Place::Label => (Glyph::TAG, "Label"),
        Place::Aspect => (Glyph::BOX, "Aspect"),
        Place::Owner => (Glyph::USER, "Owner"),
        Place::Related => (Glyph::MODEL, "Related word"),
        Place::Meaning => (Glyph::MODEL, "Similar meaning"),
    };
    let name = matched.name.as_deref();
    let ending = if name.is_some() || matched.place == Place::Meaning { "" } else { "matches " };
    let content = vec![
        icon(glyph),
        span("muted", &format!("{label} {ending}")),
        maybe(name.map(|name| marked(name, words))),
    ];
    Some(match (matched.place, name) {
        (place @ (Place::Column | Place::ColumnDescription), Some(path)) => {
            link("chip", links::column(id, path, place == Place::ColumnDescription), content)
        }
        (Place::Term, Some(name)) => {
            view! { <a class="chip" href=links::search(name) data-term-name=name.to_owned()>{content}</a> }.into_any()
        }
        _ => block("chip", content),
    })
}
