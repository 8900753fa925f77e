//! Terms for unlinked columns, which a steward accepts or rejects many at a time.

use std::collections::BTreeSet;
use std::sync::Arc;

use cairn_shared::edit::{Edit, Field};
use cairn_shared::glossary::{LinkSuggestion, LinkSuggestions};
use cairn_shared::record::Patch;
use leptos::prelude::*;
use serde_json::Value;

use super::{sections, term_chip};
use crate::address::{Address, use_address};
use crate::edit::apply;
use crate::form::{self, Form};
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, checkbox, glyph_button, icon_button, labelled, list, live, maybe, paragraph, span,
    text_link, title, when,
};
use crate::ui::{EmptyState, Glyph, first_page, set_title};
use crate::{format, links};

#[component]
pub fn SuggestionsPage() -> impl IntoView {
    set_title("Suggestions");
    let address = use_address();
    let found = Remote::<LinkSuggestions>::new(move || {
        let keys = ["under", "term", "cursor"].into_iter();
        Some(
            keys.fold(Address::new("/glossary/suggestions"), |request, key| {
                request.and(key, address.read().param(key))
            })
            .href(),
        )
    });
    let about = "Columns whose names match a term, in the entries that you steward. A rejected suggestion does not come back.";
    let scope = live(move || {
        let scope = ["term", "under"].map(|key| address.read().param(key).to_owned()).join(" ");
        when(!scope.trim().is_empty(), || {
            block(
                "toolbar",
                vec![
                    span("muted truncate", &format!("Only for {}", scope.trim())),
                    text_link("link", links::SUGGESTIONS.to_owned(), "Show all"),
                ],
            )
        })
    });
    let header = block(
        "page-header",
        vec![block("title-row", vec![title("Suggestions")]), paragraph("muted", about)],
    );
    block(
        "page",
        vec![
            header,
            sections(true),
            scope,
            found.view(move |page| review(page, address.get_untracked())),
        ],
    )
}

fn review(page: Arc<LinkSuggestions>, address: Address) -> AnyView {
    let onward = block(
        "pager",
        vec![
            when(!address.param("cursor").is_empty(), || {
                text_link("button", first_page(address.clone()).href(), "First page")
            }),
            maybe(page.next.as_ref().map(|cursor| {
                text_link("button", address.set("cursor", cursor).href(), "Look further")
            })),
        ],
    );
    let count = page.suggestions.len();
    if count == 0 {
        let text = "Suggestions appear when a column without a term is named like a term, a synonym or an abbreviation.";
        let title = if page.next.is_some() { "None so far" } else { "Nothing to review" };
        return view! { <EmptyState glyph=Glyph::CHECK title text>{onward}</EmptyState> }
            .into_any();
    }
    let (form, ticked, shown) =
        (Form::new(Value::Null), RwSignal::new(BTreeSet::new()), StoredValue::new(page.clone()));
    let decide = move |rows: BTreeSet<usize>, accepted: bool| {
        let edit = |LinkSuggestion { id, column, term, .. }: &LinkSuggestion| {
            let value = if accepted { true.into() } else { Value::Null };
            Edit {
                id: id.clone(),
                column: column.clone(),
                field: Field::Term(term.id.clone()),
                value,
                was: Patch::Null,
            }
        };
        let edits = rows
            .iter()
            .filter_map(|at| shown.read_value().suggestions.get(*at).map(edit))
            .collect();
        form.run(async move {
            apply(edits).await?;
            form::finish(&format!(
                "{} {}",
                if accepted { "Accepted" } else { "Rejected" },
                format::count(rows.len(), "suggestion")
            ));
            Ok(())
        });
    };
    let has_all = move || ticked.read().len() == count;
    let tick_all = checkbox("Select all".to_owned(), has_all, move || {
        ticked.set(if has_all() { BTreeSet::new() } else { (0..count).collect() })
    });
    let actions = live(move || match ticked.read().len() {
        0 => span("muted", &format::count(count, "suggestion")),
        chosen => all(vec![
            glyph_button("button", Glyph::CLOSE, &format!("Reject {chosen}"), move || {
                decide(ticked.get(), false)
            }),
            glyph_button("button primary", Glyph::CHECK, &format!("Accept {chosen}"), move || {
                decide(ticked.get(), true)
            }),
        ]),
    });
    let row = |(at, suggestion): (usize, &LinkSuggestion)| {
        let LinkSuggestion { id, column, column_type, column_description, term, matched, whole } =
            suggestion;
        let path = column.join(".");
        let name = format!("{} for {}.{path}", term.name, id.last_segment());
        let toggle = move || ticked.update(|ticked| _ = ticked.remove(&at) || ticked.insert(at));
        let reason = format!("{} “{matched}”", if *whole { "Named" } else { "Ends in" });
        all(vec![
            checkbox(name.clone(), move || ticked.read().contains(&at), toggle),
            block(
                "suggested",
                vec![
                    block(
                        "cell",
                        vec![
                            text_link("cell column-path", links::column(id, &path, true), &path),
                            span("count", column_type),
                            span("muted truncate", column_description),
                        ],
                    ),
                    block(
                        "hit-place",
                        vec![span(
                            "truncate",
                            &format!("{} / {}", format::place(id), id.last_segment()),
                        )],
                    ),
                ],
            ),
            block("cell", vec![term_chip(term), span("count truncate", &reason)]),
            block(
                "cell",
                vec![
                    icon_button(Glyph::CHECK, &format!("Accept {name}"), move || {
                        decide([at].into(), true)
                    }),
                    icon_button(Glyph::CLOSE, &format!("Reject {name}"), move || {
                        decide([at].into(), false)
                    }),
                ],
            ),
        ])
    };
    all(vec![
        block(
            "toolbar sticky",
            vec![block("grow", vec![labelled(tick_all, "Select all")]), actions],
        ),
        form.notice(),
        list("suggestions", page.suggestions.iter().enumerate().map(row).collect()),
        onward,
    ])
}
