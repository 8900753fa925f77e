//! Importing a data contract. A preview comes first.

use cairn_shared::problem::Problem;
use cairn_shared::product::{ContractReport, PlacedObject, Placement, freshness};
use cairn_shared::sheets::Note;
use leptos::prelude::*;
use serde_json::Value;
use web_sys::{File, HtmlInputElement};

use super::ability;
use crate::form::{self, Form, invalid, submit_button};
use crate::ui::parts::{
    all, block, button, fact, facts, heading, icon, list, live, maybe, paragraph, span, when,
};
use crate::ui::{Glyph, modal, with_code};
use crate::{address, api, format, links};

const ROWS_SHOWN: usize = 100;

pub fn import() {
    modal::open("Import a contract", import_form);
}

/// The form's notice shows only the cause, and the place is in a file.
fn with_place(problem: Problem) -> Problem {
    Problem { detail: problem.to_string(), field: None, ..problem }
}

fn import_form() -> AnyView {
    let form = Form::new(Value::Null);
    let file = RwSignal::new_local(None::<File>);
    let previewed = RwSignal::new(None::<ContractReport>);
    let submit = move || {
        let dry_run = previewed.read_untracked().is_none();
        form.run(async move {
            let chosen = file.try_get_untracked().flatten();
            let chosen = chosen.ok_or_else(|| invalid("", "choose a file first"))?;
            let path = format!("/contracts?dry_run={dry_run}");
            let report: ContractReport =
                api::upload(&path, chosen.clone()).await.map_err(with_place)?;
            if !dry_run {
                form::finish(&format!("Imported {}", report.name));
                address::go(&links::entry(&report.product));
            } else if file.try_get_untracked() == Some(Some(chosen)) {
                previewed.set(Some(report));
            }
            Ok(())
        });
    };
    let on_choice = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        file.set(input.files().and_then(|files| files.get(0)));
        // So that the same file, corrected, can be chosen again.
        input.set_value("");
        previewed.set(None);
        submit();
    };
    let name = move || {
        let name = file.get().map(|file| file.name());
        span("strong", name.as_deref().unwrap_or("Choose a file, or drop it here"))
    };
    let about = "A contract in the Open Data Contract Standard, v3.0 or v3.1, as YAML or JSON.";
    let chooser = view! {
        <label class="drop">
            <input type="file" aria-label="File" on:change=on_choice />
            {vec![icon(Glyph::UPLOAD), live(name), span("muted", about)]}
        </label>
    };
    let rows = vec![chooser.into_any(), live(move || maybe(previewed.get().map(preview)))];
    let verb = live(move || {
        submit_button(
            "button primary",
            if previewed.read().is_some() { "Import" } else { "Preview" },
        )
    });
    form.view(rows, vec![button("button", "Cancel", modal::close), verb], Box::new(submit))
}

fn object(PlacedObject { name, id, placement, columns }: &PlacedObject) -> AnyView {
    let (class, fate) = match placement {
        Placement::Bundled => ("badge good", "Bundled"),
        Placement::Awaited => ("badge warning", "Needs consent"),
        Placement::Described => ("badge", "Described only"),
    };
    let detail = match placement {
        Placement::Described => format::count(*columns, "column"),
        _ => id.to_string(),
    };
    let parts = vec![span("truncate strong", name), span("truncate muted", &detail)];
    all(vec![block("cell grow", parts), span(class, fate)])
}

fn part(title: &str, class: &'static str, mut rows: Vec<AnyView>) -> AnyView {
    let rest = rows.split_off(rows.len().min(ROWS_SHOWN)).len();
    let more =
        when(rest > 0, || paragraph("muted", &format!("And {} more.", format::number(rest))));
    when(!rows.is_empty(), || {
        block("step", vec![heading("caption", title), list(class, rows), more])
    })
}

fn preview(report: ContractReport) -> AnyView {
    let ContractReport { format, name, domain, access_groups, objects, notes, .. } = &report;
    let outcome = match (report.created, report.published) {
        (true, _) => format!("It makes the draft product {name}, which you own."),
        (false, false) => format!("It updates the draft product {name}."),
        (false, true) => format!("It updates {name}, which stays published with its subscribers."),
    };
    let groups =
        access_groups.iter().map(|g| format!("{} ({})", g.name, ability(g.role).to_lowercase()));
    let promise =
        report.freshness_hours.map(|hours| format!("Never older than {}", freshness(hours)));
    let terms = Some(crate::ui::markdown::plain(&report.terms_of_use)).filter(|t| !t.is_empty());
    let given = |name, value: Option<String>| {
        fact(name, value.map_or_else(|| span("muted", "None"), |value| span("", &value)))
    };
    let note = |Note { line, text }: &Note| {
        let place = line.map(|line| format!("Line {line}: ")).unwrap_or_default();
        all(with_code(&format!("{place}{text}")))
    };
    let has_described = objects.iter().any(|object| object.placement == Placement::Described);
    block(
        "contract",
        vec![
            paragraph("", &format!("Read as {format}. {outcome}")),
            facts(vec![
                given("Domain", domain.clone()),
                given("Freshness", promise),
                given("Terms of use", terms),
                given("Groups", Some(groups.collect::<Vec<_>>().join(", "))),
            ]),
            part("Tables", "bundle", objects.iter().map(object).collect()),
            when(has_described, || {
                paragraph(
                    "form-hint",
                    "What leads to no table that you see becomes an entry below the product, with its columns. It opens no data.",
                )
            }),
            part("Notes", "findings conflict", notes.iter().map(note).collect()),
            part(
                "Not taken",
                "findings",
                report.left_out.iter().map(|t| all(with_code(t))).collect(),
            ),
        ],
    )
}
