use axum::body::Body;
use axum::response::Response;
use cairn_catalog::{Error, ErrorKind};
use cairn_shared::edit::Edits;
use cairn_shared::limits::LARGEST_PAGE;
use cairn_shared::search::SearchRequest;
use cairn_shared::sheets::{
    FILE_BYTES, FILE_ROWS, FileReport, GlossaryExportRequest, GlossaryImportRequest, OnConflict,
    SheetExportRequest, SheetImportRequest,
};
use cairn_sheets::{Place, glossary, results};

use crate::auth::SignedIn;
use crate::body::read_body;
use crate::extract::Params;
use crate::lookup::Seen;
use crate::reply::{CSV, Failure, Json, Reply, download};

/// Moves an error from a record or an edit to the place in the file that it was made from.
fn in_file(error: Error, place: impl FnOnce(usize) -> Place) -> Error {
    let Place { line, column } = error.line.map(place).unwrap_or_default();
    Error { line, field: column.or(error.field), ..error }
}

/// Import a glossary file
///
/// CSV or xlsx with a header, Dataplex's CSV files, DataHub YAML, or SKOS in Turtle; text may be
/// gzipped. Up to 8 MiB and 10,000 terms and categories, applied whole or not at all. Nothing is
/// deleted. An error's `line` is the row or line of the file.
#[utoipa::path(post, path = "/api/v1/glossary/import", tag = "files", params(GlossaryImportRequest),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, description = "What changed, or would", body = FileReport)))]
pub async fn import_glossary(
    SignedIn(caller): SignedIn,
    Params(request): Params<GlossaryImportRequest>,
    body: Body,
) -> Reply<FileReport> {
    let plan = glossary::plan(&Seen::by(&caller), &request, &read_body(body, FILE_BYTES).await?)?;
    let report = caller.import_and_move(&plan.parts, &plan.moves, request.dry_run);
    let report = report.map_err(|error| in_file(error, |step| plan.place(step)))?;
    Ok(Json(plan.answer(report)))
}

/// Export a glossary as CSV
#[utoipa::path(get, path = "/api/v1/glossary/export", tag = "files", params(GlossaryExportRequest),
    responses((status = OK, description = "A row for each category and term", body = String, content_type = "text/csv")))]
pub async fn export_glossary(
    SignedIn(caller): SignedIn,
    Params(request): Params<GlossaryExportRequest>,
) -> Result<Response, Failure> {
    let seen = Seen::by(&caller);
    let top = seen.0.entry(&request.under)?.id;
    Ok(download(&format!("{}.csv", top.last_segment()), CSV, glossary::export(&seen, &top)?))
}

/// Export a search's results as CSV
///
/// Up to 10,000 rows and 8 MiB.
#[utoipa::path(get, path = "/api/v1/sheet", tag = "files", params(SheetExportRequest),
    responses((status = OK, description = "A sheet to edit and send back", body = String, content_type = "text/csv")))]
pub async fn export_sheet(
    SignedIn(caller): SignedIn,
    Params(request): Params<SheetExportRequest>,
) -> Result<Response, Failure> {
    let mut search = SearchRequest { limit: Some(LARGEST_PAGE), ..request.search() };
    let mut ids = Vec::new();
    loop {
        let page = caller.search(&search).await?;
        if page.total > FILE_ROWS {
            let reason = format!(
                "the search has {} results, and a sheet at most {FILE_ROWS} rows; narrow it",
                page.total
            );
            return Err(Error::new(ErrorKind::TooLarge, reason).into());
        }
        ids.extend(page.hits.into_iter().map(|hit| hit.id));
        search.cursor = page.next;
        if search.cursor.is_none() {
            let seen = Seen::by(&caller);
            let csv = results::export(&seen, &ids, request.columns)?;
            seen.0.log_as("aspect.export")?;
            return Ok(download("results.csv", CSV, csv));
        }
    }
}

/// Import an edited sheet
///
/// CSV or xlsx of up to 8 MiB and 10,000 rows, applied whole or not at all. Only cells that differ
/// from the export are edits. An error's `line` is the row, and its `field` the column's title.
#[utoipa::path(post, path = "/api/v1/sheet", tag = "files", params(SheetImportRequest),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, description = "What changed, or would", body = FileReport)))]
pub async fn import_sheet(
    SignedIn(caller): SignedIn,
    Params(SheetImportRequest { dry_run, on_conflict }): Params<SheetImportRequest>,
    body: Body,
) -> Reply<FileReport> {
    let seen = Seen::by(&caller);
    let mut plan = results::plan(&seen, &read_body(body, FILE_BYTES).await?, on_conflict)?;
    // A conflict shows the value that the catalog has.
    if plan.conflicts().is_some() {
        seen.0.log_as("aspect.edit")?;
    }
    let must_stop = on_conflict == OnConflict::Stop && !dry_run;
    if let Some((first, total)) = plan.conflicts().filter(|_| must_stop) {
        let reason = format!(
            "`{}` has another value here than the sheet started from; a preview lists all such \
             conflicts ({total}), which can then be skipped or overwritten",
            first.id
        );
        let error = Error::new(ErrorKind::Conflict, reason).in_field(&first.field);
        return Err(Error { line: Some(first.line), ..error }.into());
    }
    let edits = Edits { edits: std::mem::take(&mut plan.edits), dry_run, ..Edits::default() };
    let report = caller.edit(&edits).map_err(|error| in_file(error, |edit| plan.place(edit)))?;
    Ok(Json(plan.answer(report)))
}
