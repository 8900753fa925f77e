//! The OpenAPI document. Each route describes itself; this adds what they all share.

use cairn_shared::access::{Resource, Role};
use cairn_shared::admin::UserKind;
use cairn_shared::lineage::Direction;
use cairn_shared::log::{AccessOutcome, LogFormat};
use cairn_shared::problem::Problem;
use cairn_shared::search::{Filter, Mode, Sort};
use cairn_shared::sheets::OnConflict;
use cairn_shared::source::Effect;
use cairn_shared::task::{TaskKind, Tray};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder};

#[derive(OpenApi)]
#[openapi(
    info(title = "Cairn", description = "A data catalog: who owns a table, how sensitive it is, and how good."),
    security(("token" = [])),
    // Parameters do not register their own types.
    components(schemas(Problem, Direction, Filter, Mode, OnConflict, Resource, Role, Sort, TaskKind, Tray, UserKind, AccessOutcome, LogFormat, Effect))
)]
struct Shared;

pub(crate) fn document() -> openapi::OpenApi {
    let mut document = Shared::openapi().merge_from(crate::routes::all().into_openapi());
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let problem = ResponseBuilder::new()
        .description(
            "400 for bad input, 401 without a valid token or session, 403 for a forbidden action on \
             something visible, 404 alike for what is missing and what is hidden, 409 when someone else got there first, 413 past a size limit",
        )
        .content("application/problem+json", Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();
    for path in document.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete]
                .into_iter()
                .flatten()
        {
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
        }
    }
    document
}
