//! Importing a file: a glossary, or a spreadsheet of search results. A preview comes first.

use cairn_shared::glossary::{CATEGORY, GLOSSARY, SYSTEM, segment_for};
use cairn_shared::id::EntryId;
use cairn_shared::problem::Problem;
use cairn_shared::sheets::{
    Conflict, FileReport, GlossaryImportRequest, Note, OnConflict, SheetImportRequest,
};
use leptos::prelude::*;
use serde_json::json;
use web_sys::{File, HtmlInputElement};

use super::changes::{changed_count, field_label, preview};
use super::create::{Parent, form_at, new_id};
use crate::form::{self, Form, Source, invalid, submit_button};
use crate::ui::parts::{all, block, button, icon, keyed, list, live, maybe, paragraph, span, when};
use crate::ui::{Glyph, modal, with_code};
use crate::{api, format, session};

const LINES_SHOWN: usize = 50;

/// The path to send the file to, for a dry run or not.
type Route = fn(Form, bool) -> Result<String, Problem>;

pub fn import_glossary(into: Parent) {
    modal::open("Import a glossary", move || {
        let form = form_at(&into, json!({}));
        let (parent, name) =
            (form.slot("parent", "Into"), form.slot("name", "Or into a new glossary named"));
        let is_new = move || session::is_admin() && parent.get().is_null();
        let rows = vec![
            parent.row("", form::pick_one(parent, Source::Entries(&[GLOSSARY, CATEGORY]))),
            keyed(
                move || is_new().to_string(),
                move || when(is_new(), || name.row("", form::input(name, "text"))),
            ),
        ];
        let about = "A CSV or Excel sheet of terms, SKOS, or the export of another catalog.";
        upload_form(form, rows, about, glossary_route)
    });
}

fn glossary_route(form: Form, dry_run: bool) -> Result<String, Problem> {
    let (into, name) = match (form.text("parent").parse::<EntryId>(), form.text("name")) {
        (Ok(parent), _) => (parent, None),
        (Err(_), name) if name.is_empty() => {
            return Err(invalid("parent", "choose where the terms go"));
        }
        (Err(_), name) => (new_id(SYSTEM, vec![segment_for(&name)])?, Some(name)),
    };
    Ok(format!(
        "/glossary/import?{}",
        GlossaryImportRequest { into, name, dry_run }.to_query_string()
    ))
}

pub fn import_sheet() {
    modal::open("Import a spreadsheet", || {
        let about = "A sheet that was exported from a search and edited, as CSV or Excel. Only the cells that you changed are applied.";
        upload_form(Form::new(json!({})), Vec::new(), about, sheet_route)
    });
}

fn sheet_route(form: Form, dry_run: bool) -> Result<String, Problem> {
    let on_conflict = form.text("on_conflict").parse().unwrap_or_default();
    Ok(format!("/sheet?{}", SheetImportRequest { dry_run, on_conflict }.to_query_string()))
}

fn upload_form(form: Form, mut rows: Vec<AnyView>, about: &'static str, route: Route) -> AnyView {
    let file = RwSignal::new_local(None::<File>);
    // With the path that it answers, so that no other request is applied than was previewed.
    let previewed = RwSignal::new(None::<(String, FileReport)>);
    let current = move || {
        previewed
            .get()
            .filter(|(path, _)| route(form, true).as_ref() == Ok(path))
            .map(|(_, report)| report)
    };
    let is_ready = move || current().is_some_and(|found| changed_count(&found.report) > 0);
    let submit = move || {
        let applying = untrack(is_ready);
        form.run(async move {
            let chosen = file.get_untracked().ok_or_else(|| invalid("", "choose a file first"))?;
            let path = untrack(|| route(form, !applying))?;
            previewed.update(|previewed| _ = previewed.take_if(|_| applying));
            let found: FileReport = api::upload(&path, chosen.clone()).await?;
            if applying {
                form::finish(&format!(
                    "Imported: {} changed",
                    format::entries(changed_count(&found.report))
                ));
            } else if file.try_get_untracked() == Some(Some(chosen)) {
                previewed.set(Some((path, found)));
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
        if untrack(|| route(form, true)).is_ok() {
            submit();
        }
    };
    let name = move || {
        span(
            "strong",
            &file.get().map_or("Choose a file, or drop it here".to_owned(), |file| file.name()),
        )
    };
    let chooser = view! {
        <label class="drop">
            <input type="file" aria-label="File" on:change=on_choice />
            {vec![icon(Glyph::UPLOAD), live(name), span("muted", about)]}
        </label>
    };
    let settle = form.slot("on_conflict", "Where someone else changed the same cell");
    let has_conflicts =
        move || previewed.read().as_ref().is_some_and(|(_, found)| found.total_conflicts > 0);
    let ways = [
        (OnConflict::Stop, "Import nothing"),
        (OnConflict::Skip, "Keep theirs"),
        (OnConflict::Overwrite, "Use mine"),
    ];
    let settling = move || {
        settle.row(
            "",
            form::select(
                settle,
                ways.map(|(way, label)| (way.as_str().into(), label.to_owned())).into(),
            ),
        )
    };
    rows.push(chooser.into_any());
    rows.push(live(move || maybe(previewed.get().map(|(_, found)| findings(&found)))));
    rows.push(keyed(move || has_conflicts().to_string(), move || when(has_conflicts(), settling)));
    rows.push(live(move || maybe(current().map(|found| preview(&found.report)))));
    let verb = live(move || {
        submit_button("button primary", if is_ready() { "Import" } else { "Preview" })
    });
    form.view(rows, vec![button("button", "Cancel", modal::close), verb], Box::new(submit))
}

fn findings(found: &FileReport) -> AnyView {
    let note = |Note { line, text }: &Note| {
        let place = line.map(|line| format!("Line {line}: ")).unwrap_or_default();
        all(with_code(&format!("{place}{text}")))
    };
    let conflict = |Conflict { line, id, column, field, yours, theirs }: &Conflict| {
        let place = [&[id.last_segment().to_owned()], column.as_slice()].concat().join(".");
        let side = |class, whose, text| {
            block(class, vec![paragraph("caption", whose), span("prose", text)])
        };
        all(vec![
            paragraph("", &format!("Row {line}: {} of {place}", field_label(field))),
            block(
                "sides",
                vec![side("side theirs", "Theirs", theirs), side("side yours", "Yours", yours)],
            ),
        ])
    };
    let group = |total: usize, noun: &str, items: Vec<AnyView>| {
        let cut = if total > items.len() {
            format!(", of which the first {}", items.len())
        } else {
            String::new()
        };
        let lead = block(
            "cell",
            vec![
                icon(Glyph::ALERT),
                span("strong", &format!("{}{cut}", format::count(total, noun))),
            ],
        );
        when(total > 0, || block("conflict", vec![lead, list("findings", items)]))
    };
    all(vec![
        paragraph("", &format!("Read as {}: {}.", found.format, found.contents)),
        group(found.total_notes, "note", found.notes.iter().take(LINES_SHOWN).map(note).collect()),
        group(
            found.total_conflicts,
            "conflict",
            found.conflicts.iter().take(LINES_SHOWN).map(conflict).collect(),
        ),
    ])
}
