use std::sync::Arc;

use cairn_catalog::Catalog;
use cairn_shared::job::{
    Batch, Begin, Declaration, Declared, End, Job, Lease, LeaseRequest, Letters, MailRequest,
};
use cairn_shared::limits::CRAWL_BATCH_BYTES;
use cairn_shared::source::Crawl;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::Crawling;
use crate::extract::{Id, Input};
use crate::reply::{Done, Json, Reply, done};

const LIST_BYTES: usize = 1024 * 1024;

pub(super) fn all() -> OpenApiRouter<Arc<Catalog>> {
    OpenApiRouter::new()
        .routes(routes!(declare))
        .routes(routes!(begin))
        .routes(routes!(lease))
        .routes(routes!(report))
        .routes(routes!(end))
        .routes(routes!(letters))
}

/// Say that a source exists (runner or admin)
#[utoipa::path(post, path = "/api/v1/jobs/declare", tag = "jobs",
    request_body = Declaration,
    responses((status = OK, description = "The name that it has", body = Declared)))]
async fn declare(
    Crawling(crawler): Crawling,
    Input(request): Input<Declaration>,
) -> Reply<Declared> {
    Ok(Json(crawler.declare(request)?))
}

/// Begin a crawl that the caller does (admin)
#[utoipa::path(post, path = "/api/v1/jobs/begin", tag = "jobs",
    request_body = Begin,
    responses((status = OK, description = "The job", body = Job)))]
async fn begin(Crawling(crawler): Crawling, Input(request): Input<Begin>) -> Reply<Job> {
    Ok(Json(crawler.begin(&request)?))
}

/// Take a crawl that is due (runner)
#[utoipa::path(post, path = "/api/v1/jobs/lease", tag = "jobs",
    request_body = LeaseRequest,
    responses((status = OK, description = "A job, or none", body = Lease)))]
async fn lease(
    Crawling(crawler): Crawling,
    Input(request): Input<LeaseRequest, LIST_BYTES>,
) -> Reply<Lease> {
    Ok(Json(crawler.lease(&request)?))
}

/// Report what a crawl has found (whoever holds its lease)
#[utoipa::path(post, path = "/api/v1/jobs/{id}/report", tag = "jobs",
    params(("id" = u32, Path)), request_body = Batch,
    responses((status = NO_CONTENT, description = "Stored and searchable")))]
async fn report(
    Crawling(crawler): Crawling,
    Id(id): Id<u32>,
    Input(request): Input<Batch, CRAWL_BATCH_BYTES>,
) -> Done {
    done(crawler.report(id, request))
}

/// End a crawl (whoever holds its lease)
#[utoipa::path(post, path = "/api/v1/jobs/{id}/end", tag = "jobs",
    params(("id" = u32, Path)), request_body = End,
    responses((status = OK, description = "The crawl", body = Crawl)))]
async fn end(
    Crawling(crawler): Crawling,
    Id(id): Id<u32>,
    Input(request): Input<End, LIST_BYTES>,
) -> Reply<Crawl> {
    Ok(Json(crawler.end(id, &request)?))
}

/// Take notifications to send by email (a runner that may)
#[utoipa::path(post, path = "/api/v1/jobs/mail", tag = "jobs",
    request_body = MailRequest,
    responses((status = OK, description = "Up to 20 letters", body = Letters)))]
async fn letters(
    Crawling(crawler): Crawling,
    Input(request): Input<MailRequest>,
) -> Reply<Letters> {
    Ok(Json(crawler.letters(&request)?))
}
