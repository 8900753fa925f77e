//! The history tab: who changed what and when, with a way back from each change.

use std::sync::Arc;

use cairn_shared::access::{Party, Role};
use cairn_shared::edit::{Event, Field, FieldChange, Happening, History};
use cairn_shared::entry::Entry;
use cairn_shared::source::BUILT_IN_RUNNER;
use leptos::prelude::*;
use serde_json::Value;

use crate::address::Address;
use crate::edit::apply;
use crate::edit::changes::{change_row, field_label};
use crate::form::{self, Form, invalid};
use crate::format;
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, button, icon, list, live, maybe, named_button, span, text_link, when,
};
use crate::ui::{EmptyState, Glyph, When, first_page, person};

/// A source's report can change thousands of columns.
const FOLDED_CHANGES: usize = 8;

pub fn history(entry: Arc<Entry>, address: Memo<Address>) -> AnyView {
    let request = Address::new(format!("/entries/{}/history", entry.id.url_segment()));
    let found = Remote::<History>::new(move || {
        Some(request.clone().and("cursor", address.read().param("cursor")).href())
    });
    found.view(move |history| {
        if history.events.is_empty() {
            return view! { <EmptyState glyph=Glyph::CLOCK title="No changes yet" text="Edits appear here, with who made them and when." /> }.into_any();
        }
        let here = address.get_untracked();
        let newest = when(!here.param("cursor").is_empty(), || text_link("button", first_page(here.clone()).href(), "Newest"));
        let older = history.next.as_ref().map(|cursor| text_link("button", here.set("cursor", cursor).href(), "Older"));
        let events = history.events.iter().map(|event| event_view(event, &entry)).collect();
        all(vec![list("history", events), block("pager", vec![newest, maybe(older)])])
    })
}

/// A crawl's changes are recorded as those of a user `runner:NAME`.
fn author(by: &Party) -> AnyView {
    let name = match by.principal.id().strip_prefix(cairn_shared::source::RUNNER_PREFIX) {
        None => return person(by),
        Some(BUILT_IN_RUNNER) => "A crawl".to_owned(),
        Some(runner) => format!("A crawl by the runner {runner}"),
    };
    block("person", vec![block("avatar", vec![icon(Glyph::PLUG)]), span("truncate", &name)])
}

fn event_view(event: &Event, entry: &Arc<Entry>) -> AnyView {
    let verb = match event.what {
        Happening::Created => "added it",
        Happening::Updated => "made changes",
        Happening::Moved => "moved it",
        Happening::Deleted => "deleted it",
    };
    let source = if event.sources.is_empty() {
        String::new()
    } else {
        format!(" from {}", event.sources.join(", "))
    };
    let head = vec![
        author(&event.by),
        span("muted grow", &format!("{verb}{source}")),
        view! { <When time=event.at /> }.into_any(),
    ];
    let (changes, entry, unfolded) = (event.changes.clone(), entry.clone(), RwSignal::new(false));
    let rows = live(move || {
        let shown = if unfolded.get() { changes.len() } else { FOLDED_CHANGES };
        let more = when(changes.len() > shown, || {
            button(
                "link",
                &format!("Show all {}", format::count(changes.len(), "change")),
                move || unfolded.set(true),
            )
        });
        all(changes
            .iter()
            .take(shown)
            .map(|change| revertible(change, &entry))
            .chain([more])
            .collect())
    });
    all(vec![block("cell event", head), rows])
}

fn revertible(change: &FieldChange, entry: &Entry) -> AnyView {
    let needed = if matches!(change.field, Field::Owner(_) | Field::Steward(_)) {
        Role::Owner
    } else {
        Role::Steward
    };
    // A column comes and goes with its type, which is the source's to say.
    let is_offered =
        entry.roles.contains(&needed) && (change.field != Field::Type || change.column.is_empty());
    let (form, edit) = (Form::new(Value::Null), change.revert(&entry.id));
    let revert = move || {
        let edit = edit.clone();
        form.run(async move {
            let report = apply(vec![edit]).await.map_err(|problem| match problem.status {
                409 => invalid("", "this has changed again since; revert the later change first"),
                _ => problem,
            })?;
            form::finish(if report.entries.is_empty() {
                "It has that value already"
            } else {
                "Reverted"
            });
            Ok(())
        });
    };
    let label = format!("Revert {}", field_label(&change.field).to_lowercase());
    let action =
        when(is_offered, || named_button("button quiet", Glyph::UNDO, "Revert", &label, revert));
    all(vec![change_row(change, action), form.notice()])
}
