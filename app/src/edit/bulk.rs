//! Setting one thing on many entries: a preview first, then the very edits that it showed.

use std::sync::Arc;

use cairn_shared::edit::{Edit, Edits, Report};
use cairn_shared::id::EntryId;
use cairn_shared::limits::{IMPORT_RECORDS, LARGEST_PAGE};
use cairn_shared::problem::Problem;
use cairn_shared::record::Patch;
use cairn_shared::search::{SearchPage, SearchRequest};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::Part;
use super::changes::{changed_count, preview};
use super::part::Fields;
use crate::form::{self, Form, invalid, submit_button};
use crate::types::catalog_types;
use crate::ui::modal;
use crate::ui::parts::{all, block, button, keyed, live, maybe, paragraph, when};
use crate::{api, format};

#[derive(Clone)]
pub enum Targets {
    These(Vec<EntryId>),
    AllOf(SearchRequest),
}

impl Targets {
    async fn ids(self) -> Result<Vec<EntryId>, Problem> {
        let mut request = match self {
            Self::These(ids) => return Ok(ids),
            Self::AllOf(request) => {
                SearchRequest { limit: Some(LARGEST_PAGE), cursor: None, ..request }
            }
        };
        let mut ids = Vec::new();
        loop {
            let page: SearchPage =
                api::get(&format!("/search?{}", request.to_query_string())).await?;
            if page.total > IMPORT_RECORDS {
                let most = format::entries(IMPORT_RECORDS);
                return Err(invalid(
                    "",
                    &format!("at most {most} can change at once; narrow the search"),
                ));
            }
            ids.extend(page.hits.into_iter().map(|hit| hit.id));
            request.cursor = page.next;
            if request.cursor.is_none() {
                return Ok(ids);
            }
        }
    }
}

#[derive(Clone)]
struct Plan {
    edits: Vec<Edit>,
    report: Report,
}

fn parts() -> Vec<Part> {
    let plain = [
        Part::Domain,
        Part::Layer,
        Part::Classification,
        Part::Labels,
        Part::Terms,
        Part::Owners,
        Part::Stewards,
    ];
    let types = catalog_types();
    let aspects = types
        .iter()
        .flat_map(|types| &types.aspect_types)
        .map(|kind| Part::Aspect(kind.id.clone()));
    plain.into_iter().chain(aspects).collect()
}

/// The fields to set. Those to remove are null.
fn wanted(form: Form, part: &Part, removing: bool) -> Result<Fields, Problem> {
    part.tidy(form);
    let mut fields = Fields::new();
    // Any value will do to name a single field.
    let value =
        if removing && !part.is_set() { json!({ "any": true }) } else { part.slot(form).peek() };
    part.add_fields(value, &mut fields);
    if removing {
        fields.values_mut().for_each(|value| *value = Value::Null);
    }
    if fields.is_empty() { Err(invalid("", "give a value first")) } else { Ok(fields) }
}

async fn send(edits: Vec<Edit>, dry_run: bool) -> Result<Report, Problem> {
    api::post("/edits", &Edits { edits, dry_run, skip_forbidden: true }).await
}

async fn plan(targets: Targets, fields: Fields) -> Result<Plan, Problem> {
    let mut edits = Vec::new();
    for id in targets.ids().await? {
        for (name, value) in &fields {
            let field = name.parse().map_err(|reason: String| invalid("", &reason))?;
            edits.push(Edit {
                id: id.clone(),
                column: Vec::new(),
                field,
                value: value.clone(),
                was: Patch::Absent,
            });
        }
    }
    let report = send(edits.clone(), true).await?;
    // What the preview shows is what each edit expects to find. A long report names only its start.
    let is_complete = report.entries.len() == changed_count(&report);
    edits.retain_mut(|edit| {
        let changes = report
            .entries
            .iter()
            .filter(|entry| entry.id == edit.id)
            .flat_map(|entry| &entry.changes);
        let shown = changes.into_iter().find(|change| change.field == edit.field);
        edit.was = shown.map(|change| change.before.clone()).into();
        shown.is_some() || !is_complete
    });
    Ok(Plan { edits, report })
}

pub fn open(targets: Targets, count: usize) {
    modal::open(&format!("Edit {}", format::entries(count)), move || bulk_form(targets.clone()));
}

fn bulk_form(targets: Targets) -> AnyView {
    let form = Form::new(json!({ "part": 0, "removing": false }));
    let parts = Arc::new(parts());
    let (chosen, removing) = (form.slot("part", "What to change"), form.slot("removing", "How"));
    let options = parts.iter().enumerate().map(|(at, part)| (at.into(), part.label())).collect();
    let part = Signal::derive(move || {
        parts.get(chosen.get().as_u64().unwrap_or(0) as usize).cloned().unwrap_or(Part::Domain)
    });
    let planned = RwSignal::new(None::<Plan>);
    Effect::new(move || {
        form.value.track();
        planned.set(None);
    });
    let ways = vec![(false.into(), "Set or add".to_owned()), (true.into(), "Remove".to_owned())];
    let rows = vec![
        block(
            "form-pair",
            vec![
                chosen.row("", form::select(chosen, options)),
                removing.row("", form::select(removing, ways)),
            ],
        ),
        keyed(
            move || chosen.text() + &removing.text(),
            move || when(removing.get() != true || part.get().is_set(), || part.get().row(form)),
        ),
        live(move || {
            maybe(planned.get().map(|Plan { report, .. }| {
                let skipped = format!(
                    "Left out: {} that you are not a steward of.",
                    format::entries(report.skipped)
                );
                all(vec![
                    preview(&report),
                    when(report.skipped > 0, || paragraph("form-hint", &skipped)),
                ])
            }))
        }),
    ];
    let ready = move || planned.get().filter(|plan| changed_count(&plan.report) > 0);
    let submit = move || {
        let targets = targets.clone();
        let ready = untrack(ready);
        form.run(async move {
            match ready {
                Some(Plan { edits, .. }) => {
                    planned.set(None);
                    let report = send(edits, false).await?;
                    form::finish(&format!("Changed {}", format::entries(changed_count(&report))));
                }
                None => {
                    let fields = wanted(form, &part.get_untracked(), removing.peek() == true)?;
                    let asked = form.value.get_untracked();
                    let plan = plan(targets, fields).await?;
                    if form.value.try_get_untracked() == Some(asked) {
                        planned.set(Some(plan));
                    }
                }
            }
            Ok(())
        });
    };
    let verb = move || {
        ready().map_or("Preview".to_owned(), |plan| {
            format!("Change {}", format::entries(changed_count(&plan.report)))
        })
    };
    let actions = vec![
        button("button", "Cancel", modal::close),
        live(move || submit_button("button primary", &verb())),
    ];
    form.view(rows, actions, Box::new(submit))
}
