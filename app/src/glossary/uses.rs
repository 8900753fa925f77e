//! The data that is linked to a term, or to the terms below it.

use cairn_shared::entry::LinkedTerm;
use cairn_shared::glossary::{Link, Use, Uses};
use cairn_shared::id::EntryId;
use cairn_shared::search::Facet;
use leptos::prelude::*;

use super::term_chip;
use crate::address::Address;
use crate::remote::Remote;
use crate::ui::parts::{all, block, icon, link, paragraph, span, text_link, when};
use crate::ui::{EmptyState, Glyph, Pager, entry_row, level_badge, owner_of, row_link, stepping};
use crate::{format, links, session};

const LINKS_SHOWN: usize = 8;

pub fn uses(term: EntryId, address: Memo<Address>) -> AnyView {
    let request = Address::new(format!("/entries/{}/uses", term.url_segment()));
    let found = Remote::<Uses>::new(move || {
        Some(request.clone().and("cursor", address.read().param("cursor")).href())
    });
    found.view(move |uses| {
        let suggestions = when(session::is_steward(), || text_link("link", links::suggestions(&term), "Suggested columns"));
        if uses.entries.is_empty() {
            let text = "No table or column that you can see is linked to this term.";
            return view! { <EmptyState glyph=Glyph::TERM title="No linked data" text>{suggestions}</EmptyState> }.into_any();
        }
        let refine = text_link("link", links::filtered(Facet::Terms, &term), "Refine in search");
        all(vec![
            block("toolbar", vec![paragraph("total grow", &format::entries(uses.total)), block("ways", vec![suggestions, refine])]),
            stepping("Linked data", uses.entries.iter().map(|used| row(used, &term)).collect()),
            view! { <Pager address=address.get_untracked() shown=uses.entries.len() total=uses.total next=uses.next.clone() /> }.into_any(),
        ])
    })
}

fn row(used: &Use, shown_term: &EntryId) -> AnyView {
    let chips = |Link { column, term, term_name }: &Link| {
        let path = column.join(".");
        let below = LinkedTerm {
            id: term.clone(),
            name: term_name.clone(),
            description: String::new(),
            status: None,
        };
        all(vec![
            when(!column.is_empty(), || {
                link(
                    "chip",
                    links::column(&used.id, &path, true),
                    vec![icon(Glyph::COLUMN), span("truncate", &path)],
                )
            }),
            when(term != shown_term, || term_chip(&below)),
        ])
    };
    let mut chips: Vec<_> = used.links.iter().take(LINKS_SHOWN).map(chips).collect();
    chips.push(when(used.links.len() > LINKS_SHOWN, || span("count", "and more")));
    let main = vec![
        row_link(links::entry(&used.id), span("", &used.name)),
        block(
            "hit-place",
            vec![
                span("truncate", &format::place(&used.id)),
                span("", &format::sentence(&used.kind)),
            ],
        ),
        block("chips", chips),
    ];
    entry_row(&used.kind, main, vec![level_badge(used.classification), owner_of(&used.owners)])
}
