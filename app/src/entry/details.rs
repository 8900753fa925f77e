//! The facts beside an entry: access, terms, labels, aspects and origin. Columns reuse the parts.

use std::collections::BTreeMap;
use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::entry::{Aspect, Entry, LinkedTerm};
use cairn_shared::id::EntryId;
use cairn_shared::search::Facet;
use leptos::prelude::*;
use serde_json::Value;

use super::is_vocabulary;
use crate::ui::{Glyph, Icon, When};
use crate::{format, links};

#[component]
pub fn Details(entry: Arc<Entry>) -> impl IntoView {
    let sources = (!entry.sources.is_empty()).then(|| entry.sources.join(", "));
    let retired = (!entry.retired_columns.is_empty()).then(|| entry.retired_columns.join(", "));
    let facts = view! {
        <dl class="facts">
            {fact("System", format::system(&entry.system))}
            {entry.location.clone().map(|location| fact("Location", location))}
            {fact("Source", sources.unwrap_or_else(|| "Entered by hand".to_owned()))}
            {fact("Updated", view! { <When time=entry.updated /> })}
            {fact("Added", view! { <When time=entry.created /> })}
            {retired.map(|columns| fact("Retired columns", columns))}
        </dl>
    };
    view! {
        <aside class="details" aria-label="Details">
            {section("Your access", access(&entry))}
            {terms(&entry.terms, &entry.linked_terms)}
            {labels(&entry.labels)}
            {aspects(&entry.aspects)}
            {section("About", facts)}
        </aside>
    }
}

pub fn section(title: impl Into<String>, content: impl IntoAny) -> AnyView {
    view! {
        <section>
            <h2 class="caption">{title.into()}</h2>
            {content.into_any()}
        </section>
    }
    .into_any()
}

pub fn fact(name: impl Into<String>, value: impl IntoAny) -> AnyView {
    view! {
        <div>
            <dt>{name.into()}</dt>
            <dd>{value.into_any()}</dd>
        </div>
    }
    .into_any()
}

fn access(entry: &Entry) -> AnyView {
    let holds = |role| entry.roles.contains(&role);
    let ability = |allowed: bool, text: &'static str| {
        let glyph = if allowed { Glyph::CHECK } else { Glyph::LOCK };
        view! {
            <li class:allowed=allowed>
                <Icon glyph />
                {text}
            </li>
        }
    };
    let data = match (holds(Role::Writer), holds(Role::Reader)) {
        (true, _) => ability(true, "Read and write the data"),
        (false, true) => ability(true, "Read the data"),
        (false, false) => ability(false, "No access to the data"),
    };
    view! {
        <ul class="abilities">
            {ability(true, "Find it and see its metadata")}
            {holds(Role::Steward).then(|| ability(true, "Edit its metadata"))}
            {holds(Role::Owner).then(|| ability(true, "Grant access"))}
            {(!is_vocabulary(&entry.kind)).then_some(data)}
        </ul>
    }
    .into_any()
}

pub fn terms(ids: &[EntryId], known: &[LinkedTerm]) -> Option<AnyView> {
    let term = |term: &LinkedTerm| {
        view! {
            <li>
                <a class="link" href=links::entry(&term.id)>
                    {term.name.clone()}
                </a>
                <p class="muted">{term.description.clone()}</p>
            </li>
        }
    };
    let terms: Vec<_> = known.iter().filter(|term| ids.contains(&term.id)).map(term).collect();
    (!terms.is_empty()).then(|| section("Business terms", view! { <ul class="terms">{terms}</ul> }))
}

pub fn labels(labels: &BTreeMap<String, String>) -> Option<AnyView> {
    let chip = |(key, value): (&String, &String)| {
        view! {
            <a class="chip" href=links::filtered(Facet::Labels, format!("{key}={value}"))>
                <span class="muted truncate">{key.clone()}</span>
                " "
                <span class="truncate">{value.clone()}</span>
            </a>
        }
    };
    let chips: Vec<_> = labels.iter().map(chip).collect();
    (!chips.is_empty()).then(|| section("Labels", view! { <div class="chips">{chips}</div> }))
}

pub fn aspects(aspects: &BTreeMap<String, Aspect>) -> Vec<AnyView> {
    aspects.iter().map(|(kind, fields)| section(format::sentence(kind), record(fields))).collect()
}

fn record(fields: &Aspect) -> AnyView {
    let facts = fields.iter().map(|(name, field)| fact(format::sentence(name), value(field)));
    view! { <dl class="facts">{facts.collect_view()}</dl> }.into_any()
}

fn value(field: &Value) -> AnyView {
    match field {
        Value::Null => "–".into_any(),
        Value::Bool(yes) => if *yes { "Yes" } else { "No" }.into_any(),
        Value::Number(number) => number.to_string().into_any(),
        Value::String(text) => text.clone().into_any(),
        Value::Array(items) => {
            let items = items.iter().map(|item| view! { <li>{value(item)}</li> });
            view! { <ul>{items.collect_view()}</ul> }.into_any()
        }
        Value::Object(fields) => record(fields),
    }
}
