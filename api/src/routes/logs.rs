use std::sync::Arc;

use axum::body::Body;
use axum::response::Response;
use cairn_catalog::{Catalog, Error, LogExport};
use cairn_shared::log::{
    Log, LogExportRequest, LogFilter, LogFormat, LogPage, LogPageRequest, LogRecord, Retention,
};
use futures_util::stream;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::SignedIn;
use crate::extract::{Input, Params};
use crate::reply::{CSV, Done, Failure, JSON_LINES, Json, Reply, done, download};

pub(super) fn all() -> OpenApiRouter<Arc<Catalog>> {
    OpenApiRouter::new()
        .routes(routes!(audit))
        .routes(routes!(export_audit))
        .routes(routes!(data_access))
        .routes(routes!(export_data_access))
        .routes(routes!(retention, set_retention))
}

fn json_lines(records: &[LogRecord]) -> Result<Vec<u8>, Error> {
    let mut lines = Vec::new();
    for record in records {
        serde_json::to_writer(&mut lines, record)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

/// An error breaks off the response, so a client never takes a part for the whole.
fn file(name: &str, pages: LogExport, format: LogFormat) -> Response {
    let pieces = pages.enumerate().map(move |(number, records)| match format {
        LogFormat::Csv => cairn_sheets::log::csv(&records?, number == 0)
            .map_err(|fault| Error::storage(fault.detail)),
        LogFormat::JsonLines => json_lines(&records?),
    });
    let pieces = pieces.filter(|piece| !piece.as_ref().is_ok_and(Vec::is_empty));
    let content_type = if format == LogFormat::Csv { CSV } else { JSON_LINES };
    download(&format!("{name}.{format}"), content_type, Body::from_stream(stream::iter(pieces)))
}

/// Read the log of changes (admin)
#[utoipa::path(get, path = "/api/v1/audit", tag = "logs", params(LogFilter, LogPageRequest),
    responses((status = OK, description = "A page of records, newest first", body = LogPage)))]
async fn audit(
    SignedIn(caller): SignedIn,
    Params(filter): Params<LogFilter>,
    Params(page): Params<LogPageRequest>,
) -> Reply<LogPage> {
    Ok(Json(caller.log_page(Log::AdminActivity, &filter, &page)?))
}

/// Export the log of changes (admin)
#[utoipa::path(get, path = "/api/v1/audit/export", tag = "logs", params(LogFilter, LogExportRequest),
    responses((status = OK, description = "Every record that passes", body = String, content_type = "text/csv")))]
async fn export_audit(
    SignedIn(caller): SignedIn,
    Params(filter): Params<LogFilter>,
    Params(request): Params<LogExportRequest>,
) -> Result<Response, Failure> {
    Ok(file("audit", caller.export_log(Log::AdminActivity, filter)?, request.format))
}

/// Read the log of data access (admin)
#[utoipa::path(get, path = "/api/v1/data-access", tag = "logs", params(LogFilter, LogPageRequest),
    responses((status = OK, description = "A page of records, newest first", body = LogPage)))]
async fn data_access(
    SignedIn(caller): SignedIn,
    Params(filter): Params<LogFilter>,
    Params(page): Params<LogPageRequest>,
) -> Reply<LogPage> {
    Ok(Json(caller.log_page(Log::DataAccess, &filter, &page)?))
}

/// Export the log of data access (admin)
#[utoipa::path(get, path = "/api/v1/data-access/export", tag = "logs", params(LogFilter, LogExportRequest),
    responses((status = OK, description = "Every record that passes", body = String, content_type = "text/csv")))]
async fn export_data_access(
    SignedIn(caller): SignedIn,
    Params(filter): Params<LogFilter>,
    Params(request): Params<LogExportRequest>,
) -> Result<Response, Failure> {
    Ok(file("data-access", caller.export_log(Log::DataAccess, filter)?, request.format))
}

/// See how long the logs are kept (admin)
#[utoipa::path(get, path = "/api/v1/retention", tag = "logs",
    responses((status = OK, description = "In days", body = Retention)))]
async fn retention(SignedIn(caller): SignedIn) -> Reply<Retention> {
    Ok(Json(caller.retention()?))
}

/// Set how long the logs are kept (admin)
#[utoipa::path(post, path = "/api/v1/retention", tag = "logs", request_body = Retention,
    responses((status = NO_CONTENT, description = "Older records go in the background")))]
async fn set_retention(SignedIn(caller): SignedIn, Input(request): Input<Retention>) -> Done {
    done(caller.set_retention(request))
}
