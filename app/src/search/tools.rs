//! What can be done with a search as a whole: save it, export it, or edit its results.

use std::collections::BTreeSet;

use cairn_shared::id::EntryId;
use cairn_shared::search::{Hit, SearchPage};
use cairn_shared::sheets::SheetExportRequest;
use leptos::prelude::*;
use serde_json::json;

use super::query::Query;
use crate::edit::bulk::{self, Targets};
use crate::edit::upload::import_sheet;
use crate::form::{self, Form, invalid};
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, button, checkbox, download, glyph_button, heading, labelled, live, named_button,
    paragraph, span, when,
};
use crate::ui::{Glyph, modal};
use crate::{address, api, format, session};

/// The results that are ticked. They can be while the address has `select`.
#[derive(Clone, Copy)]
pub struct Selection {
    query: Query,
    found: Remote<SearchPage>,
    is_open: Memo<bool>,
    ticked: RwSignal<BTreeSet<EntryId>>,
    /// Every result, on every page.
    is_everything: RwSignal<bool>,
}

impl Selection {
    pub fn new(query: Query, found: Remote<SearchPage>) -> Self {
        let is_open = Memo::new(move |_| {
            session::is_steward() && !query.address.read().param("select").is_empty()
        });
        let selection = Self {
            query,
            found,
            is_open,
            ticked: RwSignal::default(),
            is_everything: RwSignal::default(),
        };
        let search = Memo::new(move |_| {
            (is_open.get(), query.request.read().q.clone(), query.request.read().filter.clone())
        });
        Effect::new(move || {
            search.with(|_| ());
            selection.clear();
        });
        selection
    }

    fn clear(self) {
        self.ticked.set(BTreeSet::new());
        self.is_everything.set(false);
    }

    fn on_page(self) -> Vec<EntryId> {
        self.found.value().iter().flat_map(|page| &page.hits).map(|hit| hit.id.clone()).collect()
    }

    fn has(self, id: &EntryId) -> bool {
        self.is_everything.get() || self.ticked.read().contains(id)
    }

    fn toggle(self, ids: Vec<EntryId>) {
        let had_all = ids.iter().all(|id| self.has(id));
        if self.is_everything.get() {
            self.ticked.set(self.on_page().into_iter().collect());
            self.is_everything.set(false);
        }
        self.ticked.update(|ticked| {
            for id in ids {
                if had_all {
                    ticked.remove(&id)
                } else {
                    ticked.insert(id)
                };
            }
        });
    }

    /// A hit's checkbox while results can be ticked, and otherwise its icon.
    pub fn lead(self, hit: &Hit) -> AnyView {
        let (id, name, kind) =
            (StoredValue::new(hit.id.clone()), hit.name.clone(), hit.kind.clone());
        live(move || match self.is_open.get() {
            true => {
                let tick = checkbox(
                    format!("Select {name}"),
                    move || self.has(&id.read_value()),
                    move || self.toggle(vec![id.get_value()]),
                );
                labelled(tick, "")
            }
            false => view! { <crate::ui::KindIcon kind=kind.clone() /> }.into_any(),
        })
    }

    fn set_open(self, open: bool) {
        address::replace(
            &self.query.address.get_untracked().set("select", if open { "1" } else { "" }).href(),
        );
    }

    pub fn bar(self) -> AnyView {
        let total = move || self.found.value().map_or(0, |page| page.total);
        let count =
            move || if self.is_everything.get() { total() } else { self.ticked.read().len() };
        let edit = move || {
            let targets = match self.is_everything.get() {
                true => Targets::AllOf(self.query.request.get()),
                false => Targets::These(self.ticked.get().into_iter().collect()),
            };
            bulk::open(targets, count());
        };
        let rest = move || {
            let everything = format!("Select all {}", format::number(total()));
            all(vec![
                when(count() < total(), || {
                    button("link", &everything, move || self.is_everything.set(true))
                }),
                span("grow", ""),
                when(count() > 0, || {
                    glyph_button(
                        "button primary",
                        Glyph::PENCIL,
                        &format!("Edit {}", format::entries(count())),
                        edit,
                    )
                }),
                button("button", "Done", move || self.set_open(false)),
            ])
        };
        let has_page = move || count() > 0 && self.on_page().iter().all(|id| self.has(id));
        live(move || {
            when(self.is_open.get(), || {
                let page =
                    checkbox("This page".to_owned(), has_page, move || self.toggle(self.on_page()));
                block("toolbar selection", vec![labelled(page, "This page"), live(rest)])
            })
        })
    }

    pub fn tools(self) -> AnyView {
        let query = self.query;
        let tool = "button quiet tool";
        all(vec![
            named_button(tool, Glyph::STAR, "Save", "Save this search", move || {
                modal::open("Save this search", move || save_form(query))
            }),
            named_button(tool, Glyph::TABLE, "Spreadsheet", "Spreadsheet", move || {
                modal::open("Spreadsheet", move || sheets(query))
            }),
            when(session::is_steward(), || {
                named_button(tool, Glyph::PENCIL, "Edit", "Edit many results", move || {
                    self.set_open(!self.is_open.get())
                })
            }),
        ])
    }
}

fn save_form(query: Query) -> AnyView {
    let href = query.restarted().set("select", "").href();
    let search = href.split_once('?').map_or("", |(_, search)| search).to_owned();
    let form = Form::new(json!({ "name": query.request.get_untracked().q }));
    let name = form.slot("name", "Name").required(true);
    let rows = vec![name.row(
        "It appears on your home page. A name that you have used replaces that search.",
        form::input(name, "text"),
    )];
    form.dialog(rows, "Save", move || {
        let (name, search) = (form.text("name"), search.clone());
        form.run(async move {
            if name.is_empty() {
                return Err(invalid("name", "give it a name"));
            }
            api::post::<()>("/home/searches", &json!({ "name": name, "query": search })).await?;
            form::finish("Saved to your home page");
            Ok(())
        });
    })
}

fn sheets(query: Query) -> AnyView {
    let href = |columns| {
        format!(
            "/api/v1/sheet?{}",
            SheetExportRequest::new(query.request.get_untracked(), columns).to_query_string()
        )
    };
    let export = vec![
        heading("", "Export the results"),
        paragraph(
            "muted",
            "A CSV file with a row for each result, which Excel and Google Sheets open.",
        ),
        block(
            "actions",
            vec![
                download(href(false), "Entries"),
                download(href(true), "Entries with their columns"),
            ],
        ),
    ];
    let import = || {
        block(
            "step",
            vec![
                heading("", "Import it back"),
                paragraph(
                    "muted",
                    "Change descriptions, terms, labels or owners in the sheet. You see a preview before anything is saved.",
                ),
                block(
                    "actions",
                    vec![glyph_button(
                        "button",
                        Glyph::UPLOAD,
                        "Import a spreadsheet",
                        import_sheet,
                    )],
                ),
            ],
        )
    };
    all(vec![block("step", export), when(session::is_steward(), import)])
}
