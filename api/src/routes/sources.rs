use std::sync::Arc;

use cairn_catalog::Catalog;
use cairn_shared::edit::PageRequest;
use cairn_shared::id::EntryId;
use cairn_shared::source::{
    Crawl, CrawlLines, CrawlLinesRequest, Crawls, NewCrawl, NewRunner, Origins, Pause, Runner,
    Setup, Source, Sources,
};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::SignedIn;
use crate::extract::{Id, Input, Params};
use crate::reply::{Done, Json, Reply, done};

pub(super) fn all() -> OpenApiRouter<Arc<Catalog>> {
    OpenApiRouter::new()
        .routes(routes!(origins))
        .routes(routes!(sources))
        .routes(routes!(source, remove_source))
        .routes(routes!(set_up_source))
        .routes(routes!(pause_source))
        .routes(routes!(crawls, ask_for_crawl))
        .routes(routes!(crawl))
        .routes(routes!(crawl_lines))
        .routes(routes!(confirm_crawl))
        .routes(routes!(undo_crawl))
        .routes(routes!(add_runner))
        .routes(routes!(remove_runner))
}

/// What the crawled sources say of an entry, and when they last confirmed it
#[utoipa::path(get, path = "/api/v1/entries/{id}/origins", tag = "sources",
    params(("id" = String, Path)),
    responses((status = OK, description = "One for each source", body = Origins)))]
async fn origins(SignedIn(caller): SignedIn, Id(id): Id<EntryId>) -> Reply<Origins> {
    Ok(Json(caller.origins(&id)?))
}

/// List sources and runners (admin)
#[utoipa::path(get, path = "/api/v1/sources", tag = "sources",
    responses((status = OK, description = "Each source with its latest crawl", body = Sources)))]
async fn sources(SignedIn(caller): SignedIn) -> Reply<Sources> {
    Ok(Json(caller.sources()?))
}

/// Get a source (admin)
#[utoipa::path(get, path = "/api/v1/sources/{id}", tag = "sources",
    params(("id" = String, Path)),
    responses((status = OK, description = "The source", body = Source)))]
async fn source(SignedIn(caller): SignedIn, Id(id): Id<String>) -> Reply<Source> {
    Ok(Json(caller.source(&id)?))
}

/// Remove a source and retire its entries; people's work stays (admin)
#[utoipa::path(delete, path = "/api/v1/sources/{id}", tag = "sources",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "It goes once its entries are retired")))]
async fn remove_source(SignedIn(caller): SignedIn, Id(id): Id<String>) -> Done {
    done(caller.remove_source(&id))
}

/// Say who may find a source's entries, and who owns them (admin)
#[utoipa::path(post, path = "/api/v1/sources/{id}/setup", tag = "sources",
    params(("id" = String, Path)), request_body = Setup,
    responses((status = OK, description = "The source", body = Source)))]
async fn set_up_source(
    SignedIn(caller): SignedIn,
    Id(id): Id<String>,
    Input(request): Input<Setup>,
) -> Reply<Source> {
    Ok(Json(caller.set_up_source(&id, request)?))
}

/// Pause or resume a source's schedule (admin)
#[utoipa::path(post, path = "/api/v1/sources/{id}/pause", tag = "sources",
    params(("id" = String, Path)), request_body = Pause,
    responses((status = OK, description = "The source", body = Source)))]
async fn pause_source(
    SignedIn(caller): SignedIn,
    Id(id): Id<String>,
    Input(request): Input<Pause>,
) -> Reply<Source> {
    Ok(Json(caller.pause_source(&id, request.paused)?))
}

/// List a source's crawls (admin)
#[utoipa::path(get, path = "/api/v1/sources/{id}/crawls", tag = "sources",
    params(("id" = String, Path), PageRequest),
    responses((status = OK, description = "Newest first", body = Crawls)))]
async fn crawls(
    SignedIn(caller): SignedIn,
    Id(id): Id<String>,
    Params(request): Params<PageRequest>,
) -> Reply<Crawls> {
    Ok(Json(caller.crawls(&id, &request)?))
}

/// Ask a source's runner for a crawl or a preview (admin)
#[utoipa::path(post, path = "/api/v1/sources/{id}/crawls", tag = "sources",
    params(("id" = String, Path)), request_body = NewCrawl,
    responses((status = OK, description = "The queued crawl", body = Crawl)))]
async fn ask_for_crawl(
    SignedIn(caller): SignedIn,
    Id(id): Id<String>,
    Input(request): Input<NewCrawl>,
) -> Reply<Crawl> {
    Ok(Json(caller.ask_for_crawl(&id, request)?))
}

/// Get a crawl (admin)
#[utoipa::path(get, path = "/api/v1/crawls/{id}", tag = "sources",
    params(("id" = u32, Path)),
    responses((status = OK, description = "The crawl", body = Crawl)))]
async fn crawl(SignedIn(caller): SignedIn, Id(id): Id<u32>) -> Reply<Crawl> {
    Ok(Json(caller.crawl(id)?))
}

/// List what a crawl added, changed, retired and could not read (admin)
#[utoipa::path(get, path = "/api/v1/crawls/{id}/lines", tag = "sources",
    params(("id" = u32, Path), CrawlLinesRequest),
    responses((status = OK, description = "In the order in which they happened", body = CrawlLines)))]
async fn crawl_lines(
    SignedIn(caller): SignedIn,
    Id(id): Id<u32>,
    Params(request): Params<CrawlLinesRequest>,
) -> Reply<CrawlLines> {
    Ok(Json(caller.crawl_lines(id, &request)?))
}

/// Let a held crawl retire what is gone (admin)
#[utoipa::path(post, path = "/api/v1/crawls/{id}/confirm", tag = "sources",
    params(("id" = u32, Path)),
    responses((status = OK, description = "Done, or still retiring", body = Crawl)))]
async fn confirm_crawl(SignedIn(caller): SignedIn, Id(id): Id<u32>) -> Reply<Crawl> {
    Ok(Json(caller.confirm_crawl(id)?))
}

/// Undo a crawl (admin)
#[utoipa::path(post, path = "/api/v1/crawls/{id}/undo", tag = "sources",
    params(("id" = u32, Path)),
    responses((status = OK, description = "Undone, or still undoing", body = Crawl)))]
async fn undo_crawl(SignedIn(caller): SignedIn, Id(id): Id<u32>) -> Reply<Crawl> {
    Ok(Json(caller.undo_crawl(id)?))
}

/// Add a runner, or give one a new token (admin)
#[utoipa::path(post, path = "/api/v1/runners", tag = "sources",
    request_body = NewRunner,
    responses((status = OK, description = "With its token, shown only now", body = Runner)))]
async fn add_runner(SignedIn(caller): SignedIn, Input(request): Input<NewRunner>) -> Reply<Runner> {
    Ok(Json(caller.add_runner(&request)?))
}

/// Remove a runner (admin)
#[utoipa::path(delete, path = "/api/v1/runners/{id}", tag = "sources",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "Its token has ended")))]
async fn remove_runner(SignedIn(caller): SignedIn, Id(id): Id<String>) -> Done {
    done(caller.remove_runner(&id))
}
