//! The types page: aspect types (one of them open with `aspect`), and entry types under `tab`.

mod builder;
mod entry_types;
mod grants;

use std::cell::Cell;
use std::sync::Arc;

use cairn_shared::record::{AspectField, AspectTypeRecord};
use cairn_shared::types::{BUILT_IN, Types};
use leptos::prelude::*;

use self::builder::{kind_label, open_builder};
use crate::address::{Address, use_address};
use crate::edit::{aspect_name, field_name};
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, choice_link, glyph_button, heading, list, navigation, paragraph, span, text_link,
    title, when,
};
use crate::ui::{
    Breadcrumb, Crumb, EmptyState, Glyph, NotFound, entry_row, row_link, set_title, stepping,
};
use crate::{format, links, session};

thread_local! {
    static TYPES: Cell<Option<Remote<Types>>> = const { Cell::new(None) };
}

/// Reads the types for every page of this user's. Called by the shell.
pub fn load() {
    TYPES.set(Some(Remote::new(|| Some("/types".to_owned()))));
}

pub fn catalog_types() -> Option<Arc<Types>> {
    TYPES.get()?.value()
}

pub fn aspect_type(id: &str) -> Option<AspectTypeRecord> {
    catalog_types()?.aspect_types.iter().find(|known| known.id == id).cloned()
}

/// What people call an entry type.
pub fn kind_name(id: &str) -> String {
    let defined = catalog_types()
        .and_then(|types| types.entry_types.iter().find(|known| known.id == id)?.name.clone());
    let built_in =
        BUILT_IN.iter().find(|(known, _)| *known == id).map(|(_, name)| (*name).to_owned());
    defined.or(built_in).unwrap_or_else(|| format::sentence(id))
}

#[component]
pub fn TypesPage() -> impl IntoView {
    let address = use_address();
    TYPES.get().inspect(|types| types.reload());
    let page = move |types: Arc<Types>| match (
        address.read().param("aspect"),
        address.read().param("tab"),
    ) {
        ("", tab) => overview(&types, tab == "entries"),
        (id, _) => match types.aspect_types.iter().find(|known| known.id == id) {
            Some(definition) => aspect_page(definition, types.owned.contains(&definition.id)),
            None => NotFound().into_any(),
        },
    };
    block("page narrow", TYPES.get().map(|types| types.view(page)).into_iter().collect())
}

fn overview(types: &Types, at_entries: bool) -> AnyView {
    set_title("Types");
    let create = when(session::is_admin(), || match at_entries {
        true => glyph_button("button primary", Glyph::PLUS, "New entry type", || {
            entry_types::open_form(None)
        }),
        false => {
            glyph_button("button primary", Glyph::PLUS, "New aspect type", || open_builder(None))
        }
    });
    let about = "An aspect type is a form that stewards fill in for an entry or a column. An entry type says what an entry is.";
    let entries = Address::new(links::TYPES).and("tab", "entries").href();
    let tabs = vec![
        choice_link(links::TYPES.to_owned(), "Aspect types", !at_entries),
        choice_link(entries, "Entry types", at_entries),
    ];
    all(vec![
        block(
            "page-header",
            vec![
                block("title-row", vec![title("Types"), block("actions", vec![create])]),
                paragraph("muted", about),
            ],
        ),
        navigation("tabs", "Kinds of types", tabs),
        if at_entries { entry_types::listing(types) } else { aspect_list(&types.aspect_types) },
    ])
}

fn restricted_badge(definition: &AspectTypeRecord) -> AnyView {
    when(definition.restricted == Some(true), || span("badge warning", "Restricted"))
}

fn aspect_list(definitions: &[AspectTypeRecord]) -> AnyView {
    if definitions.is_empty() {
        let text =
            "An admin defines them: retention, say, with a number of days and a legal basis.";
        return view! { <EmptyState glyph=Glyph::BOX title="No aspect types yet" text /> }
            .into_any();
    }
    let row = |definition: &AspectTypeRecord| {
        let fields: Vec<_> = definition.fields.iter().map(field_name).collect();
        let main = vec![
            row_link(links::aspect_type(&definition.id), span("", &aspect_name(&definition.id))),
            block("hit-place", vec![span("truncate", &fields.join(", "))]),
            paragraph("hit-description", definition.description.as_deref().unwrap_or_default()),
        ];
        entry_row(
            "aspect_type",
            main,
            vec![restricted_badge(definition), span("", &format::count(fields.len(), "field"))],
        )
    };
    stepping("Aspect types", definitions.iter().map(row).collect())
}

fn aspect_page(definition: &AspectTypeRecord, is_owned: bool) -> AnyView {
    let (name, editable) = (aspect_name(&definition.id), definition.clone());
    set_title(&name);
    let crumbs = vec![Crumb { name: "Types".to_owned(), href: Some(links::TYPES.to_owned()) }];
    let actions = vec![
        text_link(
            "button",
            links::search(&format!("aspect={:?}", definition.id)),
            "Find entries with it",
        ),
        when(is_owned, || {
            glyph_button("button primary", Glyph::PENCIL, "Edit", move || {
                open_builder(Some(editable.clone()))
            })
        }),
    ];
    let header = vec![
        view! { <Breadcrumb crumbs /> }.into_any(),
        block(
            "title-row",
            vec![title(&name), restricted_badge(definition), block("actions", actions)],
        ),
        paragraph("muted", definition.description.as_deref().unwrap_or_default()),
    ];
    all(vec![
        block("page-header", header),
        heading("section-header", "Fields"),
        field_list(&definition.fields),
        when(is_owned, || grants::grants(definition)),
    ])
}

fn field_list(fields: &[AspectField]) -> AnyView {
    let row = |field: &AspectField| {
        let inner = field.items.as_deref().unwrap_or(field);
        let holds = field
            .items
            .as_deref()
            .map(|item| format!(" of {}", kind_label(item.kind).to_lowercase()));
        let line = vec![
            span("strong", &field_name(field)),
            span("column-path muted grow", &field.name),
            when(field.required, || span("badge", "Required")),
            when(field.deprecated.is_some(), || span("badge warning", "Deprecated")),
            span("muted", &format!("{}{}", kind_label(field.kind), holds.unwrap_or_default())),
        ];
        let value = |value: &String| {
            span(
                if inner.deprecated_values.contains(value) { "chip struck" } else { "chip" },
                value,
            )
        };
        let notes = [&field.description, &field.deprecated]
            .into_iter()
            .flatten()
            .map(|note| paragraph("muted", note));
        all(vec![
            block("cell", line),
            all(notes.collect()),
            when(!inner.values.is_empty(), || {
                block("chips", inner.values.iter().map(value).collect())
            }),
            when(!inner.fields.is_empty(), || field_list(&inner.fields)),
        ])
    };
    list("lines", fields.iter().map(row).collect())
}
