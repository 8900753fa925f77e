//! Requests, tasks, reviews, and explaining access.

use std::sync::Arc;

use axum::body::Body;
use axum::response::Response;
use cairn_catalog::Catalog;
use cairn_shared::explain::{Access, Effects, GrantChanges, HandOver, HandedOver};
use cairn_shared::id::EntryId;
use cairn_shared::review::{Review, Verdicts};
use cairn_shared::task::{
    Act, Action, Decision, NewRequest, NewTask, Notifications, Task, Tasks, TasksRequest,
};
use futures_util::stream;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::SignedIn;
use crate::extract::{Id, Input, Params};
use crate::reply::{CSV, Done, Failure, Json, Reply, done, download};

/// Room for a thousand grants, or the verdicts of a very large review.
const LIST_BYTES: usize = 4 * 1024 * 1024;

pub(super) fn all() -> OpenApiRouter<Arc<Catalog>> {
    OpenApiRouter::new()
        .routes(routes!(request_access))
        .routes(routes!(approve))
        .routes(routes!(deny))
        .routes(routes!(tasks, open_task))
        .routes(routes!(task))
        .routes(routes!(act))
        .routes(routes!(notifications))
        .routes(routes!(read_notifications))
        .routes(routes!(review, give_verdicts))
        .routes(routes!(review_csv))
        .routes(routes!(access))
        .routes(routes!(change_grants))
        .routes(routes!(hand_over))
}

/// Ask for access to an entry or a data product
///
/// Asking again while a request is pending gives that request.
#[utoipa::path(post, path = "/api/v1/access-requests", tag = "tasks", request_body = NewRequest,
    responses((status = OK, description = "The request, which is a task", body = Task)))]
async fn request_access(
    SignedIn(caller): SignedIn,
    Input(request): Input<NewRequest>,
) -> Reply<Task> {
    Ok(Json(caller.request_access(&request)?))
}

/// Approve a request (its owners, but never its author)
#[utoipa::path(post, path = "/api/v1/access-requests/{id}/approve", tag = "tasks",
    params(("id" = String, Path)), request_body = Decision,
    responses((status = OK, description = "The request; its access is in force", body = Task)))]
async fn approve(
    SignedIn(caller): SignedIn,
    Id(id): Id<String>,
    Input(decision): Input<Decision>,
) -> Reply<Task> {
    Ok(Json(caller.decide(&id, Action::Approve, &decision)?))
}

/// Deny a request (its owners)
#[utoipa::path(post, path = "/api/v1/access-requests/{id}/deny", tag = "tasks",
    params(("id" = String, Path)), request_body = Decision,
    responses((status = OK, description = "The request", body = Task)))]
async fn deny(
    SignedIn(caller): SignedIn,
    Id(id): Id<String>,
    Input(decision): Input<Decision>,
) -> Reply<Task> {
    Ok(Json(caller.decide(&id, Action::Deny, &decision)?))
}

/// List the caller's inbox, or their other tasks
#[utoipa::path(get, path = "/api/v1/tasks", tag = "tasks", params(TasksRequest),
    responses((status = OK, description = "A page of tasks", body = Tasks)))]
async fn tasks(SignedIn(caller): SignedIn, Params(request): Params<TasksRequest>) -> Reply<Tasks> {
    Ok(Json(caller.tasks(&request)?))
}

/// Ask an entry's stewards a question, or propose an edit or a term
#[utoipa::path(post, path = "/api/v1/tasks", tag = "tasks", request_body = NewTask,
    responses((status = OK, description = "The task", body = Task)))]
async fn open_task(SignedIn(caller): SignedIn, Input(request): Input<NewTask>) -> Reply<Task> {
    Ok(Json(caller.open_task(&request)?))
}

/// Read one task (its author, and those who may decide it)
#[utoipa::path(get, path = "/api/v1/tasks/{id}", tag = "tasks", params(("id" = String, Path)),
    responses((status = OK, description = "The task, with its events", body = Task)))]
async fn task(SignedIn(caller): SignedIn, Id(id): Id<String>) -> Reply<Task> {
    Ok(Json(caller.task(&id)?))
}

