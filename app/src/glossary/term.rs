//! A term wherever it appears. What carries `data-term` shows the definition on hover and focus.

use cairn_shared::entry::LinkedTerm;
use cairn_shared::glossary::{TERM, Term, TermStatus};
use cairn_shared::search::Facet;
use leptos::prelude::*;

use crate::ui::markdown::{markdown, plain};
use crate::ui::parts::{all, block, icon, maybe, paragraph, section, span, text_link, when};
use crate::ui::{Glyph, entry_row, row_link};
use crate::{format, links};

pub fn status_badge(status: Option<TermStatus>) -> AnyView {
    maybe(status.map(|status| {
        let class = match status {
            TermStatus::Draft => "badge",
            TermStatus::Approved => "badge good",
            TermStatus::Deprecated => "badge warning",
        };
        span(class, &format::capitalized(status.as_str()))
    }))
}

fn linked(class: &'static str, term: &LinkedTerm, children: Vec<AnyView>) -> AnyView {
    view! { <a class=class href=links::entry(&term.id) data-term=term.id.to_string()>{children}</a> }.into_any()
}

pub fn term_link(term: &LinkedTerm) -> AnyView {
    linked("link", term, vec![span("", &term.name)])
}

pub fn term_chip(term: &LinkedTerm) -> AnyView {
    linked("chip", term, vec![icon(Glyph::TERM), span("truncate", &term.name)])
}

pub(super) fn other_names(synonyms: &[String], abbreviations: &[String]) -> AnyView {
    let names = [synonyms, abbreviations].concat().join(", ");
    when(!names.is_empty(), || paragraph("other-names", &format!("Also called {names}")))
}

fn replacement(term: &Term) -> AnyView {
    maybe(term.replaced_by.as_ref().map(|other| {
        block("other-names", vec![span("", "Use "), term_link(other), span("", " instead")])
    }))
}

fn usage(term: &Term) -> String {
    if term.uses == 0 {
        "No linked data".to_owned()
    } else {
        format!("Used by {}", format::entries(term.uses))
    }
}

pub(super) fn term_row(term: &Term) -> AnyView {
    let main = vec![
        row_link(links::entry(&term.id), span("", &term.name)),
        block("hit-place", vec![span("truncate", &term.path.join(" / "))]),
        when(!term.definition.is_empty(), || {
            paragraph("hit-description", &plain(&term.definition))
        }),
        other_names(&term.synonyms, &term.abbreviations),
        replacement(term),
    ];
    entry_row(TERM, main, vec![status_badge(term.status), span("", &usage(term))])
}

/// What a search for the term shows above its results.
pub fn definition_card(term: &Term) -> AnyView {
    let name = view! { <h2>{text_link("", links::entry(&term.id), &term.name)}</h2> }.into_any();
    let head = vec![
        icon(Glyph::TERM),
        name,
        status_badge(term.status),
        span("muted truncate", &term.path.join(" / ")),
    ];
    let ways = vec![
        text_link("link", links::entry(&term.id), "Open the term"),
        when(term.uses > 0, || {
            text_link("link", links::filtered(Facet::Terms, &term.id), &usage(term))
        }),
    ];
    let body = vec![
        markdown(&term.definition),
        other_names(&term.synonyms, &term.abbreviations),
        replacement(term),
    ];
    section(
        "definition",
        &format!("Definition of {}", term.name),
        vec![block("cell", head), all(body), block("ways", ways)],
    )
}
