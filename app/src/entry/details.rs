//! The facts beside an entry: access, terms, labels, aspects and origin. Columns reuse the parts.

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::entry::{DOMAIN_LABEL, Entry, LAYER_LABEL, LinkedTerm};
use cairn_shared::glossary::{GLOSSARY, TERM, TermStatus, is_vocabulary};
use cairn_shared::id::EntryId;
use cairn_shared::search::Facet;
use leptos::prelude::*;
use serde_json::Value;

use crate::access::findable;
use crate::edit::{Part, Subject, add_aspect, aspect_name, edit_button, show_aspect};
use crate::glossary::{status_badge, term_link};
use crate::types::aspect_type;
use crate::ui::markdown::plain;
use crate::ui::parts::{
    all, block, fact, facts, heading, icon, link, list, live, maybe, nothing, paragraph, span,
    text_link, when,
};
use crate::ui::{Glyph, When};
use crate::{format, links};

pub fn details(entry: &Arc<Entry>) -> AnyView {
    let (subject, is_data) = (Subject::of(entry), !is_vocabulary(&entry.kind));
    let sources = if entry.sources.is_empty() {
        "Entered by hand".to_owned()
    } else {
        entry.sources.join(", ")
    };
    let about = facts(vec![
        when(is_data, || fact("System", span("", &format::system(&entry.system)))),
        maybe(entry.location.as_ref().map(|location| fact("Location", span("", location)))),
        fact("Source", span("", &sources)),
        fact("Updated", view! { <When time=entry.updated /> }.into_any()),
        fact("Added", view! { <When time=entry.created /> }.into_any()),
        when(!entry.retired_columns.is_empty(), || {
            fact("Retired columns", span("", &entry.retired_columns.join(", ")))
        }),
    ]);
    let sections = vec![
        when(is_data, || {
            all(vec![titled("Your access", nothing(), access(entry)), placing(&subject)])
        }),
        when(entry.kind == GLOSSARY && subject.holds(Role::Owner), || {
            titled("Sharing", nothing(), findable(entry))
        }),
        when(is_data || !entry.terms.is_empty(), || terms(&subject)),
        when(entry.kind == TERM, || term_list(&subject, Part::Related, &entry.related)),
        labels(&subject),
        aspects(&subject),
        titled("About", nothing(), about),
    ];
    view! { <aside class="details" aria-label="Details">{sections}</aside> }.into_any()
}

fn titled(title: &str, action: AnyView, content: AnyView) -> AnyView {
    view! { <section>{block("detail-title", vec![heading("caption", title), action])}{content}</section> }.into_any()
}

/// With nothing to show, it is there only for those who can add something.
fn editable(subject: &Subject, title: &str, parts: Vec<Part>, content: Option<AnyView>) -> AnyView {
    when(content.is_some() || subject.holds(Role::Steward), || {
        let action = edit_button(subject, &title.to_lowercase(), parts);
        titled(title, action, content.unwrap_or_else(|| paragraph("muted", "None yet")))
    })
}

fn access(entry: &Entry) -> AnyView {
    let holds = |role| entry.roles.contains(&role);
    let ability = |allowed: bool, text: &str| {
        let (class, glyph) =
            if allowed { ("cell allowed", Glyph::CHECK) } else { ("cell muted", Glyph::LOCK) };
        block(class, vec![icon(glyph), span("", text)])
    };
    let data = match (holds(Role::Writer), holds(Role::Reader)) {
        (true, _) => ability(true, "Read and write the data"),
        (false, true) => ability(true, "Read the data"),
        (false, false) => ability(false, "No access to the data"),
    };
    let abilities = [
        Some(ability(true, "Find it and see its metadata")),
        holds(Role::Steward).then(|| ability(true, "Edit its metadata")),
        holds(Role::Owner).then(|| ability(true, "Grant access")),
        Some(data),
    ];
    list("abilities", abilities.into_iter().flatten().collect())
}

fn placing(subject: &Subject) -> AnyView {
    let entry = &subject.entry;
    let row = |title, facet, key: &str, value: Option<&str>| {
        let value = value?;
        let inherited =
            when(entry.labels.get(key).is_none_or(|own| !own.eq_ignore_ascii_case(value)), || {
                span("muted", " inherited")
            });
        Some(fact(
            title,
            all(vec![
                text_link("link", links::filtered(facet, value), &format::capitalized(value)),
                inherited,
            ]),
        ))
    };
    let rows = [
        row("Domain", Facet::Domain, DOMAIN_LABEL, entry.domain.as_deref()),
        row("Layer", Facet::Layer, LAYER_LABEL, entry.layer.map(|layer| layer.as_str())),
    ];
    let rows: Vec<_> = rows.into_iter().flatten().collect();
    editable(
        subject,
        "Domain and layer",
        vec![Part::Domain, Part::Layer],
        (!rows.is_empty()).then(|| facts(rows)),
    )
}

fn term_list(subject: &Subject, part: Part, ids: &[EntryId]) -> AnyView {
    let term = |term: &LinkedTerm| {
        let warning = status_badge(term.status.filter(|status| *status != TermStatus::Approved));
        all(vec![
            block("cell", vec![term_link(term), warning]),
            paragraph("hit-description", &plain(&term.description)),
        ])
    };
    let terms: Vec<_> =
        subject.entry.linked_terms.iter().filter(|term| ids.contains(&term.id)).map(term).collect();
    editable(subject, &part.label(), vec![part], (!terms.is_empty()).then(|| list("terms", terms)))
}

pub fn terms(subject: &Subject) -> AnyView {
    term_list(subject, Part::Terms, subject.notes().terms)
}

pub fn labels(subject: &Subject) -> AnyView {
    let chip = |(key, value): (&String, &String)| {
        let href = links::filtered(Facet::Labels, format!("{key}={value}"));
        link(
            "chip",
            href,
            vec![span("muted truncate", &format!("{key} ")), span("truncate", value)],
        )
    };
    let chips: Vec<_> = subject.free_labels().map(chip).collect();
    editable(
        subject,
        "Labels",
        vec![Part::Labels],
        (!chips.is_empty()).then(|| block("chips", chips)),
    )
}

pub fn aspects(subject: &Subject) -> AnyView {
    let shown = subject.clone();
    let sections = move || {
        let section = |(kind, fields): (&String, &cairn_shared::entry::Aspect)| {
            let name = aspect_name(kind);
            let is_restricted =
                aspect_type(kind).is_some_and(|known| known.restricted == Some(true));
            let actions = vec![
                when(is_restricted, || span("badge warning", "Restricted")),
                edit_button(&shown, &name.to_lowercase(), vec![Part::Aspect(kind.clone())]),
            ];
            titled(&name, all(actions), show_aspect(kind, &Value::Object(fields.clone())))
        };
        all(shown.notes().aspects.iter().map(section).collect())
    };
    all(vec![live(sections), add_aspect(subject)])
}
