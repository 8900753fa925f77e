//! The three questions: who owns it, how sensitive is it, how good is it?

use std::sync::Arc;

use cairn_shared::access::Party;
use cairn_shared::classification::Classification;
use cairn_shared::entry::{ClassificationOrigin, Column, Entry};
use cairn_shared::search::Facet;
use leptos::prelude::*;

use super::is_vocabulary;
use crate::ui::{ClassificationBadge, Glyph, Icon, Person};
use crate::{format, links};

#[component]
pub fn Answers(entry: Arc<Entry>) -> impl IntoView {
    let rest = if is_vocabulary(&entry.kind) {
        synonyms(&entry)
    } else {
        view! {
            {sensitivity(&entry)}
            {quality()}
        }
        .into_any()
    };
    view! { <div class="card answers">{ownership(&entry)}{rest}</div> }
}

fn answer(glyph: Glyph, question: &'static str, value: AnyView, note: AnyView) -> AnyView {
    view! {
        <section aria-label=question>
            <h2 class="caption">
                <Icon glyph />
                {question}
            </h2>
            <div class="answer">{value}</div>
            <p class="muted">{note}</p>
        </section>
    }
    .into_any()
}

fn ownership(entry: &Entry) -> AnyView {
    let owner = |party: Party| {
        let href = links::filtered(Facet::Owner, &party.principal);
        view! {
            <a href=href>
                <Person party />
            </a>
        }
    };
    let owners = match entry.owners.is_empty() {
        true => "No owner".into_any(),
        false => entry.owners.iter().cloned().map(owner).collect_view().into_any(),
    };
    let stewards: Vec<_> = entry.stewards.iter().map(|steward| steward.name.as_str()).collect();
    let note = match (stewards.is_empty(), entry.owners.is_empty()) {
        (false, _) => format!("Stewarded by {}", stewards.join(", ")),
        (true, false) => "Decides who gets access".to_owned(),
        (true, true) => "An admin can name one".to_owned(),
    };
    answer(Glyph::USER, "Owner", owners, note.into_any())
}

fn sensitivity(entry: &Entry) -> AnyView {
    let level = entry.classification;
    let note = match entry.classification_origin {
        ClassificationOrigin::Unset => {
            "Nobody has classified it; do not assume it is public".into_any()
        }
        ClassificationOrigin::Own => {
            format!("Set on this {}", entry.kind.replace('_', " ")).into_any()
        }
        ClassificationOrigin::Inherited => "Inherited from a parent".into_any(),
        ClassificationOrigin::Columns => match columns_at(&entry.columns, level) {
            0 => "Raised by its columns".into_any(),
            count => {
                let href = links::column(&entry.id, level.as_str(), false);
                view! {
                    "Raised by "
                    <a class="link" href=href>
                        {format::count(count, "column")}
                    </a>
                }
                .into_any()
            }
        },
    };
    answer(Glyph::SHIELD, "Sensitivity", view! { <ClassificationBadge level /> }.into_any(), note)
}

fn columns_at(columns: &[Column], level: Classification) -> usize {
    let count = |column: &Column| {
        usize::from(column.classification == Some(level)) + columns_at(&column.fields, level)
    };
    columns.iter().map(count).sum()
}

fn quality() -> AnyView {
    let note = "Its quality is unknown".into_any();
    answer(Glyph::GAUGE, "Quality", "No checks yet".into_any(), note)
}

fn synonyms(entry: &Entry) -> AnyView {
    if entry.synonyms.is_empty() {
        return ().into_any();
    }
    let chips = entry.synonyms.iter().map(|synonym| {
        view! {
            <a class="chip" href=links::search(synonym)>
                <span class="truncate">{synonym.clone()}</span>
            </a>
        }
    });
    answer(
        Glyph::TERM,
        "Also called",
        chips.collect_view().into_any(),
        "Search knows these names too".into_any(),
    )
}
