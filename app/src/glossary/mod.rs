//! The glossary page: the tree of glossaries beside the terms below `in`, from A to Z.

mod hover;
mod suggestions;
mod term;
mod tree;
mod uses;

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::entry::Entry;
use cairn_shared::glossary::{CATEGORY, GLOSSARY, TERM, Terms};
use cairn_shared::id::EntryId;
use leptos::prelude::*;

pub use self::hover::Definitions;
pub use self::suggestions::SuggestionsPage;
pub use self::term::{definition_card, status_badge, term_chip, term_link};
pub use self::uses::uses;
use crate::access::findable;
use crate::address::{Address, use_address};
use crate::edit::create::create_button;
use crate::edit::upload::import_glossary;
use crate::remote::Remote;
use crate::tasks::propose_term_button;
use crate::ui::markdown::plain;
use crate::ui::parts::{
    all, block, choice_link, download, glyph_button, live, maybe, navigation, paragraph, span,
    text_link, title, when,
};
use crate::ui::{EmptyState, Glyph, Pager, first_page, set_title, stepping};
use crate::{format, links, session};

const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const PAGE_SIZE: usize = 50;

#[component]
pub fn GlossaryPage() -> impl IntoView {
    let address = use_address();
    let selected = Memo::new(move |_| address.read().param("in").parse::<EntryId>().ok());
    let node = Remote::<Entry>::new(move || {
        selected.get().map(|id| format!("/entries/{}", id.url_segment()))
    });
    let terms = Remote::<Terms>::new(move || {
        let here = address.read();
        let request = Address::new("/glossary/terms")
            .and("under", here.param("in"))
            .and("letter", here.param("letter"));
        Some(request.and("cursor", here.param("cursor")).and("limit", PAGE_SIZE).href())
    });
    let heading = live(move || header(node.value().filter(|_| node.problem.read().is_none())));
    let list = terms.view(move |terms| term_list(&terms, address.get_untracked()));
    block("browse", vec![tree::tree(selected), block("page", vec![heading, sections(false), list])])
}

/// The way between the terms and the suggestions, for those who can act on them.
fn sections(at_suggestions: bool) -> AnyView {
    when(session::is_steward(), || {
        let tabs = vec![
            choice_link(links::GLOSSARY.to_owned(), "Terms", !at_suggestions),
            choice_link(links::SUGGESTIONS.to_owned(), "Suggestions", at_suggestions),
        ];
        navigation("tabs", "Sections of the glossary", tabs)
    })
}

/// What can be made, or proposed, in a glossary, category or term.
pub fn create_buttons(entry: &Entry) -> AnyView {
    let parent = Some((entry.id.clone(), entry.name.clone()));
    if !entry.roles.contains(&Role::Steward) {
        return when(entry.kind != TERM, || propose_term_button(parent));
    }
    all(vec![
        when(entry.kind != TERM, || create_button("button", Some(CATEGORY), parent.clone())),
        create_button(
            if entry.kind == TERM { "button" } else { "button primary" },
            Some(TERM),
            parent,
        ),
    ])
}

fn header(node: Option<Arc<Entry>>) -> AnyView {
    let import = |into: Option<(EntryId, String)>| {
        glyph_button("button", Glyph::UPLOAD, "Import", move || import_glossary(into.clone()))
    };
    let (name, about, actions) = match &node {
        Some(entry) => (
            entry.name.as_str(),
            plain(&entry.description),
            vec![
                text_link("button", links::entry(&entry.id), "Details"),
                download(
                    format!("/api/v1/glossary/export?under={}", entry.id.url_segment()),
                    "Export",
                ),
                when(entry.roles.contains(&Role::Steward), || {
                    import(Some((entry.id.clone(), entry.name.clone())))
                }),
                create_buttons(entry),
            ],
        ),
        None => (
            "Glossary",
            "What the business means by its words, and where that data is.".to_owned(),
            vec![
                when(session::is_admin(), || create_button("button", Some(GLOSSARY), None)),
                when(!session::is_admin(), || propose_term_button(None)),
                when(session::is_steward(), || {
                    all(vec![import(None), create_button("button primary", Some(TERM), None)])
                }),
            ],
        ),
    };
    set_title(name);
    block(
        "page-header",
        vec![
            block("title-row", vec![title(name), block("actions", actions)]),
            paragraph("muted", &about),
            maybe(node.as_ref().filter(|entry| entry.kind == GLOSSARY).map(findable)),
        ],
    )
}

fn letters(present: &[String], address: &Address) -> AnyView {
    let link = |label: &str, letter: &str| {
        choice_link(
            first_page(address.clone()).set("letter", letter).href(),
            label,
            address.param("letter") == letter,
        )
    };
    let latin = LETTERS.chars().map(String::from).map(|letter| match present.contains(&letter) {
        true => link(&letter, &letter),
        false => view! { <span aria-hidden="true" data-letter=letter></span> }.into_any(),
    });
    let others = present
        .iter()
        .filter(|letter| !LETTERS.contains(*letter))
        .map(|letter| link(letter, letter));
    navigation(
        "letters",
        "First letter",
        [link("All", "")].into_iter().chain(latin).chain(others).collect(),
    )
}

fn term_list(found: &Terms, address: Address) -> AnyView {
    if found.letters.is_empty() {
        let text = "A term gives one of the business's words a definition, and leads to the data that holds it. Stewards add them here.";
        return view! { <EmptyState glyph=Glyph::BOOK title="No terms here yet" text /> }
            .into_any();
    }
    let rows = found.terms.iter().map(term::term_row).collect();
    let total =
        when(found.terms.is_empty(), || paragraph("muted", "No term starts with this letter."));
    all(vec![
        block("toolbar", vec![letters(&found.letters, &address), span("total", &format::count(found.total, "term"))]),
        stepping("Terms", rows),
        total,
        view! { <Pager address shown=found.terms.len() total=found.total next=found.next.clone() /> }.into_any(),
    ])
}