/// Decide, answer, withdraw or assign up to 1,000 tasks
#[utoipa::path(post, path = "/api/v1/task-actions", tag = "tasks", request_body = Act,
    responses((status = NO_CONTENT, description = "It is done to them all")))]
async fn act(SignedIn(caller): SignedIn, Input(act): Input<Act>) -> Done {
    done(caller.act(&act))
}

/// Read the caller's notifications
#[utoipa::path(get, path = "/api/v1/notifications", tag = "tasks",
    responses((status = OK, description = "The latest", body = Notifications)))]
async fn notifications(SignedIn(caller): SignedIn) -> Reply<Notifications> {
    Ok(Json(caller.notifications()?))
}

/// Mark the caller's notifications as read
#[utoipa::path(put, path = "/api/v1/notifications/read", tag = "tasks",
    responses((status = NO_CONTENT, description = "None is unread")))]
async fn read_notifications(SignedIn(caller): SignedIn) -> Done {
    done(caller.read_notifications())
}

/// Read a review (its owners)
#[utoipa::path(get, path = "/api/v1/reviews/{id}", tag = "reviews", params(("id" = String, Path)),
    responses((status = OK, description = "Its tables and their readers", body = Review)))]
async fn review(SignedIn(caller): SignedIn, Id(id): Id<String>) -> Reply<Review> {
    Ok(Json(caller.review(&id)?))
}

/// Keep or revoke readers, and sign a review (its owners)
#[utoipa::path(post, path = "/api/v1/reviews/{id}", tag = "reviews",
    params(("id" = String, Path)), request_body = Verdicts,
    responses((status = NO_CONTENT, description = "The verdicts are kept")))]
async fn give_verdicts(
    SignedIn(caller): SignedIn,
    Id(id): Id<String>,
    Input(verdicts): Input<Verdicts, LIST_BYTES>,
) -> Done {
    done(caller.give_verdicts(&id, &verdicts))
}

/// Export a review (its owners)
#[utoipa::path(get, path = "/api/v1/reviews/{id}/csv", tag = "reviews", params(("id" = String, Path)),
    responses((status = OK, description = "A row for each reader of each table", body = String, content_type = "text/csv")))]
async fn review_csv(SignedIn(caller): SignedIn, Id(id): Id<String>) -> Result<Response, Failure> {
    let pieces = cairn_sheets::review::csv(caller.review(&id)?);
    let pieces = pieces.map(|piece| piece.map_err(|fault| fault.detail));
    Ok(download("review.csv", CSV, Body::from_stream(stream::iter(pieces))))
}

/// Explain who can see and read an entry, and through which grant
#[utoipa::path(get, path = "/api/v1/entries/{id}/access", tag = "access", params(("id" = String, Path)),
    responses((status = OK, description = "The caller's access and, for an owner, everyone's", body = Access)))]
async fn access(SignedIn(caller): SignedIn, Id(id): Id<EntryId>) -> Reply<Access> {
    Ok(Json(caller.access(&id)?))
}

/// Grant and revoke, or preview who would gain and lose (owners)
#[utoipa::path(post, path = "/api/v1/grant-changes", tag = "access", request_body = GrantChanges,
    responses((status = OK, description = "Who gained and lost what, or would", body = Effects)))]
async fn change_grants(
    SignedIn(caller): SignedIn,
    Input(changes): Input<GrantChanges, LIST_BYTES>,
) -> Reply<Effects> {
    Ok(Json(caller.change_grants(&changes)?))
}

/// Move a leaver's ownerships and tasks to someone else (admin)
#[utoipa::path(post, path = "/api/v1/users/{id}/hand-over", tag = "access",
    params(("id" = String, Path)), request_body = HandOver,
    responses((status = OK, description = "What moved, or would", body = HandedOver)))]
async fn hand_over(
    SignedIn(caller): SignedIn,
    Id(leaver): Id<String>,
    Input(request): Input<HandOver>,
) -> Reply<HandedOver> {
    Ok(Json(caller.hand_over(&leaver, &request)?))
}
