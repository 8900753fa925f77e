//! The routes. One registration gives both the route and its place in the OpenAPI document.

mod access;
mod editing;
mod entries;
mod glossary;
mod governance;
mod home;
mod jobs;
mod lineage;
mod logs;
mod openlineage;
mod people;
mod products;
mod search;
mod service;
mod session;
mod sheets;
mod sources;
mod tokens;
mod transfer;
mod vectors;
mod webhooks;

use std::sync::Arc;

use cairn_catalog::Catalog;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(crate) fn all() -> OpenApiRouter<Arc<Catalog>> {
    OpenApiRouter::new()
        .merge(governance::all())
        .merge(products::all())
        .merge(people::all())
        .merge(logs::all())
        .merge(webhooks::all())
        .merge(sources::all())
        .merge(jobs::all())
        .merge(lineage::all())
        .merge(openlineage::all())
        .routes(routes!(search::search))
        .routes(routes!(search::suggest))
        .routes(routes!(vectors::vectors, vectors::add_vectors))
        .routes(routes!(entries::browse))
        .routes(routes!(entries::entry))
        .routes(routes!(editing::create))
        .routes(routes!(editing::edit))
        .routes(routes!(editing::move_entry))
        .routes(routes!(editing::history))
        .routes(routes!(editing::types))
        .routes(routes!(glossary::terms))
        .routes(routes!(glossary::uses))
        .routes(routes!(glossary::link_suggestions))
        .routes(routes!(sheets::import_glossary))
        .routes(routes!(sheets::export_glossary))
        .routes(routes!(sheets::export_sheet, sheets::import_sheet))
        .routes(routes!(home::home))
        .routes(routes!(home::star, home::unstar))
        .routes(routes!(home::visit))
        .routes(routes!(home::save_search))
        .routes(routes!(home::forget_search))
        .routes(routes!(access::people))
        .routes(routes!(access::grants))
        .routes(routes!(transfer::import))
        .routes(routes!(transfer::export))
        .routes(routes!(access::check))
        .routes(routes!(session::session, session::sign_in, session::sign_out))
        .routes(routes!(session::start_sign_in))
        .routes(routes!(session::view_as, session::stop_viewing_as))
        .routes(routes!(session::issue_sign_in_link))
        .routes(routes!(tokens::tokens, tokens::issue_token))
        .routes(routes!(tokens::revoke_token))
        .routes(routes!(service::health))
        .routes(routes!(service::status))
        .routes(routes!(service::openapi))
}
