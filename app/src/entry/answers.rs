//! The three questions: who owns it, how sensitive is it, how good is it? A term answers others.

use cairn_shared::access::Party;
use cairn_shared::classification::Classification;
use cairn_shared::entry::{ClassificationOrigin, Column};
use cairn_shared::glossary::{TERM, TermStatus, is_vocabulary};
use cairn_shared::search::Facet;
use cairn_shared::source::Origins;
use leptos::prelude::*;

use super::origins::tests_verdict;
use crate::access::handling;
use crate::edit::{Part, Subject, edit_button};
use crate::glossary::{status_badge, term_link};
use crate::remote::Remote;
use crate::ui::parts::{all, block, icon, link, live, nothing, section, span, text_link, when};
use crate::ui::{Glyph, level_badge, person};
use crate::{format, links};

pub fn answers(subject: &Subject, origins: Remote<Origins>) -> AnyView {
    let answers = match subject.entry.kind.as_str() {
        TERM => vec![status(subject), other_names(subject), stewardship(subject)],
        kind if is_vocabulary(kind) => vec![stewardship(subject)],
        _ => vec![ownership(subject), sensitivity(subject), quality(subject, origins)],
    };
    let rules =
        when(!is_vocabulary(&subject.entry.kind), || handling(subject.entry.classification));
    block("card summary", vec![block("answers", answers), rules])
}

fn answer(
    glyph: Glyph,
    question: &'static str,
    action: AnyView,
    value: AnyView,
    note: AnyView,
) -> AnyView {
    let title = view! { <h2 class="caption">{icon(glyph)}{question}</h2> }.into_any();
    let note = view! { <p class="muted">{note}</p> }.into_any();
    section(
        "",
        question,
        vec![block("detail-title", vec![title, action]), block("answer", vec![value]), note],
    )
}

fn names(parties: &[Party]) -> String {
    parties.iter().map(|party| party.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn edit_people(subject: &Subject) -> AnyView {
    edit_button(subject, "owners and stewards", vec![Part::Owners, Part::Stewards])
}

fn ownership(subject: &Subject) -> AnyView {
    let entry = &subject.entry;
    let owner = |party: &Party| {
        link("", links::filtered(Facet::Owner, &party.principal), vec![person(party)])
    };
    let owners = if entry.owners.is_empty() {
        span("", "No owner")
    } else {
        all(entry.owners.iter().map(owner).collect())
    };
    let note = match (entry.stewards.is_empty(), entry.owners.is_empty()) {
        (false, _) => format!("Stewarded by {}", names(&entry.stewards)),
        (true, false) => "Decides who gets access".to_owned(),
        (true, true) => "An admin can name one".to_owned(),
    };
    answer(Glyph::USER, "Owner", edit_people(subject), owners, span("", &note))
}

fn stewardship(subject: &Subject) -> AnyView {
    let entry = &subject.entry;
    let stewards = if entry.stewards.is_empty() {
        span("", "No steward")
    } else {
        all(entry.stewards.iter().map(person).collect())
    };
    let note = if entry.owners.is_empty() {
        "Keeps its wording right".to_owned()
    } else {
        format!("Owned by {}", names(&entry.owners))
    };
    answer(Glyph::USER, "Steward", edit_people(subject), stewards, span("", &note))
}

fn sensitivity(subject: &Subject) -> AnyView {
    let (entry, level) = (&subject.entry, subject.entry.classification);
    let note = match entry.classification_origin {
        ClassificationOrigin::Unset => {
            span("", "Nobody has classified it; do not assume it is public")
        }
        ClassificationOrigin::Own => {
            span("", &format!("Set on this {}", entry.kind.replace('_', " ")))
        }
        ClassificationOrigin::Inherited => span("", "Inherited from a parent"),
        ClassificationOrigin::Columns => match columns_at(&entry.columns, level) {
            0 => span("", "Raised by its columns"),
            count => {
                let href = links::column(&entry.id, level.as_str(), false);
                all(vec![
                    span("", "Raised by "),
                    text_link("link", href, &format::count(count, "column")),
                ])
            }
        },
    };
    let edit = edit_button(subject, "classification", vec![Part::Classification]);
    answer(Glyph::SHIELD, "Sensitivity", edit, level_badge(level), note)
}

fn columns_at(columns: &[Column], level: Classification) -> usize {
    let count = |column: &Column| {
        usize::from(column.classification == Some(level)) + columns_at(&column.fields, level)
    };
    columns.iter().map(count).sum()
}

fn quality(subject: &Subject, origins: Remote<Origins>) -> AnyView {
    let id = subject.entry.id.clone();
    live(move || {
        let unknown = || (span("", "No checks yet"), span("", "Its quality is unknown"));
        let verdict = origins.value().and_then(|origins| tests_verdict(&id, &origins));
        let (value, note) = verdict.unwrap_or_else(unknown);
        answer(Glyph::GAUGE, "Quality", nothing(), value, note)
    })
}

fn status(subject: &Subject) -> AnyView {
    let entry = &subject.entry;
    let replacement =
        entry.linked_terms.iter().find(|term| entry.replaced_by.as_ref() == Some(&term.id));
    let note = match (replacement, entry.status) {
        (Some(term), _) => all(vec![span("", "Use "), term_link(term), span("", " instead")]),
        (None, Some(TermStatus::Approved)) => span("", "This is the agreed meaning"),
        (None, Some(TermStatus::Draft)) => span("", "Its meaning may still change"),
        (None, Some(TermStatus::Deprecated)) => span("", "Do not use it for new work"),
        (None, None) => span("", "Nobody has approved it"),
    };
    let value =
        if entry.status.is_some() { status_badge(entry.status) } else { span("", "Not set") };
    answer(
        Glyph::CHECK,
        "Status",
        edit_button(subject, "status", vec![Part::Status, Part::ReplacedBy]),
        value,
        note,
    )
}

fn other_names(subject: &Subject) -> AnyView {
    let names = subject.entry.synonyms.iter().chain(&subject.entry.abbreviations);
    let chips: Vec<_> = names.map(|name| text_link("chip", links::search(name), name)).collect();
    let (value, note) = match chips.is_empty() {
        true => (span("", "Nothing else"), "It has no synonyms or abbreviations"),
        false => (block("chips", chips), "Search knows these names too"),
    };
    let edit = edit_button(subject, "other names", vec![Part::Synonyms, Part::Abbreviations]);
    answer(Glyph::TERM, "Also called", edit, value, span("", note))
}
